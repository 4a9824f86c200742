#include "sql/partitions.h"

#include <algorithm>
#include <format>
#include <ranges>
#include <unordered_map>

#include "metasync/catalog/checks.h"
#include "metasync/catalog/partitions.h"
#include "metasync/errors.h"
#include "metasync/system.h"
#include "sql/columns.h"
#include "sql/encodings.h"
#include "sql/rows.h"
#include "sql/rules.h"
#include "sql/storage.h"

namespace metasync::catalog::sql {
namespace {

constexpr Sequence kPartitions{"MPartition", "PARTITIONS", "PART_ID"};

struct PartitionIds {
  Id id = 0;
  StorageIds storage;
};
using Rows = std::vector<PartitionIds>;

PartitionIds to_ids(const Row& row) {
  return {.id = row.integer(0), .storage = {row.integer(1), row.integer(2), row.integer(3)}};
}

template <typename Projection>
Ids ids_of(const Rows& rows, const Projection& projection) {
  return rows | std::views::transform(projection) | std::ranges::to<Ids>();
}

Id storage_of(const PartitionIds& row) { return row.storage.descriptor; }
Id serde_of(const PartitionIds& row) { return row.storage.serde; }
Id columns_of(const PartitionIds& row) { return row.storage.columns; }

/// Selects `to_ids`' columns and `more` from the partitions `p` of `source`, and their storage `s`.
std::string select_from(Session& session, std::string_view source, std::string_view more = "") {
  return std::format(R"(SELECT p."PART_ID", p."SD_ID", s."SERDE_ID", s."CD_ID"{} FROM {} {})", more,
                     source, session.dialect().fragments().join_storage);
}

Rows all_rows(Session& session, const Entry& entry) {
  Rows rows;
  session.db().query(
      select_from(session, R"("PARTITIONS" p)") + R"( WHERE p."TBL_ID" = $1 ORDER BY 2)",
      {entry.id}, [&](const Row& row) { rows.push_back(to_ids(row)); });
  return rows;
}

/// Calls `visit` with the index in `names` of each partition that exists. Its row holds `to_ids`'
/// columns, the name, the location and the three formats.
void find(Session& session, const Entry& entry, const std::vector<std::string>& names,
          const std::function<void(std::size_t, const Row&)>& visit) {
  std::unordered_map<std::string_view, std::size_t> places;
  for (std::size_t i = 0; i < names.size(); ++i) {
    places.emplace(names[i], i);
  }
  const std::string sql = select_from(
      session,
      session.dialect().partitions_named(session.schema().is_indexed("PARTITIONS", "PART_NAME")),
      R"(, p."PART_NAME", s."LOCATION", s."INPUT_FORMAT", s."OUTPUT_FORMAT",
         (SELECT "SLIB" FROM "SERDES" WHERE "SERDE_ID" = s."SERDE_ID"))");
  const auto visit_if_asked = [&](const Row& row) {
    // See Dialect::Fragments::exactly.
    if (const auto place = places.find(row.text(4)); place != places.end()) {
      visit(place->second, row);
      places.erase(place);
    }
  };
  for_chunks(
      names, [&](const auto& chunk) { session.db().query(sql, {entry.id, chunk}, visit_if_asked); },
      session.dialect().fragments().names_per_query);
}

/// Text that the database can't hold gives a name that no partition has.
std::string name_of(Session& session, const Entry& entry, const PartitionValues& values) {
  std::string name = partition_name(entry.table.partition_keys, values);
  return session.can_hold("PARTITIONS", "PART_NAME", name) ? std::move(name) : "";
}

std::vector<std::string> names_of(Session& session, const Entry& entry,
                                  std::span<const Partition> partitions) {
  std::vector<std::string> names;
  for (const Partition& partition : partitions) {
    names.push_back(name_of(session, entry, partition.values));
  }
  return names;
}

Rows rows_of(Session& session, const Entry& entry, std::span<const Partition> partitions) {
  Rows rows;
  find(session, entry, names_of(session, entry, partitions),
       [&](std::size_t /*i*/, const Row& row) { rows.push_back(to_ids(row)); });
  return rows;
}

void check_batch(Session& session, const Entry& entry, std::span<const Partition> partitions) {
  check_partitions(entry.table, partitions, session.schema().limits());
  check_encodings(session, entry.table, partitions);
}

/// The column descriptors that these partitions don't share with their table.
Ids other_descriptors(const Entry& entry, const Rows& rows) {
  Ids descriptors = distinct(ids_of(rows, columns_of));
  std::erase(descriptors, entry.storage.columns);
  return descriptors;
}

/// Whether nothing but these partitions points to these column descriptors.
bool are_sole_users(Session& session, const Rows& rows, const Ids& descriptors) {
  const auto uses = std::ranges::count_if(rows, [&](const PartitionIds& row) {
    return std::ranges::binary_search(descriptors, columns_of(row));
  });
  return session.db().integers(R"(SELECT count(*) FROM "SDS" WHERE "CD_ID" IN ($1))",
                               {descriptors}) == Ids{uses};
}

/// Rewriting a descriptor that 100,000 partitions share costs a row or two. Pointing them to the
/// table's instead costs a row each.
void refresh_columns(Session& session, const Entry& entry, const Rows& rows, bool may_rewrite) {
  const std::vector<Column>& columns = entry.table.columns;
  const Ids descriptors = other_descriptors(entry, rows);
  const bool rewrites =
      may_rewrite && !descriptors.empty() && are_sole_users(session, rows, descriptors);
  for (const ColumnGroup& group : read_columns(session, descriptors)) {
    if (group.columns == columns) {
      continue;
    }
    Rows members;
    std::ranges::copy_if(rows, std::back_inserter(members), [&](const PartitionIds& row) {
      return std::ranges::binary_search(group.descriptors, columns_of(row));
    });
    drop_stale_statistics(session, Owner::partition, ids_of(members, &PartitionIds::id),
                          group.columns, columns);
    if (rewrites) {
      rewrite_columns(session, group, columns);
      continue;
    }
    for_chunks(ids_of(members, storage_of),
               [&](const Ids& chunk) { set_columns(session, chunk, entry.storage.columns); });
    release_descriptors(session, group.descriptors);
  }
}

void refresh(Session& session, const Entry& entry, const Rows& rows, bool may_rewrite) {
  refresh_columns(session, entry, rows, may_rewrite);
  for_chunks(rows, [&](const Rows& chunk) {
    const Ids serdes = distinct(ids_of(chunk, serde_of));
    set_formats(session, ids_of(chunk, storage_of), serdes, entry.table.formats);
    set_serde_parameters(session, serdes, entry.table.serde_parameters);
  });
}

void remove(Session& session, const Entry& entry, const Rows& rows) {
  for_chunks(rows, [&](const Rows& chunk) {
    delete_rows(session,
                {"PARTITION_KEY_VALS", "PARTITION_PARAMS", "PART_COL_STATS", "PART_PRIVS",
                 "PART_COL_PRIVS", "PARTITIONS"},
                "PART_ID", ids_of(chunk, &PartitionIds::id));
    delete_storage(session, ids_of(chunk, storage_of));
  });
  release_descriptors(session, other_descriptors(entry, rows));
}

void load(Session& session, const Entry& entry, const std::vector<NewPartition>& partitions,
          const Value& now) {
  Connection& db = session.db();
  const Id first_storage = copy_storage(session, entry, partitions);
  const Id first = session.take_ids(kPartitions, std::ssize(partitions));
  db.load("PARTITIONS",
          R"("PART_ID", "TBL_ID", "SD_ID", "PART_NAME", "CREATE_TIME", "LAST_ACCESS_TIME")",
          [&](const auto& add) {
            for (Id i = 0; const NewPartition& partition : partitions) {
              add(Values{first + i, entry.id, first_storage + i, partition.name, now, kZero});
              ++i;
            }
          });
  db.load("PARTITION_KEY_VALS", R"("PART_ID", "PART_KEY_VAL", "INTEGER_IDX")",
          [&](const auto& add) {
            for (Id id = first; const NewPartition& partition : partitions) {
              for (Id position = 0; const std::string& value : partition.values) {
                add(Values{id, value, position++});
              }
              ++id;
            }
          });
  db.load("PARTITION_PARAMS", R"("PART_ID", "PARAM_KEY", "PARAM_VALUE")", [&](const auto& add) {
    for (Id id = first; id < first + std::ssize(partitions); ++id) {
      add(Values{id, kDdlTimeKey, now});
    }
  });
}

/// To the database, two names that differ may be one. That refuses the batch, and no more.
void load_or_refuse(Session& session, const Entry& entry,
                    const std::vector<NewPartition>& partitions, const Value& now) {
  session.db().execute("SAVEPOINT batch");
  try {
    load(session, entry, partitions, now);
    return;
  } catch (const Failure& failure) {
    if (failure.kind != Failure::Kind::duplicate) {
      throw;
    }
    session.db().execute("ROLLBACK TO batch");
    bool was_added_by_another = false;
    find(session, entry,
         partitions | std::views::transform(&NewPartition::name) | std::ranges::to<std::vector>(),
         [&](std::size_t /*i*/, const Row& /*row*/) { was_added_by_another = true; });
    if (was_added_by_another || !std::string_view(failure.what()).contains("UNIQUEPARTITION")) {
      throw;
    }
  }
  throw CatalogRefusal(std::format(
      "{}: the metastore's database takes {} for another partition, as it ignores letter case, "
      "accents or trailing spaces. Rewrite one of the two in the lake.",
      entry.table.name.text(),
      partitions.size() == 1 ? std::format("{:?}", partitions.front().name) : "one of the batch"));
}

/// Makes a change of these partitions, and logs it.
void alter(EventLog& log, const Entry& entry, const Rows& rows,
           const std::function<void(const Rows&)>& change) {
  if (!log.is_on()) {
    change(rows);
    return;
  }
  constexpr std::size_t kRecordsAtOnce = 1000;
  const auto change_and_log = [&](const Rows& chunk) {
    log.alter_partitions(entry, ids_of(chunk, &PartitionIds::id), [&] { change(chunk); });
  };
  for_chunks(rows, change_and_log, kRecordsAtOnce);
}

}  // namespace

std::vector<PartitionValues> list_partitions(Session& session, const Entry& entry) {
  std::vector<PartitionValues> values;
  session.db().query(R"(SELECT "PART_NAME" FROM "PARTITIONS" WHERE "TBL_ID" = $1)", {entry.id},
                     [&](const Row& row) { values.push_back(partition_values(row.text(0))); });
  return values;
}

std::vector<Partition> get_partitions(Session& session, const Entry& entry, const Table& table,
                                      std::span<const PartitionValues> values) {
  std::vector<std::string> names;
  for (const PartitionValues& wanted : values) {
    names.push_back(name_of(session, entry, wanted));
  }
  std::vector<Partition> partitions;
  Rows rows;
  find(session, entry, names, [&](std::size_t i, const Row& row) {
    rows.push_back(to_ids(row));
    partitions.push_back(
        {.values = stored_values(values[i]),
         .path = partition_path(table, row.text(5)),
         .stale = Formats{row.text(6), row.text(7), row.text(8)} != table.formats});
  });
  std::vector<ColumnGroup> groups = read_columns(session, other_descriptors(entry, rows));
  groups.push_back({.columns = entry.table.columns, .descriptors = {entry.storage.columns}});
  for (const ColumnGroup& group : groups) {
    if (is_stale(table, group.columns, table.formats)) {
      for (std::size_t i = 0; i < rows.size(); ++i) {
        partitions[i].stale |= std::ranges::binary_search(group.descriptors, columns_of(rows[i]));
      }
    }
  }
  return partitions;
}

void add_partitions(Session& session, EventLog& log, const Entry& entry, const Table& table,
                    std::span<const Partition> partitions) {
  check_batch(session, entry, partitions);
  std::vector<std::string> names = names_of(session, entry, partitions);
  std::vector<bool> exists(names.size());
  find(session, entry, names, [&](std::size_t i, const Row& /*row*/) { exists[i] = true; });
  std::vector<NewPartition> missing;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!exists[i]) {
      missing.push_back({std::move(names[i]), stored_values(partitions[i].values),
                         partition_location(table, partitions[i].path)});
    }
  }
  if (missing.empty()) {
    return;
  }
  const std::int64_t now = seconds_now();
  const bool compares_exactly = session.dialect().fragments().exactly.empty();
  (compares_exactly ? load : load_or_refuse)(session, entry, missing, now);
  log.add_partitions(entry, missing, now);
}

