#include "sql/session.h"

#include <algorithm>
#include <format>
#include <utility>

#include "metasync/backoff.h"
#include "metasync/digest.h"
#include "metasync/errors.h"
#include "metasync/text.h"

namespace metasync::catalog::sql {
namespace {

constexpr std::int64_t kMostSpareIds = 50'000;

}  // namespace

Session::Session(const Endpoint& endpoint, std::unique_ptr<Dialect> dialect)
    : endpoint_(endpoint),
      dialect_(std::move(dialect)),
      catalog_(text::lower(text::trim(endpoint.catalog_name))) {
  if (catalog_.empty()) {
    catalog_ = "hive";
  }
}

void Session::fail(std::string_view task, const Failure& failure) const {
  const std::string_view server = dialect_->fragments().server;
  const std::string said = std::format("Can't {}: {} said {:?}.", task, server, failure.what());
  switch (failure.kind) {
    using enum Failure::Kind;
    case lost:
    case rejected:
      throw CatalogUnavailable(std::format(
          "Can't {}: the connection to {} failed: {:?}. Nothing was changed. Check --jdbc-url, the "
          "password and the server.",
          task, server, failure.what()));
    case blocked:  // The server answered, so it is not down: this concerns one table.
      throw CatalogError(said +
                         " Another sync or transaction may hold this table's rows. Run again, or "
                         "raise --call-timeout.");
    case idle:
      throw CatalogError(said + " Nothing was changed. Run again, or raise --call-timeout.");
    case duplicate:
    case conflict:
      throw CatalogConflict(said + " Someone else is changing it. Run again.");
    case bad_text:
      throw CatalogRefusal(said + " The database can't hold that text.");
    case too_large:
      throw CatalogRefusal(std::format("Can't {}: {}.", task, failure.what()));
    case denied:
      throw CatalogError(said + " Use the metastore's own database user.");
    case other:
      break;
  }
  throw CatalogError(said);
}

void Session::in_snapshot(std::string_view task, const Work& work) {
  if (is_open_) {
    join(task, work);
    return;
  }
  try {
    with_retries(db_, [&] {
      begin(/*writes=*/false);
      work();
    });
  } catch (const Failure& failure) {
    roll_back();
    fail(task, failure);
  } catch (...) {
    roll_back();
    throw;
  }
  roll_back();
}

void Session::write(std::string_view task, const TableName& name, const Work& work) {
  const Work locked_work = [&] {
    lock(name);
    work();
  };
  if (is_open_) {
    join(task, locked_work);
    return;
  }
  try {
    join(task, [&] {
      with_retries(db_, [&] { begin(/*writes=*/true); });
      locked_work();
    });
    // If `work` caught a failure, COMMIT would roll back and say nothing.
    join(task, [&] { std::ranges::for_each(before_commit_, &Work::operator()); });
    commit(task);
  } catch (...) {
    roll_back();
    throw;
  }
}

void Session::join(std::string_view task, const Work& work) {
  if (has_failed_) {
    throw CatalogError(std::format("Can't {}: its transaction has already failed.", task));
  }
  try {
    work();
  } catch (const Failure& failure) {
    has_failed_ = true;
    fail(task, failure);
  }
}

const Schema& Session::schema() {
  if (!schema_) {
    in_snapshot("read the metastore's schema", [] {});
  }
  return *schema_;
}

void Session::begin(bool writes) {
  dialect_->begin(*db_, writes);
  is_open_ = true;
  ++transaction_number_;
  // A service outlives an upgrade of the metastore.
  if (schema_ && (!writes || Schema::read_version(*db_) == schema_->version())) {
    return;
  }
  Schema schema(*db_, *dialect_);
  if (catalog_ != "hive" &&
      !(schema.has("CTLGS") &&
        db_->has_row(R"(SELECT 1 FROM "CTLGS" WHERE "NAME" = $1)", {catalog_}))) {
    throw CatalogError(std::format(
        "The metastore's database at {} has no catalog named {:?}{}. Check the name, or leave it "
        "out.",
        db_->place(), catalog_, schema.has("CTLGS") ? "" : ": catalogs came with Hive 3"));
  }
  schema_ = std::move(schema);
}

bool Session::can_hold(std::string_view table, std::string_view column, std::string_view text) {
  if (!text::is_utf8(text) || text.contains('\0')) {
    return false;
  }
  const std::string_view encoding = schema_->encoding(table, column);
  const auto is_beyond_ascii = [](unsigned char c) { return c >= 0x80; };
  if (encoding.empty() || std::ranges::none_of(text, is_beyond_ascii)) {
    return true;
  }
  std::string letters;
  std::ranges::copy_if(text, std::back_inserter(letters), is_beyond_ascii);
  const auto [known, is_new] = encodable_.try_emplace({std::string(encoding), letters});
  if (is_new) {
    known->second = dialect_->can_encode(*db_, encoding, letters);
  }
  return known->second;
}

// A lock of our own also covers a table that is not there yet, and the metastore never meets it.
void Session::lock(const TableName& name) {
  const auto key = static_cast<std::int64_t>(
      Digest().add("metasync").add(catalog_).add(text::lower(name.text())).value());
  if (!std::ranges::contains(locks_, key)) {
    dialect_->lock(*db_, key);
    locks_.push_back(key);
  }
}

void Session::commit(std::string_view task) {
  try {
    db_->execute("COMMIT");
  } catch (const Failure& failure) {
    if (!failure.is_lost) {
      fail(task, failure);
    }
    throw OutcomeUnknown(
        std::format("Asked to {}, {} did not answer COMMIT: {:?}. The change may have been made.",
                    task, dialect_->fragments().server, failure.what()));
  }
  is_open_ = false;
  try {
    if (!after_commit_.empty()) {
      db_->execute(after_commit_);
    }
  } catch (const Failure&) {
    db_.reset();
  }
  roll_back();
}

void Session::roll_back() {
  try {
    if (db_ && is_open_) {
      db_->execute("ROLLBACK");
    }
    for (const std::int64_t key : db_ ? locks_ : Ids()) {
      dialect_->unlock(*db_, key);
    }
  } catch (const Failure&) {
    db_.reset();
  }
  is_open_ = has_failed_ = false;
  locks_.clear();
  before_commit_.clear();
  after_commit_.clear();
  encodable_.clear();
  // After a restore or a failover, old reservations might be void.
  id_ranges_.clear();
}

void Session::with_retries(std::unique_ptr<Connection>& connection, const Work& attempt) {
  Backoff backoff(endpoint_.first_pause);
  // A connection that was dropped while it lay idle doesn't count as a try.
  for (int round = connection ? -1 : 0;; ++round) {
    try {
      if (!connection) {
        connection = dialect_->connect();
      }
      attempt();
      return;
    } catch (const Failure& failure) {
      connection.reset();
      if (!failure.is_lost || round >= endpoint_.retries ||
          failure.kind == Failure::Kind::rejected) {
        throw;
      }
    }
    if (round >= 0) {
      backoff.pause();
    }
  }
}

// Reservations double as a load goes on, so it rarely gets in the metastore's way.
Id Session::take_ids(const Sequence& sequence, std::int64_t count) {
  IdRange& range = id_ranges_[sequence.model];
  if (range.end - range.next < count) {
    const std::int64_t size = count + std::min(range.reserved, kMostSpareIds);
    with_retries(sequences_, [&] { range.next = dialect_->reserve(*sequences_, sequence, size); });
    range.end = range.next + size;
    range.reserved += size;
  }
  return std::exchange(range.next, range.next + count);
}

}  // namespace metasync::catalog::sql
