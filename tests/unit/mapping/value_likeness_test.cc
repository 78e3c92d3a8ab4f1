#include "mapping/value_likeness.h"

#include <gtest/gtest.h>

namespace trailgate {
namespace {

bool Alike(const ColumnType& from, const ColumnType& to, std::string_view left,
           std::string_view right) {
  const ValueLikeness likeness(from, to, true);
  std::string left_bytes;
  std::string right_bytes;
  likeness.Append(left, left_bytes);
  likeness.Append(right, right_bytes);
  return left_bytes == right_bytes;
}

TEST(ValueLikenessTest, IgnoresScaleOnlyBetweenDifferentTypes) {
  const ColumnType free{LogicalType::kDecimal, "numeric"};
  const ColumnType fixed{LogicalType::kDecimal, "numeric(40,2)", 40, 2};
  EXPECT_TRUE(Alike(free, fixed, "1.5", "1.50"));
  EXPECT_FALSE(Alike(free, free, "1.5", "1.50"));
  EXPECT_FALSE(Alike(free, fixed, "123456789012345678901234.01", "123456789012345678901234.02"));
  EXPECT_FALSE(Alike(free, fixed, "10", "1"));
}

TEST(ValueLikenessTest, IgnoresSpacesOnlyWhereTheTargetPads) {
  const ColumnType text{LogicalType::kText, "text"};
  EXPECT_TRUE(
      Alike(text, {.logical = LogicalType::kText, .length = 4, .padded = true}, "ab", "ab  "));
  EXPECT_FALSE(Alike(text, {.logical = LogicalType::kText, .length = 4}, "ab", "ab  "));
  EXPECT_FALSE(Alike(text, {}, "1", "01"));
}

TEST(ValueLikenessTest, ComparesFloatsByTheirBits) {
  const ColumnType real{LogicalType::kFloat32, "real"};
  const ColumnType wide{LogicalType::kFloat64, "double precision"};
  EXPECT_TRUE(Alike(real, real, "1.10000002", "1.1"));
  EXPECT_TRUE(Alike(wide, wide, "0.100000000000000006", "0.1"));
  EXPECT_TRUE(Alike(wide, {}, "1e+20", "100000000000000000000.0"));
  EXPECT_FALSE(Alike(wide, wide, "0.1", "0.10000000000000002"));
  EXPECT_FALSE(Alike(wide, wide, "0", "-0"));
}

TEST(ValueLikenessTest, ComparesTimesAsInstants) {
  const ColumnType date{LogicalType::kDate, "date"};
  const ColumnType zoned{LogicalType::kTimestampTz, "timestamptz"};
  const ColumnType plain{LogicalType::kTimestamp, "datetime(6)"};
  EXPECT_TRUE(Alike(date, plain, "2024-02-29", "2024-02-29 00:00:00"));
  EXPECT_TRUE(Alike(zoned, plain, "2024-02-29 10:00:00.5+00", "2024-02-29 10:00:00.500000"));
  EXPECT_FALSE(Alike(zoned, plain, "2024-02-29 10:00:00.5+00", "2024-02-29 10:00:00.500001"));
}

TEST(ValueLikenessTest, ComparesJsonByContentAndKeepsEveryDigit) {
  const ColumnType text{LogicalType::kJson, "json"};
  const ColumnType parsed{LogicalType::kJson, "jsonb"};
  EXPECT_TRUE(Alike(text, parsed, R"({"b":1e2,"a":[0],"a":"\u0041"})", R"({"a": "A", "b": 100})"));
  EXPECT_FALSE(Alike(text, parsed, "0.12345678901234567890", "0.12345678901234567891"));
  EXPECT_FALSE(Alike(text, parsed, "[[1],2]", "[[1,2]]"));
  EXPECT_FALSE(Alike(text, parsed, R"("1")", "1"));
  EXPECT_FALSE(Alike(text, text, "[1,2]", "[1, 2]"));
}

}  // namespace
}  // namespace trailgate
