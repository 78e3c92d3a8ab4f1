#include "connectors/mysql/capture/unlogged_cascades.h"

#include <mysqld_error.h>

#include <set>

#include "connectors/mysql/capture/key_collations.h"
#include "connectors/mysql/schema/create_table_text.h"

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

// REFERENTIAL_CONSTRAINTS shows nothing to a login that may only SELECT.
void AddCascadesOf(Connection& connection, const TableName& child,
                   std::vector<UnloggedCascade>& cascades) {
  const Result result = connection.Try("SHOW CREATE TABLE " + Identifier(child));
  if (result.Why().number == ER_NO_SUCH_TABLE) {
    return;
  }
  if (result.Failed()) {
    throw result.Why().ToError();
  }
  const CreateTableText text = ParseCreateTable(result.First().At(1).Text(), child);
  for (const auto& [link, columns] : text.foreign_keys) {
    UnloggedCascade key{.child = child,
                        .columns = columns,
                        .parent = link.parent,
                        .parent_columns = link.parent_columns,
                        .on_delete = UnloggedAction(link.on_delete),
                        .on_update = UnloggedAction(link.on_update)};
    if (key.on_delete != UnloggedCascade::Action::kNone ||
        key.on_update != UnloggedCascade::Action::kNone) {
      key.collations = ReadKeyCollations(connection, child, columns);
      cascades.push_back(std::move(key));
    }
  }
}

}  // namespace

bool LogsCascades(Connection& connection) {
  const Result result =
      connection.Execute("SHOW GLOBAL VARIABLES LIKE 'innodb_native_foreign_keys'");
  return !result.Empty() && result.First().Text("Value") == "OFF";
}

std::vector<UnloggedCascade> ReadUnloggedCascades(
    Connection& connection, const std::vector<std::string>& schemas,
    const std::function<bool(const TableName& child)>& wants) {
  std::vector<UnloggedCascade> cascades;
  if (LogsCascades(connection)) {
    return cascades;
  }
  std::set<TableName> children;
  for (const std::string& schema : schemas) {
    const Result result = connection.Execute(
        "SELECT TABLE_NAME FROM information_schema.KEY_COLUMN_USAGE "
        "WHERE REFERENCED_TABLE_NAME IS NOT NULL AND TABLE_SCHEMA = " +
        Literal(schema));
    for (const ResultRow& row : result.Rows()) {
      children.insert({schema, row.Text("TABLE_NAME")});
    }
  }
  for (const TableName& child : children) {
    if (wants(child)) {
      AddCascadesOf(connection, child, cascades);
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
