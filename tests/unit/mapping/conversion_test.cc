#include "mapping/conversion.h"

#include <gtest/gtest.h>

#include "model/marked_value.h"

namespace trailgate {
namespace {

using enum LogicalType;

std::string Convert(std::string_view text, const ColumnType& from, const ColumnType& to) {
  Storage storage;
  return std::string(Conversion(from, to).Apply(text, storage).value_or("refused"));
}

TEST(ConversionTest, ChecksNothingBetweenEqualOrWideningTypes) {
  const ColumnType money{.logical = kDecimal, .length = 10, .scale = 2};
  EXPECT_TRUE(Conversion(money, money).IsPlain());
  EXPECT_TRUE(Conversion(money, {kDecimal}).IsPlain());
  EXPECT_TRUE(Conversion({.logical = kText, .length = 5}, {kText}).IsPlain());
}

TEST(ConversionTest, RefusesADecimalThatWouldBeRounded) {
  const ColumnType cents{.logical = kDecimal, .scale = 2};
  EXPECT_EQ(Convert("1.2300", {kDecimal}, cents), "1.2300");
  EXPECT_EQ(Convert("NaN", {kDecimal}, cents), "NaN");
  EXPECT_EQ(Convert("1.231", {kDecimal}, cents), "refused");
  EXPECT_EQ(Convert("1e-07", {kFloat64}, cents), "refused");
  EXPECT_EQ(Convert("150", {kInteger}, {.logical = kDecimal, .scale = -2}), "refused");
  EXPECT_EQ(Convert("0", {kInteger}, {.logical = kDecimal, .scale = -2}), "0");
}

TEST(ConversionTest, RefusesANumberThatAFloatWouldChange) {
  EXPECT_EQ(Convert("0.1", {kFloat64}, {kFloat32}), "0.1");
  EXPECT_EQ(Convert("0.123456789", {kFloat64}, {kFloat32}), "refused");
  EXPECT_EQ(Convert("19.50", {kDecimal}, {kFloat64}), "19.50");
  EXPECT_EQ(Convert("9007199254740993", {kInteger}, {kFloat64}), "refused");
}

TEST(ConversionTest, CountsCharactersAndNotBytes) {
  const ColumnType three{.logical = kText, .length = 3};
  EXPECT_EQ(Convert("äöü", {kText}, three), "äöü");
  EXPECT_EQ(Convert("abc ", {kText}, three), "refused");
}

TEST(ConversionTest, RefusesATimeThatWouldBeCut) {
  const ColumnType exact{.logical = kTimestampTz, .scale = 6};
  const ColumnType milliseconds{.logical = kTimestampTz, .scale = 3};
  EXPECT_EQ(Convert("2024-02-29 10:00:00.25+00", exact, milliseconds), "2024-02-29 10:00:00.25+00");
  EXPECT_EQ(Convert("2024-02-29 10:00:00.2501+00", exact, milliseconds), "refused");
  EXPECT_EQ(Convert("2024-02-29 00:00:00+00", exact, {kDate}), "2024-02-29 00:00:00+00");
  EXPECT_EQ(Convert("2024-02-29 10:00:00+00", exact, {kDate}), "refused");
  EXPECT_EQ(Convert("2024-02-29 10:00:00+00", exact, {kTime}), "refused");
}

TEST(ConversionTest, RespellsValuesThatTheTargetWouldMisread) {
  EXPECT_EQ(Convert("a\\b", {kText}, {kBinary}), "\\x615c62");
  EXPECT_EQ(Convert("\\x615c62", {kBinary}, {kText}), "a\\b");
  EXPECT_EQ(Convert("t", {kBoolean}, {kInteger}), "1");
  EXPECT_EQ(Convert("-120.00", {kDecimal}, {kInteger}), "-120");
  EXPECT_EQ(Convert("1e+06", {kFloat64}, {kInteger}), "1000000");
}

TEST(ConversionTest, RefusesBytesThatWouldBePaddedAndFloatsThatWouldBeRounded) {
  const ColumnType two_bytes{.logical = kBinary, .length = 2, .padded = true};
  EXPECT_EQ(Convert("\\x0102", {kBinary}, two_bytes), "\\x0102");
  EXPECT_EQ(Convert("\\x01", {kBinary}, two_bytes), "refused");
  EXPECT_EQ(Convert("a", {kText}, two_bytes), "refused");
  EXPECT_EQ(Convert("1.25", {kFloat64}, {.logical = kFloat64, .scale = 2}), "1.25");
  EXPECT_EQ(Convert("1.255", {kFloat64}, {.logical = kFloat64, .scale = 2}), "refused");
}

TEST(ConversionTest, TakesAValueOfAnotherClassOnlyWhereItNeedsNoGuess) {
  const ColumnType loose{.logical = kBoolean, .loose = true};
  const std::string yes = Marked({kText, "yes"});
  EXPECT_EQ(Convert(yes, loose, {kBoolean}), "refused");
  EXPECT_EQ(Convert(yes, loose, {kInteger}), "refused");
  EXPECT_EQ(Convert(yes, loose, {kText}), "yes");
  EXPECT_EQ(Convert(Marked({kInteger, "2"}), loose, {kInteger}), "2");
  EXPECT_EQ(Convert("t", loose, {kInteger}), "1");
  EXPECT_TRUE(Conversion(loose, loose).IsPlain());
}

}  // namespace
}  // namespace trailgate
