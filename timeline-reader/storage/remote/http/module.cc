// The module "http_stores": S3, the stores that speak its protocol, and WebHDFS.

#include "metasync/module.h"

#include <format>

#include "metasync/errors.h"
#include "storage/remote/http/name_nodes.h"
#include "storage/remote/http/s3_client.h"
#include "storage/remote/http/webhdfs.h"
#include "storage/remote/store.h"
#include "storage/store_module.h"

namespace metasync::lake {
namespace {

std::vector<std::string> addresses_of_hdfs(const std::string& authority,
                                           const HadoopProperties& hadoop) {
  return web_addresses(name_node(authority, hadoop), hadoop);
}

std::unique_ptr<Client> connect_hdfs(const ClientOptions& options) {
  std::vector<std::string> servers = addresses_of_hdfs(options.authority, options.hadoop);
  if (servers.empty()) {
    throw ConfigError(std::format(
        "hdfs-site.xml no longer gives the HTTP address of {:?}. Put it back, or restart metasync.",
        options.authority));
  }
  return connect_webhdfs(options, std::move(servers));
}

template <bool kTls>
std::unique_ptr<Client> connect_web(const ClientOptions& options) {
  return connect_webhdfs(options, web_addresses(options.authority, options.hadoop, kTls));
}

/// Null for a store that only Arrow reaches.
Connect connector(StoreKind kind, const Location& root, const StoreSettings& settings) {
  switch (kind) {
    case StoreKind::s3:
      return connect_s3;
    case StoreKind::oss:
      return connect_oss;
    case StoreKind::cos:
      return connect_cos;
    case StoreKind::obs:
      return connect_obs;
    case StoreKind::webhdfs:
      return connect_web<false>;
    case StoreKind::swebhdfs:
      return connect_web<true>;
    case StoreKind::hdfs:
      return settings.use_libhdfs || addresses_of_hdfs(root.authority(), settings.hadoop()).empty()
                 ? nullptr
                 : connect_hdfs;
    default:
      return nullptr;
  }
}

}  // namespace

METASYNC_MODULE_ENTRY void metasync_open_store(StoreKind kind, const Location& root,
                                               const StoreSettings& settings,
                                               std::shared_ptr<const Storage>& storage) {
  if (const Connect connect = connector(kind, root, settings)) {
    storage = storage_in(Store::of(connect, root.authority(), settings), root);
  }
}

METASYNC_MODULE_ENTRY void metasync_close_stores() {
  Store::close_all();
  shut_down_s3();
}

static_assert(std::is_same_v<decltype(metasync_close_stores), CloseStores>);
static_assert(std::is_same_v<decltype(metasync_open_store), OpenStore>);

}  // namespace metasync::lake
