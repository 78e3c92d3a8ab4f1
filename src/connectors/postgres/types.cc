#include "connectors/postgres/types.h"

#include <algorithm>
#include <array>

#include "connectors/postgres/connection.h"
#include "model/money.h"

namespace trailgate::postgres {
namespace {

constexpr Oid kName = 19;
constexpr Oid kText = 25;
constexpr Oid kMoney = 790;
constexpr Oid kMoneyArray = 791;
constexpr Oid kInterval = 1186;
constexpr Oid kTimeWithZone = 1266;
constexpr Oid kPaddedText = 1042;
// Lengths in a type modifier include the four-byte header of a value.
constexpr std::int32_t kHeaderBytes = 4;
constexpr std::int32_t kSecondsScale = 6;

struct BuiltInType {
  Oid id;
  LogicalType logical;
};

// The widest of each kind comes first.
constexpr std::array<BuiltInType, 20> kBuiltInTypes = {{
    {kText, LogicalType::kText},       {kName, LogicalType::kText},
    {kPaddedText, LogicalType::kText}, {1043, LogicalType::kText},
    {16, LogicalType::kBoolean},       {17, LogicalType::kBinary},
    {20, LogicalType::kInteger},       {21, LogicalType::kInteger},
    {23, LogicalType::kInteger},       {26, LogicalType::kInteger},
    {3802, LogicalType::kJson},        {114, LogicalType::kJson},
    {700, LogicalType::kFloat32},      {701, LogicalType::kFloat64},
    {1082, LogicalType::kDate},        {1083, LogicalType::kTime},
    {1114, LogicalType::kTimestamp},   {1184, LogicalType::kTimestampTz},
    {1700, LogicalType::kDecimal},     {2950, LogicalType::kUuid},
}};

}  // namespace

LogicalType LogicalTypeOf(Oid type) {
  const auto* const known = std::ranges::find(kBuiltInTypes, type, &BuiltInType::id);
  return known == kBuiltInTypes.end() ? LogicalType::kOther : known->logical;
}

Oid TypeIdFor(LogicalType logical) {
  const auto* const known = std::ranges::find(kBuiltInTypes, logical, &BuiltInType::logical);
  return known == kBuiltInTypes.end() ? kText : known->id;
}

ColumnType ReadColumnType(const ResultRow& row) {
  ColumnType type{.logical = LogicalTypeOf(row.Id("base_id")), .native = row.Text("native_type")};
  const auto modifier = static_cast<std::int32_t>(row.Integer("base_modifier"));
  switch (type.logical) {
    case LogicalType::kText:
      type.padded = row.Id("base_id") == kPaddedText;
      if (row.Id("base_id") == kName) {
        type.length = 63;
      } else if (modifier >= kHeaderBytes) {
        type.length = modifier - kHeaderBytes;
      }
      break;
    case LogicalType::kDecimal:
      if (modifier >= kHeaderBytes) {
        // The precision is in the high half, and the scale a signed number in the low 11 bits.
        type.length = (modifier - kHeaderBytes) >> 16;
        type.scale = (((modifier - kHeaderBytes) & 0x7FF) ^ 0x400) - 0x400;
      }
      break;
    case LogicalType::kTime:
    case LogicalType::kTimestamp:
    case LogicalType::kTimestampTz:
      type.scale = modifier >= 0 ? modifier : kSecondsScale;
      break;
    case LogicalType::kOther:
      if (row.Id("base_id") == kMoney) {
        type.scale = kUsualMoneyScale;
      } else if (row.Id("base_id") == kTimeWithZone || row.Id("base_id") == kInterval) {
        // An interval's modifier has its fields in the high half.
        type.scale = std::min(modifier & 0xFFFF, kSecondsScale);
      }
      break;
    default:
      break;
  }
  return type;
}

ColumnType ReadColumnType(const ResultRow& row, Connection& connection) {
  ColumnType type = ReadColumnType(row);
  if (row.Id("base_id") != kMoney && row.Id("base_id") != kMoneyArray) {
    return type;
  }
  // NULL brings back the setting that the login had before it was pinned.
  const Result result = connection.Execute(R"(
    SELECT pg_catalog.set_config('lc_monetary', NULL, true),
           pg_catalog.scale(0::pg_catalog.money::pg_catalog.numeric) AS scale,
           pg_catalog.set_config('lc_monetary', 'C', true))");
  if (const auto scale = result.First().Integer("scale"); scale != kUsualMoneyScale) {
    type.length = kRescaledMoneyLength;
    type.scale = static_cast<std::int32_t>(scale);
  }
  return type;
}

bool HasOneTextPerValue(const ResultRow& row) {
  const ColumnType type = ReadColumnType(row);
  switch (type.logical) {
    case LogicalType::kOther:
    case LogicalType::kFloat32:
    case LogicalType::kFloat64:
    case LogicalType::kJson:
      return false;
    case LogicalType::kDecimal:
      return type.scale != ColumnType::kUnlimited;
    case LogicalType::kText:
      return row.Id("base_id") != kPaddedText || type.length != ColumnType::kUnlimited;
    default:
      return true;
  }
}

std::string_view IsGeneratedSql(int server_version) {
  return server_version >= 120000 ? "a.attgenerated <> ''" : "false";
}

}  // namespace trailgate::postgres
