// The least that any client must do: only the Thrift calls that a change needs. It reads no lake.
//
//   thrift_floor PORT DATABASE TABLE read
//   thrift_floor PORT DATABASE TABLE read-all
//   thrift_floor PORT DATABASE TABLE add VALUE
//   thrift_floor PORT DATABASE TABLE add-guarded VALUE
//   thrift_floor PORT DATABASE TABLE load COUNT BATCH CONNECTIONS

#include <atomic>
#include <cstdio>
#include <future>
#include <ranges>
#include <string>
#include <vector>

#include <thrift/protocol/TBinaryProtocol.h>
#include <thrift/transport/TBufferTransports.h>
#include <thrift/transport/TSocket.h>

#include "Metastore.h"
#include "metasync/system.h"

namespace {

namespace hms = metasync::wire::hms;
namespace thrift = apache::thrift;
using Words = std::vector<std::string>;

class Connection {
 public:
  explicit Connection(const Words& words)
      : client_(open(std::stoi(words.at(1)))), database_(words.at(2)), name_(words.at(3)) {
    Words reply;
    client_.set_ugi(reply, metasync::login_name(), {});
  }

  hms::Table read() {
    hms::TableRequest request;
    request.database = database_;
    request.table = name_;
    hms::TableReply reply;
    client_.get_table_req(reply, request);
    return std::move(reply.table);
  }

  void mark(hms::Table table, const std::string& value) {
    table.parameters["last_commit_time_sync"] = value;
    hms::Context context;
    context.properties["DO_NOT_UPDATE_STATS"] = "true";
    client_.alter_table_with_environment_context(database_, name_, table, context);
  }

  /// A comparison needs each partition's location.
  void read_partitions() {
    Words names;
    client_.get_partition_names(names, database_, name_, -1);
    for (const auto batch : names | std::views::chunk(1000)) {
      std::vector<hms::Partition> partitions;
      client_.get_partitions_by_names(partitions, database_, name_, {batch.begin(), batch.end()});
    }
  }

  void add(const hms::Table& table, const Words& values) {
    hms::AddRequest request;
    request.database = database_;
    request.table = name_;
    for (const std::string& value : values) {
      hms::Partition& partition = request.partitions.emplace_back();
      partition.__set_database(database_);
      partition.__set_table(name_);
      partition.__set_values({value});
      partition.__set_storage(table.storage);
      partition.storage.location += "/lot=" + value;
    }
    hms::Unread reply;
    client_.add_partitions_req(reply, request);
  }

 private:
  static std::shared_ptr<thrift::protocol::TProtocol> open(int port) {
    constexpr std::uint32_t kBufferBytes = 64U << 10U;
    const auto socket = std::make_shared<thrift::transport::TSocket>("127.0.0.1", port);
    socket->setLinger(false, 0);
    socket->open();
    return std::make_shared<thrift::protocol::TBinaryProtocol>(
        std::make_shared<thrift::transport::TBufferedTransport>(socket, kBufferBytes));
  }

  hms::MetastoreClient client_;
  std::string database_;
  std::string name_;
};

/// Each connection takes the next batch as soon as it is free.
void load(const Words& words, const hms::Table& table) {
  const int count = std::stoi(words.at(5));
  const int batch = std::stoi(words.at(6));
  std::atomic<int> next = 0;
  const auto work = [&] {
    Connection connection(words);
    for (int first = next.fetch_add(batch); first < count; first = next.fetch_add(batch)) {
      Words values;
      for (int value = first; value < std::min(first + batch, count); ++value) {
        values.push_back(std::to_string(value));
      }
      connection.add(table, values);
    }
  };
  std::vector<std::future<void>> workers(std::stoul(words.at(7)));
  for (std::future<void>& worker : workers) {
    worker = std::async(std::launch::async, work);
  }
  for (std::future<void>& worker : workers) {
    worker.get();
  }
}

void run(const Words& words) {
  Connection connection(words);
  const hms::Table table = connection.read();
  const std::string& work = words.at(4);
  if (work == "read-all") {
    connection.read_partitions();
  }
  if (work.starts_with("read")) {
    return;
  }
  if (work == "load") {
    load(words, table);
  } else {
    // What a safe sync adds: a lease before the partition, so that a killed run is noticed.
    if (work == "add-guarded") {
      connection.mark(table, "lease");
    }
    connection.add(table, {words.at(5)});
  }
  connection.mark(table, words.at(5));
}

}  // namespace

int main(int count, char** words) try {
  run(Words(words, words + count));
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
