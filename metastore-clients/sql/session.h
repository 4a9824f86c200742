#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "metasync/catalog/connect.h"
#include "sql/dialect.h"
#include "sql/schema.h"

namespace metasync::catalog::sql {

/// Transactions on a metastore's database. It connects on first use, and again after a failure.
class Session {
 public:
  using Work = std::function<void()>;

  Session(const Endpoint& endpoint, std::unique_ptr<Dialect> dialect);

  // Inside a transaction, these two join it. `task` is for messages: "read the table t".

  /// Runs `work` on one snapshot, and again if the connection is lost.
  template <typename Read>
  [[nodiscard]] auto read(std::string_view task, const Read& work) {
    decltype(work()) result{};
    in_snapshot(task, [&] { result = work(); });
    return result;
  }
  /// Runs `work` at most once, and commits. No other sync writes `name` meanwhile.
  /// Throws OutcomeUnknown if COMMIT gets no answer.
  void write(std::string_view task, const TableName& name, const Work& work);

  /// Connects if need be.
  [[nodiscard]] const Schema& schema();
  [[nodiscard]] const Dialect& dialect() const { return *dialect_; }
  [[nodiscard]] const Endpoint& endpoint() const { return endpoint_; }
  /// In lower case.
  [[nodiscard]] const std::string& catalog() const { return catalog_; }

  // The rest are for `work` to call.

  [[nodiscard]] Connection& db() { return *db_; }
  /// The first of `count` consecutive ids that no metastore will use.
  [[nodiscard]] Id take_ids(const Sequence& sequence, std::int64_t count = 1);
  /// Waits until no other sync is writing `name`, and keeps them out.
  void lock(const TableName& name);
  /// Whether that column can hold this text. What it can't hold, it can't be asked for.
  [[nodiscard]] bool can_hold(std::string_view table, std::string_view column,
                              std::string_view text);
  /// Has `work` run last in this transaction, unless that rolls back.
  void before_commit(Work work) { before_commit_.push_back(std::move(work)); }
  /// Has the statement tried once this transaction has committed.
  void after_commit(std::string statement) { after_commit_ = std::move(statement); }
  /// Differs from one transaction to the next.
  [[nodiscard]] std::uint64_t transaction_number() const { return transaction_number_; }

 private:
  /// Reserved ids that are still unused, and how many this transaction has reserved in all.
  struct IdRange {
    Id next = 0;
    Id end = 0;
    std::int64_t reserved = 0;
  };

  [[noreturn]] void fail(std::string_view task, const Failure& failure) const;
  void in_snapshot(std::string_view task, const Work& work);
  void begin(bool writes);
  void commit(std::string_view task);
  void roll_back();
  void join(std::string_view task, const Work& work);
  /// Runs `attempt` until it keeps its connection, which it makes if `connection` is null.
  void with_retries(std::unique_ptr<Connection>& connection, const Work& attempt);

  Endpoint endpoint_;
  std::unique_ptr<Dialect> dialect_;
  std::string catalog_;
  std::unique_ptr<Connection> db_;
  /// A reservation commits on its own, or the metastore would wait for ours to end.
  std::unique_ptr<Connection> sequences_;
  std::optional<Schema> schema_;

  // Of the open transaction.
  bool is_open_ = false;
  bool has_failed_ = false;
  std::uint64_t transaction_number_ = 0;
  std::vector<std::int64_t> locks_;
  std::vector<Work> before_commit_;
  std::string after_commit_;
  /// By an encoding's name and the letters beyond ASCII.
  std::map<std::pair<std::string, std::string>, bool> encodable_;
  std::map<std::string_view, IdRange> id_ranges_;
};

}  // namespace metasync::catalog::sql
