#include "connectors/sqlite/old_rows.h"

#include <fmt/core.h>

#include <algorithm>

#include "connectors/sqlite/capture/source_table.h"
#include "model/marked_value.h"

namespace trailgate::sqlite {

// SQLite adds only columns with a constant default to a table that has rows, and cannot alter that.
OldRows FindOldRows(const Database& database, const NewColumn& column) {
  const Transaction looking(database, Transaction::Mode::kRead);
  const std::string& name = column.table.name;
  const bool exists = database.CountRows("SELECT 1 FROM pragma_table_xinfo(?1) WHERE name = ?2",
                                         {name, column.name}) != 0;
  if (!exists) {
    return {};
  }
  if (column.shown_by == 0 && !database.HasRows(name)) {
    return {OldRows::Kind::kNone};
  }
  const SourceTable table = ReadSourceTable(database, name);
  const auto found = std::ranges::find(table.columns, column.name, &LoggedColumn::name);
  const SourceTable::ColumnRules& rules = table.rules.at(found - table.columns.begin());
  if (rules.generated) {
    return {OldRows::Kind::kComputed};
  }
  if (!column.is_surely_new) {
    return {};
  }
  Statement query(database, "SELECT " + (rules.default_sql.empty() ? "NULL" : rules.default_sql));
  Storage storage;
  const Value value = query.Next() ? CanonicalValue(query, 0, found->Form(), storage) : Value();
  if (!value.HasText()) {
    return {OldRows::Kind::kAlike};
  }
  return ReadMark(value.Text()) ? OldRows()
                                : OldRows{OldRows::Kind::kAlike, std::string(value.Text())};
}

}  // namespace trailgate::sqlite
