#pragma once

#include <openssl/ssl.h>

#include "metasync/catalog/security.h"

namespace metasync::catalog::security {

/// Has a client's context check servers against the trust store, and show the key store's
/// certificate. Host names are the caller's to check. Throws ConfigError.
void configure_tls(SSL_CTX* context, const Security& settings);

}  // namespace metasync::catalog::security
