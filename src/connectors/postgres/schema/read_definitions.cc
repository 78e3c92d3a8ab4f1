#include "connectors/postgres/schema/read_definitions.h"

#include <fmt/format.h>

#include <map>
#include <ranges>

#include "connectors/postgres/schema/catalog_queries.h"
#include "connectors/postgres/schema/dependencies.h"
#include "connectors/postgres/schema/harmful_calls.h"
#include "connectors/postgres/schema/portable.h"
#include "connectors/postgres/schema/stored_parts.h"
#include "connectors/sql/dialect.h"

namespace trailgate::postgres {
namespace {

constexpr Oid kFirstUsersId = 16384;

class Reading {
 public:
  Reading(Connection& connection, std::span<const TableName> tables)
      : connection_(connection), dependencies_(connection) {
    ReadTrees(tables);
    const std::string ids = ArrayOf(std::views::keys(places_));
    const auto read = [&](const std::string& query, auto add) {
      Spread(connection.Execute(query, {ids}), add);
    };
    read(WithCallsSql(ColumnsQuery(connection.Version()), kDefaultTreeSql), &Reading::AddColumn);
    read(WithCallsSql(ChecksQuery(), kCheckTreeSql), &Reading::AddCheck);
    read(WithCallsSql(IndexesQuery(), kIndexTreeSql), &Reading::AddIndex);
    read(ForeignKeysQuery(), &Reading::AddForeignKey);
    read(InheritanceQuery(), &Reading::AddParent);
    dependencies_.Describe(connection);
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
    StoredTable table = ReadStoredTable(row, dependencies_);
    if (!definition.stored.empty()) {
      table.parent = places_.at(row.Id("parent_id")).back().index;
      table.bounds = row.Text("bounds");
    } else if (table.partitioned) {
      definition.unportable.emplace_back("its partitioning");
    }
    places_[row.Id("table_id")].push_back({&definition, definition.stored.size()});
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
    table.columns.push_back(ReadStoredColumn(row, dependencies_, table.needs));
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
    place.Table().checks.push_back(ReadStoredCheck(row, dependencies_));
    if (place.IsRoot()) {
      place.definition->unportable.push_back("check " + row.Text("conname"));
    }
  }

  void AddIndex(const ResultRow& row, const Place& place) {
    place.Table().indexes.push_back(ReadStoredIndex(row, dependencies_));
    if (place.IsRoot()) {
      place.Table().indexes.back().parent.clear();
      AddPortableIndex(row, *place.definition);
    }
  }

  // NOLINTBEGIN(readability-convert-member-functions-to-static): Spread() takes members.
  void AddForeignKey(const ResultRow& row, const Place& place) {
    place.Table().foreign_keys.push_back(ReadStoredForeignKey(row));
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
