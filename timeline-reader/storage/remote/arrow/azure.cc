#include <format>
#include <map>

#include <arrow/filesystem/azurefs.h>

#include "metasync/errors.h"
#include "metasync/text.h"
#include "storage/remote/arrow/arrow_client.h"

namespace metasync::lake {
namespace {

using arrow::Status;
using arrow::fs::AzureOptions;

/// <container>@<account>.dfs.<domain>
struct Address {
  std::string container;
  std::string host;
  std::string account;
  std::string domain;
};

Address parse_address(const std::string& authority) {
  const std::size_t sign = authority.find('@');
  const std::string host = text::lower(authority.substr(sign + 1));
  const std::size_t first = host.find('.');
  const std::size_t second = host.find('.', first + 1);
  if (sign == 0 || sign == std::string::npos || first == 0 || second == std::string::npos) {
    throw ConfigError(
        std::format("{:?} does not name a container and its account. Write "
                    "abfss://CONTAINER@ACCOUNT.dfs.core.windows.net/PATH.",
                    authority));
  }
  return {authority.substr(0, sign), host, host.substr(0, first), host.substr(second + 1)};
}

/// ABFS's keys, and the variables of Azure's own tools where they are for this account.
class Keys {
 public:
  Keys(const ClientOptions& client_options, const Address& address)
      : site_(client_options), address_(address) {
    const SettingWithOrigin whole = variable("AZURE_STORAGE_CONNECTION_STRING");
    for (const std::string& part : text::split_list(whole.value, ';')) {
      const std::size_t equals = part.find('=');
      connection_[text::lower(part.substr(0, equals))] = {part.substr(equals + 1), whole.origin};
    }
    if (!is_for_us(of_connection("accountname"))) {
      connection_.clear();
    }
  }

  SettingWithOrigin of_connection(const std::string& name) const {
    const auto found = connection_.find(name);
    return found == connection_.end() ? SettingWithOrigin() : found->second;
  }

  SettingWithOrigin of_environment(const char* name) const {
    return is_for_us(variable("AZURE_STORAGE_ACCOUNT")) ? variable(name) : SettingWithOrigin();
  }

  SettingWithOrigin of_account(std::string_view name) const {
    return property(site_.hadoop, std::format("fs.azure.{}.{}", name, address_.host));
  }

  SettingWithOrigin get(std::string_view name) const {
    return first_of({of_account(name), property(site_.hadoop, std::format("fs.azure.{}", name))});
  }

  /// Throws ConfigError if it is not given.
  SettingWithOrigin require(std::string_view name, const SettingWithOrigin& because) const {
    SettingWithOrigin given = get(name);
    if (!given) {
      throw ConfigError(
          std::format("{} needs fs.azure.{}. Set it in the file itself.", because.origin, name));
    }
    return given;
  }

 private:
  bool is_for_us(const SettingWithOrigin& account) const {
    return !account || text::equal_ignoring_case(account.value, address_.account);
  }

