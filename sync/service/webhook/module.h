#pragma once

#include <string>

namespace metasync::service::webhook {

/// What the module "webhook" offers under this name. It posts JSON once, and within a few seconds
/// sets `failure` to why that failed, or to "". The URL may be a secret, so it is never quoted.
using Post = void(const std::string& url, const std::string& body, std::string& failure);
inline constexpr const char* kPostSymbol = "metasync_post_webhook";

}  // namespace metasync::service::webhook
