// The table's life, and its writes. lake_actor_upkeep.cc has the rest.

#include "support/simulator/lake_actor.h"

#include <algorithm>
#include <array>
#include <utility>

#include "metasync/text.h"

namespace metasync::simulator {
namespace {

using State = Truth::State;
using writer::Operation;

constexpr std::array kOperationNames = {"upsert",           "insert",    "insert logs",
                                        "delete partition", "overwrite", "overwrite table",
                                        "cluster",          "compact",   "log-compact"};

bool replaces(Operation operation) {
  return operation >= Operation::delete_partition && operation <= Operation::cluster;
}

/// Changes one of the columns that are neither the record key nor partition fields.
bool evolve(Kind kind, Columns& columns, const Shape& shape, const std::string& name, Dice& dice) {
  static const std::map<std::string, std::string> kWider = {{"int", "bigint"},
                                                            {"float", "double"},
                                                            {"bigint", "string"},
                                                            {"array<int>", "array<bigint>"}};
  constexpr std::array kTypes = {"int", "bigint", "float", "string", "timestamp", "array<int>"};
  const auto place = columns.begin() + static_cast<std::ptrdiff_t>(dice.roll(columns.size()));
  const bool is_fixed =
      place->name == "id" || std::ranges::contains(shape.fields, place->name, &Column::name);
  switch (kind) {
    case Kind::add_column:
      columns.insert(place + 1, {.name = name, .type = dice.pick(kTypes)});
      return true;
    case Kind::reorder_columns:
      std::ranges::rotate(columns, place);
      return place != columns.begin();
    case Kind::comment_column:
      place->comment = "About \"" + name + "\"";
      return true;
    case Kind::widen_column:
      if (is_fixed || !kWider.contains(place->type)) {
        return false;
      }
      place->type = kWider.at(place->type);
      return true;
    case Kind::rename_column:
      place->name = name;
      return !is_fixed;
    default:
      columns.erase(place);
      return !is_fixed;
  }
}

}  // namespace

LakeActor::LakeActor(Dice dice, Lakes& lakes, Journal& journal)
    : lakes_(&lakes), journal_(&journal) {
  lakes.add();
  journal.lines.emplace_back("create");
  create(dice, dice.pick(shapes()), writer::TableOptions().start);
}

void LakeActor::create(Dice& dice, const Shape& shape, lake::FileTime start) {
  constexpr std::array kVersions = {6, 6, 8, 9};
  truth_ = {.shape = &shape,
            .merge_on_read = dice.one_in(2),
            .version = dice.pick(kVersions),
            .location = lakes_->latest().location(),
            .first_schema = {{"id", "string"}, {"seats", "int"}, {"seen", "timestamp"}}};
  truth_.first_schema.append_range(shape.fields);
  notes_ = {.schema = truth_.first_schema};

  writer::TableOptions options = shape.options;
  options.version = truth_.version;
  options.merge_on_read = truth_.merge_on_read;
  options.schema = avro_schema_of(truth_.first_schema);
  options.reuse_bytes = true;
  options.start = start;
  table_.emplace(lakes_->latest(), std::move(options));
  journal_->describe("version " + std::to_string(truth_.version) + ", " + shape.name +
                     (truth_.merge_on_read ? ", merge-on-read" : ", copy-on-write"));
}

bool LakeActor::recreate(Dice& dice) {
  lakes_->latest().remove("");
  create(dice, dice.one_in(3) ? dice.pick(shapes()) : *truth_.shape, table_.value().clock());
  return true;
}

bool LakeActor::move() {
  table_.value().copy_to(lakes_->add());
  truth_.location = lakes_->latest().location();
  return true;
}

void LakeActor::note_synced() {
  notes_.last_synced = truth_.last_commit();
  notes_.unseen_slow_write.clear();
}

bool LakeActor::take(const Step& step) {
  Dice dice(step.seed);
  const Numbers& partitions = step.partitions;
  switch (step.kind) {
    case Kind::commit:
      return commit(dice.one_in(3) ? Operation::insert : Operation::upsert, partitions, dice);
    case Kind::commit_logs_only:
      return commit(Operation::insert_logs, partitions, dice);
    case Kind::empty_commit:
      return commit(Operation::upsert, {}, dice);
    case Kind::delete_partition:
      return commit(Operation::delete_partition, partitions, dice);
    case Kind::overwrite:
      return commit(Operation::insert_overwrite, partitions, dice);
    case Kind::overwrite_table:
      return commit(Operation::insert_overwrite_table, partitions, dice);
    case Kind::cluster:
      return commit(Operation::cluster, partitions, dice);
    case Kind::compact:
      return commit(Operation::compact, partitions, dice);
    case Kind::log_compact:
      return commit(Operation::log_compact, partitions, dice);
    case Kind::begin_write:
      return begin_write(partitions, dice);
    case Kind::begin_write_with_slow_clock:
      return begin_with_slow_clock(partitions, dice);
    case Kind::finish_pending:
      return finish_pending(dice);
    case Kind::fail_write:
      return fail_write(dice);
    case Kind::roll_back_commit:
      return roll_back_commit();
    case Kind::clean:
      return clean(dice);
    case Kind::index:
      return index();
    case Kind::savepoint:
      return savepoint();
    case Kind::delete_savepoint:
      return delete_savepoint(dice);
    case Kind::restore:
      return restore(dice);
    case Kind::archive:
    case Kind::archive_beyond_savepoint:
      // Hudi cleans first, without which archiving stops at the first replacecommit.
      if (can_archive() && dice.one_in(2) && clean(dice)) {
        journal_->note("after that clean");
      }
      return archive({.keep = 1 + dice.roll(4), .beyond_savepoint = step.kind != Kind::archive});
    case Kind::upgrade:
      return upgrade(dice);
    case Kind::move:
      return move();
    case Kind::reset_file_times:
      table_.value().copy_to(lakes_->latest());
      return true;
    case Kind::recreate:
      return recreate(dice);
    default:
      return change_schema(step.kind, dice);
  }
}

bool LakeActor::allows(Operation operation, const Numbers& partitions) const {
  const bool is_partitioned = !truth_.shape->keys.empty();
  if ((!truth_.merge_on_read &&
       (operation == Operation::insert_logs || operation > Operation::cluster)) ||
      (!is_partitioned && operation == Operation::delete_partition)) {
    return false;
  }
  const auto in_scope = [&](const Truth::Group& group) {
    return !is_partitioned || operation == Operation::insert_overwrite_table ||
           std::ranges::contains(partitions, group.first);
  };
  if (operation >= Operation::cluster && std::ranges::none_of(truth_.live_groups(), in_scope)) {
    return false;
  }
  // A compaction must complete, so Hudi keeps it and the replacing of its file groups apart.
  // Before version 8 it also plans none while a write is pending.
  return std::ranges::none_of(truth_.in_state(State::pending), [&](const Truth::Write* other) {
    if (operation == Operation::compact && truth_.version < 8) {
      return true;
    }
    const bool clashes = operation == Operation::compact
                             ? other->operation > Operation::insert_logs
                             : replaces(operation) && other->operation == Operation::compact;
    return clashes && std::ranges::any_of(other->read, in_scope);
  });
}

std::string LakeActor::request(Operation operation, Numbers partitions, Dice& dice) {
  if (truth_.shape->keys.empty() && !partitions.empty()) {
    partitions = {0};
  }
  writer::Paths paths;
  for (const std::size_t number : partitions) {
    paths.push_back(truth_.shape->partition(number).path);
  }
  writer::WriteOptions options{
      .operation = operation,
      .markers = dice.one_in(2) ? writer::Markers::direct : writer::Markers::timeline_server};
  if (operation == Operation::delete_partition && dice.one_in(2)) {
    options.recorded_schema = "";
  }
  const std::string time = table_.value().request(paths, options);
  truth_.begin(time, operation, partitions);
  notes_.clock_at[time] = table_.value().clock();
  journal_->describe("[" + time + " " + kOperationNames.at(std::to_underlying(operation)) + " " +
                     text::join(paths, ", ") + "]");
  if (options.recorded_schema) {
    notes_.schemaless.insert(time);
    journal_->note("no schema");
  }
  return time;
}

void LakeActor::finish(const std::string& time) {
  if (time < truth_.last_commit()) {
    journal_->note("finished out of order");
  }
  const auto before = truth_.live_partitions();
  table_.value().finish(time);
  truth_.finish(time,
                notes_.schemaless.contains(time) ? std::nullopt : std::optional(notes_.schema));
  if (std::ranges::any_of(truth_.live_partitions(), [&](const catalog::Partition& partition) {
        return !std::ranges::contains(before, partition) &&
               truth_.records_replacing(partition.path);
      })) {
    journal_->note("rewrote a deleted partition");
  }
}

bool LakeActor::commit(Operation operation, const Numbers& partitions, Dice& dice) {
  if (!allows(operation, partitions)) {
    return false;
  }
  finish(request(operation, partitions, dice));
  return true;
}

bool LakeActor::begin_write(const Numbers& partitions, Dice& dice) {
  const auto operation = dice.one_in(2) ? Operation::upsert
                                        : static_cast<Operation>(dice.roll(kOperationNames.size()));
  if (!allows(operation, partitions)) {
    return false;
  }
  const std::string time = request(operation, partitions, dice);
  if (!dice.one_in(4)) {
    table_.value().run(time);
  }
  return true;
}

/// The write takes a time just before the last commit's, though no sync can have seen it there.
bool LakeActor::begin_with_slow_clock(const Numbers& partitions, Dice& dice) {
  const auto active = truth_.in_state(State::active);
  if (active.size() < 2 || !notes_.unseen_slow_write.empty()) {
    return false;
  }
  const std::string& previous = active[active.size() - 2]->time;
  const std::string& last = active.back()->time;
  const lake::FileTime wanted = notes_.clock_at.at(last) - std::chrono::milliseconds(500);
  const bool is_taken = std::ranges::any_of(
      notes_.clock_at, [&](const auto& write) { return write.second == wanted; });
  if (is_taken || previous < truth_.last_archived() ||
      truth_.savepoints.lower_bound(previous) != truth_.savepoints.end() ||
      wanted.time_since_epoch() % std::chrono::seconds(1) == std::chrono::seconds(0)) {
    return false;
  }
  writer::TableWriter& table = table_.value();
  const lake::FileTime now = table.clock();
  table.set_clock(wanted - std::chrono::seconds(1));
  notes_.unseen_slow_write = request(Operation::insert, partitions, dice);
  table.set_clock(now);
  table.run(notes_.unseen_slow_write);
  return true;
}

bool LakeActor::finish_pending(Dice& dice) {
  const auto writes = truth_.in_state(State::pending);
  std::vector<std::string> times = notes_.services;
  for (const Truth::Write* write : writes) {
    times.push_back(write->time);
  }
  if (times.empty()) {
    return false;
  }
  const std::string time = dice.pick(times);
  journal_->describe(time);
  if (std::erase(notes_.services, time) > 0) {
    table_.value().finish(time);
  } else if (truth_.conflicts(time)) {
    journal_->note("lost a conflict");
    roll_back(time);
  } else {
    finish(time);
  }
  return true;
}

bool LakeActor::change_schema(Kind kind, Dice& dice) {
  Columns columns = notes_.schema;
  if (!evolve(kind, columns, *truth_.shape, "extra" + std::to_string(++names_), dice)) {
    return false;
  }
  std::vector<std::string> names;
  for (const Column& column : columns) {
    names.push_back(column.name + " " + column.type + (column.comment.empty() ? "" : "*"));
  }
  journal_->describe("to " + text::join(names, ", "));
  table_.value().set_schema(avro_schema_of(columns));
  notes_.schema = std::move(columns);
  return commit(Operation::upsert, dice.one_in(2) ? Numbers{0} : Numbers(), dice);
}

}  // namespace metasync::simulator