  const ClientOptions& site_;
  const Address& address_;
  std::map<std::string, SettingWithOrigin> connection_;
};

Status use_key(const SettingWithOrigin& key, AzureOptions& options, Access& access) {
  access.credentials = "the account key in " + key.origin;
  access.secrets = {key.value};
  constexpr std::string_view kBase64 =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=";
  if (key.value.size() % 4 != 0 || key.value.find_first_not_of(kBase64) != std::string::npos) {
    return Status::Invalid("the key is not in Base64");
  }
  return options.ConfigureAccountKeyCredential(key.value);
}

Status use_signature(const SettingWithOrigin& token, AzureOptions& options, Access& access) {
  const std::string query = token.value.substr(token.value.starts_with('?') ? 1 : 0);
  access.credentials = "the shared access signature in " + token.origin;
  for (const std::string& part : text::split_list(query, '&')) {
    if (part.starts_with("sig=")) {
      access.secrets = {part.substr(4), text::percent_decode(part.substr(4))};
    }
  }
  return options.ConfigureSASCredential("?" + query);
}

Status use_oauth(const Keys& keys, const SettingWithOrigin& type, AzureOptions& options,
                 Access& access) {
  const SettingWithOrigin provider = keys.require("account.oauth.provider.type", type);
  access.credentials = "the identity in " + provider.origin;
  if (provider.value.ends_with(".MsiTokenProvider")) {
    return options.ConfigureManagedIdentityCredential(keys.get("account.oauth2.client.id").value);
  }
  if (provider.value.ends_with(".WorkloadIdentityTokenProvider")) {
    return options.ConfigureWorkloadIdentityCredential();
  }
  if (!provider.value.ends_with(".ClientCredsTokenProvider")) {
    return Status::Invalid("only a client secret, a managed identity or a workload identity works");
  }
  const SettingWithOrigin secret = keys.require("account.oauth2.client.secret", provider);
  access.secrets = {secret.value};
  // <login host>/<tenant>/oauth2/token
  const std::vector<std::string> parts = text::split_list(
      Endpoint::parse(keys.require("account.oauth2.client.endpoint", provider), "https").rest, '/');
  if (parts.size() < 2) {
    return Status::Invalid("fs.azure.account.oauth2.client.endpoint names no tenant");
  }
  return options.ConfigureClientSecretCredential(
      parts[1], keys.require("account.oauth2.client.id", provider).value, secret.value);
}

/// Keys for the account beat the environment, which beats keys for all accounts.
Status set_credentials(const Keys& keys, AzureOptions& options, Access& access) {
  if (!keys.of_account("account.auth.type") && !keys.of_account("account.key")) {
    if (const SettingWithOrigin key =
            first_of({keys.of_connection("accountkey"), keys.of_environment("AZURE_STORAGE_KEY"),
                      keys.of_environment("AZURE_STORAGE_ACCOUNT_KEY")})) {
      return use_key(key, options, access);
    }
    if (const SettingWithOrigin token =
            first_of({keys.of_connection("sharedaccesssignature"),
                      keys.of_environment("AZURE_STORAGE_SAS_TOKEN")})) {
      return use_signature(token, options, access);
    }
  }
  const SettingWithOrigin type = keys.get("account.auth.type");
  if (text::equal_ignoring_case(type.value, "OAuth")) {
    return use_oauth(keys, type, options, access);
  }
  if (text::equal_ignoring_case(type.value, "SAS")) {
    return use_signature(keys.require("sas.fixed.token", type), options, access);
  }
  if (type && !text::equal_ignoring_case(type.value, "SharedKey")) {
    throw ConfigError(std::format("{} takes SharedKey, OAuth or SAS.", type.origin));
  }
  if (type || keys.get("account.key")) {
    return use_key(keys.require("account.key", type), options, access);
  }
  access.credentials = "Azure's default credential chain";
  return options.ConfigureDefaultCredential();
}

void set_server(const Keys& keys, const Address& address, AzureOptions& options, Access& access) {
  options.blob_storage_authority = ".blob." + address.domain;
  options.dfs_storage_authority = ".dfs." + address.domain;
  const SettingWithOrigin url =
      first_of({keys.of_connection("blobendpoint"), keys.get("abfs.endpoint")});
  if (!url) {
    return;
  }
  Endpoint endpoint = Endpoint::parse(
      url, keys.get("always.use.https").boolean().value_or(true) ? "https" : "http");
  // The account's own host is the usual one. On any other, its name starts the path.
  if (endpoint.rest.starts_with(address.account + ".")) {
    return;
  }
  if (endpoint.rest.ends_with("/" + address.account)) {
    endpoint.rest.resize(endpoint.rest.rfind('/'));
  }
  options.blob_storage_scheme = options.dfs_storage_scheme = endpoint.scheme;
  options.blob_storage_authority = options.dfs_storage_authority = endpoint.rest;
  access.store += " at " + endpoint.text();
}

}  // namespace

std::unique_ptr<Client> connect_azure(const ClientOptions& client_options) {
  const Address address = parse_address(client_options.authority);
  ArrowFileSystem client{.top = address.container,
                         .access = {.store = std::format("Azure container {:?} of account {:?}",
                                                         address.container, address.account)}};
  const Keys keys(client_options, address);
  AzureOptions options;
  options.account_name = address.account;
  set_server(keys, address, options, client.access);
  require_set_up(set_credentials(keys, options, client.access), client.access);
  require_set_up(arrow::fs::AzureFileSystem::Make(options).Value(&client.files), client.access);
  return make_client(std::move(client));
}

}  // namespace metasync::lake
