#include "hiveql/session.h"

#include <algorithm>
#include <array>
#include <format>

#include <spdlog/spdlog.h>

#include "HiveServer2.h"
#include "hiveql/transport.h"
#include "metasync/backoff.h"
#include "metasync/errors.h"
#include "transport/rejection.h"

namespace metasync::catalog::hiveql {
namespace {

namespace hs2 = wire::hs2;
using apache::thrift::TException;
using std::chrono::milliseconds;

constexpr milliseconds kLongStatement = std::chrono::minutes(30);
// What GetInfo can be asked for.
constexpr int kProduct = 17;
constexpr int kVersion = 18;

constexpr std::int64_t kRowsPerFetch = 10'000;
constexpr std::size_t kMaxResultBytes = std::size_t{1} << 30U;

std::optional<Failure> failure_in(const hs2::Status& status) {
  if (status.code <= 1) {
    return std::nullopt;
  }
  Failure failure{.code = status.error_code, .message = status.message};
  for (const std::string& line : status.trace) {
    if (line.starts_with('*')) {  // The other lines are stack frames.
      failure.causes += line;
    }
  }
  return failure;
}

std::string quoted(const Failure& failure) {
  return Rejection{.message = failure.message}.quoted();
}

/// Which columns of a statement's rows are read.
enum class Wanted : std::uint8_t { none, first, all };

/// One of another type than text or boolean is left empty.
void append_column(const hs2::Column& column, Rows& rows) {
  for (std::size_t i = 0; i < rows.size(); ++i) {
    rows[i] += '\t';
    if (i < column.text.values.size()) {
      rows[i] += column.text.values[i];
    } else if (i < column.booleans.values.size()) {
      rows[i] += column.booleans.values[i] ? "true" : "false";
    }
  }
}

}  // namespace

bool Failure::is_outage() const {
  constexpr auto kSigns = std::to_array<std::string_view>(
      {"TTransportException", "java.net.SocketException", "java.net.SocketTimeoutException",
       "java.net.ConnectException", "Could not connect to meta store", "SessionHiveMetaStoreClient",
       "JDODataStoreException", "JDOFatalDataStoreException"});
  return std::ranges::any_of(kSigns, [&](std::string_view sign) { return mentions(sign); });
}

/// One session on the server. After any exception it is fit only to be destroyed.
class Session::Link {
 public:
  Link(const Url& url, const Endpoint& endpoint)
      : url_(url),
        endpoint_(endpoint),
        authenticator_(url.security),
        channel_(open_channel(url_, endpoint, authenticator_)) {
    hs2::OpenRequest request;
    if (!authenticator_.uses_kerberos()) {
      request.__set_user(url.user);
    }
    request.settings = url.session_settings;
    hs2::OpenReply reply;
    try {
      client().OpenSession(reply, request);
    } catch (const TException& error) {
      throw ConnectionError(greeting_fault(url, error, channel_->reply_start()));
    }
    if (const auto failure = failure_in(reply.status)) {
      throw ConnectionError({.cause = std::format("opened no session: {}.", quoted(*failure))});
    }
    handle_ = reply.session;
    spdlog::debug("Connected to {}.", url.text());
  }

  [[nodiscard]] const Url& url() const { return url_; }
  [[nodiscard]] const security::Authenticator& authenticator() const { return authenticator_; }

  /// A binary session ends with its connection, but an HTTP one goes on over the next.
  bool resume() {
    if (channel_->is_fresh()) {
      return true;
    }
    if (url_.http) {
      channel_ = open_channel(url_, endpoint_, authenticator_);
    }
    return url_.http;
  }

  void close() {
    hs2::CloseSessionRequest request;
    request.session = handle_;
    hs2::StatusReply reply;
    client(endpoint_.connect_timeout).CloseSession(reply, request);
  }

  std::string info(int item) {
    hs2::InfoRequest request;
    request.session = handle_;
    request.item = item;
    hs2::InfoReply reply;
    client().GetInfo(reply, request);
    return reply.info.text;
  }

