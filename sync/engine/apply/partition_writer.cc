#include "engine/apply/partition_writer.h"

#include <algorithm>
#include <format>
#include <ranges>
#include <set>

#include "metasync/catalog/partitions.h"
#include "metasync/errors.h"
#include "metasync/text.h"

namespace metasync::engine {
namespace {

using catalog::MetaSyncOperations;
using catalog::Partition;

/// When this many partitions from all over a batch are each refused in the batch's own words, the
/// cause is the table, such as a missing right. Asking about each of the rest would take hours.
constexpr std::size_t kSamples = 16;
constexpr std::size_t kNamesShown = 10;
constexpr std::size_t kReasonsShown = 3;

}  // namespace

PartitionWriter::PartitionWriter(MetaSyncOperations& catalog, std::size_t batch_size, Hooks hooks)
    : catalog_(catalog), batch_size_(batch_size), hooks_(std::move(hooks)) {}

// Adds go first: until a drop is made a query finds an empty partition, but until an add is made it
// misses rows.
void PartitionWriter::run(const Plan& plan, catalog::Table entry) {
  entry_ = std::move(entry);
  const PartitionChanges& changes = plan.partitions;
  const bool is_new = plan.entry == EntryChange::create || plan.entry == EntryChange::recreate;
  const Batch drops = is_new ? Batch() : changes.drop;
  total_ = changes.add.size() + changes.move.size() + changes.refresh.size() + drops.size() +
           changes.touch.size();
  hooks_.progress(done_, total_);
  write_batches(&MetaSyncOperations::add_partitions, changes.add);
  write_batches(&MetaSyncOperations::update_partitions, changes.move);
  write_drops(drops);
  write_batches(&MetaSyncOperations::update_partitions, changes.refresh);
  if (plan.cascade && !catalog_.capabilities().cascades) {
    // The server's own cascade, in batches. It follows the change, so it misses no new partition.
    const std::vector<Partition> stale = catalog_.get_stale_partitions(entry_, batch_size_);
    total_ += stale.size();
    write_batches(&MetaSyncOperations::update_partitions, stale);
  }
  write_batches(&MetaSyncOperations::touch_partitions, changes.touch);
}

std::set<std::string> PartitionWriter::refused_paths() const {
  std::set<std::string> paths;
  std::ranges::transform(refused_, std::inserter(paths, paths.end()), &Refused::path);
  return paths;
}

std::string PartitionWriter::describe_refused() const {
  std::vector<std::string> names;
  for (const Refused& partition :
       std::span(refused_).first(std::min(refused_.size(), kNamesShown))) {
    names.push_back(std::format("{:?}", text::utf16_prefix(partition.name, 300)));
  }
  return std::format("The catalog refused {}: {}{}. {}",
                     text::count_of(refused_.size(), "partition"), text::join(names, ", "),
                     names.size() < refused_.size() ? " and others" : "",
                     text::join(reasons_, " "));
}

/// A folder that was refused under its new values stays under its old ones.
void PartitionWriter::write_drops(Batch drops) {
  if (refused_.empty()) {
    write_batches(&MetaSyncOperations::remove_partitions, drops);
    return;
  }
  const std::set<std::string> needed = refused_paths();
  std::vector<Partition> unneeded;
  std::ranges::copy_if(drops, std::back_inserter(unneeded),
                       [&](const Partition& drop) { return !needed.contains(drop.path); });
  total_ -= drops.size() - unneeded.size();
  write_batches(&MetaSyncOperations::remove_partitions, unneeded);
}

void PartitionWriter::write_batches(Write write, Batch partitions) {
  for (const Batch batch : partitions | std::views::chunk(batch_size_)) {
    if (const auto reason = attempt(write, batch)) {
      refuses_all(write, batch, *reason) ? note_refused(batch, *reason)
                                         : write_in_halves(write, batch, *reason);
    }
    done_ += batch.size();
    hooks_.progress(done_, total_);
  }
}

// Part of the batch may have been written. Each kind of write is safe to repeat.
void PartitionWriter::write_in_halves(Write write, Batch batch, const std::string& reason) {
  if (batch.size() == 1) {
    note_refused(batch, reason);
    return;
  }
  for (const Batch half : {batch.first(batch.size() / 2), batch.subspan(batch.size() / 2)}) {
    if (const auto again = attempt(write, half)) {
      write_in_halves(write, half, *again);
    }
  }
}

bool PartitionWriter::refuses_all(Write write, Batch batch, const std::string& reason) {
  if (batch.size() <= kSamples) {
    return false;
  }
  for (std::size_t i = 0; i < kSamples; ++i) {
    if (attempt(write, batch.subspan(i * (batch.size() - 1) / (kSamples - 1), 1)) != reason) {
      return false;
    }
  }
  return true;
}

std::optional<std::string> PartitionWriter::attempt(Write write, Batch batch) {
  std::optional<std::string> reason;
  hooks_.around_write([&] {
    try {
      (catalog_.*write)(entry_, batch);
    } catch (const CatalogRefusal& refusal) {
      reason = refusal.what();
    }
  });
  return reason;
}

void PartitionWriter::note_refused(Batch batch, const std::string& reason) {
  if (reasons_.size() < kReasonsShown && !std::ranges::contains(reasons_, reason)) {
    reasons_.push_back(reason);
  }
  for (const Partition& partition : batch) {
    refused_.push_back({.name = catalog::partition_name(entry_.partition_keys, partition.values),
                        .path = partition.path});
  }
}

}  // namespace metasync::engine
