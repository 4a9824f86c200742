// Walks a catalog in order of name, holding one Hudi table's entries and one batch of partitions.

#include <algorithm>
#include <format>
#include <iterator>
#include <map>
#include <ranges>
#include <utility>

#include "collect/grouping.h"
#include "collect/records.h"
#include "metasync/catalog/entry.h"
#include "metasync/collect/collect.h"
#include "metasync/errors.h"
#include "metasync/safe_text.h"
#include "metasync/text.h"

namespace metasync::collect {
namespace {

using catalog::MetaSyncOperations;
using catalog::PartitionValues;
using catalog::Table;
using catalog::TableName;

constexpr std::size_t kBufferBytes = std::size_t{64} << 10U;

/// Where we read the folder that the catalog knows as `location`.
std::string readable_path(const std::string& location, std::vector<engine::LocationAlias> map) {
  for (engine::LocationAlias& alias : map) {
    std::swap(alias.read, alias.registered);
  }
  return engine::catalog_location({.base_path = location, .location_map = std::move(map)}).text();
}

class Collector {
 public:
  Collector(MetaSyncOperations& catalog, const Request& request, const Output& output,
            const engine::Environment& environment)
      : catalog_(&catalog), request_(&request), output_(&output), environment_(&environment) {}

  void run() {
    const std::vector<std::string> databases = list_databases();
    put(start_record(*request_, now()));
    for (const std::string& database : databases) {
      attempt({.database = database}, [&] { export_database(database); });
    }
    if (!request_->table.empty() && counts_.tables == 0 && counts_.errors == 0) {
      fail({.database = request_->database, .table = request_->table},
           std::format("There is no {}table {:?}{}. Check --table.",
                       request_->hudi_only ? "Hudi " : "", request_->table,
                       request_->database.empty() ? "" : " in " + request_->database));
    }
    put(end_record(counts_, now()));
    flush();
  }

 private:
  [[nodiscard]] lake::FileTime now() const {
    return std::chrono::floor<lake::FileTime::duration>(environment_->now());
  }

  void put(const std::string& line) {
    buffer_ += line;
    if (buffer_.size() >= kBufferBytes) {
      flush();
    }
  }

  void flush() {
    if (!buffer_.empty()) {
      output_->write(buffer_);
      buffer_.clear();
    }
  }

  void fail(const TableName& name, const std::string& message) {
    ++counts_.errors;
    put(error_record(name, message));
    flush();
    const bool is_named = name.table.empty() || message.contains(name.text());
    output_->fail(safe_message(is_named ? message : name.text() + ": " + message));
  }

  void attempt(const TableName& name, const std::function<void()>& work) {
    if (has_lost_catalog_) {
      return;
    }
    try {
      work();
    } catch (const OutputFailed&) {
      throw;
    } catch (const CatalogUnavailable& error) {
      // One table may outlast the timeout. If the catalog is gone, each would wait in vain.
      has_lost_catalog_ = !answers(name.database);
      fail(name,
           std::format("{}{}", error.what(), has_lost_catalog_ ? " The export stops here." : ""));
    } catch (const std::exception& error) {
      fail(name, error.what());
    }
  }

  bool answers(const std::string& database) {
    try {
      std::ignore = catalog_->database_exists(database);
      return true;
    } catch (const CatalogError& error) {
      return dynamic_cast<const CatalogUnavailable*>(&error) == nullptr;
    }
  }

  std::vector<std::string> list_databases() {
    if (request_->database.empty()) {
      std::vector<std::string> databases = catalog_->list_databases();
      std::ranges::sort(databases);
      return databases;
    }
    if (!catalog_->database_exists(request_->database)) {
      throw CatalogError(
          std::format("There is no database {:?}. Check --database.", request_->database));
    }
    return {request_->database};
  }

  void export_database(const std::string& database) {
    std::map<std::string, std::vector<std::string>> names_by_stem;
    for (const std::string& name : catalog_->list_tables(database)) {
      if (request_->table.empty() || stem_of(name) == stem_of(request_->table)) {
        names_by_stem[std::string(stem_of(name))].push_back(name);
      }
    }
    if (request_->table.empty() || !names_by_stem.empty()) {
      ++counts_.databases;
      put(database_record(database));
    }
    for (auto& [stem, names] : names_by_stem) {
      std::ranges::sort(names);
      for (Group& group : group_entries(read_entries(database, names))) {
        if (narrow(group)) {
          catalog::is_delta_entry(group.entries.front()) ? export_delta(group)
                                                         : export_group(group);
        }
      }
      flush();
    }
  }

  /// One that was dropped since the listing is passed over.
  std::vector<Table> read_entries(const std::string& database,
                                  const std::vector<std::string>& names) {
    std::vector<Table> entries;
    for (const std::string& table : names) {
      const TableName name{.database = database, .table = table};
      attempt(name, [&] {
        if (std::optional<Table> entry = catalog_->get_table(name)) {
          entries.push_back(*std::move(entry));
        }
      });
    }
    return entries;
  }

