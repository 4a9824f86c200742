#include "storage/remote/http/webhdfs.h"

#include <atomic>
#include <format>

#include "http/json.h"
#include "metasync/system.h"
#include "metasync/text.h"
#include "storage/remote/http/connections.h"

namespace metasync::lake {
namespace {

using Json = nlohmann::json;

/// From the active name node or a data node, so it is no use to ask another name node.
class ActiveFailure : public PassingFailure {
 public:
  using PassingFailure::PassingFailure;
};

/// The Java exception in a reply. Its parts are empty if there is none.
struct RemoteException {
  explicit RemoteException(const HttpReply& reply) : status(reply.status) {
    const Json json = http::parse_json(reply.body);
    const auto part = [&](const char* key) {
      const Json::json_pointer at = Json::json_pointer("/RemoteException") / key;
      return json.contains(at) && json.at(at).is_string() ? json.at(at).get<std::string>() : "";
    };
    name = part("exception");
    message = part("message");
  }

  /// Some releases decode a path twice (HDFS-14423), and then miss a folder that is there.
  [[nodiscard]] bool is_absent(const std::string& path) const {
    if (name == "FileNotFoundException" && path.find_first_of("%+") != std::string::npos &&
        !message.contains(path)) {
      throw Failure(Cause::unknown, "this Hadoop misreads % and + in a URL, so pass --use-libhdfs");
    }
    return name == "FileNotFoundException" || message.contains("(is not a directory)");
  }

  /// `token` is one that the server may quote.
  [[noreturn]] void raise(const std::string& token) const {
    const std::string words =
        name.empty() ? "" : Access{.secrets = {token}}.without_secrets(name + ": " + message);
    // A standby that checks a token wraps its answer in another exception.
    if (words.contains("StandbyException") || words.contains("RetriableException") ||
        words.contains("ObserverRetryOnActiveException") || name == "SafeModeException") {
      throw PassingFailure(Cause::unreachable, words);
    }
    if (words.contains("InvalidToken")) {
      throw Failure(Cause::expired, words);
    }
    // Hadoop answers any failure of input or output with 403.
    if (status == 403 && name.ends_with("IOException")) {
      throw ActiveFailure(Cause::unknown, words);
    }
    if (status == 400 && message.contains("LISTSTATUS_BATCH")) {
      throw Failure(Cause::unknown, "Hadoop before 2.8 can't list in pages, so pass --use-libhdfs");
    }
    fail_by_status(status, words);
  }

  int status;
  std::string name;
  std::string message;
};

void log_in(CURL* curl) {
  curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_NEGOTIATE);
  curl_easy_setopt(curl, CURLOPT_USERPWD, ":");
}

class WebHdfsClient final : public Client {
 public:
  /// With no `user`, it logs in by Kerberos.
  WebHdfsClient(Access access, std::vector<std::string> servers, std::string user,
                std::chrono::milliseconds retry_time)
      : Client(std::move(access)),
        servers_(std::move(servers)),
        user_(std::move(user)),
        retry_time_(retry_time) {}

  WebHdfsClient(const WebHdfsClient&) = delete;
  WebHdfsClient& operator=(const WebHdfsClient&) = delete;

  /// The name node would keep the token for a day.
  ~WebHdfsClient() override {
    try {
      if (token_ && !token_->empty()) {
        std::ignore = connections_.send(
            {.url = std::format("{}/webhdfs/v1/?op=CANCELDELEGATIONTOKEN&token={}",
                                servers_[active_], http::escape(*token_)),
             .set_up = [](CURL* curl) {
               log_in(curl);
               curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, "PUT");
             }});
      }
    } catch (const std::exception&) {
      token_.reset();
    }
  }

  bool list(const std::string& folder, bool /*with_folders*/, std::string_view start,
            const AddEntry& add) const override {
    bool exists = true;
    std::string after(start);
    for (bool has_more = true; has_more && exists;) {
      const std::string query =
          "op=LISTSTATUS_BATCH" + (after.empty() ? "" : "&startAfter=" + http::escape(after));
      with_name_node([&](const std::string& server) {
        const HttpReply reply = ask(server, folder, query);
        if (reply.status == 200) {
          const std::string asked = after;
          has_more = read_batch(reply.body, [&](const FileStatus& entry) {
            exists = !entry.name.empty();  // A file is listed as itself.
            after = entry.name;
            add(entry);
          });
          if (has_more && after == asked) {
            throw Failure(Cause::cut_off, "the listing does not say where it goes on");
          }
        } else if (const RemoteException error(reply); error.is_absent(folder)) {
          exists = false;
        } else {
          error.raise(token(server));
        }
      });
    }
    return exists;
  }

