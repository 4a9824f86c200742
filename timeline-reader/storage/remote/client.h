#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "metasync/lake/storage.h"
#include "metasync/lake/stores.h"
#include "storage/remote/access.h"

namespace metasync::lake {

/// The calls to one bucket, container or HDFS, with one set of credentials. A path starts with a
/// slash. Each call throws Failure. Safe to share between threads.
class Client {
 public:
  explicit Client(Access access) : access_(std::move(access)) {}
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  virtual ~Client() = default;

  [[nodiscard]] const Access& access() const { return access_; }

  /// An entry's name is its path from the folder that is listed.
  using AddEntry = std::function<void(const FileStatus&)>;

  /// Gives the folder's children, and maybe all below them. It may leave out those whose names do
  /// not come after `after`. False if the folder does not exist.
  virtual bool list(const std::string& folder, bool with_folders, std::string_view after,
                    const AddEntry& add) const = 0;
  /// As in Storage.
  [[nodiscard]] virtual std::optional<std::string> read(const std::string& file,
                                                        ByteRange range) const = 0;
  [[nodiscard]] virtual std::optional<FlatPage> list_flat(const std::string& /*folder*/,
                                                          std::string_view /*after*/) const {
    return std::nullopt;
  }

  /// Whether a new client may find newer credentials.
  [[nodiscard]] virtual bool is_renewable() const { return true; }

 private:
  Access access_;
};

/// What a client is made from.
struct ClientOptions {
  std::string authority;
  const StoreSettings& settings;
  const HadoopProperties& hadoop;
};

/// Throws ConfigError or LakeError.
using Connect = std::unique_ptr<Client> (*)(const ClientOptions&);

}  // namespace metasync::lake
