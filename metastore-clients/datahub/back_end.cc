#include "datahub/back_end.h"

#include <array>
#include <format>

#include "core/modules.h"
#include "metasync/catalog/publisher.h"
#include "metasync/errors.h"

namespace metasync::catalog::datahub {
namespace {

using Kind = SettingKind;
using Scope = Setting::Scope;
using Value = SettingValue;

void apply_properties(MutableSettings& draft, const Value& value) {
  const bool counts = mode_of(draft.endpoint) == kBackEnd.mode;
  for (const auto& [key, text] : counts ? value.properties() : Properties()) {
    draft.table_properties[key] = text;
  }
}

/// As in Hudi, it beats the CA certificate.
void apply_trust_store(MutableSettings& draft, const Value& value) {
  draft.endpoint.security.trust_store = value.trimmed();
  draft.endpoint.security.trust_store_password.clear();
  draft.endpoint.datahub.ca_certificate.clear();
}

void apply_key_store(MutableSettings& draft, const Value& value) {
  draft.endpoint.security.key_store = value.trimmed();
  draft.endpoint.security.key_store_password.clear();
}

template <std::string Security::* Password>
void apply_password(MutableSettings& draft, const Value& value) {
  draft.endpoint.security.*Password = value.text;
}

void require_class(const MutableSettings& draft, const Value& value, std::string_view name,
                   std::string_view remedy) {
  if (mode_of(draft.endpoint) == kBackEnd.mode &&
      value.trimmed() != std::format("org.apache.hudi.sync.datahub.config.{}", name)) {
    throw ConfigError(std::format("{}: {:?} is not Hudi's own class, and metasync runs no Java. {}",
                                  value.origin, value.trimmed(), remedy));
  }
}

void apply_identifier_class(MutableSettings& draft, const Value& value) {
  require_class(draft, value, "HoodieDataHubDatasetIdentifier",
                "Make the URN with --data-platform-name, --data-platform-instance-name, "
                "--database-name, --table-name and --dataset-env.");
}

void apply_supplier_class(MutableSettings& draft, const Value& value) {
  require_class(draft, value, "TlsEnabledDataHubEmitterSupplier",
                "Connect with --emitter-server, --emitter-token and --datahub-ca-certificate.");
}

constexpr auto kSettings = std::to_array<Setting>({
    {.name = "emitter_server",
     .key = "hoodie.meta.sync.datahub.emitter.server",
     .scope = Scope::address,
     .kind = Kind::text,
     .placeholder = "URL",
     .help =
         "DataHub's metadata service (GMS). With no other catalog, it implies the mode datahub.",
     .apply = [](MutableSettings& d, const Value& v) { d.endpoint.datahub.url = v.trimmed(); }},
    {.name = "emitter_token",
     .key = "hoodie.meta.sync.datahub.emitter.token",
     .kind = Kind::secret,
     .help = "An access token for DataHub. Other users can see a flag, so prefer the variable.",
     .apply = [](MutableSettings& d, const Value& v) { d.endpoint.datahub.token = v.trimmed(); }},
    {.name = "data_platform_name",
     .key = "hoodie.meta.sync.datahub.dataplatform.name",
     .kind = Kind::text,
     .placeholder = "NAME",
     .fallback = "hudi, or delta-lake for a Delta table",
     .help = "The data platform in a dataset's URN.",
     .apply = [](MutableSettings& d,
                 const Value& v) { d.endpoint.datahub.platform = v.trimmed(); }},
    {.name = "data_platform_instance_name",
     .key = "hoodie.meta.sync.datahub.dataplatform_instance.name",
     .kind = Kind::text,
     .placeholder = "NAME",
     .help = "The platform's instance, which goes before the database in a dataset's URN.",
     .apply = [](MutableSettings& d,
                 const Value& v) { d.endpoint.datahub.platform_instance = v.trimmed(); }},
    {.name = "dataset_env",
     .key = "hoodie.meta.sync.datahub.dataset.env",
     .kind = Kind::text,
     .placeholder = "ENV",
     .fallback = "DEV",
     .help = "The environment in a dataset's URN, such as PROD.",
     .apply = [](MutableSettings& d,
                 const Value& v) { d.endpoint.datahub.environment = v.trimmed(); }},
    {.name = "datahub_domain",
     .flag = "domain",
     .key = "hoodie.meta.sync.datahub.domain.identifier",
     .kind = Kind::text,
     .placeholder = "URN",
     .help = "The domain of the dataset, and of its container if that has none.",
     .apply = [](MutableSettings& d, const Value& v) { d.endpoint.datahub.domain = v.trimmed(); }},
    {.name = "datahub_database",
     .flag = "database-name",
     .key = "hoodie.meta.sync.datahub.database.name",
     .scope = Scope::name,
     .kind = Kind::text,
     .placeholder = "NAME",
     .fallback = "as --database",
     .help = "The database's name in DataHub alone.",
     .apply = [](MutableSettings& d, const Value& v) { d.database = v.trimmed(); }},
    {.name = "datahub_table",
     .flag = "table-name",
     .key = "hoodie.meta.sync.datahub.table.name",
     .scope = Scope::name,
     .kind = Kind::text,
     .placeholder = "NAME",
     .fallback = "as --table",
     .help = "The table's name in DataHub alone.",
     .apply = [](MutableSettings& d, const Value& v) { d.table = v.trimmed(); }},
    {.name = "datahub_table_properties",
     .key = "hoodie.meta.sync.datahub.table.properties",
     .scope = Scope::entry,
     .kind = Kind::properties,
     .help = "Custom properties to set in DataHub alone, one per line.",
     .apply = apply_properties},
    {.name = "datahub_ca_certificate",
     .key = "hoodie.meta.sync.datahub.tls.ca.cert.path",
     .kind = Kind::text,
     .placeholder = "FILE",
     .fallback = "--ssl-trust-store, else the system's",
     .help = "The certificates to trust for DataHub, as PEM.",
     .apply = [](MutableSettings& d,
                 const Value& v) { d.endpoint.datahub.ca_certificate = v.trimmed(); }},
    {.name = "datahub_trust_store",
     .flag = "",
     .key = "hoodie.meta.sync.datahub.tls.truststore.path",
     .kind = Kind::text,
     .placeholder = "FILE",
     .help = "The same as JKS or PKCS #12. It beats the CA certificate.",
     .apply = apply_trust_store},
    {.name = "datahub_trust_store_password",
     .flag = "",
     .key = "hoodie.meta.sync.datahub.tls.truststore.password",
     .kind = Kind::secret,
     .help = "That trust store's password.",
     .apply = apply_password<&Security::trust_store_password>},
    {.name = "datahub_key_store",
     .flag = "",
     .key = "hoodie.meta.sync.datahub.tls.keystore.path",
     .kind = Kind::text,
     .placeholder = "FILE",
     .fallback = "--ssl-key-store",
     .help = "Our certificate and its key, for a DataHub that asks for one.",
     .apply = apply_key_store},
    {.name = "datahub_key_store_password",
     .flag = "",
     .key = "hoodie.meta.sync.datahub.tls.keystore.password",
     .kind = Kind::secret,
     .help = "That key store's password.",
     .apply = apply_password<&Security::key_store_password>},
    {.name = "identifier_class",
     .key = "hoodie.meta.sync.datahub.dataset.identifier.class",
     .kind = Kind::text,
     .placeholder = "CLASS",
     .help = "Any but Hudi's own HoodieDataHubDatasetIdentifier is refused.",
     .apply = apply_identifier_class},
    {.name = "emitter_supplier_class",
     .key = "hoodie.meta.sync.datahub.emitter.supplier.class",
     .kind = Kind::text,
     .placeholder = "CLASS",
     .help = "Any but Hudi's own TlsEnabledDataHubEmitterSupplier is refused.",
     .apply = apply_supplier_class},
    {.name = "suppress_exceptions",
     .key = "hoodie.meta.sync.datahub.sync.suppress.exceptions",
     .help = "A failed sync is always reported, with exit code 1."},
});

std::vector<std::string> identity(const Endpoint& endpoint) {
  const DataHubSettings& datahub = endpoint.datahub;
  return {datahub.url, datahub.platform, datahub.platform_instance, datahub.environment};
}

std::vector<std::string> label(const Endpoint& endpoint) {
  return {service_url(endpoint.datahub.url, endpoint), endpoint.datahub.platform_instance};
}

std::unique_ptr<MetaSyncOperations> open(const Endpoint& given) {
  Endpoint endpoint = given;
  endpoint.datahub.url = service_url(given.datahub.url, given);
  return connect_module("datahub", endpoint);
}

}  // namespace

constexpr BackEnd kBackEnd{
    .mode = "datahub",
    .title = "DataHub",
    .tool_class = "DataHubSyncTool",
    .settings = kSettings,
    .capabilities = Publisher::kCapabilities,
    .has_url = [](const Endpoint& given) { return !given.datahub.url.empty(); },
    .identity = identity,
    .label = label,
    .connect = open};

}  // namespace metasync::catalog::datahub
