#pragma once

#include <string>
#include <string_view>

#include "expr/context.h"
#include "mapping/change_failure.h"

namespace trailgate {

// A row, a truncated table or a schema change, at its place in the stream.
struct SourceChange {
  // For a truncate it has only its schema, tokens and user. A schema change is `place.ddl`.
  RowRecord row;
  bool is_truncate = false;
  ChangeContext place;
};

[[nodiscard]] SourceChange TruncateOf(const TruncatedTable& table, const ChangeContext& place);

// INSERT, UPDATE, DELETE, TRUNCATE or DDL.
[[nodiscard]] std::string_view OperationWord(const SourceChange& change);

// One line: "DELETE of shop.orders (id = 7), CSN 120".
[[nodiscard]] std::string NameChange(const SourceChange& change);

// Lines of SQL comment that start with `heading`, and hold every value whole.
[[nodiscard]] std::string DescribeChange(std::string_view heading, const SourceChange& change);

// An entry of the discard file. `sql` would apply the change; it may be empty.
[[nodiscard]] std::string DiscardEntry(std::string_view heading, const SourceChange& change,
                                       const ChangeFailure* failure, std::string_view sql);

}  // namespace trailgate
