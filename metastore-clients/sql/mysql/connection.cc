#include "sql/mysql/connection.h"

#include <algorithm>
#include <format>

#include <boost/asio/cancel_after.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ssl/context.hpp>
#include <boost/asio/ssl/error.hpp>
#include <boost/mysql/any_connection.hpp>
#include <boost/mysql/client_errc.hpp>
#include <boost/mysql/connect_params.hpp>
#include <boost/mysql/error_categories.hpp>
#include <boost/mysql/escape_string.hpp>
#include <boost/mysql/results.hpp>

#include "security/tls_context.h"

namespace metasync::catalog::mysql {
namespace {

namespace asio = boost::asio;
namespace client = boost::mysql;
using boost::system::error_code;
using sql::Failure;
using sql::Value;
using std::chrono::milliseconds;

/// The time that the server has to report its own timeout, before we hang up.
constexpr std::chrono::seconds kGrace(2);
/// More rows in one statement load no faster.
constexpr std::size_t kRowBytesPerStatement = std::size_t{1} << 20U;
constexpr std::size_t kLargestReply = std::size_t{1} << 30U;

/// By the numbers of the errors that MySQL and MariaDB share.
Failure::Kind kind_of(int number) {
  using enum Failure::Kind;
  switch (number) {
    case 1062:
      return duplicate;
    case 1213:  // A deadlock.
    case 1451:  // A row that another refers to.
    case 1452:  // A row that has gone.
      return conflict;
    case 1205:
      return blocked;
    case 1267:  // Text that a column's encoding lacks, in a comparison
    case 1366:  // or in a row.
    case 1406:  // Text that is too long.
      return bad_text;
    case 1142:
    case 1143:
      return denied;
    case 1040:  // Too many connections.
    case 1053:  // A shutdown.
    case 1290:  // A server that has become read-only,
    case 1836:  // so that its name may soon be another's.
    case 1927:  // A connection that was killed,
    case 4031:  // or was idle for too long.
      return lost;
    default:
      return other;
  }
}

bool is_from_server(const error_code& error) {
  return error.category() == client::get_common_server_category() ||
         error.category() == client::get_mysql_server_category() ||
         error.category() == client::get_mariadb_server_category();
}

asio::ssl::context tls_context(const Options& options) {
  asio::ssl::context context(asio::ssl::context::tls_client);
  if (options.ssl_mode >= SslMode::verify_ca || !options.stores.key_store.empty()) {
    security::configure_tls(context.native_handle(), options.stores);
  }
  if (options.ssl_mode < SslMode::verify_ca) {
    context.set_verify_mode(asio::ssl::verify_none);
  }
  if (options.ssl_mode == SslMode::verify_identity) {
    const Address& server = options.server;
    X509_VERIFY_PARAM* checks = SSL_CTX_get0_param(context.native_handle());
    if (X509_VERIFY_PARAM_set1_ip_asc(checks, server.host.c_str()) != 1) {
      X509_VERIFY_PARAM_set1_host(checks, server.host.data(), server.host.size());
    }
  }
  return context;
}

class ServerConnection final : public Connection {
 public:
  ServerConnection(const Options& options, const Endpoint& endpoint)
      : tls_(tls_context(options)),
        connection_(io_, {.ssl_context = &tls_, .max_buffer_size = kLargestReply}),
        place_(std::format("{}/{}", options.server.authority(), options.database)),
        timeout_(endpoint.call_timeout + kGrace) {
    log_in(options, endpoint.connect_timeout);
    execute("SET NAMES utf8mb4");  // A server may be set to ignore what the login asked for.
    const auto seconds = std::chrono::ceil<std::chrono::seconds>(endpoint.call_timeout).count();
    // Strict, so that nothing is cut or mangled. A client that stalls loses its locks in time.
    execute(
        "SET SESSION sql_mode = 'ANSI_QUOTES,STRICT_ALL_TABLES', autocommit = 1, "
        "group_concat_max_len = 4294967295, innodb_lock_wait_timeout = $1, lock_wait_timeout = $1, "
        "wait_timeout = $2",
        {std::clamp<sql::Id>(seconds, 1, 31'536'000), std::clamp<sql::Id>(seconds, 60, 2'000'000)});
    execute("SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED");
    query("SELECT version(), @@max_allowed_packet", {}, [&](const sql::Row& row) {
      version_ = row.text(0);
      largest_statement_ = static_cast<std::size_t>(row.integer(1)) - kPacketOverhead;
    });
  }
  ServerConnection(const ServerConnection&) = delete;
  ServerConnection& operator=(const ServerConnection&) = delete;

