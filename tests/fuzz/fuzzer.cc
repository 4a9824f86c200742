// libFuzzer's entry points. METASYNC_FUZZ_TARGET names the target, and METASYNC_FUZZ_CORPUS the
// folder that gets its seeds. With no target, the program lists them all.

#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <print>

#include "targets.h"

namespace {

const metasync::fuzz::Target* find_target() {
  const char* name = std::getenv("METASYNC_FUZZ_TARGET");
  for (const metasync::fuzz::Target* target : metasync::fuzz::kTargets) {
    if (name != nullptr && target->name == name) {
      return target;
    }
  }
  return nullptr;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  if (find_target() == nullptr) {
    for (const metasync::fuzz::Target* target : metasync::fuzz::kTargets) {
      std::println("{}", target->name);
    }
    std::exit(0);
  }
  if (const char* corpus = std::getenv("METASYNC_FUZZ_CORPUS"); corpus != nullptr) {
    int number = 0;
    for (const std::string& seed : find_target()->seeds()) {
      std::ofstream(std::format("{}/seed-{}", corpus, ++number), std::ios::binary) << seed;
    }
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const metasync::fuzz::Target* const target = find_target();
  target->run({reinterpret_cast<const char*>(data), size});
  return 0;
}

// NOLINTEND(readability-identifier-naming)
