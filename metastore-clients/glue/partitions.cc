#include "glue/partitions.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>

#include "glue/api.h"
#include "glue/records.h"
#include "glue/rules.h"
#include "metasync/catalog/partitions.h"
#include "metasync/parallel.h"
#include "metasync/text.h"

namespace metasync::catalog::glue::partitions {
namespace {

using Kind = Rejection::Kind;
/// The items of a batch call, by the values of the partition that each is about.
using Items = std::map<PartitionValues, Json>;

/// One of Glue's three calls that change partitions.
struct BatchAction {
  const char* name;
  const char* verb;
  const char* list;          // Of the request's items.
  const char* error_values;  // Where an item's error names its partition.
  Kind harmless;
};

constexpr BatchAction kCreate{"BatchCreatePartition", "add partitions to", "PartitionInputList",
                              "PartitionValues", Kind::exists};
constexpr BatchAction kUpdate{"BatchUpdatePartition", "update partitions of", "Entries",
                              "PartitionValueList", Kind::missing};
constexpr BatchAction kDelete{"BatchDeletePartition", "drop partitions of", "PartitionsToDelete",
                              "PartitionValues", Kind::missing};

/// Each partition has a copy of the columns, so a wide table's calls take fewer than `most`.
std::size_t piece_size(const Table& table, std::size_t most) {
  constexpr std::size_t kCallBytes = std::size_t{4} << 20U;
  return std::clamp<std::size_t>(kCallBytes / model_partition(table).dump().size(), 1, most);
}

template <typename Item, typename Work>
void for_each_piece(std::span<const Item> items, std::size_t size, std::size_t threads,
                    const Work& work) {
  for_each_index((items.size() + size - 1) / size, threads, [&](std::size_t index) {
    work(items.subspan(index * size, std::min(size, items.size() - (index * size))));
  });
}

Json key_of(const PartitionValues& values) {
  return Json::object({{"Values", stored_values(values)}});
}

/// Glue would refuse a whole call that asks for one that can't exist.
bool could_exist(const Table& table, const PartitionValues& values) {
  return values.size() == table.partition_keys.size() &&
         std::ranges::all_of(values, [](const std::string& value) {
           return text::is_utf8(value) && text::utf16_length(value) <= kLimits.partition_value;
         });
}

/// Gives `take` each record that exists. Glue leaves keys unprocessed when a reply grows large or
/// it is busy, and those must not pass for absent.
void fetch(Client& client, const Table& table, Json keys,
           const std::function<void(const Json&)>& take) {
  Call call = call_below(table.name, "BatchGetPartition", "read partitions of");
  Deadline deadline = client.deadline();
  Backoff backoff = client.backoff();
  while (!keys.empty()) {
    const std::size_t asked = keys.size();
    call.request["PartitionsToGet"] = std::move(keys);
    const Json reply = client.settle(call, client.read(call));
    std::ranges::for_each(list_at(reply, "Partitions"), take);
    keys = list_at(reply, "UnprocessedKeys");
    if (keys.size() < asked) {
      deadline = client.deadline();
    } else if (!backoff.pause(deadline)) {
      throw CatalogUnavailable(
          std::format("Can't {}: Glue keeps leaving {} unprocessed. Run again.", call.task,
                      text::count_of(keys.size(), "key")));
    }
  }
}

/// One write of the catalog's, made of several of Glue's.
class BatchWrite {
 public:
  BatchWrite(Client& client, const Table& table, const BatchAction& action)
      : client_(client), table_(table), action_(action), deadline_(client.deadline()) {}

  void run(std::span<const Partition> partitions, std::size_t size,
           const std::function<Items(std::span<const Partition>)>& items_of) {
    try {
      for_each_piece(partitions, size, client_.settings().write_parallelism,
                     [&](std::span<const Partition> piece) { send(items_of(piece)); });
    } catch (const OutcomeUnknown&) {
      throw;
    } catch (const CatalogError& error) {
      // A refused batch may be partly written.
      const bool is_refusal = dynamic_cast<const CatalogRefusal*>(&error) != nullptr;
      if ((written_ == 0 || is_refusal) && !in_doubt_) {
        throw;
      }
      throw OutcomeUnknown(std::format("{} Others of the batch {} written.", error.what(),
                                       written_ == 0 ? "may have been" : "were"));
    }
  }

 private:
  void send(Items items) {
    Backoff backoff = client_.backoff();
    while (!items.empty()) {
      Call call = call_below(table_.name, action_.name, action_.verb);
      Json& list = call.request[action_.list];
      for (const auto& [values, item] : items) {
        list.push_back(item);
      }
      Items throttled;
      for (const auto& [values, rejection] : errors_of(call)) {
        const auto item = items.find(values);
        if (rejection.kind == Kind::throttled && item != items.end() &&
            (!throttled.empty() || backoff.pause(deadline_))) {
          throttled.insert(*item);
        } else if (rejection.kind != action_.harmless) {
          call.task += std::format(", such as {:?}", partition_name(table_.partition_keys, values));
          client_.fail(call, rejection);
        }
      }
      items = std::move(throttled);
    }
  }

