#include "storage/remote/http/name_nodes.h"

#include <algorithm>
#include <format>

#include "metasync/location.h"
#include "metasync/text.h"
#include "storage/remote/access.h"

namespace metasync::lake {
namespace {

constexpr std::string_view kRpcAddress = "dfs.namenode.rpc-address";

/// What follows the name of each key of a name service's nodes, such as ".lakes.nn1".
std::vector<std::string> nodes_of_service(const std::string& name, const HadoopProperties& hadoop) {
  if (!std::ranges::contains(
          text::split_list(text::lower(property(hadoop, "dfs.nameservices").value)),
          text::lower(name))) {
    return {};
  }
  std::vector<std::string> suffixes;
  for (const std::string& node :
       text::split_list(property(hadoop, "dfs.ha.namenodes." + name).value)) {
    suffixes.push_back(std::format(".{}.{}", name, node));
  }
  return suffixes.empty() ? std::vector{"." + name} : suffixes;
}

/// One machine may run the name nodes of two clusters, so the port counts.
bool is_same_server(std::string_view a, std::string_view b) {
  const auto whole = [](std::string_view server) {
    return text::lower(server) + (server.contains(':') ? "" : ":8020");
  };
  return whole(a) == whole(b);
}

std::vector<std::string> node_at(const std::string& server, const HadoopProperties& hadoop) {
  for (const auto& [name, given] : hadoop) {
    if (name.starts_with(kRpcAddress) && is_same_server(given.value, server)) {
      return {name.substr(kRpcAddress.size())};
    }
  }
  const Location usual(
      first_of({property(hadoop, "fs.defaultFS"), property(hadoop, "fs.default.name")}).value);
  if (usual.scheme() == "hdfs" && is_same_server(usual.authority(), server)) {
    return {""};
  }
  return {};
}

/// Empty unless each node has one.
std::vector<std::string> addresses_of(const std::vector<std::string>& nodes,
                                      std::string_view scheme, const std::string& authority,
                                      const HadoopProperties& hadoop) {
  std::vector<std::string> urls;
  for (const std::string& node : nodes) {
    SettingWithOrigin address =
        property(hadoop, std::format("dfs.namenode.{}-address{}", scheme, node));
    if (!address) {
      return {};
    }
    if (constexpr std::string_view kAnyHost = "0.0.0.0"; address.value.starts_with(kAnyHost)) {
      const std::string rpc =
          first_of({property(hadoop, std::string(kRpcAddress) + node), {authority}}).value;
      address.value.replace(0, kAnyHost.size(), rpc.substr(0, rpc.rfind(':')));
    }
    urls.push_back(Endpoint::parse(address, scheme).text());
  }
  return urls;
}

}  // namespace

std::vector<std::string> web_addresses(const std::string& authority,
                                       const HadoopProperties& hadoop) {
  if (!property(hadoop, "dfs.webhdfs.enabled").boolean().value_or(true)) {
    return {};
  }
  std::vector<std::string> nodes = nodes_of_service(authority, hadoop);
  if (nodes.empty()) {
    nodes = node_at(authority, hadoop);
  }
  const std::string policy = text::upper(property(hadoop, "dfs.http.policy").value);
  std::vector<std::string> urls;
  if (policy.contains("HTTPS")) {
    urls = addresses_of(nodes, "https", authority, hadoop);
  }
  return urls.empty() && policy != "HTTPS_ONLY" ? addresses_of(nodes, "http", authority, hadoop)
                                                : urls;
}

std::vector<std::string> web_addresses(const std::string& authority, const HadoopProperties& hadoop,
                                       bool tls) {
  const std::string_view scheme = tls ? "https" : "http";
  std::vector<std::string> urls =
      addresses_of(nodes_of_service(authority, hadoop), scheme, authority, hadoop);
  if (urls.empty()) {
    const char* usual_port = tls ? ":9871" : ":9870";
    const SettingWithOrigin server{authority + (authority.contains(':') ? "" : usual_port),
                                   "A WebHDFS location"};
    urls.push_back(Endpoint::parse(server, scheme).text());
  }
  return urls;
}

}  // namespace metasync::lake
