#pragma once

#include <string>

#include "metasync/lake/schema.h"

namespace metasync::source {

/// The JSON of an Avro record with these fields, for a publisher. Avro has no integer narrower
/// than `int`, and the keys of its maps are strings.
[[nodiscard]] std::string to_avro_schema(const lake::Schema& fields, const std::string& name,
                                         const std::string& space);

}  // namespace metasync::source
