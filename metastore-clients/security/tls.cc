#include "security/tls.h"

#include <algorithm>
#include <cstdlib>
#include <format>

#include <openssl/err.h>
#include <openssl/x509v3.h>
#include <thrift/transport/TSSLSocket.h>

#include "metasync/errors.h"
#include "security/file.h"
#include "security/store.h"
#include "security/tls_socket.h"

namespace metasync::catalog::security {
namespace {

using apache::thrift::transport::SSLContext;

struct Role {
  std::string_view name;
  std::string_view remedy;
  bool with_key = false;
};
constexpr Role kTrustStore{"trust store",
                           "Check --ssl-trust-store and --trust-store-password, or what stands for "
                           "them in the URL or hive-site.xml."};
constexpr Role kKeyStore{
    "key store",
    "Check --ssl-key-store and --key-store-password, or what stands for them in the URL.", true};

[[noreturn]] void refuse(const Role& role, const std::string& path, std::string_view fault) {
  ERR_clear_error();
  throw ConfigError(std::format("The {} {:?} {}. {}", role.name, path, fault, role.remedy));
}

Store read_store(const Role& role, const std::string& path, const std::string& password) {
  try {
    Store store = parse_store(read_file(role.name, path), password, role.with_key);
    if (store.certificates.empty()) {
      refuse(role, path, "holds no certificate");
    }
    return store;
  } catch (const BadStore& error) {
    refuse(role, path, error.what());
  }
}

/// OpenSSL's default is a list that came with the library, which lacks a company's authorities.
void trust_the_system(SSL_CTX* context) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): never set.
  if (std::getenv("SSL_CERT_FILE") == nullptr && std::getenv("SSL_CERT_DIR") == nullptr) {
    for (const char* bundle : {"/etc/ssl/certs/ca-certificates.crt",
                               "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem"}) {
      if (SSL_CTX_load_verify_file(context, bundle) == 1) {
        return;
      }
    }
  }
  SSL_CTX_set_default_verify_paths(context);
}

void show_certificate(SSL_CTX* context, const std::string& path, const std::string& password) {
  const Store store = read_store(kKeyStore, path, password);
  const auto own = std::ranges::find_if(store.certificates, [&](const Certificate& certificate) {
    return store.key && X509_check_private_key(certificate.get(), store.key.get()) == 1;
  });
  if (own == store.certificates.end()) {
    refuse(kKeyStore, path, "holds no private key with its certificate");
  }
  if (SSL_CTX_use_cert_and_key(context, own->get(), store.key.get(), nullptr, 1) != 1) {
    refuse(kKeyStore, path, "has a key or signature that is too weak for TLS");
  }
  // The chain is those of the others that lead from ours to an authority.
  X509* last = own->get();
  for (std::size_t left = store.certificates.size(); left > 1; --left) {
    const auto issuer = std::ranges::find_if(store.certificates, [&](const Certificate& other) {
      return X509_check_issued(other.get(), last) == X509_V_OK;
    });
    if (issuer == store.certificates.end() || X509_cmp(issuer->get(), last) == 0) {
      break;
    }
    last = issuer->get();
    SSL_CTX_add1_chain_cert(context, last);
  }
}

std::shared_ptr<SSLContext> make_context(const Security& settings) {
  auto made = std::make_shared<SSLContext>();
  SSL_CTX* context = made->get();
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
  // As in Java, any certificate in the store is trusted, whether or not it is a root.
  X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(context), X509_V_FLAG_PARTIAL_CHAIN);
  if (settings.trust_store.empty()) {
    trust_the_system(context);
  } else {
    const Store store =
        read_store(kTrustStore, settings.trust_store, settings.trust_store_password);
    for (const Certificate& certificate : store.certificates) {
      X509_STORE_add_cert(SSL_CTX_get_cert_store(context), certificate.get());
    }
  }
  if (!settings.key_store.empty()) {
    show_certificate(context, settings.key_store, settings.key_store_password);
  }
  ERR_clear_error();
  return made;
}

}  // namespace

Tls::Tls(Security settings) : settings_(std::move(settings)) { refresh(); }

void Tls::refresh() {
  std::error_code missing;
  const std::pair times(std::filesystem::last_write_time(settings_.trust_store, missing),
                        std::filesystem::last_write_time(settings_.key_store, missing));
  if (!context_ || times != read_at_) {
    context_ = make_context(settings_);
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
