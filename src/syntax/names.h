#pragma once

#include <string_view>
#include <vector>

#include "model/pattern.h"
#include "syntax/cursor.h"

namespace trailgate {

// One name, which may hold wildcards. `what` is for the error, such as "a schema name".
[[nodiscard]] Name ParseName(Cursor& cursor, std::string_view what);

// [schema.]table, or "schema.table" quoted whole, which counts as two unquoted parts.
[[nodiscard]] TablePattern ParseTablePattern(Cursor& cursor);

// [[catalog.]schema.]table. A catalog is left out of the result, and its refusal added to
// `unbuilt`.
[[nodiscard]] TablePattern ParseTablePattern(Cursor& cursor, std::vector<Error>& unbuilt);

// [schema.]table, without wildcards.
[[nodiscard]] TablePattern ParseSingleTable(Cursor& cursor);

// A schema's name, as the pattern for all its tables.
[[nodiscard]] TablePattern ParseSchemaPattern(Cursor& cursor);

// A column's name, without wildcards.
[[nodiscard]] Name ParseColumnName(Cursor& cursor);

// (column, ...)
[[nodiscard]] std::vector<Name> ParseColumnList(Cursor& cursor);

// The pattern that names this table and no other, with quotes only where they are needed.
[[nodiscard]] TablePattern PatternFor(const TableName& table);

// Text that ParseTablePattern() reads back as `pattern`, whatever characters it holds.
[[nodiscard]] std::string Spelling(const TablePattern& pattern);

}  // namespace trailgate
