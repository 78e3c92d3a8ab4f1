#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "connectors/json/format.h"
#include "model/column_type.h"

namespace trailgate::json {

// The type of Kafka Connect that Debezium gives a column, under its default settings.
struct ConnectType {
  enum class Kind : std::uint8_t {
    kBoolean,
    kBit,
    // From binary digits, and from a number.
    kBitString,
    kBitNumber,
    kYear,
    kInt16,
    kInt32,
    kInt64,
    kFloat32,
    kFloat64,
    kString,
    kJson,
    kUuid,
    kXml,
    kBytes,
    kDecimal,
    kVariableDecimal,
    kMoney,
    kDate,
    kMilliTime,
    kMicroTime,
    kZonedTime,
    kMilliTimestamp,
    kMicroTimestamp,
    kZonedTimestamp,
    kDuration,
  };

  Kind kind = Kind::kString;
  // Its values are arrays of that kind.
  bool is_array = false;
  // Between an array's elements. Those of box[] have commas of their own, without quotes.
  char delimiter = ',';
  // As in ColumnType.
  std::int32_t precision = ColumnType::kUnlimited;
  std::int32_t scale = ColumnType::kUnlimited;
  bool is_loose = false;
};

[[nodiscard]] ConnectType ConnectTypeOf(const ColumnType& type, Format::Quote quote);

// The members of its schema, without braces, in the order that Kafka's JsonConverter writes them.
[[nodiscard]] std::string SchemaMembers(const ConnectType& type, bool is_optional);

}  // namespace trailgate::json
