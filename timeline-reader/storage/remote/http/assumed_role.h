#pragma once

#include <string>

#include "storage/remote/http/s3_request.h"

namespace metasync::lake {

struct Role {
  std::string arn;
  std::string session_name;
  std::string external_id;  // This and `policy` may be empty.
  std::string policy;
  std::string sts_url;
  std::string sts_region;
};

/// The role's keys, which it gets from STS with `own` keys, and renews before they end.
[[nodiscard]] KeySource assume_role(const Role& role, KeySource own, AwsRoute route);

}  // namespace metasync::lake
