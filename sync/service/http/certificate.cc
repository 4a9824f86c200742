#include "service/http/certificate.h"

#include <format>

#include <openssl/err.h>
#include <openssl/ssl.h>

#include "metasync/errors.h"

namespace metasync::service {
namespace {

[[noreturn]] void refuse(std::string_view what, const std::string& file, std::string_view remedy) {
  const unsigned long code = ERR_peek_error();
  const char* reason = ERR_reason_error_string(code);
  const std::string cause = ERR_SYSTEM_ERROR(code)
                                ? std::generic_category().message(ERR_GET_REASON(code))
                                : std::string(reason == nullptr ? "no reason given" : reason);
  ERR_clear_error();
  throw ConfigError(std::format("Can't use the TLS {} in {:?}: {}. {}", what, file, cause, remedy));
}

}  // namespace

/// A context is OpenSSL's own way to read and check a chain. It serves no connection.
struct Certificate::Parts {
  std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> context{SSL_CTX_new(TLS_server_method()),
                                                            SSL_CTX_free};
};

Certificate::Certificate(const std::string& chain_file, const std::string& key_file)
    : parts_(std::make_unique<Parts>()) {
  SSL_CTX* context = parts_->context.get();
  ERR_clear_error();
  // Otherwise an encrypted key would ask for its password on the terminal.
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return -1; });
  if (SSL_CTX_use_certificate_chain_file(context, chain_file.c_str()) != 1) {
    refuse("certificate", chain_file, "Give --tls-cert a PEM file.");
  }
  if (SSL_CTX_use_PrivateKey_file(context, key_file.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context) != 1) {
    refuse("key", key_file, "Give --tls-key the certificate's own key, as unencrypted PEM.");
  }
}

Certificate::~Certificate() = default;

bool Certificate::present_on(SSL* connection) const {
  SSL_CTX* context = parts_->context.get();
  STACK_OF(X509)* chain = nullptr;
  SSL_CTX_get0_chain_certs(context, static_cast<void*>(&chain));
  return SSL_use_cert_and_key(connection, SSL_CTX_get0_certificate(context),
                              SSL_CTX_get0_privatekey(context), chain, 1) == 1;
}

}  // namespace metasync::service
