#pragma once

#include <memory>
#include <string>

namespace Aws::Auth {  // NOLINT(readability-identifier-naming): the SDK's.
class AWSCredentialsProvider;
}

namespace metasync::aws {

/// AWS credentials. Only temporary ones have a token.
struct Keys {
  std::string id;
  std::string secret;
  std::string token;
};

/// AWS's SDK, which knows where a machine keeps its credentials and settings. It runs for as long
/// as it is held, since it can't be shut down once the program is exiting. Safe across threads.
class Sdk {
 public:
  [[nodiscard]] static std::shared_ptr<const Sdk> shared();

  Sdk();
  Sdk(const Sdk&) = delete;
  Sdk& operator=(const Sdk&) = delete;
  ~Sdk();

  // Each gives empty text if it finds nothing.

  /// From the standard chain, which renews them before they expire. Throws ConfigError if
  /// AWS_PROFILE names no profile.
  [[nodiscard]] Keys keys() const;
  /// From the environment, the profile or the EC2 instance.
  [[nodiscard]] std::string region() const;
  /// From the environment or the profile, for a service such as "glue".
  [[nodiscard]] std::string url_of(const std::string& service) const;

 private:
  std::shared_ptr<Aws::Auth::AWSCredentialsProvider> chain_;
  std::string profile_;
};

/// An environment variable, trimmed. Empty if it is not set.
[[nodiscard]] std::string variable(const char* name);

}  // namespace metasync::aws
