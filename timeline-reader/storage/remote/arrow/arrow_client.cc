#include "storage/remote/arrow/arrow_client.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <format>

#include <arrow/filesystem/filesystem.h>
#include <arrow/util/io_util.h>

#include "metasync/errors.h"
#include "metasync/text.h"

namespace metasync::lake {
namespace {

using arrow::Status;

struct ErrorPattern {
  Cause cause;
  std::string_view phrases;  // Parted by "|".
};

/// Arrow passes on each library's error as text alone. The first row that fits counts.
constexpr auto kErrorPatterns = std::to_array<ErrorPattern>({
    {Cause::no_store, "ContainerNotFound|FilesystemNotFound"},
    {Cause::expired,
     "token has expired|token is expired|Signed expiry time|"
     "Signature not valid in the specified time"},
    {Cause::throttled,
     "ServerBusy|429 Too Many|RESOURCE_EXHAUSTED|rateLimitExceeded|http_status_code=429|"
     "\"code\": 429"},
    {Cause::denied,
     "InvalidToken|AuthenticationFailed|AuthorizationFailure|AuthorizationPermissionMismatch|"
     "Error: [] 403|InvalidAuthenticationInfo|NoAuthenticationInformation|Failed to get token|"
     "PERMISSION_DENIED|UNAUTHENTICATED|AccessControlException|Permission denied|GSSException"},
    {Cause::untrusted, "SSL peer certificate|SSL certificate"},
    {Cause::unreachable,
     "ould not connect|ouldn't connect|ould not resolve|Timeout was reached|Connection refused|"
     "UnknownHostException|ConnectTimeoutException"},
    {Cause::cut_off,
     "partial file|before getting full response|Failed to parse xml|Connection reset|"
     "EOFException|cut off"},
});

Status read_into(arrow::io::RandomAccessFile& input, ByteRange range, std::string& bytes) {
  ARROW_ASSIGN_OR_RAISE(const std::int64_t signed_size, input.GetSize());
  const auto size = static_cast<std::uint64_t>(signed_size);
  const std::uint64_t wanted = std::min(range.length, size - std::min(size, range.offset));
  bytes.reserve(wanted + Storage::kReadPadding);
  bytes.resize(wanted);
  for (std::size_t filled = 0; filled < wanted;) {
    ARROW_ASSIGN_OR_RAISE(const std::int64_t count,
                          input.ReadAt(static_cast<std::int64_t>(range.offset + filled),
                                       static_cast<std::int64_t>(wanted - filled), &bytes[filled]));
    if (count == 0) {
      return Status::IOError("the file was cut off at byte ", filled, " of ", wanted);
    }
    filled += static_cast<std::size_t>(count);
  }
  return Status::OK();
}

class ArrowClient final : public Client {
 public:
  explicit ArrowClient(ArrowFileSystem system)
      : Client(system.access), system_(std::move(system)) {}

  bool list(const std::string& folder, bool with_folders, std::string_view /*after*/,
            const AddEntry& add) const override {
    arrow::fs::FileSelector selector;
    selector.base_dir = folder == "/" && !system_.top.empty() ? system_.top : system_.top + folder;
    selector.recursive = system_.lists_only_flat && with_folders;
    // For HDFS this would pass off some failures as an empty folder. For GCS, it saves the
    // requests that tell an empty folder from none.
    selector.allow_not_found = system_.lists_only_flat;
    std::vector<arrow::fs::FileInfo> all;
    bool exists = call([&] { return system_.files->GetFileInfo(selector).Value(&all); }) &&
                  !selector.allow_not_found;
    const std::string prefix = selector.base_dir + (selector.base_dir.ends_with('/') ? "" : "/");
    for (const arrow::fs::FileInfo& info : all) {
      if (info.path().starts_with(prefix) && info.path() != prefix) {
        exists = true;
        add({.name = info.path().substr(prefix.size()),
             .is_folder = info.IsDirectory(),
             .size = static_cast<std::uint64_t>(info.size()),
             .modified = std::chrono::floor<FileTime::duration>(info.mtime())});
      }
    }
    return exists;
  }

  std::optional<std::string> read(const std::string& file, ByteRange range) const override {
    std::string bytes;
    const bool exists = call([&] {
      ARROW_ASSIGN_OR_RAISE(const auto input, system_.files->OpenInputFile(system_.top + file));
      return read_into(*input, range, bytes);
    });
    return exists ? std::optional(std::move(bytes)) : std::nullopt;
  }

  bool is_renewable() const override { return system_.renewable; }

 private:
  /// False if `work` found no such file or folder.
  bool call(const std::function<Status()>& work) const {
    Status status;
    try {
      status = work();
    } catch (const std::bad_alloc&) {
      throw;
    } catch (const std::exception& error) {
      // Arrow lets some of the Azure library's exceptions through.
      status = Status::IOError(error.what());
    }
    // A file that is removed between its opening and its reading has no error number.
    if (status.ok() || arrow::internal::ErrnoFromStatus(status) == ENOENT ||
        status.message().contains("Azure Error: [BlobNotFound]")) {
      return status.ok();
    }
    throw failure_of(status, system_.explain == nullptr ? "" : system_.explain());
  }

  ArrowFileSystem system_;
};

}  // namespace

std::unique_ptr<Client> make_client(ArrowFileSystem file_system) {
  return std::make_unique<ArrowClient>(std::move(file_system));
}

Failure failure_of(const Status& status, const std::string& more) {
  const std::string& detail = more.empty() ? status.message() : more;
  for (const ErrorPattern& row : kErrorPatterns) {
    if (std::ranges::any_of(text::split(row.phrases, '|'),
                            [&](std::string_view phrase) { return detail.contains(phrase); })) {
      return {row.cause, detail};
    }
  }
  return {arrow::internal::ErrnoFromStatus(status) == EACCES ? Cause::denied : Cause::unknown,
          detail};
}

void require_set_up(const Status& status, const Access& access) {
  if (!status.ok()) {
    throw ConfigError(std::format("Cannot use {} with {}: {}. Check these settings.", access.store,
                                  access.credentials, safe_words(status.message(), access)));
  }
}

}  // namespace metasync::lake
