#include "connectors/mysql/capture/unlogged_cascades.h"

#include "connectors/mysql/capture/catalog_outline.h"
#include "connectors/mysql/capture/key_collations.h"
#include "connectors/mysql/types.h"

namespace trailgate::mysql {
namespace {

// InnoDB refuses or ignores SET DEFAULT.
UnloggedCascade::Action UnloggedAction(TableDefinition::ForeignKey::Action action) {
  switch (action) {
    case TableDefinition::ForeignKey::Action::kCascade:
      return UnloggedCascade::Action::kCascade;
    case TableDefinition::ForeignKey::Action::kSetNull:
      return UnloggedCascade::Action::kSetNull;
    default:
      return UnloggedCascade::Action::kNone;
  }
}

// The catalog stands in where the outline lacks a column's collation.
std::vector<Collation> CollationsOf(Connection& connection, const TableName& child,
                                    const ddl::OutlineTable& table, const ddl::OutlineKey& key) {
  std::vector<Collation> collations;
  collations.reserve(key.columns.size());
  for (const std::string& name : key.columns) {
    const ddl::OutlineColumn* const column = ddl::FindPart(table.columns, name);
    if (column == nullptr ||
        (column->collation.empty() && BaseTypeName(column->type).ends_with("char"))) {
      return ReadKeyCollations(connection, child, key.columns);
    }
    collations.push_back(KeyCollation(connection, column->type, column->collation));
  }
  return collations;
}

}  // namespace

bool LogsCascades(Connection& connection) {
  const Result result =
      connection.Execute("SHOW GLOBAL VARIABLES LIKE 'innodb_native_foreign_keys'");
  return !result.Empty() && result.First().Text("Value") == "OFF";
}

std::set<TableName> ListChildren(Connection& connection, const std::string& schema) {
  const Result result = connection.Execute(
      "SELECT TABLE_NAME FROM information_schema.KEY_COLUMN_USAGE "
      "WHERE REFERENCED_TABLE_NAME IS NOT NULL AND TABLE_SCHEMA = " +
      Literal(schema));
  std::set<TableName> children;
  for (const ResultRow& row : result.Rows()) {
    children.insert({schema, row.Text("TABLE_NAME")});
  }
  return children;
}

void AddCascadesOf(Connection& connection, const TableName& child, const ddl::OutlineTable& table,
                   std::vector<UnloggedCascade>& cascades) {
  for (const ddl::OutlineKey& key : table.keys) {
    UnloggedCascade cascade{.child = child,
                            .columns = key.columns,
                            .parent = key.parent,
                            .parent_columns = key.parent_columns,
                            .on_delete = UnloggedAction(key.on_delete),
                            .on_update = UnloggedAction(key.on_update)};
    if (cascade.on_delete != UnloggedCascade::Action::kNone ||
        cascade.on_update != UnloggedCascade::Action::kNone) {
      cascade.collations = CollationsOf(connection, child, table, key);
      cascades.push_back(std::move(cascade));
    }
  }
}

std::vector<UnloggedCascade> ReadUnloggedCascades(
    Connection& connection, const std::vector<std::string>& schemas,
    const std::function<bool(const TableName& child)>& wants) {
  std::vector<UnloggedCascade> cascades;
  if (LogsCascades(connection)) {
    return cascades;
  }
  for (const std::string& schema : schemas) {
    for (const TableName& child : ListChildren(connection, schema)) {
      if (wants(child)) {
        AddCascadesOf(connection, child, {.keys = ReadForeignKeys(connection, child)}, cascades);
      }
    }
  }
  return cascades;
}

std::vector<UnloggedCascade> CascadesAround(const TableName& table,
                                            const std::vector<UnloggedCascade>& all) {
  std::set<TableName> reached = {table};
  for (std::size_t known = 0; known < reached.size();) {
    known = reached.size();
    for (const UnloggedCascade& cascade : all) {
      if (reached.contains(cascade.parent)) {
        reached.insert(cascade.child);
      }
    }
  }
  std::vector<UnloggedCascade> around;
  for (const UnloggedCascade& cascade : all) {
    if (cascade.child == table || reached.contains(cascade.parent)) {
      around.push_back(cascade);
    }
  }
  return around;
}

}  // namespace trailgate::mysql
