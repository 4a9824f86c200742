#pragma once

#include <cstdint>
#include <memory>

#include "metasync/lake/storage.h"
#include "metasync/lake/stores.h"

namespace metasync::lake {

enum class StoreKind : std::uint8_t { s3, oss, cos, obs, webhdfs, swebhdfs, hdfs, gcs, azure };

/// The entry of the modules "http_stores" and "stores". It leaves `storage` null for a store that
/// is the other's.
using OpenStore = void(StoreKind kind, const Location& root, const StoreSettings& settings,
                       std::shared_ptr<const Storage>& storage);
/// Of "http_stores" alone.
using CloseStores = void();

}  // namespace metasync::lake
