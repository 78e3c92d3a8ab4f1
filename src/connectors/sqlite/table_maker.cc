#include "connectors/sqlite/table_maker.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "connectors/sql/links.h"
#include "connectors/sql/object_names.h"
#include "connectors/sqlite/create_sql.h"
#include "connectors/sqlite/database.h"
#include "connectors/sqlite/tables.h"

namespace trailgate::sqlite {
namespace {

class SqliteTableMaker final : public TableMaker {
 public:
  SqliteTableMaker(const DatabaseAddress& address, Log& log)
      : database_(OpenDatabase(address)), log_(log) {}

  std::vector<Error> Problems(std::span<const NewTable> tables) override {
    const Transaction trial(database_, Transaction::Mode::kWrite);
    return TryToMake(tables, nullptr);
  }

  void Create(std::span<const NewTable> tables) override {
    Transaction transaction(database_, Transaction::Mode::kWrite);
    if (const std::vector<Error> problems = TryToMake(tables, &log_); !problems.empty()) {
      throw Error(problems.front());
    }
    transaction.Commit();
  }

  void AddIndexes(const NewTable& table) override {
    for (const TableDefinition::Index& index : table.like->indexes) {
      std::string name = sql::IndexName(*table.like, index, table.name.name);
      if (database_.CountRows("SELECT 1 FROM sqlite_schema WHERE name = ?1 COLLATE NOCASE "
                              "AND tbl_name <> ?2",
                              {name, table.name.name}) > 0) {
        name = sql::SpareName(name, table.name.name);
      }
      database_.Execute(fmt::format("CREATE {}INDEX IF NOT EXISTS {} ON {} ({})",
                                    index.unique ? "UNIQUE " : "", QuotedName(name),
                                    QuotedName(table.name.name),
                                    sql::QuotedColumns(*table.like, index.columns)));
    }
  }

  // They were made with the tables, and slow nothing: our connections do not check them.
  void AddForeignKeys(std::span<const NewTable> /*tables*/,
                      std::span<const TablePair> /*copies*/) override {}

  bool HasRows(const TableName& table) override {
    return database_.CountRows(fmt::format("SELECT 1 FROM {} LIMIT 1", QuotedName(table.name))) > 0;
  }

  void Empty(std::span<const TableName> tables) override {
    Transaction transaction(database_, Transaction::Mode::kWrite);
    for (const TableName& table : tables) {
      database_.Execute("DELETE FROM " + QuotedName(table.name));
    }
    transaction.Commit();
  }

  void Analyze(const TableName& table) override {
    database_.Execute("ANALYZE main." + QuotedName(table.name));
  }

 private:
  // Makes them in the open transaction, and returns why any could not be made.
  std::vector<Error> TryToMake(std::span<const NewTable> tables, Log* log) {
    std::set<std::string> existing;
    for (const ListedTable& table : ListOrdinaryTables(database_)) {
      existing.insert(LowerCase(table.name.name));
    }
    // A history table has no foreign keys, and none can point at it.
    std::map<TableName, std::string> copies;
    for (const NewTable& table : tables) {
      if (!table.like->is_loosened) {
        copies.emplace(table.like->name, table.name.name);
      }
    }
    std::vector<Error> problems;
    for (const NewTable& table : tables) {
      const auto parent_of = [&](const TableDefinition::ForeignKey& key) {
        std::optional<std::string> parent;
        if (const auto copy = copies.find(key.parent); copy != copies.end()) {
          parent = copy->second;
        } else if (existing.contains(LowerCase(key.parent.name))) {
          parent = key.parent.name;
        } else if (log != nullptr) {
          sql::WarnOfUncopiedParent(*log, table.name, key.parent);
        }
        return parent;
      };
      try {
        if (!existing.contains(LowerCase(table.name.name))) {
          database_.Execute(CreateTableSql(table, parent_of));
        }
      } catch (const StatementFailure& failure) {
        problems.emplace_back(
            ErrorCode::kDatabase,
            fmt::format("cannot make {}: {}", ToString(table.name), failure.Cause()),
            "SQLite's names ignore letter case; make the table yourself, under a name that you "
            "give in MAP");
      }
    }
    return problems;
  }

  Database database_;
  Log& log_;
};

}  // namespace

std::unique_ptr<TableMaker> OpenTableMaker(const DatabaseAddress& address, Log& log) {
  return std::make_unique<SqliteTableMaker>(address, log);
}

}  // namespace trailgate::sqlite
