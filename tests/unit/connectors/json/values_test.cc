#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <random>
#include <string>

#include "connectors/json/connect_time.h"
#include "connectors/json/connect_value.h"
#include "connectors/json/text.h"
#include "support/fails_with.h"

namespace trailgate::json {
namespace {

std::string Number(std::string_view text) {
  std::string out;
  AppendNumber(out, text);
  return out;
}

std::string InDebezium(const ColumnType& type, std::string_view text) {
  std::string out;
  ConnectValueWriter().Append(out, ConnectTypeOf(type, Format::Quote::kNothing), text);
  return out;
}

std::string Decimal(std::string_view text, std::int32_t scale) {
  return InDebezium({.logical = LogicalType::kDecimal, .scale = scale}, text);
}

TEST(JsonTextTest, AnyTextReadsBackAsItWas) {
  const std::vector<std::string> pieces = {
      "plain words", "a", " ", "\"", "\\", "\n", "\x1f", "\x7f", "é", "😀", std::string(1, '\0')};
  std::seed_seq seed{1};
  std::mt19937 random(seed);
  for (int round = 0; round < 2000; ++round) {
    std::string text;
    while (random() % 12 != 0) {
      text += pieces[random() % pieces.size()];
    }
    ASSERT_EQ(nlohmann::json::parse(String(text)).get<std::string>(), text);
  }
}

TEST(JsonTextTest, RefusesBytesThatAreNotText) {
  for (const char* const text : {"\xff", "eight ok\xc3", "\xed\xa0\x80", "\xc0\xaf and more"}) {
    EXPECT_THAT([&] { return String(text); }, FailsWith(ErrorCode::kRowRefused, "UTF-8"));
  }
}

TEST(JsonTextTest, QuotesOnlyTheNumbersThatJsonLacks) {
  for (const char* const text : {"0", "-0", "-12.50", "1.5e-07", "1E+20"}) {
    EXPECT_EQ(Number(text), text);
  }
  for (const char* const text : {"", "-", "007", ".5", "5.", "1e", "+1", "NaN", "-Infinity"}) {
    EXPECT_EQ(Number(text), String(text));
  }
}

TEST(ConnectValueTest, WritesDecimalsInTheFewestBytesOfTwosComplement) {
  EXPECT_EQ(Decimal("0", 0), R"("AA==")");
  EXPECT_EQ(Decimal("-1", 0), R"("/w==")");
  EXPECT_EQ(Decimal("1.27", 2), R"("fw==")");
  EXPECT_EQ(Decimal("1.28", 2), R"("AIA=")");
  EXPECT_EQ(Decimal("-1.29", 2), R"("/38=")");
  EXPECT_EQ(Decimal("1", 2), R"("ZA==")");
  EXPECT_EQ(Decimal("1200", -2), R"("DA==")");
  EXPECT_EQ(Decimal("0", -2), R"("AA==")");
}

TEST(ConnectValueTest, RefusesWhatItWouldHaveToChange) {
  const auto is_refused = FailsWith(ErrorCode::kRowRefused);
  EXPECT_THAT([] { return Decimal("1.005", 2); }, is_refused);
  EXPECT_THAT([] { return Decimal("Infinity", 2); }, is_refused);
  EXPECT_THAT([] { return InDebezium({LogicalType::kInteger}, "9223372036854775808"); },
              is_refused);
  EXPECT_THAT([] { return InDebezium({.native = "integer[]"}, "{{1},{2}}"); }, is_refused);
  EXPECT_THAT([] { return InDebezium({.native = "integer[]"}, "[0:0]={1}"); }, is_refused);
  EXPECT_THAT([] { return InDebezium({.native = "integer[]"}, "{1,}"); }, is_refused);
  EXPECT_THAT([] { return InDebezium({.native = "text[]"}, R"({"a"b})"); }, is_refused);
  EXPECT_THAT([] { return EpochDays("0000-00-00"); }, is_refused);
  EXPECT_THAT([] { return EpochDays("2021-02-30"); }, is_refused);
  EXPECT_THAT([] { return EpochTime("1970-01-01 00:00:00.0001", 1000); }, is_refused);
  EXPECT_THAT([] { return EpochTime("294276-12-31 23:59:59", 1); }, is_refused);
}

TEST(ConnectValueTest, KeepsEachBoxOfAnArrayWhole) {
  EXPECT_EQ(InDebezium({.native = "box[]"}, "{(1,1),(0,0);NULL;(3,3),(2,2)}"),
            R"json(["(1,1),(0,0)",null,"(3,3),(2,2)"])json");
}

TEST(ConnectValueTest, CountsTimeBeforeTheEpochAndBeforeChrist) {
  EXPECT_EQ(EpochTime("1969-12-31 23:59:59.5", 1), -500'000);
  EXPECT_EQ(EpochDays("0001-12-31 BC"), EpochDays("0001-01-01") - 1);
  EXPECT_EQ(IntervalMicros("-1 days +02:00:00"), -79'200'000'000);
  EXPECT_EQ(InDebezium({LogicalType::kTimestampTz}, "0044-03-15 12:00:00+00 BC"),
            R"("-0043-03-15T12:00:00.000000Z")");
}

}  // namespace
}  // namespace trailgate::json