void update_partitions(Session& session, EventLog& log, const Entry& entry, const Table& table,
                       std::span<const Partition> partitions) {
  check_batch(session, entry, partitions);
  Rows rows;
  std::unordered_map<Id, std::string> new_locations;
  find(session, entry, names_of(session, entry, partitions), [&](std::size_t i, const Row& row) {
    rows.push_back(to_ids(row));
    if (std::string location = partition_location(table, partitions[i].path);
        location != row.text(5)) {
      new_locations[storage_of(rows.back())] = std::move(location);
    }
  });
  alter(log, entry, rows, [&](const Rows& changed) {
    Ids moved = ids_of(changed, storage_of);
    std::erase_if(moved, [&](Id id) { return !new_locations.contains(id); });
    std::vector<std::string> locations;
    for (const Id id : moved) {
      locations.push_back(new_locations.at(id));
    }
    if (!moved.empty()) {
      session.dialect().set_locations(session.db(), moved, locations);
    }
    refresh(session, entry, changed, /*may_rewrite=*/false);
  });
}

void touch_partitions(Session& session, EventLog& log, const Entry& entry,
                      std::span<const Partition> partitions) {
  const Properties time{{std::string(kDdlTimeKey), std::to_string(seconds_now())}};
  const auto touch = [&](const Ids& chunk) {
    session.dialect().put_parameters(session.db(), "PARTITION_PARAMS", "PART_ID", chunk, time);
  };
  alter(log, entry, rows_of(session, entry, partitions),
        [&](const Rows& rows) { for_chunks(ids_of(rows, &PartitionIds::id), touch); });
}

void remove_partitions(Session& session, EventLog& log, const Entry& entry,
                       std::span<const Partition> partitions) {
  Rows rows;
  std::vector<PartitionValues> dropped;
  find(session, entry, names_of(session, entry, partitions), [&](std::size_t i, const Row& row) {
    rows.push_back(to_ids(row));
    dropped.push_back(stored_values(partitions[i].values));
  });
  remove(session, entry, rows);
  log.drop_partitions(entry, dropped);
}

void remove_all_partitions(Session& session, const Entry& entry) {
  remove(session, entry, all_rows(session, entry));
}

void cascade(Session& session, const Entry& entry) {
  refresh(session, entry, all_rows(session, entry), /*may_rewrite=*/true);
}

}  // namespace metasync::catalog::sql
