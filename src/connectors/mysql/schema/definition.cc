#include "connectors/mysql/schema/definition.h"

#include "base/text.h"
#include "model/number_text.h"

namespace trailgate::mysql {
namespace {

// Empty if no other engine could say the same.
std::optional<TableDefinition::Default> PortableDefault(const CatalogColumn& column) {
  using enum TableDefinition::Default::Kind;
  std::string text = column.default_text.value_or("");
  if (!column.default_text || (column.default_is_sql && text == "NULL")) {
    return TableDefinition::Default();
  }
  if (column.default_is_sql && LowerCase(text).starts_with("current_timestamp")) {
    return TableDefinition::Default{kCurrentTime};
  }
  if (column.default_is_sql && !ParseNumber(text)) {
    if (!text.starts_with('\'') || sql::Tokenize(text, kSqlDialect, {}).size() != 1) {
      return std::nullopt;
    }
    text = FromLiteral(text);
  }
  const LogicalType type = column.type.logical;
  const bool has_date = type == LogicalType::kDate || type == LogicalType::kTimestamp ||
                        type == LogicalType::kTimestampTz;
  if (type == LogicalType::kBinary || (type == LogicalType::kInteger && !ParseNumber(text)) ||
      (has_date && text.find("-00") != std::string::npos)) {
    return std::nullopt;
  }
  return TableDefinition::Default{kValue, text + (type == LogicalType::kTimestampTz ? "+00" : "")};
}

}  // namespace

void DefineColumn(const CatalogColumn& column, TableDefinition& table) {
  const std::optional<TableDefinition::Default> given = PortableDefault(column);
  table.columns.push_back({.name = column.name,
                           .type = column.type,
                           .nullable = column.nullable,
                           .default_value = given.value_or(TableDefinition::Default()),
                           .auto_increment = column.auto_increment,
                           .generated = column.generated});
  if (!given) {
    table.unportable.push_back("the default of " + column.name);
  }
  if (column.follows_clock) {
    table.unportable.push_back("ON UPDATE of " + column.name);
  }
  if (column.generated) {
    table.unportable.push_back("the expression of " + column.name);
  }
}

}  // namespace trailgate::mysql
