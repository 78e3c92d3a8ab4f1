#include "connectors/sqlite/result_value.h"

#include <sqlite3.h>

#include "base/text.h"
#include "connectors/sqlite/stored_value.h"

namespace trailgate::sqlite {

LogicalType DeclaredType(const std::string& declared) {
  const std::string name = UpperCase(declared);
  switch (AffinityOf(declared, false)) {
    case Affinity::kInteger:
      return LogicalType::kInteger;
    case Affinity::kText:
      return LogicalType::kText;
    case Affinity::kReal:
      return LogicalType::kFloat64;
    case Affinity::kNone:
      return name.empty() ? LogicalType::kOther : LogicalType::kBinary;
    default:
      break;
  }
  if (name.starts_with("BOOL")) {
    return LogicalType::kBoolean;
  }
  const bool is_decimal = name.starts_with("NUM") || name.starts_with("DEC");
  return is_decimal ? LogicalType::kDecimal : LogicalType::kOther;
}

std::vector<Column> ResultColumns(const Statement& statement) {
  std::vector<Column> columns(sqlite3_column_count(statement.Handle()));
  int index = 0;
  for (Column& column : columns) {
    const char* const declared = sqlite3_column_decltype(statement.Handle(), index);
    column.name = sqlite3_column_name(statement.Handle(), index++);
    column.type.native = declared == nullptr ? "" : declared;
    column.type.logical = DeclaredType(column.type.native);
  }
  return columns;
}

Value ResultValue(const Statement& statement, int column, LogicalType type, Storage& storage) {
  const int stored = sqlite3_column_type(statement.Handle(), column);
  if (stored == SQLITE_NULL) {
    return Value::Null();
  }
  if (stored == SQLITE_INTEGER && type == LogicalType::kBoolean) {
    return Value(statement.Integer(column) != 0 ? "t" : "f");
  }
  const std::string text = stored == SQLITE_FLOAT
                               ? RealText(sqlite3_column_double(statement.Handle(), column), type)
                               : statement.Text(column);
  const bool is_binary = stored == SQLITE_BLOB || type == LogicalType::kBinary;
  return Value(storage.Copy(is_binary ? "\\x" + ToHex(text) : text));
}

}  // namespace trailgate::sqlite
