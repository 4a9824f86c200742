#include "support/catalog/watched_catalog.h"

namespace metasync::test {

void WatchedCatalog::clear() {
  calls_.clear();
  writes_ = 0;
}

void WatchedCatalog::around(const Primitive& primitive, const std::function<void()>& make) {
  const Call call{primitive, calls_.size()};
  calls_.emplace_back(call.name);
  writes_ += call.write ? 1 : 0;
  // A hook may replace itself, so a copy of it runs.
  if (const Hook hook = before_) {
    hook(call);
  }
  make();
  if (const Hook hook = after_) {
    hook(call);
  }
}

}  // namespace metasync::test
