// The module "stores": Google Cloud Storage, Azure and libhdfs, through Arrow.

#include "metasync/module.h"

#include "storage/remote/arrow/arrow_client.h"
#include "storage/remote/store.h"
#include "storage/store_module.h"

namespace metasync::lake {

METASYNC_MODULE_ENTRY void metasync_open_store(StoreKind kind, const Location& root,
                                               const StoreSettings& settings,
                                               std::shared_ptr<const Storage>& storage) {
  const auto open = [&](Connect connect) {
    storage = storage_in(Store::of(connect, root.authority(), settings), root);
  };
  if (kind == StoreKind::gcs) {
    open(connect_gcs);
  } else if (kind == StoreKind::azure) {
    open(connect_azure);
  } else if (kind == StoreKind::hdfs) {
    open(connect_libhdfs);
  }
}

static_assert(std::is_same_v<decltype(metasync_open_store), OpenStore>);

}  // namespace metasync::lake