  /// Keeps the entries that were asked for, and says whether there are any.
  bool narrow(Group& group) const {
    if (!request_->table.empty() && group.name.table != request_->table) {
      std::erase_if(group.entries,
                    [&](const Table& entry) { return entry.name.table != request_->table; });
    }
    return !group.entries.empty() && (group.is_hudi || !request_->hudi_only);
  }

  void export_group(Group& group) {
    std::optional<lake::Table> lake;
    if (group.is_hudi) {
      if (request_->history != History::none) {
        attempt(group.name, [&] {
          lake = open_lake<lake::Table>(group.location);
          group.type = lake->config().type;
        });
      }
      ++counts_.hudi_tables;
      put(hudi_table_record(group, lake ? std::optional(lake->config().version) : std::nullopt));
    }
    for (const Table& entry : group.entries) {
      ++counts_.tables;
      put(table_record(group, entry));
      if (request_->partitions && !entry.partition_keys.empty()) {
        attempt(entry.name, [&] { export_partitions(entry); });
      }
    }
    if (lake) {
      attempt(group.name, [&] { export_history(group.name, *lake); });
    }
  }

  void export_delta(Group& group) {
    const Table& entry = group.entries.front();
    std::optional<lake::delta::Table> table;
    std::optional<lake::delta::Definition> definition;
    std::vector<lake::delta::CommitFile> commits;
    if (request_->history != History::none) {
      attempt(entry.name, [&] {
        table = open_lake<lake::delta::Table>(catalog::folder_of(entry));
        commits = table->latest_commits();
        definition = table->read_definition(commits.back().version);
      });
    }
    ++counts_.delta_tables;
    put(delta_table_record(entry, definition ? &*definition : nullptr));
    export_group(group);
    if (definition) {
      attempt(entry.name, [&] {
        for (const lake::delta::CommitFile& file :
             request_->history == History::archived ? table->commits_from(0) : commits) {
          put(delta_commit_record(entry.name, table->read_commit(file)));
          ++counts_.delta_commits;
        }
      });
    }
  }

  template <typename LakeTable>
  [[nodiscard]] LakeTable open_lake(const std::string& folder) const {
    if (folder.empty()) {
      throw LakeError("The entry has no location, so its history can't be read. Sync it again.");
    }
    const Location location(readable_path(folder, request_->location_map));
    return {location, environment_->open_storage(location)};
  }

  void export_partitions(const Table& entry) {
    std::vector<PartitionValues> values = catalog_->list_partitions(entry);
    std::ranges::sort(values);
    std::vector<PartitionValues> unread;
    for (const auto batch : values | std::views::chunk(catalog::kDefaultBatchSize)) {
      const auto found = catalog_->get_partitions_in_batches(entry, batch, batch.size());
      for (const catalog::Partition& partition : found) {
        ++counts_.partitions;
        put(partition_record(entry, partition));
      }
      if (found.size() < batch.size()) {
        std::ranges::copy_if(batch, std::back_inserter(unread), [&](const PartitionValues& item) {
          return !std::ranges::binary_search(found, item, {}, &catalog::Partition::values);
        });
      }
    }
    require_dropped(entry, unread);
  }

  /// A partition that is listed and then not found was dropped meanwhile, unless it is still
  /// listed. `unread` is sorted.
  void require_dropped(const Table& entry, const std::vector<PartitionValues>& unread) {
    if (unread.empty()) {
      return;
    }
    std::vector<PartitionValues> listed = catalog_->list_partitions(entry);
    std::erase_if(listed, [&](const PartitionValues& item) {
      return !std::ranges::binary_search(unread, item);
    });
    if (!listed.empty()) {
      throw CatalogError(std::format(
          "The catalog lists partitions that it does not find by name, so the export lacks {}, "
          "such as {:?}. Check how their names are stored.",
          listed.size(), text::join(listed.front(), "/")));
    }
  }

  void export_history(const TableName& name, const lake::Table& table) {
    const auto visit = [&](const lake::Activity& activity) {
      ++counts_.instants;
      put(instant_record(name, activity));
    };
    lake::read_activity(
        table, request_->history == History::archived,
        {.instant = visit, .damage = [&](const std::string& message) { fail(name, message); }});
  }

  MetaSyncOperations* catalog_;
  const Request* request_;
  const Output* output_;
  const engine::Environment* environment_;
  Counts counts_;
  std::string buffer_;
  bool has_lost_catalog_ = false;
};

}  // namespace

void export_catalog(MetaSyncOperations& catalog, const Request& request, const Output& output,
                    const engine::Environment& environment) {
  Collector(catalog, request, output, environment).run();
}

}  // namespace metasync::collect