  void prepare(const Statement& statement) {
    for (const std::string& text : state_.prepare(statement)) {
      const Reply reply = execute(text, endpoint_.call_timeout, Wanted::none);
      if (reply) {
        continue;
      }
      const bool barred = reply.error().mentions("Cannot modify");
      throw ConnectionError(
          {.cause = std::format("failed {:?}: {}.{}", text, quoted(reply.error()),
                                barred ? " Add the setting to the server's "
                                         "hive.security.authorization.sqlstd."
                                         "confwhitelist.append, or use --sync-mode hms."
                                       : ""),
           .permanent = barred});
    }
  }

  Reply execute(const std::string& text, milliseconds timeout, Wanted wanted) {
    spdlog::debug("HiveQL: {:.200?}", text);
    hs2::ExecuteRequest request;
    request.session = handle_;
    request.statement = text;
    hs2::ExecuteReply started;
    client(timeout).ExecuteStatement(started, request);
    if (auto failure = failure_in(started.status)) {
      if (failure->mentions("Invalid SessionHandle")) {
        throw ConnectionError({.cause = "has ended our session."});
      }
      return std::unexpected(*std::move(failure));
    }
    Reply reply = wanted != Wanted::none && started.operation.has_rows
                      ? fetch(started.operation, wanted)
                      : Reply();
    hs2::CloseOperationRequest closing;
    closing.operation = started.operation;
    hs2::StatusReply closed;
    try {
      client().CloseOperation(closed, closing);
    } catch (const ConnectionError& failure) {
      // The statement has run, so this must not pass for a try that came to nothing.
      throw TException(failure.what());
    }
    return reply;
  }

 private:
  hs2::HiveServer2Client client(std::optional<milliseconds> timeout = std::nullopt) {
    channel_->begin_call(timeout.value_or(endpoint_.call_timeout));
    return {channel_->protocol()};
  }

  /// Hive never says that rows remain, so only an empty batch ends them.
  Reply fetch(const hs2::OperationHandle& operation, Wanted wanted) {
    hs2::FetchRequest request;
    request.operation = operation;
    request.most_rows = kRowsPerFetch;
    Rows rows;
    for (std::size_t bytes = 0; bytes < kMaxResultBytes;) {
      hs2::FetchReply reply;
      client().FetchResults(reply, request);
      if (auto failure = failure_in(reply.status)) {
        return std::unexpected(*std::move(failure));
      }
      if (reply.rows.columns.empty() || !reply.rows.columns.front().__isset.text) {
        throw ConnectionError({.cause = "sent rows that are not text.", .permanent = true});
      }
      std::vector<std::string>& batch = reply.rows.columns.front().text.values;
      if (batch.empty()) {
        return rows;
      }
      for (std::size_t i = 1; wanted == Wanted::all && i < reply.rows.columns.size(); ++i) {
        append_column(reply.rows.columns[i], batch);
      }
      for (std::string& row : batch) {
        bytes += sizeof(std::string) + row.size();
        rows.push_back(std::move(row));
      }
    }
    throw ConnectionError({.cause = "sent over 1 GiB of rows.", .permanent = true});
  }

