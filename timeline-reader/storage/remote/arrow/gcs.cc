#include <cerrno>
#include <format>
#include <system_error>

#include <arrow/filesystem/gcsfs.h>

#include "metasync/errors.h"
#include "metasync/system.h"
#include "metasync/text.h"
#include "storage/remote/arrow/arrow_client.h"

namespace metasync::lake {
namespace {

using arrow::fs::GcsOptions;

std::string read_key_file(const SettingWithOrigin& path) {
  constexpr std::size_t kMostBytes = 1U << 20U;
  const auto text = read_file(path.value, kMostBytes)
                        .transform_error([](auto error) { return error.message() + "."; })
                        .and_then(text::decode_file);
  if (!text) {
    // The value is not shown, as people put the key itself there.
    throw ConfigError(std::format("Cannot read the key file that {} names: {} Check the path.",
                                  path.origin, text.error()));
  }
  return *text;
}

GcsOptions with_credentials(const ClientOptions& client_options, const SettingWithOrigin& emulator,
                            Access& access) {
  const SettingWithOrigin in_environment = variable("GOOGLE_APPLICATION_CREDENTIALS");
  const SettingWithOrigin type = property(client_options.hadoop, "fs.gs.auth.type");
  const SettingWithOrigin key_file =
      first_of({property(client_options.hadoop, "fs.gs.auth.service.account.json.keyfile"),
                property(client_options.hadoop, "google.cloud.auth.service.account.json.keyfile")});
  if (emulator || (!in_environment && text::equal_ignoring_case(type.value, "UNAUTHENTICATED"))) {
    access.credentials =
        std::format("no credentials, as {} asks", first_of({emulator, type}).origin);
    return GcsOptions::Anonymous();
  }
  if (key_file && !in_environment) {
    access.credentials = "the key file in " + key_file.origin;
    return GcsOptions::FromServiceAccountCredentials(read_key_file(key_file));
  }
  access.credentials = in_environment ? "the key file in " + in_environment.origin
                                      : "Google's application default credentials";
  access.secrets = {in_environment.value.contains('{') ? in_environment.value : ""};
  return GcsOptions::Defaults();
}

}  // namespace

std::unique_ptr<Client> connect_gcs(const ClientOptions& client_options) {
  // Arrow's listing of one level drops the prefixes that the service returns.
  ArrowFileSystem client{
      .top = client_options.authority,
      .access = {.store = std::format("GCS bucket {:?}", client_options.authority)},
      .lists_only_flat = true};
  const SettingWithOrigin emulator = variable("STORAGE_EMULATOR_HOST");
  GcsOptions options = with_credentials(client_options, emulator, client.access);
  options.scheme = "https";
  if (const SettingWithOrigin url =
          first_of({emulator, property(client_options.hadoop, "fs.gs.storage.root.url")})) {
    const Endpoint endpoint = Endpoint::parse(url, emulator ? "http" : "https");
    options.scheme = endpoint.scheme;
    options.endpoint_override = endpoint.rest;
    client.access.store += " at " + endpoint.text();
  }
  // With no time at all, the library would not even make the first attempt.
  options.retry_limit_seconds =
      std::max(std::chrono::duration<double>(client_options.settings.retry_time).count(), 1.0);
  require_set_up(arrow::fs::GcsFileSystem::Make(options).Value(&client.files), client.access);
  return make_client(std::move(client));
}

}  // namespace metasync::lake
