#include "connectors/postgres/schema/read_definitions.h"

#include <fmt/format.h>

#include <map>
#include <ranges>

#include "connectors/postgres/schema/catalog_queries.h"
#include "connectors/postgres/schema/dependencies.h"
#include "connectors/postgres/schema/portable.h"
#include "connectors/sql/dialect.h"

namespace trailgate::postgres {
namespace {

constexpr Oid kFirstUsersId = 16384;

std::string DeclaredColumnSql(const ResultRow& row) {
  std::string sql = row.Text("declared_type") + row.Text("collation");
  if (row.Flag("not_null")) {
    const std::string name = row.Text("not_null_name");
    sql += name.empty() ? " NOT NULL" : fmt::format(" CONSTRAINT {} NOT NULL", Identifier(name));
    sql += row.Flag("not_null_alone") ? " NO INHERIT" : "";
  }
  if (!row.Text("generation").empty()) {
    sql += fmt::format(" GENERATED ALWAYS AS ({}) {}", row.Text("expression"),
                       row.Text("generation") == "s" ? "STORED" : "VIRTUAL");
  }
  return sql;
}

class Reading {
 public:
  Reading(Connection& connection, std::span<const TableName> tables)
      : connection_(connection), dependencies_(connection) {
    ReadTrees(tables);
    const std::string ids = fmt::format("{{{}}}", fmt::join(std::views::keys(places_), ","));
    Spread(QueryColumns(connection, ids), &Reading::AddColumn);
    Spread(QueryChecks(connection, ids), &Reading::AddCheck);
    Spread(QueryIndexes(connection, ids), &Reading::AddIndex);
    Spread(QueryForeignKeys(connection, ids), &Reading::AddForeignKey);
    Spread(QueryInheritance(connection, ids), &Reading::AddParent);
    dependencies_.Describe();
  }

  [[nodiscard]] std::vector<std::shared_ptr<const PostgresDefinition>> Definitions() const {
    return {definitions_.begin(), definitions_.end()};
  }

 private:
  struct Place {
    PostgresDefinition* definition;
    std::size_t index;

    [[nodiscard]] StoredTable& Table() const { return definition->stored[index]; }
    [[nodiscard]] bool IsRoot() const { return index == 0; }
  };

  void ReadTrees(std::span<const TableName> tables) {
    for (const TableName& name : tables) {
      PostgresDefinition& table =
          *definitions_.emplace_back(std::make_shared<PostgresDefinition>());
      table.name = name;
      table.dialect = Dialect::kPostgres;
      table.server_version = connection_.Version();
    }
    const Result result = QueryTrees(connection_, tables);
    for (const ResultRow& row : result.Rows()) {
      AddTable(row, *definitions_.at(row.Integer("rank") - 1));
    }
    for (const auto& table : definitions_) {
      if (table->stored.empty()) {
        throw Error(ErrorCode::kNotFound,
                    fmt::format("the source has no table {}", ToString(table->name)),
                    "check its name");
      }
    }
  }

  void AddTable(const ResultRow& row, PostgresDefinition& definition) {
    const ObjectId id{"pg_class", row.Id("table_id")};
    StoredTable table{.name = {row.Text("nspname"), row.Text("relname")},
                      .partitioned = row.Flag("partitioned"),
                      .unlogged = row.Flag("unlogged"),
                      .options = row.Text("options"),
                      .needs = dependencies_.Of(id)};
    if (dependencies_.IsPartOfAnother(id)) {
      table.needs.push_back(dependencies_.Object(id));
    }
    if (!definition.stored.empty()) {
      table.parent = places_.at(row.Id("parent_id")).back().index;
      table.bounds = row.Text("bounds");
    } else if (table.partitioned) {
      definition.unportable.emplace_back("its partitioning");
    }
    places_[id.id].push_back({&definition, definition.stored.size()});
    definition.stored.push_back(std::move(table));
  }

  void Spread(const Result& result, void (Reading::*add)(const ResultRow&, const Place&)) {
    for (const ResultRow& row : result.Rows()) {
      for (const Place& place : places_.at(row.Id("table_id"))) {
        (this->*add)(row, place);
      }
    }
  }