  Url url_;
  const Endpoint& endpoint_;
  security::Authenticator authenticator_;
  std::unique_ptr<Channel> channel_;
  hs2::SessionHandle handle_;
  SessionState state_;
};

Session::Session(Servers servers, Endpoint endpoint)
    : servers_(std::move(servers)), endpoint_(std::move(endpoint)) {
  // A store that can't be read is a fault of the config, and is told before any connection.
  if (const auto* urls = std::get_if<std::vector<Url>>(&servers_)) {
    const security::Authenticator check(urls->front().security);
  }
}

Session::~Session() {
  try {
    if (link_ && link_->resume()) {
      link_->close();
    }
  } catch (const std::exception&) {
    link_.reset();  // The server ends an idle session by itself.
  }
}

Reply Session::read(std::string_view task, const Statement& statement) {
  return retrying(task, [&](Link& link) {
    link.prepare(statement);
    Reply reply = link.execute(statement.text, endpoint_.call_timeout,
                               statement.is_tabular ? Wanted::all : Wanted::first);
    if (!reply && reply.error().is_outage()) {
      throw ConnectionError(
          {.cause = std::format("can't use its metastore: {}.", quoted(reply.error()))});
    }
    return reply;
  });
}

Reply Session::write(std::string_view task, const Statement& statement) {
  const milliseconds timeout =
      std::max(endpoint_.call_timeout, statement.is_long ? kLongStatement : milliseconds());
  return retrying(task, [&](Link& link) {
    link.prepare(statement);
    try {
      return link.execute(statement.text, timeout, Wanted::none);
    } catch (const TException& error) {
      throw OutcomeUnknown(std::format("Asked to {}, {} {} The change may have been made.", task,
                                       link.url().text(), call_fault(error, timeout).cause));
    }
  });
}

std::optional<std::string> Session::setting(std::string_view key) {
  const Reply reply = read("read HiveServer2's settings", {.text = std::format("SET {}", key)});
  const std::string start = std::format("{}=", key);
  if (!reply || reply->empty() || !reply->front().starts_with(start)) {
    return std::nullopt;
  }
  return reply->front().substr(start.size());
}

const std::string& Session::version() {
  if (!version_) {
    version_ =
        retrying("reach HiveServer2", [](Link& link) { return Rows{link.info(kVersion)}; })->at(0);
  }
  return *version_;
}

std::string Session::describe() {
  return retrying("reach HiveServer2",
                  [&](Link& link) {
                    return Rows{std::format("HiveServer2 at {} ({} {}){}", link.url().text(),
                                            link.info(kProduct), link.info(kVersion),
                                            link.authenticator().describe())};
                  })
      ->at(0);
}

std::vector<Url> Session::find_servers() const {
  if (const auto* listed = std::get_if<std::vector<Url>>(&servers_)) {
    std::vector<Url> urls = *listed;
    std::ranges::rotate(urls, urls.begin() + static_cast<std::ptrdiff_t>(first_ % urls.size()));
    return urls;
  }
  std::vector<Url> urls;
  for (const std::string& data : std::get<ZooKeeperNode>(servers_).read_children(endpoint_)) {
    try {
      urls.push_back(registered_url(endpoint_, data));
    } catch (const ConfigError&) {
      spdlog::debug("ZooKeeper lists {:.200?}, which is no HiveServer2 that we can use.", data);
    }
  }
  if (urls.empty()) {
    fail_permanently(
        "lists no HiveServer2 that suits the URL. Check the namespace and transportMode.");
  }
  return urls;
}

Reply Session::retrying(std::string_view task, const std::function<Reply(Link&)>& work) {
  std::optional<Reply> reply;
  // A link that fails is not put back, so a late reply can't be taken for the next call's.
  const auto attempt = [&](const Url& url, std::unique_ptr<Link> link) {
    ++first_;
    try {
      if (!link || !link->resume()) {
        link.reset();
        link = std::make_unique<Link>(url, endpoint_);
      }
      reply = work(*link);
      link_ = std::move(link);
      --first_;
      return Fault();
    } catch (const ConnectionError& failure) {
      return failure.fault();
    } catch (const TException& error) {
      return call_fault(error, endpoint_.call_timeout);
    }
  };
  Backoff backoff(endpoint_.first_pause);
  for (int round = 0;; ++round) {
    std::string causes;
    bool is_permanent = true;
    const auto note = [&](const std::string& server, const Fault& fault) {
      causes += std::format(" {} {}", server, fault.cause);
      is_permanent &= fault.permanent;
    };
    const auto try_server = [&](const Url& url) {
      note(url.text(), attempt(url, std::move(link_)));
      return reply.has_value();
    };
    // The server in use has a try of its own, unless it is the only one. Its URL is copied, as the
    // attempt may close the link.
    const auto* listed = std::get_if<std::vector<Url>>(&servers_);
    if (link_ && (listed == nullptr || listed->size() > 1) && try_server(Url(link_->url()))) {
      return std::move(reply).value();
    }
    try {
      if (std::ranges::any_of(find_servers(), try_server)) {
        return std::move(reply).value();
      }
    } catch (const ConnectionError& failure) {
      note(std::get<ZooKeeperNode>(servers_).text(), failure.fault());
    }
    if (is_permanent || round >= endpoint_.retries) {
      throw CatalogUnavailable(std::format("Can't {}:{}", task, causes));
    }
    backoff.pause();
  }
}

}  // namespace metasync::catalog::hiveql
