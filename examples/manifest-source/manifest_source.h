#pragma once

#include <memory>

#include "metasync/lake/storage.h"
#include "metasync/source/source.h"

namespace example {

/// A table of Parquet files that one file describes. Its writer replaces `manifest.json` at each
/// commit:
///
///     {"name": "trips", "version": 2, "schema": {AVRO}, "key": "city", "values": ["lima", "oslo"]}
///
/// Each value has the folder KEY=VALUE. Give this function as engine::Environment::open_source.
[[nodiscard]] std::shared_ptr<const metasync::source::Source> open_manifest(
    const metasync::Location& location,
    const std::shared_ptr<const metasync::lake::Storage>& storage,
    const metasync::source::TableFormats& /*formats*/);

}  // namespace example
