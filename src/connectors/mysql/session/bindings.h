#pragma once

#include <mysql.h>

#include <cstdint>
#include <string>

#include "model/column_type.h"
#include "model/value.h"

// Canonical text to and from the binary protocol. What is bound must not move.
namespace trailgate::mysql {

class BoundParameter {
 public:
  [[nodiscard]] MYSQL_BIND Bind(const Value& value, LogicalType type);

 private:
  std::string text_;
  std::uint64_t integer_ = 0;
  double real_ = 0;
};

class BoundResult {
 public:
  [[nodiscard]] MYSQL_BIND Bind(const MYSQL_FIELD& field, LogicalType type);

  // Of the row that has just been fetched. It lasts until the next call.
  [[nodiscard]] Value Read(MYSQL_STMT* statement, unsigned column);

 private:
  void MakeCanonical();

  LogicalType type_ = LogicalType::kOther;
  bool is_bits_ = false;
  std::string text_;
  double real_ = 0;
  unsigned long length_ = 0;
  my_bool is_null_ = 0;
};

[[nodiscard]] ColumnType TypeOfField(const MYSQL_FIELD& field);

}  // namespace trailgate::mysql