  /// Makes the call. It succeeds even if some of its items, or all, fail.
  std::vector<std::pair<PartitionValues, Rejection>> errors_of(const Call& call) {
    Json reply;
    try {
      reply = client_.settle(call, client_.write(call, deadline_));
    } catch (const OutcomeUnknown&) {
      in_doubt_ = true;
      throw;
    }
    const std::size_t sent = call.request[action_.list].size();
    written_ += sent;
    std::vector<std::pair<PartitionValues, Rejection>> errors;
    for (const Json& error : list_at(reply, "Errors")) {
      const Json& detail = object_at(error, "ErrorDetail");
      errors.emplace_back(
          values_at(error, action_.error_values),
          Rejection(text_at(detail, "ErrorCode"), safe_quote(text_at(detail, "ErrorMessage"), {})));
      if (errors.back().second.kind == Kind::failed) {
        in_doubt_ = true;
      }
    }
    written_ -= std::min(errors.size(), sent);
    return errors;
  }

  Client& client_;
  const Table& table_;
  const BatchAction& action_;
  Deadline deadline_;
  std::atomic<std::size_t> written_ = 0;
  std::atomic<bool> in_doubt_ = false;
};

/// An update replaces the record, so each is read first.
void alter(Client& client, const Table& table, std::span<const Partition> partitions,
           const std::function<Json(const Partition& wanted, const Json& record)>& input_for) {
  check_batch(table, partitions);
  BatchWrite(client, table, kUpdate)
      .run(partitions, piece_size(table, kMostUpdated), [&](auto piece) {
        std::map<PartitionValues, const Partition*> wanted;
        Json keys = Json::array();
        for (const Partition& partition : piece) {
          wanted.emplace(stored_values(partition.values), &partition);
          keys.push_back(key_of(partition.values));
        }
        Items items;
        fetch(client, table, std::move(keys), [&](const Json& record) {
          if (const auto found = wanted.find(values_at(record, "Values")); found != wanted.end()) {
            Json& item = items[found->first];
            item["PartitionValueList"] = found->first;
            item["PartitionInput"] = input_for(*found->second, record);
          }
        });
        return items;
      });
}

}  // namespace

std::vector<PartitionValues> list(Client& client, const Table& table) {
  const std::size_t segments = client.settings().list_parallelism;
  std::mutex mutex;
  std::vector<PartitionValues> all;
  for_each_index(segments, segments, [&](std::size_t segment) {
    Call call = call_below(table.name, "GetPartitions", "list the partitions of");
    call.request["MaxResults"] = kPartitionPage;
    call.request["ExcludeColumnSchema"] = true;
    if (segments > 1) {
      call.request["Segment"] = {{"SegmentNumber", segment}, {"TotalSegments", segments}};
    }
    client.settle(call, client.read_pages(call, "Partitions", [&](const Json& record) {
      const std::scoped_lock lock(mutex);
      all.push_back(values_at(record, "Values"));
    }));
  });
  // Pages are not of one moment, so a partition may be on two.
  std::ranges::sort(all);
  all.erase(std::ranges::unique(all).begin(), all.end());
  return all;
}

std::vector<Partition> get(Client& client, const Table& table,
                           std::span<const PartitionValues> values) {
  constexpr std::size_t kWorthAThread = 100;
  const std::size_t threads = client.settings().read_parallelism;
  const std::size_t share = std::max((values.size() + threads - 1) / threads, kWorthAThread);
  std::mutex mutex;
  std::vector<Partition> found;
  for_each_piece(values, piece_size(table, std::min(share, kMostRead)), threads, [&](auto piece) {
    Json keys = Json::array();
    for (const PartitionValues& wanted : piece) {
      if (could_exist(table, wanted)) {
        keys.push_back(key_of(wanted));
      }
    }
    fetch(client, table, std::move(keys), [&](const Json& record) {
      Partition partition = to_partition(table, record);
      const std::scoped_lock lock(mutex);
      found.push_back(std::move(partition));
    });
  });
  return found;
}

void add(Client& client, const Table& table, std::span<const Partition> partitions) {
  check_batch(table, partitions);
  const Json model = model_partition(table);
  BatchWrite(client, table, kCreate)
      .run(partitions, piece_size(table, kMostCreated), [&](auto piece) {
        Items items;
        for (const Partition& partition : piece) {
          items[stored_values(partition.values)] = partition_input(table, partition, model);
        }
        return items;
      });
}

void update(Client& client, const Table& table, std::span<const Partition> partitions) {
  alter(client, table, partitions, [&](const Partition& wanted, const Json& record) {
    return partition_input(table, wanted, record);
  });
}

void touch(Client& client, const Table& table, std::span<const Partition> partitions) {
  alter(client, table, partitions,
        [](const Partition& /*wanted*/, const Json& record) { return touched_input(record); });
}

void remove(Client& client, const Table& table, std::span<const Partition> partitions) {
  BatchWrite(client, table, kDelete).run(partitions, kMostDeleted, [](auto piece) {
    Items items;
    for (const Partition& partition : piece) {
      items[stored_values(partition.values)] = key_of(partition.values);
    }
    return items;
  });
}

}  // namespace metasync::catalog::glue::partitions