  /// A server counts a connection that just ends against its host.
  ~ServerConnection() override {
    try {
      if (!is_lost_) {
        std::ignore =
            await(kGrace, [&](auto done) { connection_.async_close(diagnostics_, done); });
      }
    } catch (const std::exception&) {
      is_lost_ = true;
    }
  }

  void run(std::string_view given, std::span<const Value> parameters, const Visit& visit) override {
    std::string statement;
    for (std::size_t mark = given.find('$'); mark != std::string_view::npos;
         mark = given.find('$')) {
      const std::size_t end =
          std::min(given.find_first_not_of("0123456789", mark + 1), given.size());
      const auto number = text::to_integer(given.substr(mark + 1, end - mark - 1)).value();
      statement += given.substr(0, mark);
      append(statement, parameters[static_cast<std::size_t>(number - 1)]);
      given.remove_prefix(end);
    }
    send(statement.append(given), visit);
  }

  void load(std::string_view table, std::string_view columns,
            const std::function<void(const AddRow&)>& fill) override {
    run_with_rows(std::format("INSERT INTO {:?} ({}) VALUES ", table, columns), "", fill);
  }

  void run_with_rows(std::string_view head, std::string_view tail,
                     const std::function<void(const AddRow&)>& fill) override {
    const std::size_t most = std::min(kRowBytesPerStatement, largest_statement_);
    std::string statement(head);
    std::string row;
    const auto flush = [&] {
      if (statement.size() > head.size()) {
        send(statement.append(tail), {});
        statement = head;
      }
    };
    fill([&](std::span<const Value> values) {
      row.clear();
      for (const Value& value : values) {
        append(row += row.empty() ? '(' : ',', value);
      }
      if (statement.size() + row.size() + tail.size() + 2 > most) {
        flush();
      }
      statement.append(statement.size() > head.size() ? "," : "").append(row).push_back(')');
    });
    flush();
  }

  [[nodiscard]] std::string product() const override {
    return std::format("{} {}", version_.contains("MariaDB") ? "MariaDB" : "MySQL",
                       version_.substr(0, version_.find('-')));
  }
  [[nodiscard]] int version() const override {
    return static_cast<int>(text::to_integer(version_.substr(0, version_.find('.'))).value_or(0));
  }
  [[nodiscard]] std::string place() const override { return place_; }

 private:
  static constexpr std::size_t kPacketOverhead = 16;

  template <typename Start>
  error_code await(milliseconds limit, const Start& start) {
    error_code result;
    start(asio::cancel_after(limit, [&](error_code error) { result = error; }));
    io_.restart();
    io_.run();
    return result;
  }

  [[nodiscard]] std::string words_for(const error_code& error, milliseconds limit) const {
    if (error == asio::error::operation_aborted) {
      return std::format("no answer came in {}", limit);
    }
    if (error == client::client_errc::server_doesnt_support_ssl) {
      return "the server does not support SSL";
    }
    const std::string_view said = diagnostics_.server_message();
    return said.empty() ? error.message() : std::string(said);
  }

