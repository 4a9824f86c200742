#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <format>
#include <mutex>

#include "metasync/errors.h"
#include "metasync/module.h"
#include "metasync/safe_text.h"
#include "storage/local_storage.h"
#include "storage/store_module.h"

namespace metasync::lake {
namespace {

struct Scheme {
  std::string_view name;
  StoreKind kind;
};

constexpr auto kSchemes = std::to_array<Scheme>({
    {"s3", StoreKind::s3},
    {"s3a", StoreKind::s3},
    {"s3n", StoreKind::s3},
    {"oss", StoreKind::oss},
    {"cosn", StoreKind::cos},
    {"obs", StoreKind::obs},
    {"gs", StoreKind::gcs},
    {"abfs", StoreKind::azure},
    {"abfss", StoreKind::azure},
    {"hdfs", StoreKind::hdfs},
    {"webhdfs", StoreKind::webhdfs},
    {"swebhdfs", StoreKind::swebhdfs},
});

struct Configured {
  std::mutex mutex;
  StoreSettings settings;
  std::atomic<CloseStores*> close = nullptr;  // Set once the module is loaded.
};

Configured& configured() {
  static Configured instance;
  return instance;
}

StoreSettings current_settings() {
  const std::scoped_lock lock(configured().mutex);
  return configured().settings;
}

}  // namespace

void configure_stores(StoreSettings settings) {
  const std::scoped_lock lock(configured().mutex);
  configured().settings = std::move(settings);
}

StoresInUse::StoresInUse() {
  const char* given = std::getenv("LIBHDFS_OPTS");
  setenv("LIBHDFS_OPTS", std::format("-Xrs {}", given == nullptr ? "" : given).c_str(), 1);
}

StoresInUse::~StoresInUse() {
  if (CloseStores* close = configured().close) {
    close();
  }
}

std::shared_ptr<const Storage> open_storage(const Location& root) {
  if (root.is_local()) {
    return open_local_storage(root);
  }
  if (const std::string safe = redact(root.text()); safe != root.text()) {
    throw ConfigError(std::format(
        "{:?} holds a credential, which every reader of the catalog would see. Give it in the "
        "environment or in core-site.xml.",
        safe));
  }
  const auto* scheme = std::ranges::find(kSchemes, root.scheme(), &Scheme::name);
  if (scheme == kSchemes.end()) {
    throw ConfigError(std::format(
        "{:?}: {} storage is not supported. Give a local path, or s3, s3a, gs, abfs, abfss, "
        "oss, cosn, obs, hdfs, webhdfs or swebhdfs. With --location-map, the catalog can still "
        "hold this location.",
        root.text(), root.scheme()));
  }
  if (root.authority().empty() && scheme->kind != StoreKind::hdfs) {
    throw ConfigError(std::format("{:?} names no bucket, container or host. Write {}://NAME/PATH.",
                                  root.text(), root.scheme()));
  }
  std::shared_ptr<const Storage> storage;
  const auto open_with = [&](std::string_view module) {
    module_function<OpenStore>(module, "metasync_open_store")(scheme->kind, root,
                                                              current_settings(), storage);
  };
  if (scheme->kind != StoreKind::gcs && scheme->kind != StoreKind::azure) {
    configured().close = &module_function<CloseStores>("http_stores", "metasync_close_stores");
    open_with("http_stores");
  }
  if (!storage) {
    open_with("stores");
  }
  return storage;
}

void throw_no_table(const Location& root, const Storage& storage, std::string_view expected) {
  if (!storage.list("", Listing::names)) {
    throw LakeError(
        std::format("{:?} does not exist, or is not a folder. Check the base path.", root.text()));
  }
  throw LakeError(
      std::format("{:?} is not {}. Give the table's own folder as the base path. To sync a folder "
                  "of tables, give it as --root.",
                  root.text(), expected));
}

}  // namespace metasync::lake
