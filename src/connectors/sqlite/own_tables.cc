#include "connectors/sqlite/own_tables.h"

#include <fmt/core.h>

#include <algorithm>

#include "connectors/sql/conflict_table.h"
#include "connectors/sql/load_table.h"
#include "connectors/sql/path_table.h"

namespace trailgate::sqlite {

bool OwnTable::Exists() const {
  return database_.CountRows(
             fmt::format("SELECT 1 FROM pragma_table_info(?1) WHERE name IN {}", marks_),
             {name_.name}) == std::ranges::count(marks_, ',') + 1;
}

bool OwnTable::Provide(std::string_view body) const {
  database_.Execute(fmt::format("CREATE TABLE IF NOT EXISTS {} ({})", Sql(), body));
  return Exists();
}

void OwnTable::DropIfEmpty() const {
  if (Exists() && !database_.HasRows(name_.name)) {
    database_.Execute("DROP TABLE " + Sql());
  }
}

bool IsOwnTable(const Database& database, const std::string& name) {
  const auto has = [&](std::string_view marks) {
    return OwnTable(database, {.name = name}, marks).Exists();
  };
  return has(sql::kLoadTableMarks) || has(sql::kConflictTableMarks) || has(sql::kPathTableMarks);
}

std::set<std::string> TablesThatMayBeOwn(const Database& database) {
  Statement found(database,
                  "SELECT name FROM sqlite_schema WHERE type = 'table' AND (sql LIKE '%group_key%' "
                  "OR sql LIKE '%decided_by%' OR sql LIKE '%note_owner%')");
  std::set<std::string> names;
  while (found.Next()) {
    names.insert(found.Text(0));
  }
  return names;
}

}  // namespace trailgate::sqlite
