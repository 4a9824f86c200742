// A short, seeded run of each fuzz target, for machines that have no fuzzer.

#include <random>

#include <gtest/gtest.h>

#include "targets.h"

namespace metasync::fuzz {
namespace {

std::string mutated(std::string input, const std::string& donor, std::mt19937& random) {
  for (auto edits = 1 + (random() % 3); edits > 0; --edits) {
    const std::size_t at = random() % (input.size() + 1);
    const std::size_t length = random() % 12;
    switch (random() % 4) {
      case 0:
        input.replace(at, 1, 1, static_cast<char>(random()));
        break;
      case 1:
        input.erase(at, length);
        break;
      case 2:
        input.insert(at, donor, random() % donor.size(), length);
        break;
      default:
        input.replace(at, 1, donor, random() % donor.size(), 1);
    }
  }
  return input;
}

class Fuzz : public testing::TestWithParam<const Target*> {};
INSTANTIATE_TEST_SUITE_P(Replay, Fuzz, testing::ValuesIn(kTargets),
                         [](const auto& test) { return std::string(test.param->name); });

TEST_P(Fuzz, AcceptsOrRefusesEveryInput) {
  const std::vector<std::string> seeds = GetParam()->seeds();
  std::mt19937 random(2024);  // NOLINT(bugprone-random-generator-seed)
  constexpr int kRuns = 5000;
  int accepted = 0;
  for (int run = 0; run < kRuns; ++run) {
    const std::string& seed = seeds[random() % seeds.size()];
    const std::string& donor = seeds[random() % seeds.size()];
    const std::string input = mutated(seed, donor, random);
    ASSERT_NO_THROW(accepted += GetParam()->run(input) ? 1 : 0) << testing::PrintToString(input);
  }
  // Inputs that all fail at once, or all pass, would try little.
  EXPECT_GT(accepted, kRuns / 50);
  EXPECT_LT(accepted, kRuns - (kRuns / 50));
}

}  // namespace
}  // namespace metasync::fuzz
