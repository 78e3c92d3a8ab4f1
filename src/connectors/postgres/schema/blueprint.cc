#include "connectors/postgres/schema/blueprint.h"

#include <fmt/core.h>

#include "connectors/sql/links.h"
#include "connectors/sql/object_names.h"
#include "connectors/sql/type_table.h"
#include "model/date_text.h"

namespace trailgate::postgres {
namespace {

StoredTable::Column ColumnFor(const TableDefinition::Column& column, const std::string& type,
                              const TableName& table) {
  StoredTable::Column stored{.name = column.name,
                             .sql = type + (column.nullable ? "" : " NOT NULL")};
  if (!column.auto_increment) {
    stored.default_value = DefaultFor(column);
  } else if (!type.starts_with("numeric")) {
    stored.identity = "BY DEFAULT";
  } else {
    const TableName name{table.schema, sql::PartName(column.name + "_seq", table.name, table.name)};
    stored.sequence = std::make_shared<Prerequisite>(Prerequisite{.kind = "sequence",
                                                                  .identity = Identifier(name),
                                                                  .name = name,
                                                                  .sql = "START 1",
                                                                  .number_type = "bigint"});
    stored.default_value =
        Clause{.sql = fmt::format("nextval({}::regclass)", Literal(Identifier(name)))};
  }
  return stored;
}

void AddKeysFor(const TableDefinition& like, StoredTable& table) {
  const std::string& name = table.name.name;
  if (!like.primary_key.empty()) {
    table.indexes.push_back(
        {.clause = {.name = sql::PartName("_pkey", "", name),
                    .sql = fmt::format("PRIMARY KEY ({})",
                                       sql::QuotedColumns(like, like.primary_key))},
         .is_constraint = true});
  }
  for (const TableDefinition::Index& index : like.indexes) {
    table.indexes.push_back(
        {.clause = {.name = sql::IndexName(like, index, name),
                    .sql = fmt::format("({})", sql::QuotedColumns(like, index.columns))},
         .unique = index.unique});
  }
  for (const TableDefinition::ForeignKey& key : like.foreign_keys) {
    const std::string part =
        key.name.empty() ? fmt::format("fkey{}", table.foreign_keys.size() + 1) : key.name;
    table.foreign_keys.push_back(
        {.name = sql::PartName(part, like.name.name, name),
         .head = fmt::format("FOREIGN KEY ({})", sql::QuotedColumns(like, key.columns)),
         .tail =
             fmt::format("({}){}", sql::QuotedColumns(key.parent_columns), sql::ActionsSql(key)),
         .parent = key.parent,
         .parent_root = key.parent,
         .cascades = sql::Cascades(key)});
  }
}

}  // namespace

std::optional<Clause> DefaultFor(const TableDefinition::Column& column) {
  const TableDefinition::Default& given = column.default_value;
  if (given.kind == TableDefinition::Default::Kind::kCurrentTime) {
    return Clause{.sql = "CURRENT_TIMESTAMP"};
  }
  const bool cannot_hold = given.text.find('\0') != std::string::npos ||
                           (HasDate(column.type.logical) && IsBadDate(given.text));
  if (given.kind == TableDefinition::Default::Kind::kNone || cannot_hold) {
    return std::nullopt;
  }
  return Clause{.sql = Literal(given.text)};
}

Blueprint::Blueprint(const TableMaker::NewTable& table)
    : definition(std::dynamic_pointer_cast<const PostgresDefinition>(table.like)),
      name(table.name) {
  if (definition != nullptr && !definition->stored.empty()) {
    return;
  }
  auto made = std::make_shared<PostgresDefinition>();
  made->name = name;
  StoredTable& stored = made->stored.emplace_back();
  stored.name = name;
  if (definition != nullptr) {
    stored.needs = definition->column_types;
    made->server_version = definition->server_version;
  }
  const std::vector<std::string> types = sql::ColumnTypesSql(*table.like, Dialect::kPostgres);
  stored.columns.reserve(types.size());
  for (std::size_t index = 0; index < types.size(); ++index) {
    stored.columns.push_back(ColumnFor(table.like->columns[index], types[index], name));
  }
  AddKeysFor(*table.like, stored);
  definition = std::move(made);
}

std::string Blueprint::IndexNameOf(const std::string& index) const {
  const std::string& from = definition->name.name;
  return from == name.name ? index : sql::PartName(index, from, name.name);
}

TableName Blueprint::UnfinishedName() const {
  return {name.schema, sql::SpareName("trailgate_unfinished", name.name)};
}

TableName Blueprint::Renamed(const TableName& part, const TablePair& table) {
  if (part == table.source) {
    return table.target;
  }
  if (table.source == table.target) {
    return part;
  }
  const std::string& from = table.source.name;
  const std::string& to = table.target.name;
  return {table.target.schema, from == to ? part.name : sql::PartName(part.name, from, to)};
}

}  // namespace trailgate::postgres
