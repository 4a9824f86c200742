#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "storage/remote/client.h"
#include "storage/remote/http/s3_request.h"

namespace metasync::lake {

/// A bucket that speaks S3's protocol.
struct Bucket {
  std::string name;
  Endpoint endpoint;  // With no `rest`, it is Amazon's for the region.
  bool path_style = true;
  std::string region;  // A first guess: the store may name another.
  bool has_list_objects_v2 = true;
  KeySource keys;
  AwsRoute route;
  std::chrono::milliseconds retry_time{};
  Access access;
};

[[nodiscard]] std::unique_ptr<Client> make_client(Bucket bucket);

/// Such as sts.eu-west-1.amazonaws.com.
[[nodiscard]] std::string amazon_host(std::string_view service, std::string_view region);

[[nodiscard]] std::unique_ptr<Client> connect_s3(const ClientOptions& client_options);
[[nodiscard]] std::unique_ptr<Client> connect_oss(const ClientOptions& client_options);
[[nodiscard]] std::unique_ptr<Client> connect_cos(const ClientOptions& client_options);
[[nodiscard]] std::unique_ptr<Client> connect_obs(const ClientOptions& client_options);

/// Shuts AWS's SDK down, if it was started.
void shut_down_s3();

}  // namespace metasync::lake
