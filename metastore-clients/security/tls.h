#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <utility>

#include "metasync/catalog/security.h"

namespace apache::thrift {
class TConfiguration;
namespace transport {
class SSLContext;
class TSocket;
}  // namespace transport
}  // namespace apache::thrift

namespace metasync::catalog::security {

/// Whom one client trusts, and the certificate that it shows. For one thread at a time.
class Tls {
 public:
  /// Reads the stores. Throws ConfigError.
  explicit Tls(Security settings);

  /// A socket whose `open` also shakes hands, and throws Setback if that fails. A store that has
  /// changed is read again first, so a service outlives its certificates.
  [[nodiscard]] std::shared_ptr<apache::thrift::transport::TSocket> socket(
      const std::string& host, int port,
      const std::shared_ptr<apache::thrift::TConfiguration>& configuration);

 private:
  void refresh();

  Security settings_;
  std::pair<std::filesystem::file_time_type, std::filesystem::file_time_type> read_at_;
  std::shared_ptr<apache::thrift::transport::SSLContext> context_;
};

}  // namespace metasync::catalog::security
