#include "security/tls_context.h"

#include <algorithm>

#include <openssl/err.h>
#include <openssl/x509v3.h>

#include "metasync/system.h"
#include "security/store.h"

namespace metasync::catalog::security {
namespace {

void show_certificate(SSL_CTX* context, const Security& settings) {
  const StoreFile file{
      "key store", settings.key_store, settings.key_store_password,
      "Check --ssl-key-store and --key-store-password, or what stands for them in the URL."};
  const Store store = file.read(/*with_key=*/true);
  X509* last = store.certificates.front().get();
  if (SSL_CTX_use_cert_and_key(context, last, store.key.get(), nullptr, 1) != 1) {
    file.refuse("has a key or signature that is too weak for TLS");
  }
  // The chain is those of the others that lead from ours to an authority.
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

}  // namespace

void configure_tls(SSL_CTX* context, const Security& settings) {
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
  // As in Java, any certificate in the store is trusted, whether or not it is a root.
  X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(context), X509_V_FLAG_PARTIAL_CHAIN);
  if (settings.trust_store.empty()) {
    if (!process_variable("SSL_CERT_FILE").empty() || !process_variable("SSL_CERT_DIR").empty() ||
        SSL_CTX_load_verify_file(context, system_authorities().c_str()) != 1) {
      SSL_CTX_set_default_verify_paths(context);
    }
  } else {
    const Store store =
        StoreFile{"trust store", settings.trust_store, settings.trust_store_password,
                  "Check --ssl-trust-store and --trust-store-password, or what stands for them in "
                  "the URL or hive-site.xml."}
            .read(/*with_key=*/false);
    for (const Certificate& certificate : store.certificates) {
      X509_STORE_add_cert(SSL_CTX_get_cert_store(context), certificate.get());
    }
  }
  if (!settings.key_store.empty()) {
    show_certificate(context, settings);
  }
  ERR_clear_error();
}

}  // namespace metasync::catalog::security
