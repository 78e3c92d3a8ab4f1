#include "connectors/mysql/types.h"

#include <charconv>
#include <map>
#include <optional>

#include "base/text.h"
#include "connectors/mysql/quoting.h"
#include "connectors/sql/tokens.h"

namespace trailgate::mysql {
namespace {

LogicalType LogicalTypeNamed(const std::string& name) {
  using enum LogicalType;
  static const std::map<std::string, LogicalType> types = {
      {"tinyint", kInteger}, {"smallint", kInteger},   {"mediumint", kInteger},
      {"int", kInteger},     {"bigint", kInteger},     {"year", kInteger},
      {"bit", kInteger},     {"decimal", kDecimal},    {"float", kFloat32},
      {"double", kFloat64},  {"char", kText},          {"varchar", kText},
      {"tinytext", kText},   {"text", kText},          {"mediumtext", kText},
      {"longtext", kText},   {"enum", kText},          {"set", kText},
      {"inet4", kText},      {"inet6", kText},         {"date", kDate},
      {"time", kTime},       {"datetime", kTimestamp}, {"timestamp", kTimestampTz},
      {"uuid", kUuid},       {"json", kJson},
  };
  const auto found = types.find(name);
  return found == types.end() ? kBinary : found->second;
}

// The number that follows the first `mark`.
std::optional<std::int32_t> NumberAfter(char mark, std::string_view native) {
  const std::size_t at = native.find(mark);
  std::int32_t number = 0;
  if (at == std::string_view::npos ||
      std::from_chars(native.data() + at + 1, native.data() + native.size(), number).ec !=
          std::errc()) {
    return std::nullopt;
  }
  return number;
}

}  // namespace

std::string BaseTypeName(std::string_view native) {
  return LowerCase(native.substr(0, native.find_first_of("( ")));
}

std::vector<std::string> LabelsOf(std::string_view native) {
  std::vector<std::string> labels;
  for (const sql::SqlToken& token : sql::Tokenize(native, kSqlDialect, {})) {
    if (token.kind == sql::SqlToken::Kind::kString) {
      labels.push_back(FromLiteral(token.text));
    }
  }
  return labels;
}

ColumnType ParseColumnType(std::string_view native) {
  const std::string name = BaseTypeName(native);
  ColumnType type{.logical = LogicalTypeNamed(name), .native = std::string(native)};
  const std::optional<std::int32_t> size = NumberAfter('(', native);
  if (name == "char" || name == "varchar") {
    type.length = size.value_or(1);
    type.padded = name == "char";
  } else if (name == "decimal") {
    type.length = size.value_or(10);
    type.scale = NumberAfter(',', native).value_or(0);
  } else if (name == "time" || name == "datetime" || name == "timestamp") {
    type.scale = size.value_or(0);
  }
  return type;
}

}  // namespace trailgate::mysql
