#pragma once

#include <cstdint>
#include <format>
#include <initializer_list>
#include <string>
#include <string_view>

#include "support/lake/file_system.h"

namespace metasync::writer {

/// Writes a Delta log's JSON files, and no data.
class DeltaLog {
 public:
  explicit DeltaLog(FileSystem& files) : files_(&files) {}

  /// `type` is a primitive's name, or JSON.
  static std::string field(std::string_view name, std::string_view type,
                           std::string_view comment = "") {
    return std::format(R"({{"name":{:?},"type":{},"nullable":true,"metadata":{{{}}}}})", name,
                       type.starts_with('{') ? std::string(type) : std::format("{:?}", type),
                       comment.empty() ? "" : std::format(R"("comment":{:?})", comment));
  }

  static std::string record(std::initializer_list<std::string> fields) {
    std::string list;
    for (const std::string& one : fields) {
      list += (list.empty() ? "" : ",") + one;
    }
    return std::format(R"({{"type":"struct","fields":[{}]}})", list);
  }

  /// `member` is one more of the action's, as JSON.
  static std::string metadata(std::initializer_list<std::string> fields,
                              std::string_view member = R"("partitionColumns":[])") {
    return std::format(R"({{"metaData":{{"id":"a","schemaString":{:?},{}}}}})"
                       "\n",
                       record(fields), member);
  }

  static std::string protocol(std::string_view feature = "") {
    return std::format(R"({{"protocol":{{"minReaderVersion":{},"minWriterVersion":7,)"
                       R"("readerFeatures":[{}]}}}})"
                       "\n",
                       feature.empty() ? 1 : 3,
                       feature.empty() ? "" : std::format("{:?}", feature));
  }

  static std::string path(std::int64_t version, std::string_view suffix = ".json") {
    return std::format("_delta_log/{:020}{}", version, suffix);
  }

  /// Starts the log, or starts it anew.
  void create(std::initializer_list<std::string> fields) {
    files_->remove("_delta_log");
    version_ = -1;
    commit(protocol() + metadata(fields));
  }

  /// Each commit also adds a file. Returns its version.
  std::int64_t commit(const std::string& actions = "") {
    ++version_;
    files_->write(path(version_),
                  std::format(R"({{"add":{{"path":"{:08}.parquet"}}}})"
                              "\n{}",
                              ++files_added_, actions),
                  {});
    return version_;
  }

  void commit_until(std::int64_t version) {
    while (version_ < version) {
      commit();
    }
  }

  /// A V2 checkpoint of the last version, which `actions` must describe.
  void checkpoint(const std::string& actions) {
    files_->write(path(version_, ".checkpoint.80a083e8-7026.json"), actions, {});
    files_->write("_delta_log/_last_checkpoint", std::format(R"({{"version":{}}})", version_), {});
  }

  void clean_before(std::int64_t version) {
    for (std::int64_t old = 0; old < version; ++old) {
      files_->remove(path(old));
    }
  }

 private:
  FileSystem* files_;
  std::int64_t version_ = -1;
  std::int64_t files_added_ = 0;
};

}  // namespace metasync::writer
