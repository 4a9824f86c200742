#include "security/tls.h"

#include <thrift/transport/TSSLSocket.h>

#include "security/tls_context.h"
#include "security/tls_socket.h"

namespace metasync::catalog::security {

Tls::Tls(Security settings) : settings_(std::move(settings)) { refresh(); }

void Tls::refresh() {
  std::error_code missing;
  const std::pair times(std::filesystem::last_write_time(settings_.trust_store, missing),
                        std::filesystem::last_write_time(settings_.key_store, missing));
  if (!context_ || times != read_at_) {
    auto context = std::make_shared<apache::thrift::transport::SSLContext>();
    configure_tls(context->get(), settings_);
    context_ = std::move(context);
    read_at_ = times;
  }
}

std::shared_ptr<apache::thrift::transport::TSocket> Tls::socket(
    const std::string& host, int port,
    const std::shared_ptr<apache::thrift::TConfiguration>& configuration) {
  refresh();
  return std::make_shared<TlsSocket>(context_, host, port, configuration, settings_.trust_store);
}

}  // namespace metasync::catalog::security
