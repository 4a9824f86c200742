#include "transport/address.h"

#include <boost/url/authority_view.hpp>
#include <boost/url/parse.hpp>

#include "metasync/text.h"

namespace metasync::catalog {

std::string Address::authority() const {
  return (host.contains(':') ? "[" + host + "]" : host) + ":" + std::to_string(port);
}

std::expected<Address, std::string_view> parse_authority(std::string_view authority,
                                                         int default_port) {
  const auto parsed = boost::urls::parse_authority(authority);
  if (!parsed || parsed->has_userinfo() || (parsed->has_port() && parsed->port_number() == 0)) {
    return std::unexpected(authority.contains(':') ? "has no valid port" : "has no valid host");
  }
  // A URL's host may hold these, but here they start a parameter, which may be a password.
  const std::string host = parsed->host_address();
  if (host.empty() || host.find_first_of(";=&") != std::string::npos) {
    return std::unexpected("has no valid host");
  }
  return Address{.host = host, .port = parsed->has_port() ? parsed->port_number() : default_port};
}

std::string http_host(std::string_view url) {
  using boost::urls::scheme;
  const auto parsed = boost::urls::parse_absolute_uri(url);
  return parsed && (parsed->scheme_id() == scheme::http || parsed->scheme_id() == scheme::https) &&
                 !parsed->has_userinfo() && !parsed->has_query()
             ? text::lower(parsed->host_address())
             : "";
}

}  // namespace metasync::catalog
