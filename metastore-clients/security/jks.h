#pragma once

#include <string>
#include <string_view>

#include "security/store.h"

/// Java's own key store format, in which most Hadoop clusters keep certificates. OpenSSL has no
/// reader for it.
namespace metasync::catalog::security {

[[nodiscard]] bool is_jks(std::string_view bytes);

/// As in Java, certificates can be read with no password. Throws BadStore.
[[nodiscard]] Store parse_jks(std::string_view bytes, const std::string& password, bool with_key);

}  // namespace metasync::catalog::security
