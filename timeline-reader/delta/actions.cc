#include "delta/actions.h"

#include <format>
#include <functional>
#include <utility>

#include "delta/log_listing.h"
#include "formats/document.h"
#include "formats/parquet_file.h"
#include "metasync/errors.h"
#include "metasync/lake/limits.h"
#include "metasync/module.h"
#include "metasync/text.h"

namespace metasync::lake::delta {
namespace {

constexpr std::uint64_t kPieceBytes = 2 * kMebibyte;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

std::vector<std::string> texts_in(Value& list) {
  std::vector<std::string> texts;
  list.each_item([&](Value& item) {
    if (texts.size() == kMaxSchemaFields) {
      throw Malformed(std::format("a list has over {} items, which is the limit", texts.size()));
    }
    texts.emplace_back(item.text());
  });
  return texts;
}

// Some writers give every kind of action in each line, and all but one as null.

void read_metadata(Value& action, std::optional<Actions::Metadata>& result) {
  std::optional<Actions::Metadata> metadata;
  action.each_member([&](std::string_view key, Value& value) {
    Actions::Metadata& own = metadata ? *metadata : metadata.emplace();
    if (key == "schemaString") {
      own.schema = value.text();
    } else if (key == "partitionColumns") {
      own.partition_columns = texts_in(value);
    } else if (key == "description") {
      own.description = value.text();
    }
  });
  if (metadata) {
    result = std::move(metadata);
  }
}

void read_protocol(Value& action, std::optional<Protocol>& result) {
  std::optional<Protocol> protocol;
  action.each_member([&](std::string_view key, Value& value) {
    Protocol& own = protocol ? *protocol : protocol.emplace();
    if (key == "minReaderVersion") {
      own.reader_version = value.integer();
    } else if (key == "minWriterVersion") {
      own.writer_version = value.integer();
    } else if (key == "readerFeatures") {
      own.reader_features = texts_in(value);
    } else if (key == "writerFeatures") {
      own.writer_features = texts_in(value);
    }
  });
  if (protocol) {
    result = std::move(protocol);
  }
}

/// A commitInfo may hold any JSON, so whatever is not as Spark writes it is passed over.
void read_commit_info(std::string& line, Commit& commit) try {
  constexpr std::int64_t kYear10000 = 253'402'300'800'000;
  bool has_own_time = false;
  const auto read_member = [&](std::string_view key, Value& value) {
    if (key == "operation") {
      commit.operation = value.text();
    } else if (key == "inCommitTimestamp" || (key == "timestamp" && !has_own_time)) {
      if (const std::int64_t time = value.integer(); time > 0 && time < kYear10000) {
        commit.time = FileTime(FileTime::duration(time));
        has_own_time = true;
      }
    }
  };
  read_json(line, [&](Value& root) {
    root.each_member([&](std::string_view key, Value& action) {
      if (key == "commitInfo") {
        action.each_member(read_member);
      }
    });
  });
} catch (const Malformed&) {
  return;
}

void read_action(std::string& line, Actions& actions, Commit& commit) {
  bool has_commit_info = false;
  const auto count = [](Value& action, std::int64_t& files) {
    action.each_member([&](std::string_view key, Value&) { files += key == "path" ? 1 : 0; });
  };
  read_json(line, [&](Value& root) {
    root.each_member([&](std::string_view key, Value& action) {
      if (key == "metaData") {
        read_metadata(action, actions.metadata);
      } else if (key == "protocol") {
        read_protocol(action, actions.protocol);
      } else if (key == "add" || key == "remove") {
        count(action, key == "add" ? commit.files_added : commit.files_removed);
      }
      has_commit_info |= key == "commitInfo";
    });
  });
  if (has_commit_info) {
    read_commit_info(line, commit);
  }
}

/// Holds one piece of the file, and one line, at a time. `number` is that of the line.
void each_line(const Table& table, const std::string& name, std::size_t& number,
               const std::function<void(std::string&)>& visit) {
  std::string line;
  for (std::uint64_t offset = 0;; offset += kPieceBytes) {
    const auto piece = table.storage().read(path_in_log(name), {offset, kPieceBytes});
    if (!piece) {
      throw_removed(table, name);
    }
    if (offset + piece->size() > kMaxTimelineFileBytes) {
      throw Malformed(std::format("the file is over {} MiB, which is the limit",
                                  kMaxTimelineFileBytes / kMebibyte));
    }
    std::string_view rest = *piece;
    rest.remove_prefix(offset == 0 && rest.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
    for (std::size_t end = rest.find('\n'); end != std::string_view::npos; end = rest.find('\n')) {
      visit(line.append(rest.substr(0, end)));
      line.clear();
      rest.remove_prefix(end + 1);
      ++number;
    }
    if (line.append(rest).size() > kMaxStreamedValueBytes) {
      throw Malformed(
          std::format("it is over {} MiB, which is the limit", kMaxStreamedValueBytes / kMebibyte));
    }
    if (piece->size() < kPieceBytes) {
      visit(line);
      return;
    }
  }
}

}  // namespace

void Actions::add_older(Actions older) {
  if (!metadata) {
    metadata = std::move(older.metadata);
    metadata_file = std::move(older.metadata_file);
  }
  if (!protocol) {
    protocol = std::move(older.protocol);
    protocol_file = std::move(older.protocol_file);
  }
}

Actions read_json_actions(const Table& table, const std::string& name, Commit* commit) {
  Actions actions{.metadata_file = name, .protocol_file = name};
  Commit unwanted;
  std::size_t number = 1;
  bool is_empty = true;
  try {
    each_line(table, name, number, [&](std::string& line) {
      if (!text::trim(line).empty()) {
        is_empty = false;
        read_action(line, actions, commit == nullptr ? unwanted : *commit);
      }
    });
  } catch (const Malformed& cause) {
    throw_damaged(table, name, std::format("in line {}, {}", number, cause.what()));
  }
  if (is_empty) {
    throw_damaged(table, name, "it is empty");
  }
  return actions;
}

Actions read_parquet_actions(const Table& table, const FileStatus& file) {
  SparseColumns columns;
  auto& schemas = columns["metaData.schemaString"];
  auto& partition_columns = columns["metaData.partitionColumns"];
  auto& descriptions = columns["metaData.description"];
  auto& reader_versions = columns["protocol.minReaderVersion"];
  auto& writer_versions = columns["protocol.minWriterVersion"];
  auto& reader_features = columns["protocol.readerFeatures"];
  auto& writer_features = columns["protocol.writerFeatures"];
  std::string damage;
  module_function<ReadSparseColumns>("arrow", "metasync_read_sparse_columns")(
      {&table.storage(), path_in_log(file.name), file.size, table.describe(file.name)}, columns,
      damage);
  if (schemas.size() > 1 || reader_versions.size() > 1) {
    damage = "it has two metaData or protocol actions";
  }
  if (!damage.empty()) {
    throw_damaged(table, file.name, damage);
  }
  const auto only = [](std::vector<std::string>& values) {
    return values.empty() ? std::string() : std::move(values.front());
  };
  Actions actions{.metadata_file = file.name, .protocol_file = file.name};
  if (!schemas.empty()) {
    actions.metadata = {only(schemas), std::move(partition_columns), only(descriptions)};
  }
  if (!reader_versions.empty()) {
    actions.protocol = {text::to_integer(only(reader_versions)).value_or(0),
                        text::to_integer(only(writer_versions)).value_or(0),
                        std::move(reader_features), std::move(writer_features)};
  }
  return actions;
}

Actions read_checksum(const Table& table, const std::string& name) try {
  Actions actions{.metadata_file = name, .protocol_file = name};
  std::string bytes =
      table.storage().read(path_in_log(name), {.length = kMaxSchemaBytes}).value_or("");
  read_json(bytes, [&](Value& root) {
    root.each_member([&](std::string_view key, Value& value) {
      if (key == "metadata") {
        read_metadata(value, actions.metadata);
      } else if (key == "protocol") {
        read_protocol(value, actions.protocol);
      }
    });
  });
  return actions;
} catch (const Malformed&) {
  return {};
}

void throw_damaged(const Table& table, std::string_view name, std::string_view cause) {
  throw LakeError(
      std::format("{:?} can't be read: {}. Restore the file.", table.describe(name), cause));
}

void throw_removed(const Table& table, std::string_view name) {
  throw LakeChanged(std::format("{:?} was removed while the log was being read. Run again.",
                                table.describe(name)));
}

}  // namespace metasync::lake::delta
