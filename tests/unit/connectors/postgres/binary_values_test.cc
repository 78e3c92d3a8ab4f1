#include "connectors/postgres/binary_values.h"

#include <gtest/gtest.h>

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/text.h"

namespace trailgate::postgres {
namespace {

constexpr Oid kDateId = 1082;
constexpr Oid kTimestampId = 1114;
constexpr Oid kNumericId = 1700;

// In hex, after its length. It has exactly the room that is promised, for ASan to guard.
std::optional<std::string> BinaryFormOf(Oid type, std::string_view text) {
  std::vector<char> room(text.size() + kMostBinaryOverhead);
  MessageWriter out(room.data());  // NOLINT(misc-const-correctness): the writer moves it on
  if (!BinaryWriterFor(type)(out, text)) {
    return std::nullopt;
  }
  return ToHex({room.data() + sizeof(std::uint32_t), out.End()});
}

TEST(BinaryValues, TimesCountFromTheYear2000) {
  EXPECT_EQ(BinaryFormOf(kDateId, "2000-03-01"), "0000003c");
  EXPECT_EQ(BinaryFormOf(kDateId, "1999-12-31"), "ffffffff");
  EXPECT_EQ(BinaryFormOf(kTimestampId, "2000-01-01 00:00:01"), "00000000000f4240");
  EXPECT_EQ(BinaryFormOf(kTimestampId, "2000-01-01 00:00:00.00025"), "00000000000000fa");
}

TEST(BinaryValues, ANumericIsGroupsOfFourDigitsAroundItsPoint) {
  EXPECT_EQ(BinaryFormOf(kNumericId, "7"), "00010000000000000007");
  EXPECT_EQ(BinaryFormOf(kNumericId, "-10002.5"), "0003000140000001000100021388");
}

TEST(BinaryValues, AnyStrayLetterLeavesTheValueToTheServer) {
  for (const auto& [type, plain] : {std::pair(kDateId, "2024-02-29"),
                                    {kTimestampId, "2024-02-29 23:59:59.123456"},
                                    {kNumericId, "12345.678"}}) {
    ASSERT_TRUE(BinaryFormOf(type, plain));
    for (std::size_t at = 0; plain[at] != '\0'; ++at) {
      for (const char stray : {'/', ';', 'e', '\xb1'}) {
        std::string text = plain;
        text[at] = stray;
        EXPECT_FALSE(BinaryFormOf(type, text)) << text;
      }
    }
  }
}

TEST(BinaryValues, TimesThatAreNotPlainAreLeftToTheServer) {
  for (const char* const text :
       {"", "infinity", "2024-01-01", "2023-02-29 00:00:00", "0000-01-01 00:00:00",
        "2024-01-01 24:00:00", "2024-01-01 00:00:60", "2024-01-01 00:00:00.",
        "2024-01-01 00:00:00.1234567", "2024-01-01 00:00:00 BC", "12024-01-01 00:00:00"}) {
    EXPECT_FALSE(BinaryFormOf(kTimestampId, text)) << text;
  }
}

}  // namespace
}  // namespace trailgate::postgres