  void AddColumn(const ResultRow& row, const Place& place) {
    StoredTable& table = place.Table();
    StoredTable::Column column{.name = row.Text("attname"), .sql = DeclaredColumnSql(row)};
    Needs needs = dependencies_.Of({"pg_attrdef", row.Id("default_id")});
    if (!row.Text("generation").empty()) {
      table.needs.insert(table.needs.end(), needs.begin(), needs.end());
    } else if (row.Id("default_id") != 0) {
      column.default_value = Clause{.sql = row.Text("expression"), .needs = std::move(needs)};
    }
    // A partition's identity has no sequence: it is its parent's.
    if (row.Id("sequence_id") != 0) {
      column.sequence = dependencies_.Object({"pg_class", row.Id("sequence_id")});
      column.identity = row.Text("identity");
    }
    for (const char* const setting : {"storage", "compression", "statistics", "options"}) {
      if (!row.Text(setting).empty()) {
        column.settings.push_back(row.Text(setting));
      }
    }
    table.columns.push_back(std::move(column));
    if (!place.IsRoot()) {
      return;
    }
    AddPortableColumn(row, connection_.Version(), *place.definition);
    if (row.Id("base_id") >= kFirstUsersId) {
      place.definition->column_types.push_back(
          dependencies_.Object({"pg_type", row.Id("base_id")}));
    }
  }

  void AddCheck(const ResultRow& row, const Place& place) {
    place.Table().checks.push_back({.name = row.Text("conname"),
                                    .sql = row.Text("sql"),
                                    .needs = dependencies_.Of({"pg_constraint", row.Id("id")}),
                                    .late = row.Flag("late")});
    if (place.IsRoot()) {
      place.definition->unportable.push_back("check " + row.Text("conname"));
    }
  }

  void AddIndex(const ResultRow& row, const Place& place) {
    place.Table().indexes.push_back(
        {.clause = {.name = row.Text("relname"),
                    .sql = row.Text("sql"),
                    .needs = dependencies_.Of({"pg_class", row.Id("id")})},
         .is_constraint = row.Id("constraint_id") != 0,
         .unique = row.Flag("indisunique"),
         .clustered = row.Flag("indisclustered"),
         .parent = place.IsRoot() ? "" : row.Text("parent")});
    if (place.IsRoot()) {
      AddPortableIndex(row, *place.definition);
    }
  }

  // NOLINTBEGIN(readability-convert-member-functions-to-static): Spread() takes members.
  void AddForeignKey(const ResultRow& row, const Place& place) {
    const std::string actions = row.Text("confdeltype") + row.Text("confupdtype");
    place.Table().foreign_keys.push_back(
        {.name = row.Text("conname"),
         .head = row.Text("head"),
         .tail = row.Text("tail"),
         .parent = {row.Text("nspname"), row.Text("relname")},
         .parent_root = {row.Text("root_schema"), row.Text("root_name")},
         .validated = row.Flag("convalidated"),
         .cascades = actions.find_first_of("cnd") != std::string::npos});
    if (place.IsRoot()) {
      AddPortableForeignKey(row, *place.definition);
    }
  }

  void AddParent(const ResultRow& row, const Place& place) {
    place.Table().inherits.push_back({row.Text("nspname"), row.Text("relname")});
    place.definition->unportable.push_back("its inheritance from " + row.Text("relname"));
  }
  // NOLINTEND(readability-convert-member-functions-to-static)

  Connection& connection_;
  Dependencies dependencies_;
  std::vector<std::shared_ptr<PostgresDefinition>> definitions_;
  // A table may be asked for twice, or beside its parent.
  std::map<Oid, std::vector<Place>> places_;
};

}  // namespace

std::vector<std::shared_ptr<const PostgresDefinition>> ReadDefinitions(
    Connection& connection, std::span<const TableName> tables) {
  return Reading(connection, tables).Definitions();
}

}  // namespace trailgate::postgres
