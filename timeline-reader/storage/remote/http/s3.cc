// S3A's settings.

#include <atomic>
#include <format>
#include <regex>

#include "metasync/errors.h"
#include "metasync/module.h"
#include "metasync/text.h"
#include "storage/remote/http/assumed_role.h"
#include "storage/remote/http/aws_defaults.h"
#include "storage/remote/http/s3_client.h"

namespace metasync::lake {
namespace {

constexpr const char* kFirstRegion = "us-east-1";

std::atomic<bool>& has_started_sdk() {
  static std::atomic<bool> started = false;
  return started;
}

/// S3A's keys. One for the bucket beats the environment, which beats one for all buckets.
class Keys {
 public:
  explicit Keys(const ClientOptions& client_options) : site_(client_options) {}

  SettingWithOrigin of_bucket(std::string_view name) const {
    return property(site_.hadoop, std::format("fs.s3a.bucket.{}.{}", site_.authority, name));
  }

  SettingWithOrigin get(std::string_view name,
                        const SettingWithOrigin& from_environment = {}) const {
    return first_of({of_bucket(name), from_environment,
                     property(site_.hadoop, std::format("fs.s3a.{}", name))});
  }

 private:
  const ClientOptions& site_;
};

SettingWithOrigin given_endpoint(const Keys& keys) {
  return keys.get("endpoint",
                  first_of({variable("AWS_ENDPOINT_URL_S3"), variable("AWS_ENDPOINT_URL")}));
}

SettingWithOrigin given_region(const Keys& keys) {
  return keys.get("endpoint.region",
                  first_of({variable("AWS_REGION"), variable("AWS_DEFAULT_REGION")}));
}

/// What the AWS profile or the machine says.
struct Defaults {
  std::string region;
  std::string url;
};

Defaults start_sdk() {
  Defaults defaults;
  module_function<OpenAws>("aws", "metasync_open_aws")(defaults.region, defaults.url);
  has_started_sdk() = true;
  return defaults;
}

Defaults use_default_chain(Bucket& bucket) {
  const Defaults defaults = start_sdk();
  bucket.access.credentials = "the AWS default credential chain";
  bucket.keys = [find = &module_function<AwsKeys>("aws", "metasync_aws_keys")] {
    aws::Keys keys;
    find(keys);
    return keys;
  };
  // A search that finds nothing is slow. It is made again when the store refuses a request.
  if (bucket.keys().id.empty()) {
    bucket.access.credentials += ", which found no credentials";
    bucket.keys = [] { return aws::Keys(); };
  }
  return defaults;
}

Defaults set_credentials(const Keys& keys, Bucket& bucket) {
  const SettingWithOrigin in_environment = variable("AWS_ACCESS_KEY_ID");
  const SettingWithOrigin key = keys.get("access.key", in_environment);
  const SettingWithOrigin provider = keys.get("aws.credentials.provider");
  aws::Keys given;
  bucket.access.credentials = "the key in " + key.origin;
  if (key && key.origin == in_environment.origin) {
    given = {key.value, variable("AWS_SECRET_ACCESS_KEY").value,
             variable("AWS_SESSION_TOKEN").value};
    if (given.secret.empty()) {
      throw ConfigError("AWS_ACCESS_KEY_ID is set without AWS_SECRET_ACCESS_KEY. Set both.");
    }
  } else if (provider.value == "org.apache.hadoop.fs.s3a.AnonymousAWSCredentialsProvider") {
    bucket.access.credentials = std::format("no credentials, as {} asks", provider.origin);
  } else if (key) {
    // The token of all buckets belongs to another key than the bucket's own.
    const SettingWithOrigin token =
        keys.of_bucket("access.key") ? keys.of_bucket("session.token") : keys.get("session.token");
    given = {key.value, keys.get("secret.key").value, token.value};
    if (given.secret.empty()) {
      throw ConfigError(std::format("{} is set without fs.s3a.secret.key. Set both.", key.origin));
    }
  } else {
    return use_default_chain(bucket);
  }
  bucket.keys = [given] { return given; };
  // Amazon's first region does not know of China's or GovCloud's, which a profile may name.
  return given_endpoint(keys) || given_region(keys) ? Defaults() : start_sdk();
}

void set_route(const Keys& keys, Bucket& bucket) {
  bucket.route.authorities = variable("AWS_CA_BUNDLE").value;
  if (const SettingWithOrigin host = keys.get("proxy.host")) {
    const SettingWithOrigin port = keys.get("proxy.port");
    const std::int64_t number = port ? text::to_integer(port.value).value_or(0) : 80;
    if (number < 1 || number > 65535) {
      throw ConfigError(std::format("{} takes a port from 1 to 65535.", port.origin));
    }
    bucket.route.proxy = std::format("{}:{}", host.value, number);
    bucket.route.proxy_user = keys.get("proxy.username").value;
    bucket.route.proxy_password = keys.get("proxy.password").value;
    bucket.access.secrets.push_back(bucket.route.proxy_password);
  }
}

/// The region that one of Amazon's hosts is in, or "".
std::string region_in(const Endpoint& endpoint) {
  static const std::regex pattern(
      R"([.-]([a-z]{2}(-[a-z]{1,12}){1,2}-\d)\.(vpce\.)?amazonaws\.com)");
  std::smatch found;
  return std::regex_search(endpoint.rest, found, pattern) ? found.str(1) : "";
}

void set_server(const Keys& keys, const Defaults& defaults, Bucket& bucket) {
  const SettingWithOrigin url =
      first_of({given_endpoint(keys), {defaults.url, "The AWS profile's endpoint_url"}});
  bucket.endpoint.scheme =
      keys.get("connection.ssl.enabled").boolean().value_or(true) ? "https" : "http";
  // Hadoop's default, which many files repeat, stands for the bucket's own region.
  if (url && url.value != "s3.amazonaws.com") {
    bucket.endpoint = Endpoint::parse(url, bucket.endpoint.scheme);
    bucket.path_style = keys.get("path.style.access").boolean().value_or(true);
    bucket.access.store += " at " + bucket.endpoint.text();
  } else {
    // Amazon's certificate fits no other name.
    bucket.path_style =
        bucket.name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string::npos;
  }
  bucket.region =
      first_of(
          {{region_in(bucket.endpoint)}, given_region(keys), {defaults.region}, {kFirstRegion}})
          .value;
}

/// A key in the environment overrides the provider of all buckets, as it does their other keys.
void set_role(const Keys& keys, Bucket& bucket) {
  const SettingWithOrigin provider =
      keys.get("aws.credentials.provider", variable("AWS_ACCESS_KEY_ID"));
  if (!provider.value.contains("AssumedRoleCredentialProvider")) {
    return;
  }
  const SettingWithOrigin arn = keys.get("assumed.role.arn");
  if (!arn) {
    throw ConfigError(std::format("{} needs fs.s3a.assumed.role.arn. Set it.", provider.origin));
  }
  const std::string region =
      first_of({keys.get("assumed.role.sts.endpoint.region"), {bucket.region}}).value;
  const Endpoint sts = Endpoint::parse(
      first_of({keys.get("assumed.role.sts.endpoint"), {amazon_host("sts", region)}}), "https");
  const std::string signed_for = first_of({{region_in(sts)}, {region}}).value;
  const Role role{
      .arn = arn.value,
      .session_name = first_of({keys.get("assumed.role.session.name"), {"metasync"}}).value,
      .external_id = keys.get("assumed.role.external.id").value,
      .policy = keys.get("assumed.role.policy").value,
      .sts_url = sts.text(),
      .sts_region = sts.rest == "sts.amazonaws.com" ? kFirstRegion : signed_for};
  bucket.keys = assume_role(role, std::move(bucket.keys), bucket.route);
  bucket.access.credentials =
      std::format("the role {:?}, by way of {}", role.arn, bucket.access.credentials);
}

}  // namespace

std::unique_ptr<Client> connect_s3(const ClientOptions& client_options) {
  Bucket bucket{.name = client_options.authority,
                .retry_time = client_options.settings.retry_time,
                .access = {.store = std::format("S3 bucket {:?}", client_options.authority)}};
  const Keys keys(client_options);
  const Defaults defaults = set_credentials(keys, bucket);
  set_route(keys, bucket);
  set_server(keys, defaults, bucket);
  set_role(keys, bucket);
  return make_client(std::move(bucket));
}

void shut_down_s3() {
  if (has_started_sdk()) {
    module_function<CloseAws>("aws", "metasync_close_aws")();
  }
}

}  // namespace metasync::lake