  void log_in(const Options& options, milliseconds limit) {
    const Address& server = options.server;
    client::connect_params login{
        .server_address =
            client::host_and_port{server.host, static_cast<unsigned short>(server.port)},
        .username = options.user,
        .password = options.password,
        .database = options.database,
        .ssl = client::ssl_mode::require};
    if (options.ssl_mode < SslMode::required) {
      login.ssl = options.ssl_mode == SslMode::disabled ? client::ssl_mode::disable
                                                        : client::ssl_mode::enable;
    }
    const error_code error =
        await(limit, [&](auto done) { connection_.async_connect(login, diagnostics_, done); });
    if (error) {
      const bool is_lasting = is_from_server(error)
                                  ? kind_of(error.value()) != Failure::Kind::lost
                                  : error.category() == client::get_client_category() ||
                                        error.category() == asio::error::get_ssl_category();
      throw Failure(std::format("{}: {}", server.authority(), words_for(error, limit)),
                    is_lasting ? Failure::Kind::rejected : Failure::Kind::lost, true);
    }
  }

  void append(std::string& statement, const Value& value) {
    const auto append_one = [&](const std::string& text) {
      if (value.is_number) {
        statement += text;
        return;
      }
      if (client::escape_string(text, connection_.format_opts().value(),
                                client::quoting_context::single_quote, escaped_)) {
        throw Failure("text is not UTF-8", Failure::Kind::bad_text, false);
      }
      statement.append(1, '\'').append(escaped_).push_back('\'');
    };
    if (value.text) {
      append_one(*value.text);
    } else if (value.list.empty()) {
      statement += "NULL";
    }
    for (const std::string& item : value.list) {
      statement += &item == value.list.data() ? "" : ",";
      append_one(item);
    }
  }

  void send(const std::string& statement, const Visit& visit) {
    if (is_lost_) {
      throw Failure("the connection is closed", Failure::Kind::lost, true);
    }
    // The server would hang up, and that would pass for an outage.
    if (statement.size() > largest_statement_) {
      throw Failure(std::format("a statement of {} bytes is over the server's max_allowed_packet. "
                                "Raise that",
                                statement.size()),
                    Failure::Kind::too_large, false);
    }
    const error_code error = await(timeout_, [&](auto done) {
      connection_.async_execute(std::string_view(statement), results_, diagnostics_, done);
    });
    if (error) {
      const auto kind = is_from_server(error) ? kind_of(error.value()) : Failure::Kind::lost;
      is_lost_ = kind == Failure::Kind::lost;
      throw Failure(words_for(error, timeout_), kind, is_lost_);
    }
    if (visit) {
      visit_rows(std::exchange(results_, {}), visit);
    }
  }

  static void visit_rows(const client::results& results, const Visit& visit) {
    const std::size_t width = results.meta().size();
    sql::Row row{.fields = {width, std::nullopt}, .is_number = std::vector<bool>(width)};
    std::vector<std::string> numbers(width);
    for (const client::row_view fields : results.rows()) {
      for (std::size_t i = 0; i < width; ++i) {
        const client::field_view field = fields[i];
        row.is_number[i] = field.is_int64() || field.is_uint64();
        if (row.is_number[i]) {
          numbers[i] = field.is_int64() ? std::to_string(field.get_int64())
                                        : std::to_string(field.get_uint64());
          row.fields[i] = numbers[i];
        } else if (field.is_blob()) {
          row.fields[i].emplace(reinterpret_cast<const char*>(field.get_blob().data()),
                                field.get_blob().size());
        } else {
          row.fields[i] =
              field.is_null() ? std::nullopt : std::optional<std::string_view>(field.as_string());
        }
      }
      visit(row);
    }
  }

  asio::io_context io_;
  asio::ssl::context tls_;
  client::any_connection connection_;
  client::diagnostics diagnostics_;
  client::results results_;
  std::string escaped_;
  std::string place_;
  std::string version_;
  milliseconds timeout_;
  std::size_t largest_statement_ = kRowBytesPerStatement;
  bool is_lost_ = false;
};

}  // namespace

std::unique_ptr<Connection> connect(const Options& options, const Endpoint& endpoint) {
  return std::make_unique<ServerConnection>(options, endpoint);
}

}  // namespace metasync::catalog::mysql
