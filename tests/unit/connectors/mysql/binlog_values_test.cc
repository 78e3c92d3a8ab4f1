#include <gmock/gmock.h>

#include <string>

#include "base/text.h"
#include "connectors/mysql/binlog/json_text.h"
#include "connectors/mysql/binlog/value_reader.h"
#include "support/fails_with.h"

namespace trailgate::mysql::binlog {
namespace {

using enum StoredType;

std::string ValueText(const ColumnCodec& column, std::string_view hex) {
  const std::string bytes = FromHex(hex);
  const TableName table{"shop", "items"};
  Storage storage;
  TextArena arena(storage);
  std::string scratch;
  Bytes in(bytes);
  const Value value = ValueReader(table, arena, scratch).Read(column, in);
  EXPECT_TRUE(in.AtEnd());
  return std::string(value.Text());
}

std::string JsonText(std::string_view hex) {
  std::string text;
  AppendJsonText(FromHex(hex), text);
  return text;
}

// The value is a 16-bit integer.
std::string JsonChanged(std::string text, char edit, std::string_view path) {
  std::string change(1, edit);
  AppendPacked(change, path.size());
  change += path;
  change += edit == 2 ? "" : FromHex("03050700");
  ApplyJsonChanges(change, text);
  return text;
}

TEST(BinlogValueTest, TheSameBitsAreSignedOrNotAsTheColumnSays) {
  EXPECT_EQ(ValueText({{.type = kMedium}}, "809698"), "-6777216");
  EXPECT_EQ(ValueText({{.type = kMedium, .is_unsigned = true}}, "809698"), "10000000");
}

TEST(BinlogValueTest, ADecimalKeepsItsScaleAndOneZeroBeforeThePoint) {
  EXPECT_EQ(ValueText({{.type = kDecimal, .size = 14, .scale = 4}}, "810dfb38d204d2"),
            "1234567890.1234");
  EXPECT_EQ(ValueText({{.type = kDecimal, .size = 14, .scale = 4}}, "7ef204c72dfb2d"),
            "-1234567890.1234");
  EXPECT_EQ(ValueText({{.type = kDecimal, .size = 2, .scale = 2}}, "7a"), "-0.05");
}

TEST(BinlogValueTest, ANegativeTimeBorrowsFromItsSeconds) {
  EXPECT_EQ(ValueText({{.type = kTime, .scale = 2}}, "7fffffff"), "-00:00:00.01");
  EXPECT_EQ(ValueText({{.type = kTime, .scale = 2}}, "7fffff00"), "-00:00:01");
}

TEST(BinlogValueTest, AFixedBinaryGetsItsTrailingZerosBack) {
  EXPECT_EQ(ValueText({{.type = kChar, .size = 3}}, "01ab"), "\\xab0000");
}

TEST(BinlogValueTest, LabelsStandForTheirNumbers) {
  EXPECT_EQ(ValueText({{.type = kSet, .size = 1, .labels = {"a", "b", "c"}}}, "05"), "a,c");
  const ColumnCodec choice{{.type = kEnum, .size = 1, .labels = {"a"}}};
  EXPECT_EQ(ValueText(choice, "00"), "");
  EXPECT_THAT([&] { ValueText(choice, "02"); }, FailsWith(ErrorCode::kDamaged));
}

TEST(BinlogValueTest, AByteWithNoCharacterIsNeverReplaced) {
  Charset latin1("latin1", 1);
  latin1.Define("\xe9", "é");
  const ColumnCodec note{{.name = "note", .type = kVarChar, .size = 9}, Content::kText, &latin1};
  EXPECT_EQ(ValueText(note, "01e9"), "é");
  EXPECT_THAT([&] { ValueText(note, "0181"); },
              FailsWith(ErrorCode::kNotSupported, "column note of shop.items"));
}

TEST(BinlogJsonTest, MembersAreFoundByOffsetPastHoles) {
  // Two stale bytes lie between the key and its string.
  EXPECT_EQ(JsonText("00"
                     "0100"
                     "1000"
                     "0b000100"
                     "0c0e00"
                     "61"
                     "ffff"
                     "0178"),
            R"({"a": "x"})");
}

TEST(BinlogJsonTest, AWholeDoubleKeepsItsPoint) {
  EXPECT_EQ(JsonText("0b000000000000f03f"), "1.0");
}

TEST(BinlogJsonTest, AnArrayThatHoldsItselfIsDamage) {
  EXPECT_THAT(
      [] {
        JsonText(
            "02"
            "0100"
            "0700"
            "020000");
      },
      FailsWith(ErrorCode::kDamaged));
}

TEST(BinlogJsonTest, ChangesLeaveTheRestOfTheTextAsItWas) {
  const std::string text = R"({"b": [1.50, "],"], "a c": {}})";
  EXPECT_EQ(JsonChanged(text, 0, "$.b[last]"), R"({"b": [1.50, 7], "a c": {}})");
  EXPECT_EQ(JsonChanged(text, 1, "$.aa"), R"({"b": [1.50, "],"], "aa": 7, "a c": {}})");
  EXPECT_EQ(JsonChanged(text, 1, R"($."a c".k)"), R"({"b": [1.50, "],"], "a c": {"k": 7}})");
  EXPECT_EQ(JsonChanged(text, 2, "$.b"), R"({"a c": {}})");
  EXPECT_THAT([&] { JsonChanged(text, 0, "$.none"); }, FailsWith(ErrorCode::kDamaged));
}

}  // namespace
}  // namespace trailgate::mysql::binlog
