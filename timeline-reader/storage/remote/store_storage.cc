#include <algorithm>
#include <format>

#include "storage/remote/store.h"
#include "storage/tree_builder.h"

namespace metasync::lake {
namespace {

class StoreStorage final : public Storage {
 public:
  StoreStorage(Store& store, Location root) : store_(store), root_(std::move(root)) {}

  [[nodiscard]] std::optional<std::vector<FileStatus>> list(std::string_view folder,
                                                            Listing listing) const override {
    Tree tree = fetch(folder, /*with_folders=*/listing != Listing::files, /*deep=*/false);
    return tree.empty() ? std::nullopt : std::optional(std::move(tree.begin()->second));
  }

  [[nodiscard]] std::vector<FileStatus> list_after(std::string_view folder,
                                                   std::string_view after) const override {
    Tree tree = fetch(folder, /*with_folders=*/false, /*deep=*/false, after);
    std::vector<FileStatus> files = std::move(tree[std::string(folder)]);
    std::erase_if(files, [&](const auto& file) { return file.is_folder || file.name <= after; });
    return files;
  }

  [[nodiscard]] Tree list_ahead(const std::string& folder) const override {
    return fetch(folder, /*with_folders=*/true, /*deep=*/true);
  }

  [[nodiscard]] std::optional<FlatPage> list_flat(std::string_view folder,
                                                  std::string_view after) const override {
    std::optional<FlatPage> page;
    store_.call(doing("list", folder), [&](const Client& client) {
      page = client.list_flat(join_path(root_.path(), folder), after);
    });
    return page;
  }

  [[nodiscard]] std::optional<std::string> read(std::string_view file,
                                                ByteRange range) const override {
    std::optional<std::string> bytes;
    store_.call(doing("read", file), [&](const Client& client) {
      bytes = client.read(join_path(root_.path(), file), range);
    });
    return bytes;
  }

  [[nodiscard]] std::size_t listings_at_once() const override { return store_.parallel(); }

  [[nodiscard]] std::size_t reads_at_once() const override {
    constexpr std::size_t kMostFilesInMemory = 8;
    return std::min(store_.parallel(), kMostFilesInMemory);
  }

  [[nodiscard]] std::string describe_access() const override {
    const Access access = store_.client()->access();
    return std::format("{} is set up to use {}.", access.store, access.credentials);
  }

 private:
  std::string doing(std::string_view verb, std::string_view path) const {
    return std::format("{} {:?}", verb, join_path(root_.text(), path));
  }

  /// Empty if the folder does not exist. Otherwise it holds the folder's own listing.
  Tree fetch(std::string_view folder, bool with_folders, bool deep,
             std::string_view after = "") const {
    Tree tree;
    store_.call(doing("list", folder), [&](const Client& client) {
      TreeBuilder builder(folder, deep);
      if (client.list(join_path(root_.path(), folder), with_folders, after,
                      [&](const FileStatus& entry) { builder.add(entry); })) {
        tree = std::move(builder).finish();
        tree.try_emplace(std::string(folder));
      }
    });
    return tree;
  }

  Store& store_;
  Location root_;
};

}  // namespace

std::shared_ptr<const Storage> storage_in(Store& store, const Location& root) {
  std::ignore = store.client();  // So that bad settings show at once.
  return std::make_shared<StoreStorage>(store, root);
}

}  // namespace metasync::lake
