#pragma once

#include <string>

#include "connectors/mysql/binlog/charset.h"
#include "model/column_type.h"

namespace trailgate::mysql {

// How to ask for a column in SQL so that its values come out as the log gives them. The session
// must leave results in their own character sets.
class SelectedColumn {
 public:
  // `charset` may be null, and otherwise outlives it.
  SelectedColumn(std::string name, const std::string& native, const binlog::Charset* charset);

  [[nodiscard]] std::string Sql() const;

  [[nodiscard]] Value Canonical(Value sent, const TableName& table, binlog::TextArena& arena) const;

 private:
  std::string name_;
  ColumnType type_;
  const binlog::Charset* charset_;
};

// Whether the server finds and orders values of this type by the literals below.
[[nodiscard]] bool HasExactLiterals(const ColumnType& type);
[[nodiscard]] std::string KeyLiteral(const ColumnType& type, std::string_view canonical);

}  // namespace trailgate::mysql
