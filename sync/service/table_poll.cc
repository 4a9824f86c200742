#include "service/table_poll.h"

#include <utility>

#include "metasync/errors.h"

namespace metasync::service {
namespace {

using Table = std::shared_ptr<const source::Source>;

/// A change stamp misses a file that grows in place.
constexpr std::chrono::minutes kLongestWithoutListing(5);

struct Opened {
  Table table;  // As it is set up now.
  bool is_watched = false;
};

Opened open_and_watch(WorkerContext& context, const std::string& id,
                      const runner::ResolvedJob& resolved, const Table& known) {
  const Location location(resolved.job.table.base_path);
  const bool watches = resolved.job.schedule.watch && resolved.in_shard && location.is_local();
  Table table = known;
  // Before each read, so that no change falls between the two.
  const auto watch = [&] {
    return watches &&
           context.watcher.watch(id, location.path(), table ? table->commit_folder() : "");
  };
  if (!watches) {
    context.watcher.forget(id);
  } else if (!table) {
    // The timeline's watch should come first, in case they run out.
    try {
      table = context.open(resolved);
    } catch (const LakeError&) {
      table = nullptr;  // It is opened again once its folder is watched.
    }
  }
  bool is_watched = watch();
  if (!known || !table->is_current()) {
    table = context.open(resolved);
    is_watched = watch();
  }
  return {std::move(table), is_watched};
}

}  // namespace

std::uint64_t poll_table(WorkerContext& context, TrackedTable& tracked, const WorkItem& item,
                         const runner::ResolvedJob& resolved) {
  LastPoll& last = tracked.retry_state.last_poll;
  const Table known = tracked.table();
  const std::optional<std::uint64_t> stamp = known ? known->change_stamp() : std::nullopt;
  const Time now = std::chrono::system_clock::now();
  if (item.trigger == Trigger::poll && stamp && stamp == last.change_stamp &&
      Clock::now() < last.listed_at + kLongestWithoutListing) {
    tracked.with([&](TableStatus& status) { status.polled_at = now; });
    return last.digest;
  }
  last = {};
  const Opened opened = open_and_watch(context, item.table, resolved, known);
  // An old stamp is of the set-up that was replaced, which may have had another timeline folder.
  const std::optional<std::uint64_t> own =
      opened.table == known ? stamp : opened.table->change_stamp();
  const source::Source::Poll poll = opened.table->poll();
  last = {.digest = poll.digest, .change_stamp = own, .listed_at = Clock::now()};
  tracked.with([&](TableStatus& status) {
    status.table = opened.table;
    status.is_watched = opened.is_watched;
    status.polled_at = now;
    status.last_commit = poll.last_commit;
    status.last_completed = poll.last_completed;
  });
  return poll.digest;
}

}  // namespace metasync::service
