#include "engine/apply/applier.h"

#include <algorithm>
#include <format>
#include <random>

#include "engine/apply/entry_writer.h"
#include "metasync/catalog/hive_type.h"
#include "metasync/text.h"

namespace metasync::engine {
namespace {

using catalog::MetaSyncOperations;
using catalog::Partition;
using catalog::Table;
using PartitionWrite = void (MetaSyncOperations::*)(const Table&, std::span<const Partition>);

/// The changes that a metastore may refuse, such as `"id" (int to bigint)`.
std::string describe_shape_changes(const Plan& plan) {
  std::vector<std::string> items;
  for (const ColumnChange& change : plan.columns) {
    if (change.kind == ColumnChange::Kind::retyped) {
      items.push_back(std::format("{:?} ({} to {})", change.name, change.before, change.after));
    } else if (change.kind == ColumnChange::Kind::removed) {
      items.push_back(std::format("{:?} (removed)", change.name));
    }
  }
  return text::join(items, ", ");
}

class Applier {
 public:
  Applier(const Decision& decision, const TableSettings& settings, MetaSyncOperations& catalog,
          const Environment& environment, RunRecord& record)
      : plan_(decision.plan),
        final_state_(decision.state),
        settings_(settings),
        catalog_(catalog),
        capabilities_(catalog.capabilities()),
        batch_size_(settings.batch_size.value()),
        environment_(environment),
        record_(record),
        writer_(catalog, plan_.before) {}
  Applier(const Applier&) = delete;
  Applier& operator=(const Applier&) = delete;

  void run() {
    if (plan_.before && plan_.before->name != plan_.name) {
      finish_interrupted_recreate();
    }
    if (plan_.entry == EntryChange::recreate && capabilities_.renames &&
        !capabilities_.transactions) {
      recreate_beside();
      return;
    }
    if (plan_.entry == EntryChange::recreate) {
      if (!capabilities_.transactions) {
        try_new_entry();
      }
      writer_.alter(working_state(/*recreating=*/true));
      catalog_.drop_table(plan_.name);
    }
    if (plan_.partitions.empty() && !plan_.cascade) {
      write_entry(final_state_, plan_.closing);
      return;
    }
    write_entry(working_state(), {});
    write_partitions(writer_);
    writer_.alter(final_state_, [&](Table& entry) {
      entry.parameters = closed(std::move(entry.parameters), plan_.closing);
    });
  }

 private:
  [[nodiscard]] bool is_new_entry() const {
    return plan_.entry == EntryChange::create || plan_.entry == EntryChange::recreate;
  }

  /// The state while partitions are being written: no proof, and our token with a new deadline.
  SyncState working_state(bool recreating = false) {
    deadline_ = std::chrono::floor<Deadline::duration>(environment_.now() + settings_.lease);
    SyncState state = final_state_;
    state.proof.reset();
    state.tokens[record_.token] = deadline_;
    state.recreating = recreating;
    return state;
  }

  /// The planned change to the entry and a sync state go in one write, so a refusal changes
  /// nothing.
  void write_entry(const SyncState& state, const catalog::Properties& closing) {
    Table after = plan_.after;
    after.parameters = closed(std::move(after.parameters), closing);
    if (is_new_entry()) {
      writer_.create(std::move(after), state);
    } else if (plan_.entry == EntryChange::none && closing.empty()) {
      writer_.alter(state);
    } else {
      alter_shape(state, after);
    }
    record_.has_written = true;
  }

  /// Where that write is several, a run killed among them must leave its token, or the next would
  /// find the entry right and pass over its partitions. So the token is first written alone.
  void alter_shape(const SyncState& state, const Table& after) {
    const bool token_first = !capabilities_.atomic_alters && !state.proof;
    if (token_first) {
      SyncState early = state;
      early.owned = SyncState::of(plan_.before.value()).owned;
      writer_.alter(std::move(early));
    }
    try {
      writer_.alter(state, edit_between(plan_.before.value(), after),
                    plan_.cascade && capabilities_.cascades);
    } catch (const CatalogRefusal& refusal) {
      if (token_first) {
        writer_.take_back();
      }
      const std::string changes = describe_shape_changes(plan_);
      if (changes.empty()) {
        throw;
      }
      throw ShapeRefused(
          std::format("The catalog refused to change column {}: {} On a Hive metastore, set "
                      "hive.metastore.disallow.incompatible.col.type.changes to false; or {}.",
                      changes, refusal.what(), kRecreateRemedy));
    }
  }

  /// Fails if a rival has been here.
  void mark_old_entry() {
    SyncState state = working_state(/*recreating=*/true);
    // The old entry keeps its columns, so the positions of our comments are still the old ones.
    state.owned = SyncState::of(plan_.before.value()).owned;
    writer_.alter(std::move(state));
  }

