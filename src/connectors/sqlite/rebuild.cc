#include "connectors/sqlite/rebuild.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "connectors/sql/links.h"
#include "connectors/sql/object_names.h"
#include "connectors/sql/refusals.h"
#include "connectors/sqlite/create_sql.h"
#include "connectors/sqlite/table_text.h"
#include "connectors/sqlite/tables.h"

namespace trailgate::sqlite {

Rebuild::Rebuild(const Database& database, const sql::PresentTable& table,
                 const sql::Alteration& change)
    : database_(database), table_(table), change_(change), interim_(change.after) {
  for (std::size_t place = 0; place < change.columns.size(); ++place) {
    const sql::Alteration::Column& how = change.columns[place];
    TableDefinition::Column& column = interim_.columns[place];
    if (how.was != nullptr) {
      column.name = how.was->name;
      continue;
    }
    std::optional<SqlValue> value = SqlValue();
    if (how.old_rows && change.has_rows) {
      value = StoredValue(*how.old_rows, column.type.logical, AffinityOf(how.type_sql, false));
    }
    if (!value) {
      throw sql::UnfitOldRows(column.name, how.type_sql);
    }
    values_.push_back(*value);
    if (FindName({column.name}, NamesOf(table.columns))) {
      column.name = sql::SpareName("trailgate_new", column.name);
    }
  }
}

std::vector<std::string> Rebuild::Statements(const std::vector<std::string>& gone) const {
  const std::string& name = table_.name.name;
  std::vector<std::string> statements;
  if (!IsNeeded()) {
    for (std::size_t place = 0; place < change_.columns.size(); ++place) {
      if (change_.columns[place].was == nullptr) {
        statements.push_back(
            fmt::format("ALTER TABLE {} ADD COLUMN {}", QuotedName(name),
                        ColumnSql(interim_.columns[place], change_.columns[place].type_sql)));
      }
    }
    return statements;
  }
  const std::string aside = sql::SpareName("trailgate_old", name);
  statements = {std::string(kLegacyRenamesSql),
                fmt::format("ALTER TABLE {} RENAME TO {}", QuotedName(name), QuotedName(aside)),
                std::string(kUsualRenamesSql), CreateSql()};
  if (UpperCase(statements.back()).find("AUTOINCREMENT") != std::string::npos &&
      database_.CountRows("SELECT 1 FROM sqlite_schema WHERE name = 'sqlite_sequence'") != 0) {
    statements.push_back(fmt::format("UPDATE sqlite_sequence SET name = {} WHERE name = {}",
                                     Quoted(name, '\''), Quoted(aside, '\'')));
  }
  statements.push_back(CopySql(aside));
  statements.push_back("DROP TABLE " + QuotedName(aside));
  for (Statement parts(database_,
                       "SELECT name, sql FROM sqlite_schema WHERE tbl_name = ?1 COLLATE NOCASE "
                       "AND type IN ('index', 'trigger') AND sql NOTNULL ORDER BY rowid",
                       {name});
       parts.Next();) {
    if (std::ranges::count(gone, parts.Text(0)) == 0) {
      statements.push_back(parts.Text(1));
    }
  }
  return statements;
}

std::vector<sql::Alteration::Rename> Rebuild::Renames() const {
  std::vector<sql::Alteration::Rename> renames;
  for (std::size_t place = 0; place < interim_.columns.size(); ++place) {
    if (interim_.columns[place].name != change_.after.columns[place].name) {
      renames.push_back({interim_.columns[place].name, change_.after.columns[place].name});
    }
  }
  return sql::OneByOne(std::move(renames));
}

// The rows that a column is added to read as its default. A float's digits may not be read exactly.
bool Rebuild::CanBeAdded(std::size_t column) const {
  const TableDefinition::Column& added = interim_.columns[column];
  const std::optional<std::string>& old_rows = change_.columns[column].old_rows;
  const bool is_exact = AffinityOf(change_.columns[column].type_sql, false) != Affinity::kReal &&
                        added.type.logical != LogicalType::kAny &&
                        !DefaultClause(change_.Filled(column)).empty();
  return !change_.has_rows ||
         (DefaultClause(added) == DefaultClause(change_.Filled(column)) && (!old_rows || is_exact));
}

// What follows its name. Empty if that stays as it is.
std::optional<std::string> Rebuild::Redefined(const sql::PresentTable::Column& was) const {
  sql::ColumnText text(was.sql, kSqlDialect);
  const std::string before = text.Sql();
  if (DropsPrimaryKey()) {
    text.Remove({"primary"});
  }
  if (const std::optional<std::size_t> place = change_.PlaceOf(was.name)) {
    const sql::Alteration::Column& how = change_.columns[*place];
    const TableDefinition::Column& column = interim_.columns[*place];
    if (how.retypes) {
      text.SetType(DeclaredTypeSql(how.type_sql));
    }
    if (column.nullable != was.nullable) {
      text.Remove({"not", "null"});
      text.Insert("not", column.nullable ? "" : " NOT NULL");
    }
    const std::string wanted = DefaultClause(column);
    if (how.sets_default &&
        !sql::IsSameDefault(was.default_sql,
                            sql::ColumnText(wanted, kSqlDialect).Argument("default"),
                            kSqlDialect)) {
      text.Remove({"default"});
      text.Insert("default", wanted);
    }
  } else {
    text.Remove({"unique"});
  }
  return text.Sql() == before ? std::nullopt : std::optional(text.Sql());
}

bool Rebuild::DropsPrimaryKey() const {
  return std::ranges::count(change_.dropped_parts, sql::PresentTable::Part::Kind::kPrimaryKey,
                            &sql::PresentTable::Part::kind) != 0;
}

bool Rebuild::IsNeeded() const {
  for (std::size_t place = 0; place < change_.columns.size(); ++place) {
    if (change_.columns[place].was == nullptr && !CanBeAdded(place)) {
      return true;
    }
  }
  return change_.adds_primary_key || !interim_.foreign_keys.empty() ||
         !change_.dropped_links.empty() ||
         std::ranges::any_of(change_.dropped_parts, &sql::PresentTable::Part::is_constraint) ||
         std::ranges::any_of(table_.columns,
                             [&](const auto& column) { return Redefined(column).has_value(); });
}

std::string Rebuild::CreateSql() const {
  TableText text = ReadTableText(database_, table_.name.name);
  std::vector<std::string> parts;
  parts.reserve(table_.columns.size());
  for (const sql::PresentTable::Column& was : table_.columns) {
    parts.push_back(QuotedName(was.name) +
                    Redefined(was).value_or(sql::ColumnText(was.sql, kSqlDialect).Sql()));
  }
  for (std::size_t place = 0; place < change_.columns.size(); ++place) {
    if (change_.columns[place].was == nullptr) {
      parts.push_back(ColumnSql(interim_.columns[place], change_.columns[place].type_sql));
    }
  }
  if (change_.adds_primary_key) {
    parts.push_back(
        fmt::format("PRIMARY KEY ({})", sql::QuotedColumns(interim_, interim_.primary_key)));
  }
  for (const TableText::Constraint& constraint : text.constraints) {
    const std::string& sql = constraint.sql;
    if (std::ranges::count(change_.dropped_parts, sql, &sql::PresentTable::Part::sql) == 0 &&
        std::ranges::count(change_.dropped_links, sql, &sql::PresentTable::Link::rules) == 0 &&
        (constraint.keyword != "primary" || !DropsPrimaryKey())) {
      parts.push_back(sql);
    }
  }
  for (const TableDefinition::ForeignKey& key : interim_.foreign_keys) {
    parts.push_back(ForeignKeySql(interim_, key, table_.name.name, key.parent.name));
  }
  text.without_rowid &= !interim_.primary_key.empty();
  return fmt::format("CREATE TABLE {} ({}){}", QuotedName(table_.name.name), fmt::join(parts, ", "),
                     text.OptionsSql());
}

std::string Rebuild::CopySql(const std::string& from) const {
  std::vector<std::string> columns;
  // Other tables may refer to the rows by it, as a full-text index does.
  const std::string rowid = ReadTable(database_, table_.name.name)->rowid_name;
  const std::vector<std::size_t>& key = interim_.primary_key;
  const bool key_is_rowid =
      key.size() == 1 && EqualsIgnoreCase(change_.columns[key.front()].type_sql, "INTEGER");
  if (!rowid.empty() && !key_is_rowid && !FindName({rowid}, NamesOf(interim_.columns))) {
    columns.push_back(rowid);
  }
  for (const sql::PresentTable::Column& was : table_.columns) {
    if (!was.generated) {
      columns.push_back(QuotedName(was.name));
    }
  }
  std::vector<std::string> values = columns;
  for (std::size_t place = 0; place < change_.columns.size(); ++place) {
    if (change_.columns[place].was == nullptr) {
      columns.push_back(QuotedName(interim_.columns[place].name));
      values.emplace_back("?");
    }
  }
  // A constraint's own ON CONFLICT could lose rows.
  return fmt::format("INSERT OR ABORT INTO {} ({}) SELECT {} FROM {}", QuotedName(table_.name.name),
                     fmt::join(columns, ", "), fmt::join(values, ", "), QuotedName(from));
}

}  // namespace trailgate::sqlite
