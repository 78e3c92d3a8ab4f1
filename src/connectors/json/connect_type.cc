#include "connectors/json/connect_type.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "base/text.h"
#include "model/money.h"

namespace trailgate::json {
namespace {

using Kind = ConnectType::Kind;

struct KindName {
  Kind kind;
  std::string_view literal;
  std::string_view semantic;
};

constexpr auto kKindNames = std::to_array<KindName>({
    {Kind::kBoolean, "boolean"},
    {Kind::kBit, "boolean"},
    {Kind::kBitString, "bytes", "io.debezium.data.Bits"},
    {Kind::kBitNumber, "bytes", "io.debezium.data.Bits"},
    {Kind::kYear, "int32", "io.debezium.time.Year"},
    {Kind::kInt16, "int16"},
    {Kind::kInt32, "int32"},
    {Kind::kInt64, "int64"},
    {Kind::kFloat32, "float"},
    {Kind::kFloat64, "double"},
    {Kind::kString, "string"},
    {Kind::kJson, "string", "io.debezium.data.Json"},
    {Kind::kUuid, "string", "io.debezium.data.Uuid"},
    {Kind::kXml, "string", "io.debezium.data.Xml"},
    {Kind::kBytes, "bytes"},
    {Kind::kDecimal, "bytes", "org.apache.kafka.connect.data.Decimal"},
    {Kind::kVariableDecimal, "struct", "io.debezium.data.VariableScaleDecimal"},
    {Kind::kMoney, "bytes", "org.apache.kafka.connect.data.Decimal"},
    {Kind::kDate, "int32", "io.debezium.time.Date"},
    {Kind::kMilliTime, "int32", "io.debezium.time.Time"},
    {Kind::kMicroTime, "int64", "io.debezium.time.MicroTime"},
    {Kind::kZonedTime, "string", "io.debezium.time.ZonedTime"},
    {Kind::kMilliTimestamp, "int64", "io.debezium.time.Timestamp"},
    {Kind::kMicroTimestamp, "int64", "io.debezium.time.MicroTimestamp"},
    {Kind::kZonedTimestamp, "string", "io.debezium.time.ZonedTimestamp"},
    {Kind::kDuration, "int64", "io.debezium.time.MicroDuration"},
});

struct NativeName {
  std::string_view name;
  LogicalType logical;
};

// An array's type says what its elements are only by name.
constexpr auto kElementNames = std::to_array<NativeName>({
    {"boolean", LogicalType::kBoolean},
    {"smallint", LogicalType::kInteger},
    {"integer", LogicalType::kInteger},
    {"bigint", LogicalType::kInteger},
    {"oid", LogicalType::kInteger},
    {"numeric", LogicalType::kDecimal},
    {"real", LogicalType::kFloat32},
    {"double precision", LogicalType::kFloat64},
    {"bytea", LogicalType::kBinary},
    {"date", LogicalType::kDate},
    {"time without time zone", LogicalType::kTime},
    {"timestamp without time zone", LogicalType::kTimestamp},
    {"timestamp with time zone", LogicalType::kTimestampTz},
    {"uuid", LogicalType::kUuid},
    {"json", LogicalType::kJson},
    {"jsonb", LogicalType::kJson},
});

// "time with time zone" for "time(3) with time zone".
std::string WithoutModifiers(std::string_view native) {
  const std::size_t open = native.find('(');
  const std::size_t close = native.find(')');
  if (open >= close || close == std::string_view::npos) {
    return LowerCase(native);
  }
  return LowerCase(native.substr(0, open)) + LowerCase(native.substr(close + 1));
}

ColumnType ElementTypeOf(std::string_view native) {
  ColumnType type{.native = std::string(native.substr(0, native.find('[')))};
  const std::string name = WithoutModifiers(type.native);
  const auto* const known = std::ranges::find(kElementNames, name, &NativeName::name);
  type.logical = known == kElementNames.end() ? LogicalType::kOther : known->logical;
  const auto read_after = [&](char mark, std::int32_t& number) {
    if (const std::size_t at = native.find(mark); at != std::string_view::npos) {
      std::from_chars(native.begin() + at + 1, native.end(), number);
    }
  };
  if (type.logical == LogicalType::kDecimal) {
    read_after('(', type.length);
    read_after(',', type.scale);
  } else {
    read_after('(', type.scale);
  }
  return type;
}

// 0 unless the type is bit(n).
std::int32_t BitsOf(const ColumnType& type) {
  constexpr std::string_view kOpening = "bit(";
  const std::string_view native = type.native;
  std::int32_t bits = 0;
  if (!type.loose && native.starts_with(kOpening)) {
    std::from_chars(native.begin() + kOpening.size(), native.end(), bits);
  }
  return bits;
}

Kind IntegerKind(const ColumnType& type) {
  const std::string name = type.loose ? "" : WithoutModifiers(type.native);
  const bool is_unsigned = name.find("unsigned") != std::string::npos;
  const std::string word = name.substr(0, name.find(' '));
  if (word == "year") {
    return Kind::kYear;
  }
  if (word == "tinyint" || (word == "smallint" && !is_unsigned)) {
    return Kind::kInt16;
  }
  const bool is_int = (word == "integer" || word == "int") && !is_unsigned;
  return is_int || word == "smallint" || word == "mediumint" ? Kind::kInt32 : Kind::kInt64;
}

Kind OtherKind(const ColumnType& type, Format::Quote quote) {
  const std::string name = WithoutModifiers(type.native);
  if (name == "interval" || name.starts_with("interval ")) {
    return Kind::kDuration;
  }
  if (name == "time with time zone") {
    return Kind::kZonedTime;
  }
  if (name == "money" && quote == Format::Quote::kNothing) {
    return Kind::kMoney;
  }
  return name == "xml" ? Kind::kXml : Kind::kString;
}

Kind DecimalKind(const ColumnType& type, Format::Quote quote) {
  if (quote != Format::Quote::kNothing) {
    return Kind::kString;
  }
  return type.scale == ColumnType::kUnlimited ? Kind::kVariableDecimal : Kind::kDecimal;
}

Kind KindOf(const ColumnType& type, Format::Quote quote) {
  if (BitsOf(type) == 1) {
    return Kind::kBit;
  }
  if (BitsOf(type) > 1) {
    return type.logical == LogicalType::kOther ? Kind::kBitString : Kind::kBitNumber;
  }
  const bool has_millis = type.scale <= 3;
  switch (type.logical) {
    case LogicalType::kOther:
      return OtherKind(type, quote);
    case LogicalType::kBoolean:
      return Kind::kBoolean;
    case LogicalType::kInteger:
      return quote == Format::Quote::kNumbers ? Kind::kString : IntegerKind(type);
    case LogicalType::kDecimal:
      return DecimalKind(type, quote);
    case LogicalType::kFloat32:
      return Kind::kFloat32;
    case LogicalType::kFloat64:
      return Kind::kFloat64;
    case LogicalType::kBinary:
      return Kind::kBytes;
    case LogicalType::kDate:
      return Kind::kDate;
    case LogicalType::kTime:
      // MySQL's is always in microseconds.
      return has_millis && type.native.ends_with("zone") ? Kind::kMilliTime : Kind::kMicroTime;
    case LogicalType::kTimestamp:
      return has_millis ? Kind::kMilliTimestamp : Kind::kMicroTimestamp;
    case LogicalType::kTimestampTz:
      return Kind::kZonedTimestamp;
    case LogicalType::kUuid:
      return Kind::kUuid;
    case LogicalType::kJson:
      return Kind::kJson;
    default:
      return Kind::kString;
  }
}

std::string ScalarMembers(const ConnectType& type, bool is_optional) {
  const KindName& names = *std::ranges::find(kKindNames, type.kind, &KindName::kind);
  std::string text = fmt::format(R"("type":"{}",)", names.literal);
  if (type.kind == Kind::kVariableDecimal) {
    text += R"("fields":[{"type":"int32","optional":false,"field":"scale"},)"
            R"({"type":"bytes","optional":false,"field":"value"}],)";
  }
  text += fmt::format(R"("optional":{})", is_optional);
  if (!names.semantic.empty()) {
    text += fmt::format(R"(,"name":"{}","version":1)", names.semantic);
  }
  if (type.kind == Kind::kBitString || type.kind == Kind::kBitNumber) {
    text += fmt::format(R"(,"parameters":{{"length":"{}"}})", type.precision);
  }
  if (type.kind == Kind::kDecimal || type.kind == Kind::kMoney) {
    text += fmt::format(R"(,"parameters":{{"scale":"{}")", type.scale);
    if (type.precision != ColumnType::kUnlimited) {
      text += fmt::format(R"(,"connect.decimal.precision":"{}")", type.precision);
    }
    text += '}';
  }
  return text;
}

}  // namespace

ConnectType ConnectTypeOf(const ColumnType& type, Format::Quote quote) {
  const bool is_array = type.logical == LogicalType::kOther && type.native.ends_with("[]");
  const ColumnType element = is_array ? ElementTypeOf(type.native) : type;
  const Kind kind = KindOf(element, quote);
  return {
      .kind = kind,
      .is_array = is_array,
      .delimiter = element.native == "box" ? ';' : ',',
      .precision = BitsOf(element) > 0 ? BitsOf(element) : element.length,
      .scale = kind == Kind::kMoney && !IsRescaledMoney(element) ? kUsualMoneyScale : element.scale,
      .is_loose = type.loose};
}

std::string SchemaMembers(const ConnectType& type, bool is_optional) {
  if (!type.is_array) {
    return ScalarMembers(type, is_optional);
  }
  return fmt::format(R"("type":"array","items":{{{}}},"optional":{})", ScalarMembers(type, true),
                     is_optional);
}

}  // namespace trailgate::json
