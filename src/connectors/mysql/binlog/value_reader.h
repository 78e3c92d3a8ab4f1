#pragma once

#include <string>

#include "connectors/mysql/binlog/bytes.h"
#include "connectors/mysql/binlog/table_codec.h"
#include "connectors/mysql/binlog/text_arena.h"

namespace trailgate::mysql::binlog {

// Turns the values of one table's row images into canonical text.
class ValueReader {
 public:
  // `scratch` is memory that may be used again from one value to the next.
  ValueReader(const TableName& table, TextArena& arena, std::string& scratch)
      : table_(table), arena_(arena), scratch_(scratch) {}

  [[nodiscard]] Value Read(const ColumnCodec& column, Bytes& in);

  // A JSON value that is logged as its difference from `before`.
  [[nodiscard]] Value ReadChanged(const ColumnCodec& column, Bytes& in, Value before);

 private:
  Value ReadInteger(const ColumnCodec& column, std::uint64_t bits, std::size_t width);
  Value ReadString(const ColumnCodec& column, std::string_view bytes);
  Value ReadLabels(const ColumnCodec& column, std::uint64_t number);
  char* Scalar() { return arena_.Reserve(kMostScalarBytes); }

  const TableName& table_;
  TextArena& arena_;
  std::string& scratch_;
};

}  // namespace trailgate::mysql::binlog
