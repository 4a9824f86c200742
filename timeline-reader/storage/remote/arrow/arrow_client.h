#pragma once

#include <memory>
#include <string>

#include <arrow/filesystem/type_fwd.h>
#include <arrow/status.h>

#include "storage/remote/client.h"
#include "storage/remote/failure.h"

namespace metasync::lake {

/// Arrow's file system for one bucket, container or HDFS, and how it differs from the others.
struct ArrowFileSystem {
  std::shared_ptr<arrow::fs::FileSystem> files;
  std::string top;  // Arrow's name for the bucket or container; empty for HDFS.
  Access access;
  /// Whether only a listing of all below a folder shows the folders that are mere prefixes.
  bool lists_only_flat = false;
  bool renewable = true;
  /// If set, tells more of why a call on this thread has just failed.
  std::string (*explain)() = nullptr;
};

[[nodiscard]] std::unique_ptr<Client> make_client(ArrowFileSystem file_system);

/// `more` is from `explain`.
[[nodiscard]] Failure failure_of(const arrow::Status& status, const std::string& more);

/// Throws ConfigError if Arrow refused to set up a client.
void require_set_up(const arrow::Status& status, const Access& access);

[[nodiscard]] std::unique_ptr<Client> connect_gcs(const ClientOptions& client_options);
[[nodiscard]] std::unique_ptr<Client> connect_azure(const ClientOptions& client_options);
[[nodiscard]] std::unique_ptr<Client> connect_libhdfs(const ClientOptions& client_options);

}  // namespace metasync::lake
