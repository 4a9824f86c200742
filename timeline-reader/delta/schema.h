#pragma once

#include <string_view>

#include "metasync/lake/schema.h"

namespace metasync::lake::delta {

/// The fields of a metaData action's schemaString. A field that can hold only null is left out.
/// Throws Malformed.
[[nodiscard]] Schema parse_schema(std::string_view json);

}  // namespace metasync::lake::delta
