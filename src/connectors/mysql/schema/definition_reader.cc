#include "db/definition_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "connectors/connector.h"
#include "connectors/mysql/catalog.h"
#include "connectors/mysql/doors.h"
#include "connectors/mysql/schema/definition.h"
#include "connectors/sql/dialect.h"
#include "connectors/sql/unportable.h"

namespace trailgate::mysql {
namespace {

void DefineKeys(const std::vector<CatalogIndex>& indexes, MySqlDefinition& table) {
  for (const CatalogIndex& index : indexes) {
    // What is unique in its first characters is unique as a whole.
    if (index.name == "PRIMARY") {
      table.primary_key = index.columns;
    } else if (index.is_on_whole_columns) {
      table.indexes.push_back({index.name, index.columns, index.unique});
    } else {
      table.unportable.push_back("index " + index.name);
    }
  }
  for (const CreateTableText::ForeignKey& key : table.text.foreign_keys) {
    TableDefinition::ForeignKey& link = table.foreign_keys.emplace_back(key.link);
    for (const std::string& name : key.columns) {
      link.columns.push_back(RequireColumn({name}, NamesOf(table.columns), table.name, {}));
    }
  }
  for (const CreateTableText::Part& check : table.text.checks) {
    table.unportable.push_back("check " + check.name);
  }
}

class MySqlDefinitionReader final : public DefinitionReader {
 public:
  explicit MySqlDefinitionReader(const DatabaseAddress& address) : connection_(address) {}

  std::vector<std::shared_ptr<const TableDefinition>> Define(
      std::span<const TableName> tables) override {
    std::vector<std::shared_ptr<const TableDefinition>> definitions;
    definitions.reserve(tables.size());
    for (const TableName& name : tables) {
      definitions.push_back(DefineOne(name));
    }
    return definitions;
  }

  std::vector<NotCarried> ListNotCarried(std::span<const TableName> tables,
                                         const DatabaseAddress& target) override {
    std::set<std::string> schemas = {"NULL"};
    for (const TableName& table : tables) {
      schemas.insert(Literal(table.schema));
    }
    const std::string list = fmt::to_string(fmt::join(schemas, ", "));
    const bool is_alike = std::ranges::any_of(
        Doors().schemes, [&](std::string_view scheme) { return target.url.starts_with(scheme); });
    const auto remedy = [&](std::string_view how) {
      return std::string(is_alike ? how : "write them anew in the target's own terms");
    };
    std::vector<NotCarried> kinds = {
        {"views", Names("VIEWS", "TABLE", list),
         remedy("mysqldump --no-data DATABASE VIEW... | mysql TARGET")},
        {"procedures and functions", Names("ROUTINES", "ROUTINE", list),
         remedy("mysqldump --no-data --no-create-info --skip-triggers --routines DATABASE | "
                "mysql TARGET")},
        {"triggers", Names("TRIGGERS", "TRIGGER", list),
         remedy("after the cut-over: mysqldump --no-data --no-create-info --triggers DATABASE | "
                "mysql TARGET")},
        {"events", Names("EVENTS", "EVENT", list),
         remedy("after the cut-over: mysqldump --no-data --no-create-info --skip-triggers "
                "--events DATABASE | mysql TARGET")}};
    if (!is_alike) {
      kinds.push_back(sql::ListUnportable(Define(tables)));
    }
    std::erase_if(kinds, [](const NotCarried& kind) { return kind.names.empty(); });
    return kinds;
  }

 private:
  std::shared_ptr<const TableDefinition> DefineOne(const TableName& name) {
    auto table = std::make_shared<MySqlDefinition>();
    table->name = name;
    table->dialect = Dialect::kMysql;
    table->is_from_mariadb = connection_.IsMariaDb();
    table->text = ParseCreateTable(ShowCreateTable(connection_, name), name);
    if (table->text.options.find(" ENGINE=InnoDB") == std::string::npos) {
      // Replicat needs transactions, and InnoDB would refuse another engine's options.
      table->text.options = " ENGINE=InnoDB COLLATE=" +
                            Identifier(ReadTableFact(connection_, name, "TABLE_COLLATION"));
    }
    const std::vector<CatalogColumn> columns = ReadColumns(connection_, name);
    for (const CatalogColumn& column : columns) {
      DefineColumn(column, *table);
    }
    DefineKeys(ReadIndexes(connection_, name, columns), *table);
    return table;
  }

  std::vector<std::string> Names(std::string_view view, std::string_view kind,
                                 const std::string& schemas) {
    const Result result = connection_.Execute(
        fmt::format("SELECT {1}_SCHEMA AS s, {1}_NAME AS n FROM information_schema.{0} "
                    "WHERE {1}_SCHEMA IN ({2}) ORDER BY 1, 2",
                    view, kind, schemas));
    std::vector<std::string> names;
    for (const ResultRow& row : result.Rows()) {
      names.push_back(ToString(TableName{row.Text("s"), row.Text("n")}));
    }
    return names;
  }

  Connection connection_;
};

}  // namespace

std::unique_ptr<DefinitionReader> OpenDefinitionReader(const DatabaseAddress& address) {
  return std::make_unique<MySqlDefinitionReader>(address);
}

}  // namespace trailgate::mysql
