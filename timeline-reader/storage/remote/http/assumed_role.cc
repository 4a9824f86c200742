#include "storage/remote/http/assumed_role.h"

#include <chrono>
#include <format>
#include <memory>

namespace metasync::lake {
namespace {

/// Even if this machine's clock is slow.
constexpr std::chrono::minutes kRenewalMargin(10);

struct Session {
  std::mutex mutex;
  Connections connections;
  aws::Keys keys;
  std::chrono::system_clock::time_point renewal;
};

std::string form_of(const Role& role) {
  std::string form = "Action=AssumeRole&Version=2011-06-15&DurationSeconds=3600";
  for (const auto& [name, value] : {std::pair("RoleArn", role.arn),
                                    {"RoleSessionName", role.session_name},
                                    {"ExternalId", role.external_id},
                                    {"Policy", role.policy}}) {
    form += value.empty() ? "" : std::format("&{}={}", name, http::escape(value));
  }
  return form;
}

void take_keys(HttpReply reply, Session& session) {
  if (reply.status != 200) {
    AwsError error(reply);
    error.message = "STS did not grant the role. " + error.message;
    error.raise();
  }
  pugi::xml_document document;
  const pugi::xml_node given = parse_reply(document, reply.body, "AssumeRoleResponse")
                                   .first_element_by_path("AssumeRoleResult/Credentials");
  session.renewal = parse_time(given.child_value("Expiration")) - kRenewalMargin;
  session.keys = {given.child_value("AccessKeyId"), given.child_value("SecretAccessKey"),
                  given.child_value("SessionToken")};
}

}  // namespace

KeySource assume_role(const Role& role, KeySource own, AwsRoute route) {
  return [role, own = std::move(own), route = std::move(route),
          session = std::make_shared<Session>()] {
    const std::scoped_lock lock(session->mutex);
    if (std::chrono::system_clock::now() >= session->renewal) {
      const std::string form = form_of(role);
      const std::string_view body = form;
      const HttpRequest request{.url = role.sts_url + "/",
                                .headers = {"Content-Type: application/x-www-form-urlencoded"},
                                .body = &body};
      take_keys(send_signed(session->connections, request, route, own(), role.sts_region, "sts"),
                *session);
    }
    return session->keys;
  };
}

}  // namespace metasync::lake