  std::optional<std::string> read(const std::string& file, ByteRange range) const override {
    const std::string query =
        std::format("op=OPEN&offset={}&length={}", range.offset, range.length);
    std::optional<std::string> bytes;
    with_name_node([&](const std::string& server) {
      HttpReply reply = ask(server, file, query, range.length);
      if (reply.status == 307) {
        if (server.starts_with("https:") && !reply.header.starts_with("https:")) {
          throw Failure(Cause::untrusted, "the name node names a data node without TLS");
        }
        try {
          reply = connections_.send({.url = reply.header, .content_bytes = range.length});
        } catch (const PassingFailure& failure) {
          throw ActiveFailure(failure.cause(),
                              std::format("at a data node's web port, {}", failure.what()));
        }
      }
      if (reply.status == 200) {
        bytes = std::move(reply.body);
      } else if (const RemoteException error(reply); error.message.contains("out of the range")) {
        bytes.emplace();
      } else if (!error.is_absent(file)) {
        error.raise(token(server));
      }
    });
    return bytes;
  }

 private:
  /// Whether more entries follow.
  static bool read_batch(const std::string& body, const AddEntry& add) try {
    const Json json = http::parse_json(body);
    const Json& listing = json.at("DirectoryListing");
    const bool has_more = listing.at("remainingEntries").get<std::int64_t>() > 0;
    for (const Json& entry : listing.at("partialListing").at("FileStatuses").at("FileStatus")) {
      add({.name = entry.at("pathSuffix"),
           .is_folder = entry.at("type") == "DIRECTORY",
           .size = entry.at("length"),
           .modified =
               FileTime(FileTime::duration(entry.at("modificationTime").get<std::int64_t>()))});
    }
    return has_more;
  } catch (const Json::exception&) {
    throw PassingFailure(Cause::cut_off, "it holds no whole DirectoryListing");
  }

  /// Tries each name node in turn, from the one that last answered.
  void with_name_node(const std::function<void(const std::string&)>& attempt) const {
    with_retries(retry_time_, [&] {
      const std::size_t first = active_;
      for (std::size_t tried = 0;; ++tried) {
        const std::size_t index = (first + tried) % servers_.size();
        try {
          attempt(servers_[index]);
          active_ = index;
          return;
        } catch (const ActiveFailure&) {
          throw;
        } catch (const PassingFailure&) {
          if (tried + 1 == servers_.size()) {
            throw;
          }
        }
      }
    });
  }

  HttpReply send(const std::string& url, bool negotiate, std::uint64_t content_bytes) const {
    return connections_.send({.url = url,
                              .content_bytes = content_bytes,
                              .set_up = negotiate ? log_in : nullptr,
                              .wanted_header = "Location"});
  }

  HttpReply ask(const std::string& server, const std::string& path, const std::string& query,
                std::uint64_t content_bytes = 0) const {
    const std::string delegation = token(server);
    std::string url = std::format("{}/webhdfs/v1{}?{}", server, http::escape(path, "/"), query);
    url += user_.empty() ? "" : "&user.name=" + http::escape(user_);
    url += delegation.empty() ? "" : "&delegation=" + http::escape(delegation);
    return send(url, user_.empty() && delegation.empty(), content_bytes);
  }

  /// Under Kerberos, a name node would otherwise make and keep a new token for each read. Empty if
  /// the server gives none.
  std::string token(const std::string& server) const {
    const std::scoped_lock lock(mutex_);
    if (!token_ && user_.empty()) {
      const HttpReply reply = send(server + "/webhdfs/v1/?op=GETDELEGATIONTOKEN", true, 0);
      if (reply.status != 200) {
        RemoteException(reply).raise("");
      }
      const Json json = http::parse_json(reply.body);
      const Json::json_pointer at("/Token/urlString");
      token_ = json.contains(at) && json.at(at).is_string() ? json.at(at).get<std::string>() : "";
    }
    return token_.value_or("");
  }

  std::vector<std::string> servers_;
  std::string user_;
  std::chrono::milliseconds retry_time_;
  mutable Connections connections_;
  mutable std::atomic<std::size_t> active_ = 0;
  mutable std::mutex mutex_;
  mutable std::optional<std::string> token_;
};

}  // namespace

std::unique_ptr<Client> connect_webhdfs(const ClientOptions& client_options,
                                        std::vector<std::string> servers) {
  const bool has_kerberos = text::equal_ignoring_case(
      property(client_options.hadoop, "hadoop.security.authentication").value, "kerberos");
  const SettingWithOrigin named = first_of({variable("HADOOP_USER_NAME"), {login_name()}});
  std::string user = has_kerberos ? "" : named.value;
  Access access{.store = "WebHDFS at " + text::join(servers, " or "),
                .credentials = has_kerberos ? "this process's Kerberos ticket"
                                            : std::format("the user {:?}", user)};
  return std::make_unique<WebHdfsClient>(std::move(access), std::move(servers), std::move(user),
                                         client_options.settings.retry_time);
}

}  // namespace metasync::lake
