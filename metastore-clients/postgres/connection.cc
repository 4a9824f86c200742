#include "postgres/connection.h"

#include <condition_variable>
#include <format>
#include <mutex>
#include <thread>

#include <pqxx/pqxx>
#include <sys/socket.h>
#include <unistd.h>

#include "metasync/text.h"

namespace metasync::catalog::postgres {
namespace {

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

  void arm(std::chrono::milliseconds patience) {
    const std::scoped_lock lock(mutex_);
    deadline_ = Clock::now() + patience;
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

template <typename Item>
std::string array_text(const std::vector<Item>& items) {
  return pqxx::to_string(items, pqxx::conversion_context(pqxx::encoding_group::ascii_safe));
}

/// libpq's messages span lines.
std::string one_line(std::string_view message) {
  return text::join(text::split_list(message, '\n'), " ");
}

pqxx::connection open(const Options& options) {
  try {
    pqxx::connection connection(options);
    // The details would repeat whole rows.
    connection.set_verbosity(pqxx::error_verbosity::terse);
    return connection;
  } catch (const pqxx::failure& error) {
    throw Failure(one_line(error.what()), "", /*is_lost=*/true);
  }
}

}  // namespace

Value::Value(const Ids& values) : text(array_text(values)) {}

Value::Value(const std::vector<std::string>& values) : text(array_text(values)) {}

std::string Row::text(std::size_t column) const {
  return std::string(fields.at(column).value_or(""));
}

std::int64_t Row::integer(std::size_t column) const {
  return text::to_integer(fields.at(column).value_or("")).value_or(0);
}

struct Connection::State {
  State(const Options& options, std::chrono::milliseconds limit)
      : connection(open(options)), watchdog(connection.sock()), patience(limit) {}

  void run(const std::function<void(pqxx::nontransaction&)>& call) {
    watchdog.arm(patience);
    try {
      pqxx::nontransaction scope(connection);
      call(scope);
    } catch (const pqxx::failure& error) {
      const bool overdue = watchdog.disarm();
      throw Failure(
          overdue ? std::format("no answer came in {}", patience) : one_line(error.what()),
          error.sqlstate(), overdue || !connection.is_open() || error.sqlstate().empty());
    } catch (...) {
      watchdog.disarm();
      throw;
    }
    watchdog.disarm();
  }

  pqxx::connection connection;
  Watchdog watchdog;
  std::chrono::milliseconds patience;
};

Connection::Connection(const Options& options, std::chrono::milliseconds patience)
    : state_(std::make_unique<State>(options, patience)) {}

Connection::~Connection() = default;

void Connection::query(std::string_view sql, std::span<const Value> parameters,
                       const std::function<void(const Row&)>& visit) {
  pqxx::params bound;
  for (const Value& value : parameters) {
    if (!value.text) {
      bound.append();
    } else if (value.text->contains('\0')) {
      // libpq would cut the text short there.
      throw Failure("text holds a NUL character", "22021", /*is_lost=*/false);
    } else {
      bound.append(pqxx::zview(*value.text));
    }
  }
  pqxx::result result;
  state_->run([&](pqxx::nontransaction& scope) {
    result = parameters.empty() ? scope.exec(sql) : scope.exec(sql, bound);
  });
  if (!visit) {
    return;
  }
  Row row;
  for (const auto fields : result) {
    row.fields.clear();
    for (const auto field : fields) {
      row.fields.push_back(field.is_null() ? std::nullopt : std::optional(field.view()));
    }
    visit(row);
  }
}

Ids Connection::integers(std::string_view sql, Values parameters) {
  Ids values;
  query(sql, parameters, [&](const Row& row) { values.push_back(row.integer(0)); });
  return values;
}

bool Connection::has_row(std::string_view sql, Values parameters) {
  return !integers(sql, parameters).empty();
}

void Connection::copy(std::string_view table, std::string_view columns,
                      const std::function<void(const AddRow&)>& fill) {
  state_->run([&](pqxx::nontransaction& scope) {
    auto stream = pqxx::stream_to::raw_table(scope, table, columns);
    std::vector<std::optional<std::string_view>> fields;
    fill([&](Values row) {
      fields.clear();
      for (const Value& value : row) {
        fields.emplace_back(value.text);
      }
      stream.write_row(fields);
    });
    stream.complete();
  });
}

int Connection::server_version() const { return state_->connection.server_version(); }

std::string Connection::place() const {
  const pqxx::connection& connection = state_->connection;
  return std::format("{}:{}/{}", connection.hostname(), connection.port_number().value_or(5432),
                     connection.dbname());
}

}  // namespace metasync::catalog::postgres
