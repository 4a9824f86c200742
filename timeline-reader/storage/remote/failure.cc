#include "storage/remote/failure.h"

#include <algorithm>
#include <array>
#include <format>
#include <utility>

#include "metasync/errors.h"
#include "metasync/text.h"

namespace metasync::lake {
namespace {

struct Explanation {
  std::string_view meaning;
  std::string_view remedy;
};

/// In the order of Cause.
constexpr auto kExplanations = std::to_array<Explanation>({
    {"it does not exist", "Check its name and the endpoint."},
    {"the credentials have expired", "Renew them."},
    {"access is denied", "Check the credentials, and that they may list and read this folder."},
    {"requests are throttled", "Try again later, or lower --storage-parallel."},
    {"its certificate is not trusted", "Check the endpoint's name and the trusted authorities."},
    {"it does not answer", "Check its address and the network."},
    {"the reply was cut off", "Check the network and any proxy, and run again."},
    {"the request failed", "Check the store."},
});

}  // namespace

void Failure::raise(std::string_view doing, const Access& access) const {
  const Explanation& explanation = kExplanations.at(std::to_underlying(cause_));
  const bool is_about_credentials = cause_ == Cause::denied || cause_ == Cause::expired;
  throw LakeError(std::format("Cannot {} in {}: {}{}. {} The cause: {}.", doing, access.store,
                              explanation.meaning,
                              is_about_credentials ? ", using " + access.credentials : "",
                              explanation.remedy, safe_words(what(), access)));
}

std::string safe_words(const std::string& words, const Access& access) {
  constexpr std::size_t kMostUnits = 500;
  std::string text = access.without_secrets(words);
  std::ranges::replace_if(text, [](char c) { return c == '\n' || c == '\r' || c == '\t'; }, ' ');
  text = text::utf16_prefix(text::join(text::split_list(text, ' '), " "), kMostUnits);
  text.erase(text.find_last_not_of(". ") + 1);
  return text;
}

}  // namespace metasync::lake