  /// Marks the old entry, and creates the new one under another name.
  EntryWriter stage_new_entry() {
    Table staged = plan_.after;
    staged.name = staging_name(plan_.name);
    const std::optional<Table> leftover = catalog_.get_table(staged.name);
    if (leftover && !SyncState::of(*leftover).recreating) {
      throw CatalogRefusal(std::format(
          "The new entry is built as {:?}, but another table has that name. Drop or rename it.",
          staged.name.text()));
    }
    mark_old_entry();
    record_.has_written = true;
    if (leftover) {
      catalog_.drop_table(staged.name);
    }
    EntryWriter staged_writer(catalog_, std::nullopt);
    staged_writer.create(std::move(staged), working_state(/*recreating=*/true));
    return staged_writer;
  }

  /// Where the old entry must go first, a refusal of the new one would leave none.
  void try_new_entry() {
    std::ignore = stage_new_entry();
    catalog_.drop_table(staging_name(plan_.name));
  }

  /// Readers see the old entry until the new one is whole. If we die before the drop, the mark on
  /// the old entry makes the next run start over; after it, the next run finds the new one.
  void recreate_beside() {
    renew_ = [this] { mark_old_entry(); };
    EntryWriter staged_writer = stage_new_entry();
    write_partitions(staged_writer);
    mark_old_entry();
    catalog_.drop_table(plan_.name);
    staged_writer.alter(final_state_, [&](Table& entry) {
      entry.name = plan_.name;
      entry.parameters = closed(std::move(entry.parameters), plan_.closing);
    });
  }

  void finish_interrupted_recreate() {
    SyncState state = SyncState::of(plan_.before.value());
    state.recreating = false;
    writer_.alter(std::move(state), [&](Table& entry) { entry.name = plan_.name; });
    record_.has_written = true;
  }

  /// Adds go first: until a drop is made a query finds an empty partition, but until an add is
  /// made it misses rows.
  void write_partitions(EntryWriter& writer) {
    const Table entry = writer.entry();
    const PartitionChanges& changes = plan_.partitions;
    const std::span<const Partition> drops =
        is_new_entry() ? std::span<const Partition>() : changes.drop;
    total_ = changes.add.size() + changes.move.size() + changes.refresh.size() + drops.size();
    report(0);
    write_batches(&MetaSyncOperations::add_partitions, entry, changes.add);
    write_batches(&MetaSyncOperations::update_partitions, entry, changes.move);
    write_batches(&MetaSyncOperations::remove_partitions, entry, drops);
    write_batches(&MetaSyncOperations::update_partitions, entry, changes.refresh);
    if (plan_.cascade && !capabilities_.cascades) {
      std::vector<Partition> stale =
          catalog_.get_partitions_in_batches(entry, catalog_.list_partitions(entry), batch_size_);
      std::erase_if(stale, [](const Partition& partition) { return !partition.stale; });
      total_ += stale.size();
      write_batches(&MetaSyncOperations::update_partitions, entry, stale);
    }
  }

  void write_batches(PartitionWrite write, const Table& entry, std::span<const Partition> rest) {
    while (!rest.empty()) {
      const auto batch = rest.first(std::min(rest.size(), batch_size_));
      rest = rest.subspan(batch.size());
      hold_token();
      try {
        (catalog_.*write)(entry, batch);
      } catch (const OutcomeUnknown&) {
        record_.token = new_token_id();
        throw;
      }
      report(batch.size());
    }
  }

  /// A write starts only with half a lease in hand, so that it ends before the deadline.
  void hold_token() {
    if (capabilities_.transactions || environment_.now() + (settings_.lease / 2) < deadline_) {
      return;
    }
    renew_();
    if (environment_.now() >= deadline_) {
      throw CatalogConflict(
          "The catalog took longer to renew this run's token than the token lasts. Run again with "
          "a longer lease.");
    }
  }

  void report(std::size_t written) {
    done_ += written;
    if (environment_.progress && total_ > 0) {
      environment_.progress(plan_.name, done_, total_);
    }
  }

  const Plan& plan_;
  const SyncState& final_state_;
  const TableSettings& settings_;
  MetaSyncOperations& catalog_;
  catalog::Capabilities capabilities_;
  std::size_t batch_size_;
  const Environment& environment_;
  RunRecord& record_;
  EntryWriter writer_;
  std::function<void()> renew_ = [this] { writer_.alter(working_state()); };
  Deadline deadline_;
  std::size_t done_ = 0;
  std::size_t total_ = 0;
};

}  // namespace

std::string new_token_id() {
  std::random_device random;
  return std::format("{:08x}{:08x}", random(), random());
}

void apply(const Decision& decision, const TableSettings& settings, MetaSyncOperations& catalog,
           const Environment& environment, RunRecord& record) {
  const Plan& plan = decision.plan;
  if (!plan.writes()) {
    return;
  }
  if (plan.create_database) {
    catalog.create_database(plan.name.database);
  }
  catalog.transact(plan.name,
                   [&] { Applier(decision, settings, catalog, environment, record).run(); });
}

}  // namespace metasync::engine
