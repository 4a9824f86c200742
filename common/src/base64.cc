#include "metasync/base64.h"

#include <boost/beast/core/detail/base64.hpp>

namespace metasync {

namespace base64 = boost::beast::detail::base64;

std::string to_base64(std::string_view bytes) {
  std::string digits(base64::encoded_size(bytes.size()), '\0');
  base64::encode(digits.data(), bytes.data(), bytes.size());
  return digits;
}

std::string from_base64(std::string_view digits) {
  std::string bytes(base64::decoded_size(digits.size()) + 2, '\0');  // The padding may be missing.
  bytes.resize(base64::decode(bytes.data(), digits.data(), digits.size()).first);
  return bytes;
}

}  // namespace metasync
