#include "apply/key_numbers.h"

#include <gtest/gtest.h>

#include <deque>
#include <map>
#include <random>
#include <string>

namespace trailgate {
namespace {

TEST(KeyNumbersTest, AgreesWithAMapWhetherKeysRiseOrNot) {
  std::mt19937 random(1);
  for (const unsigned rising_in_ten : {0U, 5U, 9U, 10U}) {
    KeyNumbers numbers;
    std::map<std::string, std::uint32_t> expected;
    std::deque<std::string> kept;
    for (unsigned step = 1; step < 2000; ++step) {
      const std::string key =
          std::to_string(random() % 10 < rising_in_ten ? step : random() % (step + 5));
      const auto keep = [&] { return std::string_view(kept.emplace_back(key)); };
      ASSERT_EQ(numbers.FindOrAdd(key, keep), expected.emplace(key, expected.size()).first->second);
    }
    EXPECT_EQ(numbers.HasOnlyRisen(), rising_in_ten == 10);
    EXPECT_EQ(numbers.Find(kept.back()), expected.size() - 1);
    EXPECT_EQ(numbers.Find("x"), std::nullopt);
  }
}

TEST(KeyNumbersTest, TheEmptyTextIsAKeyLikeAnother) {
  KeyNumbers numbers;
  const auto number_of = [&](std::string_view key) {
    return numbers.FindOrAdd(key, [&] { return key; });
  };
  EXPECT_EQ(number_of(""), 0);
  EXPECT_EQ(number_of("a"), 1);
  EXPECT_EQ(number_of(""), 0);
  EXPECT_EQ(number_of("a"), 1);
}

}  // namespace
}  // namespace trailgate
