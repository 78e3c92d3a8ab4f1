#include "connectors/sqlite/translator.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "connectors/sql/links.h"
#include "connectors/sql/object_names.h"
#include "connectors/sql/type_table.h"
#include "connectors/sqlite/capture/change_log.h"
#include "connectors/sqlite/create_sql.h"
#include "connectors/sqlite/rebuild.h"
#include "connectors/sqlite/stored_value.h"
#include "connectors/sqlite/table_text.h"

namespace trailgate::sqlite {

std::optional<sql::PresentTable> SqliteTranslator::Read(const TableName& table) {
  return ReadPresentTable(database_, table.name);
}

bool SqliteTranslator::HasRow(const std::string& condition) {
  return database_.CountRows(fmt::format("SELECT 1 FROM {} WHERE {} LIMIT 1",
                                         QuotedName(Name().name), condition)) != 0;
}

bool SqliteTranslator::CanBeNamed(const std::string& /*name*/) const {
  return true;
}

void SqliteTranslator::ChooseTypes(const sql::PresentTable& /*table*/, sql::Alteration& change) {
  const std::vector<std::string> types = sql::ColumnTypesSql(change.after, Dialect::kSqlite);
  for (std::size_t place = 0; place < types.size(); ++place) {
    sql::Alteration::Column& how = change.columns[place];
    how.retypes =
        how.retypes && how.was != nullptr && !EqualsIgnoreCase(types[place], how.was->type.native);
    how.type_sql = how.was == nullptr || how.retypes ? types[place] : how.was->type.native;
  }
}

// A column turns what it is given into its own kind of value, where it can.
std::string SqliteTranslator::LossSql(const sql::Alteration& change, std::size_t column) const {
  const sql::Alteration::Column& how = change.columns[column];
  const Affinity affinity = AffinityOf(how.type_sql, false);
  const std::string name = QuotedName(how.was->name);
  if (affinity == Affinity::kNone || affinity == AffinityOf(how.was->type.native, false)) {
    return "";
  }
  if (affinity == Affinity::kText) {
    return fmt::format("typeof({0}) = 'real' AND CAST(CAST({0} AS TEXT) AS REAL) <> {0}", name);
  }
  return fmt::format(
      "CASE typeof({0}) WHEN 'text' THEN CAST(CAST({0} AS {1}) AS TEXT) <> {0} "
      "WHEN 'integer' THEN CAST({0} AS {1}) <> {0} END",
      name, affinity == Affinity::kReal ? "REAL" : "NUMERIC");
}

void SqliteTranslator::Create(const sql::Alteration& change) {
  Add(CreateTableSql({std::make_shared<TableDefinition>(change.after), Name()},
                     [](const TableDefinition::ForeignKey& key) { return key.parent.name; }));
  AddIndexes(change);
}

// As in MySQL, it has none of the model's foreign keys.
void SqliteTranslator::CreateLike(const sql::PresentTable& model) {
  const TableText text = ReadTableText(database_, model.name.name);
  std::vector<std::string> parts;
  parts.reserve(model.columns.size());
  for (const sql::PresentTable::Column& column : model.columns) {
    sql::ColumnText rest(column.sql, kSqlDialect);
    rest.Remove({"references"});
    parts.push_back(QuotedName(column.name) + rest.Sql());
  }
  for (const TableText::Constraint& constraint : text.constraints) {
    if (constraint.keyword != "foreign") {
      parts.push_back(constraint.sql);
    }
  }
  Add(fmt::format("CREATE TABLE {} ({}){}", QuotedName(Name().name), fmt::join(parts, ", "),
                  text.OptionsSql()));
  for (const sql::PresentTable::Part& part : model.parts) {
    if (!part.is_constraint) {
      AddIndex(sql::PartName(part.name, model.name.name, Name().name), part.unique, part.sql);
    }
  }
}

void SqliteTranslator::Drop(const sql::PresentTable& table) {
  Add("DROP TABLE " + QuotedName(table.name.name));
}

void SqliteTranslator::Alter(const sql::PresentTable& table, const sql::Alteration& change) {
  const std::string name = QuotedName(table.name.name);
  if (Given().empties) {
    Add("DELETE FROM " + name);
  }
  for (const sql::PresentTable::Part* const part : change.dropped_parts) {
    if (!part->is_constraint) {
      DropIndex(part->name);
    }
  }
  std::vector<sql::Alteration::RenamedIndex> renamed = change.renamed_indexes;
  std::erase_if(renamed, [](const auto& each) { return each.index->is_constraint; });
  for (const sql::Alteration::RenamedIndex& each : renamed) {
    DropIndex(each.index->name);
  }
  if (!change.dropped_columns.empty()) {
    DropCaptureTriggers();
  }
  const Rebuild rebuild(database_, table, change);
  values_ = rebuild.Values();
  for (std::string& statement : rebuild.Statements(gone_)) {
    Add(std::move(statement));
  }
  for (const auto& [index, new_name] : renamed) {
    AddIndex(sql::PartName(new_name, change.after.name.name, Name().name), index->unique,
             index->sql);
  }
  for (const std::string& column : change.dropped_columns) {
    Add(fmt::format("ALTER TABLE {} DROP COLUMN {}", name, QuotedName(column)));
  }
  for (const auto& [from, to] : rebuild.Renames()) {
    Add(fmt::format("ALTER TABLE {} RENAME COLUMN {} TO {}", name, QuotedName(from),
                    QuotedName(to)));
  }
  AddIndexes(change);
  if (change.new_name) {
    RenameTable(change.new_name->name);
  }
}

void SqliteTranslator::DropIndex(const std::string& name) {
  Add("DROP INDEX " + QuotedName(name));
  gone_.push_back(name);
}

// They name every column. An Extract of this file puts them back, and sends the table again.
void SqliteTranslator::DropCaptureTriggers() {
  for (Statement triggers(database_,
                          "SELECT name, 'main' FROM sqlite_schema WHERE type = 'trigger' "
                          "AND tbl_name = ?1 COLLATE NOCASE UNION ALL "
                          "SELECT name, 'temp' FROM sqlite_temp_schema WHERE type = 'trigger' "
                          "AND tbl_name = ?1 COLLATE NOCASE AND name GLOB 'trailgate_at_*'",
                          {Name().name});
       triggers.Next();) {
    const std::string name = triggers.Text(0);
    if (triggers.Text(1) == "temp" || IsCaptureTrigger(name)) {
      Add(fmt::format("DROP TRIGGER {}.{}", triggers.Text(1), QuotedName(name)));
      gone_.push_back(name);
    }
  }
}

void SqliteTranslator::AddIndexes(const sql::Alteration& change) {
  const auto add = [&](const std::string& name, const TableDefinition::Index& index) {
    AddIndex(name, index.unique,
             fmt::format("({})", sql::QuotedColumns(change.after, index.columns)));
  };
  for (const TableDefinition::Index& index : change.remade_indexes) {
    add(index.name.empty() ? sql::IndexName(change.after, index, Name().name) : index.name, index);
  }
  for (const TableDefinition::Index& index : change.after.indexes) {
    add(sql::IndexName(change.after, index, Name().name), index);
  }
}

void SqliteTranslator::AddIndex(const std::string& wanted, bool unique, const std::string& body) {
  const auto is_taken = [&](const std::string& name) {
    Statement found(database_, "SELECT name FROM sqlite_schema WHERE name = ?1 COLLATE NOCASE",
                    {name});
    return claimed_.contains(LowerCase(name)) ||
           (found.Next() && std::ranges::count(gone_, found.Text(0)) == 0);
  };
  const std::string name = sql::FreeName(wanted, Name().name, is_taken);
  claimed_.insert(LowerCase(name));
  Add(fmt::format("CREATE {}INDEX {} ON {} {}", unique ? "UNIQUE " : "", QuotedName(name),
                  QuotedName(Name().name), body));
}

void SqliteTranslator::RenameTable(const std::string& to) {
  std::string now = Name().name;
  const auto rename = [&](const std::string& name) {
    Add(fmt::format("ALTER TABLE {} RENAME TO {}", QuotedName(now), QuotedName(name)));
    now = name;
  };
  // To SQLite, the name in other letters is taken by the table itself.
  if (EqualsIgnoreCase(now, to)) {
    rename(sql::SpareName("trailgate", to));
  }
  rename(to);
}

}  // namespace trailgate::sqlite
