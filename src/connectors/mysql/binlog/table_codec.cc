#include "connectors/mysql/binlog/table_codec.h"

#include <fmt/format.h>

#include <array>

#include "base/error.h"
#include "base/text.h"
#include "connectors/mysql/types.h"
#include "connectors/sql/type_table.h"

namespace trailgate::mysql::binlog {
namespace {

constexpr auto kLongPrefixes = std::to_array<std::string_view>({"", "tiny", "", "medium", "long"});
constexpr auto kShapeNames =
    std::to_array<std::string_view>({"geometry", "point", "linestring", "polygon", "multipoint",
                                     "multilinestring", "multipolygon", "geometrycollection"});

bool IsOldTemporal(StoredType type) {
  using enum StoredType;
  return type == kOldTime || type == kOldDateTime || type == kOldTimestamp;
}

std::string WithScale(std::string_view name, const ColumnCodec& column) {
  return column.scale == 0 ? std::string(name) : fmt::format("{}({})", name, column.scale);
}

std::string WithLabels(std::string_view name, const ColumnCodec& column) {
  std::vector<std::string> quoted;
  quoted.reserve(column.labels.size());
  for (const std::string& label : column.labels) {
    quoted.push_back(Quoted(label, '\''));
  }
  return fmt::format("{}({})", name, fmt::join(quoted, ","));
}

std::string SpellString(const ColumnCodec& column) {
  using enum StoredType;
  const bool is_text = column.content == Content::kText;
  if (column.type == kBlob || column.type == kCompressedBlob) {
    return fmt::format("{}{}", kLongPrefixes.at(column.size), is_text ? "text" : "blob");
  }
  // A compressed value has a byte in front.
  const std::uint32_t bytes = column.size - (column.type == kCompressedVarChar ? 1 : 0);
  return fmt::format("{}{}({})", column.type == kChar ? "" : "var", is_text ? "char" : "binary",
                     is_text ? bytes / column.charset->Widest() : bytes);
}

// As the catalog would, but for what the log does not record.
std::string Spell(const ColumnCodec& column) {
  using enum StoredType;
  const std::string sign = column.is_unsigned ? " unsigned" : "";
  switch (column.type) {
    case kTiny:
      return "tinyint" + sign;
    case kShort:
      return "smallint" + sign;
    case kMedium:
      return "mediumint" + sign;
    case kLong:
      return "int" + sign;
    case kLongLong:
      return "bigint" + sign;
    case kFloat:
      return "float" + sign;
    case kDouble:
      return "double" + sign;
    case kDecimal:
      return fmt::format("decimal({},{}){}", column.size, column.scale, sign);
    case kBit:
      return fmt::format("bit({})", column.size);
    case kYear:
      return "year";
    case kDate:
      return "date";
    case kTime:
    case kOldTime:
      return WithScale("time", column);
    case kDateTime:
    case kOldDateTime:
      return WithScale("datetime", column);
    case kTimestamp:
    case kOldTimestamp:
      return WithScale("timestamp", column);
    case kEnum:
      return WithLabels("enum", column);
    case kSet:
      return WithLabels("set", column);
    case kJson:
      return "json";
    case kVector:
      return "vector";
    case kGeometry:
      return std::string(kShapeNames.at(column.shape % kShapeNames.size()));
    default:
      return SpellString(column);
  }
}

// Whether the catalog's type is `logged`, with more detail.
bool Refines(std::string declared, const std::string& logged) {
  const std::string name = BaseTypeName(declared);
  if (name == "uuid" || name == "inet6" || name == "inet4") {
    return logged == (name == "inet4" ? "binary(4)" : "binary(16)");
  }
  declared.resize(std::min({declared.find(" zerofill"), declared.find(" /*"), declared.size()}));
  if (logged.find('(') == std::string::npos && !name.starts_with("time") && name != "datetime") {
    return logged == name + (declared.ends_with(" unsigned") ? " unsigned" : "");
  }
  return declared == logged;
}

// The log does not say how wide these values are, and a wrong guess would shift the whole row.
std::uint8_t OldTemporalScale(const ColumnCodec& column, const std::string& declared,
                              const TableName& table) {
  if (declared.find("mariadb-5.3") == std::string::npos ||
      BaseTypeName(declared) != Spell(column)) {
    throw Error(
        ErrorCode::kNotSupported,
        fmt::format("column {} of {} was logged in the time format of MariaDB 5.3, and has "
                    "since been changed, so that its old values cannot be read",
                    column.name, ToString(table)),
        "leave the table out with TABLEEXCLUDE until Extract has caught up, then reload it");
  }
  return static_cast<std::uint8_t>(std::clamp(sql::ReadMysqlType(declared).scale, 0, 6));
}

void ConvertLabels(ColumnCodec& column, const TableName& table) {
  Storage storage;
  TextArena arena(storage);
  for (std::string& label : column.labels) {
    const std::optional<Value> converted = column.charset->Convert(label, arena);
    if (!converted) {
      throw NotInUnicode(*column.charset, column.name, table);
    }
    label = converted->Text();
  }
}

// Completes `column`, and returns its type.
ColumnType Settle(ColumnCodec& column, const TableFacts& facts) {
  if (column.collation != 0) {
    column.charset = &facts.charset_of(column.collation);
    column.content = column.charset->IsBinary() ? Content::kBytes : Content::kText;
    ConvertLabels(column, facts.listed.name);
  }
  const auto found = facts.declared_types.find(column.name);
  const std::string declared = found == facts.declared_types.end() ? "" : found->second;
  if (facts.is_mariadb && IsOldTemporal(column.type)) {
    column.scale = OldTemporalScale(column, declared, facts.listed.name);
  }
  const std::string logged = Spell(column);
  const std::string native = Refines(declared, logged) ? declared : logged;
  if (native == "uuid") {
    column.content = Content::kUuid;
  } else if (native.starts_with("inet")) {
    column.content = Content::kAddress;
  }
  return sql::ReadMysqlType(native);
}

}  // namespace

TableCodec MakeCodec(const LoggedTable& table, const TableFacts& facts) {
  if (table.columns.empty() || table.columns.front().name.empty()) {
    throw Error(ErrorCode::kNotSupported,
                fmt::format("a change to {} was logged without the names and signs of its columns",
                            ToString(table.name)),
                "SET GLOBAL binlog_row_metadata = FULL; then add the Extract again, and load its "
                "tables anew");
  }
  auto schema = std::make_shared<TableSchema>();
  schema->table = facts.listed;
  schema->is_ordered = true;
  schema->cascades = facts.cascades;
  TableCodec codec{.schema = schema};
  codec.columns.reserve(table.columns.size());
  for (const LoggedColumn& logged : table.columns) {
    codec.columns.push_back({logged});
    schema->columns.push_back({.name = logged.name,
                               .type = Settle(codec.columns.back(), facts),
                               .in_key = logged.in_key,
                               .logs_old_value = true});
  }
  // MariaDB makes these for unique indexes on long values.
  while (facts.is_mariadb && schema->columns.size() > 1 &&
         schema->columns.back().name.starts_with("DB_ROW_HASH_") &&
         !facts.declared_types.contains(schema->columns.back().name)) {
    schema->columns.pop_back();
  }
  return codec;
}

}  // namespace trailgate::mysql::binlog
