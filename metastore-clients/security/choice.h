#pragma once

#include <span>

#include "metasync/catalog/security.h"

namespace metasync::catalog::security {

/// The settings in force, with both switches set. Each is from `given`, else from the first of
/// `fallbacks` that has it. Whatever `given` says of Kerberos or TLS also switches that on; the
/// fallbacks' values do not, as Hive's files hold them for servers that use neither.
/// Throws ConfigError for a keytab that can't be read.
[[nodiscard]] Security choose(Security given, std::span<const Security> fallbacks);

}  // namespace metasync::catalog::security
