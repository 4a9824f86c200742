#include "service/log_follower.h"

#include <algorithm>
#include <condition_variable>

#include <spdlog/spdlog.h>

#include "metasync/catalog/back_end.h"
#include "metasync/errors.h"

namespace metasync::service {
namespace {

using catalog::Notification;
using Kind = Notification::Kind;

constexpr std::chrono::seconds kPause(2);
/// While the log is empty, or can't be read.
constexpr std::chrono::seconds kLongPause(60);
/// An event may hold megabytes.
constexpr int kEventsPerCall = 20;
/// Past this many, comparing the whole table costs less.
constexpr std::size_t kMostEditedPartitions = 1000;

void add_to(Requests& requests, const Notification& edit, bool repairs) {
  requests.sync = true;
  if (edit.kind == Kind::table || !repairs) {
    return;
  }
  engine::EditedPartitions& edited = requests.edited;
  (edit.kind == Kind::add_partitions ? edited.added : edited.altered_or_dropped)
      .insert_range(edit.partitions);
  if (edit.partitions.empty() || edited.size() > kMostEditedPartitions) {
    requests.full = true;
    edited = {};
  }
}

class LogReader {
 public:
  LogReader(WorkerContext& context, const TableRegistry& registry,
            CircuitBreaker::Endpoint endpoint, std::int64_t& last_read)
      : context_(context),
        registry_(registry),
        endpoint_(std::move(endpoint)),
        identity_(catalog::identity_of(*endpoint_)),
        own_writes_(context.own_writes_in(*endpoint_)),
        last_read_(last_read) {}

  void follow_until_stopped(const std::stop_token& stop) {
    std::mutex mutex;
    std::condition_variable_any never;
    std::unique_lock lock(mutex);
    for (Clock::duration pause{};
         !never.wait_for(lock, stop, pause, [&] { return stop.stop_requested(); });) {
      pause = kPause;
      try {
        if (!context_.breaker.is_down(*endpoint_) && !catch_up(stop)) {
          pause = kLongPause;
        }
      } catch (const std::exception& error) {
        // Only the log may be at fault, so it is left to the breaker to find an outage.
        spdlog::log(std::exchange(has_failed_, true) ? spdlog::level::debug : spdlog::level::info,
                    "Changes by hand wait for the next full comparison: {}", error.what());
        own_writes_->forget_before(Clock::now());
        pause = kLongPause;
      }
    }
  }

 private:
  template <typename Read>
  auto read(const Read& work) {
    std::invoke_result_t<Read, catalog::MetaSyncOperations&> result{};
    context_.pool.use(endpoint_, [&](catalog::MetaSyncOperations& connection) {
      TimedCatalog catalog(connection, context_.metrics);
      result = work(catalog);
    });
    return result;
  }

  /// False if the catalog has no log, as far as can be told.
  bool catch_up(const std::stop_token& stop) {
    const Clock::time_point began = Clock::now();
    const std::int64_t newest = read([](auto& catalog) { return catalog.last_notification_id(); });
    own_writes_->set_wanted(newest > 0);
    // After a restore of the metastore, the ids go back.
    last_read_ = last_read_ < 0 ? newest : std::min(last_read_, newest);
    while (last_read_ < newest && !stop.stop_requested()) {
      std::vector<Notification> batch = read_next();
      last_read_ = batch.empty() ? newest : std::max(batch.back().id, last_read_ + 1);
      std::erase_if(batch, [&](Notification& one) {
        return one.kind == Kind::other || !own_writes_->subtract(one);
      });
      if (!batch.empty()) {
        pass_on(batch);
      }
    }
    own_writes_->forget_before(began);
    return newest > 0;
  }

  /// An event that is too large to read must not hold up those after it.
  std::vector<Notification> read_next() {
    for (const int most : {kEventsPerCall, 1}) {
      try {
        return read([&](auto& catalog) { return catalog.get_notifications(last_read_, most); });
      } catch (const CatalogUnavailable& error) {
        if (!std::string_view(error.what()).contains("past our limits")) {
          throw;
        }
      }
    }
    spdlog::warn("Event {} of the notification log is too large to read.", last_read_ + 1);
    return {{.id = last_read_ + 1}};
  }

  void pass_on(const std::vector<Notification>& edits) {
    const std::shared_ptr<const TableRegistry::Tables> tables = registry_.own_tables();
    for (const std::shared_ptr<TrackedTable>& tracked : *tables) {
      std::vector<const Notification*> own;
      bool repairs = false;
      tracked->with([&](const TableStatus& status) {
        for (const Notification& edit : edits) {
          if ((std::ranges::contains(status.entries, edit.name) ||
               std::ranges::contains(status.absent, edit.name)) &&
              catalog::identity_of(*status.resolved->job.endpoint) == identity_) {
            own.push_back(&edit);
          }
        }
        repairs = status.resolved->job.table.policy.repair;
      });
      if (!own.empty()) {
        context_.ask(*tracked, Trigger::catalog, [&](Requests& requests) {
          std::ranges::for_each(
              own, [&](const Notification* edit) { add_to(requests, *edit, repairs); });
        });
      }
    }
  }

  WorkerContext& context_;
  const TableRegistry& registry_;
  CircuitBreaker::Endpoint endpoint_;
  std::string identity_;
  std::shared_ptr<OwnWrites> own_writes_;
  std::int64_t& last_read_;
  bool has_failed_ = false;
};

}  // namespace

void LogFollower::configure(const config::Config& config) {
  std::map<std::string, Reader> earlier = std::exchange(readers_, {});
  for (auto& [identity, reader] : earlier) {
    reader.thread.request_stop();
  }
  for (const config::Job* job : config.all_jobs()) {
    const std::string identity = catalog::identity_of(*job->endpoint);
    if (!job->enabled || !catalog::back_end_of(*job->endpoint).is_metastore() ||
        readers_.contains(identity)) {
      continue;
    }
    Reader old = std::move(earlier[identity]);
    Reader& reader = readers_[identity];
    reader.last_read = old.last_read ? old.last_read : std::make_shared<std::int64_t>(-1);
    // The old thread may be in a call that hangs, so it is the new one that waits for it.
    reader.thread =
        std::jthread([this, endpoint = job->endpoint, last_read = reader.last_read,
                      before = std::move(old.thread)](const std::stop_token& stop) mutable {
          before = {};
          LogReader(context_, registry_, endpoint, *last_read).follow_until_stopped(stop);
        });
  }
  for (auto& [identity, reader] : earlier) {
    if (reader.thread.joinable()) {
      retired_.push_back(std::move(reader.thread));
    }
  }
}

}  // namespace metasync::service
