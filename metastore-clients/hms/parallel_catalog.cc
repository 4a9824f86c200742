#include <algorithm>
#include <atomic>
#include <format>
#include <mutex>
#include <vector>

#include "hms/hms_catalog.h"
#include "metasync/catalog/checks.h"
#include "metasync/catalog/forwarding.h"
#include "metasync/errors.h"
#include "metasync/parallel.h"

namespace metasync::catalog::hms {
namespace {

/// With fewer partitions than this, a call costs more than it saves.
constexpr std::size_t kSmallestPiece = 100;
/// A write that starts later than this could outlast its run's lease, so it is planned again.
constexpr std::chrono::seconds kLongestDelay(10);

class ParallelCatalog final : public Forwarding {
 public:
  ParallelCatalog(std::unique_ptr<MetaSyncOperations> first, Open open, const Endpoint& endpoint)
      : Forwarding(*first),
        open_(std::move(open)),
        most_(endpoint.load_connections),
        patience_(std::min<std::chrono::milliseconds>(endpoint.connect_timeout, kLongestDelay)) {
    connections_.push_back(std::move(first));
  }

  void add_partitions(const Table& table, std::span<const Partition> partitions) override {
    check_partitions(table, partitions, capabilities().limits);
    const auto began = std::chrono::steady_clock::now();
    open_for(partitions.size());
    if (std::chrono::steady_clock::now() - began >= patience_) {
      throw CatalogConflict("The metastore was slow to take another connection. Run again.");
    }
    std::atomic<std::size_t> begun = 0;
    std::vector<CatalogRefusal> refusals;  // Kept for last, so that none hides a lost reply.
    std::mutex mutex;
    try {
      in_pieces(partitions, [&](MetaSyncOperations& connection, auto piece) {
        ++begun;
        try {
          connection.add_partitions(table, piece);
        } catch (const OutcomeUnknown&) {
          throw;
        } catch (const CatalogRefusal& refusal) {
          const std::scoped_lock lock(mutex);
          refusals.push_back(refusal);
        } catch (const CatalogError&) {
          --begun;  // These change nothing.
          throw;
        }
      });
    } catch (const OutcomeUnknown&) {
      throw;
    } catch (const CatalogError& error) {
      if (begun > 0) {
        throw OutcomeUnknown(std::format("{} Part of the batch may be written.", error.what()));
      }
      throw;
    }
    if (!refusals.empty()) {
      throw CatalogRefusal(refusals.front());
    }
  }

 protected:
  void around(const Primitive& /*primitive*/, const std::function<void()>& make) override {
    make();
  }

 private:
  /// A server that will take no further connection is not asked again, and is no error.
  void open_for(std::size_t partitions) {
    while (connections_.size() < std::min(partitions / kSmallestPiece, most_)) {
      try {
        std::unique_ptr<MetaSyncOperations> connection = open_();
        std::ignore = connection->database_exists("default");
        connections_.push_back(std::move(connection));
      } catch (const CatalogError&) {
        most_ = connections_.size();
      }
    }
  }

  /// One piece for each connection, so that the whole takes no longer than one call may.
  template <typename Work>
  void in_pieces(std::span<const Partition> items, const Work& work) {
    const std::size_t count =
        std::clamp<std::size_t>(items.size() / kSmallestPiece, 1, connections_.size());
    for_each_index(count, count, [&](std::size_t index) {
      const std::size_t first = items.size() * index / count;
      const std::size_t end = items.size() * (index + 1) / count;
      work(*connections_[index], items.subspan(first, end - first));
    });
  }

  Open open_;
  std::size_t most_;
  std::chrono::milliseconds patience_;
  std::vector<std::unique_ptr<MetaSyncOperations>> connections_;
};

}  // namespace

std::unique_ptr<MetaSyncOperations> parallel_catalog(Open open, const Endpoint& endpoint) {
  std::unique_ptr<MetaSyncOperations> first = open();
  if (endpoint.load_connections <= 1) {
    return first;
  }
  return std::make_unique<ParallelCatalog>(std::move(first), std::move(open), endpoint);
}

}  // namespace metasync::catalog::hms
