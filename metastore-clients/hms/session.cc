#include "hms/session.h"

#include <algorithm>
#include <format>
#include <ranges>

#include "Metastore.h"
#include "metasync/backoff.h"
#include "metasync/errors.h"
#include "metasync/text.h"
#include "transport/channel.h"

namespace metasync::catalog::hms {
namespace {

using apache::thrift::TApplicationException;
using apache::thrift::TException;
using Kind = Rejection::Kind;

/// Makes the call. An unknown method and a broken connection are thrown; the rest is returned.
std::optional<Rejection> answer(const Channel& channel, const Session::Call& call) {
  try {
    Client client(channel.protocol());
    call(client);
    return std::nullopt;
  } catch (const wire::hms::Exists& error) {
    return Rejection{.kind = Kind::exists, .message = error.message};
  } catch (const wire::hms::Missing& error) {
    return Rejection{.kind = Kind::missing, .message = error.message};
  } catch (const wire::hms::Invalid& error) {
    return Rejection{.kind = Kind::invalid, .message = error.message};
  } catch (const wire::hms::Failed& error) {
    return Rejection{.kind = Kind::failed, .message = error.message};
  } catch (const TApplicationException& error) {
    if (error.getType() == TApplicationException::UNKNOWN_METHOD) {
      throw;
    }
    return Rejection{.kind = Kind::failed, .message = error.what()};
  }
}

/// Makes a call that a server may lack. False if it does.
bool offered(const std::function<void()>& call) {
  try {
    call();
    return true;
  } catch (const TApplicationException& error) {
    if (error.getType() != TApplicationException::UNKNOWN_METHOD) {
      throw;
    }
    return false;
  }
}

void ask_for_catalog(Client& client, const std::string& name) {
  wire::hms::CatalogRequest request;
  request.name = name;
  wire::hms::Unread reply;
  client.get_catalog(reply, request);
}

/// Whether the server's own database failed it, which another server or a later try may escape.
bool is_passing(const Rejection& rejection) {
  return rejection.message.contains("JDODataStoreException") ||
         rejection.message.contains("JDOFatalDataStoreException");
}

}  // namespace

Session::Session(Endpoint endpoint)
    : endpoint_(std::move(endpoint)),
      servers_(Servers::of(endpoint_)),
      authenticator_(servers_.security) {
  endpoint_.hadoop_user = acting_user(endpoint_);
  endpoint_.framed &= servers_.http_path.empty();
}

Session::~Session() = default;

std::optional<Rejection> Session::read(std::string_view task, const Call& call) {
  return run({.task = task, .call = &call});
}

std::optional<Rejection> Session::list(std::string_view task, const Call& call) {
  return run({.task = task, .call = &call, .only_names = true});
}

std::optional<Rejection> Session::write(std::string_view task, const Call& call) {
  return run({.task = task, .call = &call, .write = true});
}

bool Session::has_catalogs() {
  bool offers = true;
  std::ignore = read("reach the metastore", [&](Client& client) {
    offers = offered([&] { ask_for_catalog(client, "hive"); });
  });
  return offers;
}

bool Session::is_hive4() {
  bool offers = true;
  std::ignore = read("reach the metastore", [&](Client& client) {
    std::vector<std::string> names;
    offers = offered([&] { client.get_dataconnectors(names); });
  });
  return offers;
}

// Hive 2.3 would pass over a catalog's name and answer from its only one, so it is asked first.
const std::string& Session::catalog() {
  if (catalog_) {
    return *catalog_;
  }
  const std::string name = text::lower(text::trim(endpoint_.catalog_name));
  const bool named = !name.empty() && has_catalogs();
  if (!named && (name.empty() || name == "hive")) {
    return catalog_.emplace();
  }
  std::string cause = "catalogs came with Hive 3";
  if (named) {
    const auto rejection =
        read("find the catalog", [&](Client& client) { ask_for_catalog(client, name); });
    if (!rejection) {
      return catalog_.emplace(name);
    }
    cause = "it said " + rejection->quoted();
  }
  throw CatalogError(std::format(
      "The metastore at {} gives no catalog named {:?}: {}. Check the name, or leave it out.",
      uri(), name, cause));
}

std::string Session::user() {
  if (!authenticator_.uses_kerberos()) {
    return endpoint_.hadoop_user;
  }
  if (authenticator_.principal().empty()) {
    std::ignore = read("reach the metastore", [](Client&) {});
  }
  return authenticator_.principal().substr(0, authenticator_.principal().find_first_of("/@"));
}

std::string Session::owner_for(const std::string& owner) {
  return owner.empty() || owner == endpoint_.hadoop_user ? user() : owner;
}

void Session::greet(std::unique_ptr<kerberos::Context> context) {
  channel_->begin_call(endpoint_.connect_timeout);
  if (context) {
    channel_->use(authenticator_.log_in(channel_->socket(), std::move(context)));
    return;
  }
  if (!servers_.http_path.empty()) {
    channel_->use(http_stream(channel_->socket(), servers_.http_target(address(), endpoint_)));
    // Any cheap call, so that a server of another kind is not taken for one that lost a write.
    answer(*channel_, [](Client& client) { offered([&] { ask_for_catalog(client, "hive"); }); });
    return;
  }
  // Hive's own client also goes on if the server has no use for this.
  answer(*channel_, [&](Client& client) {
    std::vector<std::string> reply;
    offered([&] { client.set_ugi(reply, endpoint_.hadoop_user, {}); });
  });
}

std::optional<Fault> Session::open() {
  channel_.reset();
  try {
    channel_ = std::make_unique<Channel>(address(), endpoint_, authenticator_.tls());
    greet(authenticator_.ticket_for(address().host));
    return std::nullopt;
  } catch (const ConnectionError& failure) {
    return failure.fault();
  } catch (const TException& error) {
    if (channel_ && !servers_.http_path.empty() && !is_tls_alert(channel_->reply_start())) {
      return Fault{.cause = std::format(
                       "gave no Thrift answer over HTTP; its reply began {:?}. Check the port and "
                       "the path, and that the metastore's transport mode is http.",
                       channel_->reply_start())};
    }
    return channel_ ? greeting_fault(error, channel_->reply_start(), endpoint_.connect_timeout,
                                     authenticator_.uses_kerberos())
                    : connect_fault(error, endpoint_.connect_timeout);
  }
}

std::optional<Fault> Session::attempt(const Request& request, std::optional<Rejection>& rejection) {
  if (!channel_ || !channel_->is_fresh()) {
    if (auto fault = open()) {
      return fault;
    }
  }
  try {
    channel_->begin_call(endpoint_.call_timeout, request.only_names);
    rejection = answer(*channel_, *request.call);
  } catch (const ConnectionError& failure) {
    return failure.fault();
  } catch (const TApplicationException& error) {
    return Fault{.cause = std::format("is not a metastore of Hive 2.3 or later: it said {}. "
                                      "HiveServer2 does that. Check the port.",
                                      Rejection{.message = error.what()}.quoted()),
                 .permanent = true};
  } catch (const TException& error) {
    Fault fault = call_fault(error, endpoint_.call_timeout);
    if (!request.write) {
      return fault;
    }
    throw OutcomeUnknown(std::format("Asked to {}, {} {} The change may have been made.",
                                     request.task, uri(), fault.cause));
  }
  if (rejection && rejection->kind == Kind::failed) {
    // Hive keeps a thread for each connection, and one that failed inside a transaction may go on
    // failing. So the next call gets another.
    channel_.reset();
  }
  if (rejection && !request.write && is_passing(*rejection)) {
    return Fault{.cause = std::format("can't use its database: {}.", rejection->quoted())};
  }
  return std::nullopt;
}

bool Session::try_each(const Request& request, std::map<std::string, Fault>& faults,
                       std::optional<Rejection>& rejection) {
  const auto leave_server = [&] {
    channel_.reset();
    current_ = (current_ + 1) % servers_.addresses.size();
  };
  for (std::size_t left = servers_.addresses.size(); left > 0; --left, leave_server()) {
    const std::string server = uri();
    if (faults.contains(server) && faults[server].permanent) {
      continue;
    }
    try {
      const std::optional<Fault> fault = attempt(request, rejection);
      if (!fault) {
        return true;
      }
      faults[server] = *fault;
    } catch (...) {
      leave_server();  // A late reply must not be taken for the next call's.
      throw;
    }
  }
  return false;
}

std::optional<Rejection> Session::run(const Request& request) {
  std::map<std::string, Fault> faults;
  std::optional<Rejection> rejection;
  Backoff backoff(endpoint_.first_pause);
  // Those that ZooKeeper listed before serve while any of them answers.
  if (servers_.zookeeper && try_each(request, faults, rejection)) {
    return rejection;
  }
  for (int round = 0;; ++round) {
    try {
      if (servers_.zookeeper) {
        faults.clear();
        current_ = 0;
        servers_.ask_zookeeper(endpoint_);
      }
    } catch (const ConnectionError& failure) {
      faults[servers_.zookeeper.value().text()] = failure.fault();
    }
    if (try_each(request, faults, rejection)) {
      return rejection;
    }
    if (round >= endpoint_.retries ||
        std::ranges::all_of(std::views::values(faults), &Fault::permanent)) {
      break;
    }
    backoff.pause();
  }
  std::string message = std::format("Can't {}:", request.task);
  for (const auto& [server, fault] : faults) {
    message += std::format(" {} {}", server, fault.cause);
  }
  throw CatalogUnavailable(message);
}

}  // namespace metasync::catalog::hms
