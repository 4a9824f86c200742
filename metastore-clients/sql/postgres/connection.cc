#include "sql/postgres/connection.h"

#include <algorithm>
#include <array>
#include <condition_variable>
#include <format>
#include <mutex>
#include <thread>

#include <boost/algorithm/string/replace.hpp>
#include <pqxx/pqxx>
#include <sys/socket.h>
#include <unistd.h>

#include "metasync/text.h"

namespace metasync::catalog::postgres {
namespace {

using sql::Failure;
using sql::Value;

/// libpq gives no code for a failure to connect. Trying again won't cure these.
constexpr auto kPermanentFaults = std::to_array<std::string_view>(
    {"authentication failed", "no password supplied", "pg_hba.conf", "does not exist",
     "permission denied", "certificate", "does not support SSL", "invalid "});

/// libpq waits for a reply for ever, so a thread shuts the socket down when a call is overdue.
class Watchdog {
 public:
  // libpq closes its own descriptor on an error, and the number may then be reused.
  explicit Watchdog(int socket)
      : socket_(::dup(socket)), thread_([this](const std::stop_token& stop) { watch(stop); }) {}
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog() {
    thread_ = {};
    ::close(socket_);
  }

  void arm(std::chrono::milliseconds timeout) {
    const std::scoped_lock lock(mutex_);
    deadline_ = Clock::now() + timeout;
    if (is_idle_) {
      changed_.notify_one();
    }
  }

  /// True if it came too late.
  bool disarm() {
    const std::scoped_lock lock(mutex_);
    deadline_.reset();
    return has_fired_;
  }

 private:
  using Clock = std::chrono::steady_clock;

  // Deadlines only move later, so the thread sleeps through any number of prompt calls.
  void watch(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, [&] { return deadline_.has_value(); }) &&
           !stop.stop_requested()) {
      const Clock::time_point deadline = *deadline_;
      if (Clock::now() >= deadline) {
        has_fired_ = true;
        ::shutdown(socket_, SHUT_RDWR);
        return;
      }
      is_idle_ = false;
      changed_.wait_until(lock, stop, deadline, [] { return false; });
      is_idle_ = true;
    }
  }

  int socket_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::optional<Clock::time_point> deadline_;
  bool is_idle_ = true;
  bool has_fired_ = false;
  std::jthread thread_;
};

/// libpq's messages span lines.
std::string one_line(std::string_view message) {
  return text::join(text::split_list(message, '\n'), " ");
}

Failure::Kind kind_of(std::string_view message, std::string_view state, bool is_lost) {
  using enum Failure::Kind;
  if (state == "55P03" || state == "57014") {
    return blocked;
  }
  if (state == "25P03") {
    return idle;
  }
  if (is_lost) {
    const auto is_said = [&](std::string_view sign) { return message.contains(sign); };
    return std::ranges::any_of(kPermanentFaults, is_said) ? rejected : lost;
  }
  if (state == "23505") {
    return duplicate;
  }
  if (state == "23503" || state.starts_with("40")) {
    return conflict;
  }
  if (state.starts_with("22")) {
    return bad_text;
  }
  return state == "42501" ? denied : other;
}

pqxx::connection open(const Options& options) {
  try {
    pqxx::connection connection(options);
    // The details would repeat whole rows.
    connection.set_verbosity(pqxx::error_verbosity::terse);
    return connection;
  } catch (const pqxx::failure& error) {
    throw Failure(one_line(error.what()), kind_of(error.what(), "", true), true);
  }
}

class Connection final : public sql::Connection {
 public:
  Connection(const Options& options, std::chrono::milliseconds timeout)
      : connection_(open(options)), watchdog_(connection_.sock()), timeout_(timeout) {}

  void run(std::string_view given, std::span<const Value> parameters, const Visit& visit) override {
    std::string statement(given);
    pqxx::params bound;
    for (const Value& value : parameters) {
      if (value.is_list) {
        bound.append(pqxx::to_string(value.list,
                                     pqxx::conversion_context(pqxx::encoding_group::ascii_safe)));
        boost::replace_all(statement, std::format("IN (${})", bound.size()),
                           std::format("= ANY (${})", bound.size()));
      } else if (!value.text) {
        bound.append();
      } else {
        bound.append(pqxx::zview(*value.text));
      }
      // libpq would cut the text short there.
      const auto has_nul = [](const std::string& text) { return text.contains('\0'); };
      if (std::ranges::any_of(value.list, has_nul) || (value.text && has_nul(*value.text))) {
        throw Failure("text holds a NUL character", Failure::Kind::bad_text, false);
      }
    }
    pqxx::result result;
    watched([&](pqxx::nontransaction& scope) {
      result = parameters.empty() ? scope.exec(statement) : scope.exec(statement, bound);
    });
    sql::Row row;
    for (const auto fields : visit ? result : pqxx::result()) {
      row.fields.clear();
      for (const auto field : fields) {
        row.fields.push_back(field.is_null() ? std::nullopt : std::optional(field.view()));
      }
      visit(row);
    }
  }

  void load(std::string_view table, std::string_view columns,
            const std::function<void(const AddRow&)>& fill) override {
    watched([&](pqxx::nontransaction& scope) {
      auto stream = pqxx::stream_to::raw_table(scope, std::format("{:?}", table), columns);
      std::vector<std::optional<std::string_view>> fields;
      fill([&](std::span<const Value> row) {
        fields.clear();
        for (const Value& value : row) {
          fields.emplace_back(value.text);
        }
        stream.write_row(fields);
      });
      stream.complete();
    });
  }

  [[nodiscard]] std::string product() const override {
    return std::format("PostgreSQL {}", version());
  }

  [[nodiscard]] int version() const override { return connection_.server_version() / 10'000; }

  [[nodiscard]] std::string place() const override {
    return std::format("{}:{}/{}", connection_.hostname(), connection_.port_number().value_or(5432),
                       connection_.dbname());
  }

 private:
  void watched(const std::function<void(pqxx::nontransaction&)>& call) {
    watchdog_.arm(timeout_);
    try {
      pqxx::nontransaction scope(connection_);
      call(scope);
    } catch (const pqxx::failure& error) {
      const bool overdue = watchdog_.disarm();
      const bool is_lost = overdue || !connection_.is_open() || error.sqlstate().empty();
      throw Failure(
          overdue ? std::format("no answer came in {}", timeout_) : one_line(error.what()),
          kind_of(error.what(), error.sqlstate(), is_lost), is_lost);
    } catch (...) {
      watchdog_.disarm();
      throw;
    }
    watchdog_.disarm();
  }

  pqxx::connection connection_;
  Watchdog watchdog_;
  std::chrono::milliseconds timeout_;
};

}  // namespace

std::unique_ptr<sql::Connection> connect(const Options& options,
                                         std::chrono::milliseconds timeout) {
  return std::make_unique<Connection>(options, timeout);
}

}  // namespace metasync::catalog::postgres
