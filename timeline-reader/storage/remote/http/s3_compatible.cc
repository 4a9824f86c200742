// The settings of Hadoop's connectors for Alibaba's OSS, Tencent's COS and Huawei's OBS. AWS's
// credentials are never sent to these.

#include <format>

#include "metasync/errors.h"
#include "metasync/text.h"
#include "storage/remote/http/s3_client.h"

namespace metasync::lake {
namespace {

struct KeyNames {
  const char* id;
  const char* secret;
  const char* token;
};

SettingWithOrigin require(const ClientOptions& client_options, std::string_view store,
                          const char* name) {
  SettingWithOrigin given = property(client_options.hadoop, name);
  if (!given) {
    throw ConfigError(std::format(
        "The {} bucket {:?} needs {}. Set it in core-site.xml, in the folder that HADOOP_CONF_DIR "
        "names.",
        store, client_options.authority, name));
  }
  return given;
}

Bucket bucket_at(const ClientOptions& client_options, std::string_view store,
                 const SettingWithOrigin& url, const KeyNames& names) {
  const Endpoint endpoint = Endpoint::parse(url, "https");
  const SettingWithOrigin id = require(client_options, store, names.id);
  aws::Keys keys{id.value, require(client_options, store, names.secret).value,
                 property(client_options.hadoop, names.token).value};
  const std::string host = endpoint.rest.substr(0, endpoint.rest.find_first_of(":/"));
  return {.name = client_options.authority,
          .endpoint = endpoint,
          // These stores want the bucket in the host's name, where there is a name to put it in.
          .path_style = host == "localhost" || host.starts_with('[') ||
                        host.find_first_not_of("0123456789.") == std::string::npos,
          .has_list_objects_v2 = false,
          .keys = [keys = std::move(keys)] { return keys; },
          .retry_time = client_options.settings.retry_time,
          .access = {.store = std::format("{} bucket {:?} at {}", store, client_options.authority,
                                          endpoint.text()),
                     .credentials = "the key in " + id.origin}};
}

/// One of the parts between the dots of the endpoint's host.
std::string label(const Bucket& bucket, std::size_t index) {
  const std::vector<std::string_view> labels = text::split(bucket.endpoint.rest, '.');
  return std::string(bucket.path_style || index >= labels.size() ? "us-east-1" : labels[index]);
}

}  // namespace

std::unique_ptr<Client> connect_oss(const ClientOptions& client_options) {
  Bucket bucket =
      bucket_at(client_options, "OSS", require(client_options, "OSS", "fs.oss.endpoint"),
                {"fs.oss.accessKeyId", "fs.oss.accessKeySecret", "fs.oss.securityToken"});
  std::string region = label(bucket, 0);  // Such as oss-cn-hangzhou-internal.
  region.erase(0, region.starts_with("oss-") ? 4 : 0);
  region.erase(std::min(region.find("-internal"), region.size()));
  bucket.region = first_of({property(client_options.hadoop, "fs.oss.region"), {region}}).value;
  return make_client(std::move(bucket));
}

std::unique_ptr<Client> connect_cos(const ClientOptions& client_options) {
  const SettingWithOrigin region =
      first_of({property(client_options.hadoop, "fs.cosn.bucket.region"),
                property(client_options.hadoop, "fs.cosn.userinfo.region")});
  SettingWithOrigin url = property(client_options.hadoop, "fs.cosn.bucket.endpoint_suffix");
  if (!url) {
    url = region ? region : require(client_options, "COS", "fs.cosn.bucket.region");
    url.value = std::format("cos.{}.myqcloud.com", url.value);
  }
  Bucket bucket = bucket_at(
      client_options, "COS", url,
      {"fs.cosn.userinfo.secretId", "fs.cosn.userinfo.secretKey", "fs.cosn.userinfo.sessionToken"});
  bucket.region = first_of({region, {label(bucket, 1)}}).value;
  return make_client(std::move(bucket));
}

std::unique_ptr<Client> connect_obs(const ClientOptions& client_options) {
  Bucket bucket =
      bucket_at(client_options, "OBS", require(client_options, "OBS", "fs.obs.endpoint"),
                {"fs.obs.access.key", "fs.obs.secret.key", "fs.obs.session.token"});
  bucket.region = label(bucket, 1);  // Of obs.cn-north-4.myhuaweicloud.com.
  return make_client(std::move(bucket));
}

}  // namespace metasync::lake
