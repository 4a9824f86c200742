#pragma once

#include <exception>
#include <memory>
#include <mutex>
#include <optional>

#include "aws/sdk.h"
#include "glue/http.h"
#include "metasync/catalog/connect.h"

namespace metasync::catalog::glue {

/// Where Glue is and who we are to it, each looked for on first use. Safe across threads.
class Identity {
 public:
  /// Throws ConfigError for malformed settings. `endpoint` must outlive it.
  explicit Identity(const Endpoint& endpoint);

  /// Throws ConfigError if no region is known.
  [[nodiscard]] Address address();
  /// Throws CatalogError if there are none, or the role can't be assumed.
  [[nodiscard]] Keys keys();
  /// For messages, such as "the AWS default credential chain".
  [[nodiscard]] std::string source() const;

 private:
  const Sdk& sdk();
  Address locate(const std::string& service, std::string url, std::string region);
  Keys own_keys();
  std::shared_ptr<Aws::Auth::AWSCredentialsProvider> role_provider(const std::string& region);

  const Endpoint& endpoint_;
  std::mutex mutex_;
  std::shared_ptr<const Sdk> sdk_;
  std::optional<Address> address_;
  std::exception_ptr role_failure_;
  std::shared_ptr<Aws::Auth::AWSCredentialsProvider> role_;  // It must go before `sdk_` does.
};

}  // namespace metasync::catalog::glue
