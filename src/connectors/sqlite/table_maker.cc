#include "connectors/sqlite/table_maker.h"

#include <fmt/core.h>

#include <map>
#include <set>

#include "base/text.h"
#include "connectors/sql/links.h"
#include "connectors/sql/object_names.h"
#include "connectors/sqlite/capture/mark_writer.h"
#include "connectors/sqlite/create_sql.h"
#include "connectors/sqlite/database.h"
#include "connectors/sqlite/own_sql.h"
#include "connectors/sqlite/tables.h"

namespace trailgate::sqlite {
namespace {

class SqliteTableMaker final : public TableMaker {
 public:
  SqliteTableMaker(const DatabaseAddress& address, Log& log)
      : database_(OpenDatabase(address)), log_(log) {}

  std::vector<Error> Problems(std::span<const NewTable> tables) override {
    const Transaction trial(database_, Transaction::Mode::kWrite);
    SilentLog silent;
    return TryToMake(tables, silent);
  }

  void Mark(const std::string& mark) override { marks_.Use(mark); }

  void Create(std::span<const NewTable> tables) override {
    Transaction transaction(database_, Transaction::Mode::kWrite);
    if (const std::vector<Error> problems = TryToMake(tables, log_); !problems.empty()) {
      throw Error(problems.front());
    }
    marks_.Enter();
    for (const NewTable& table : tables) {
      marks_.RenewTriggers(table.name.name);
    }
    marks_.Leave();
    transaction.Commit();
  }

  void AddIndexes(const NewTable& table) override {
    const TableDefinition& like = *table.like;
    const std::string& name = table.name.name;
    if (const auto* const own = dynamic_cast<const SqliteDefinition*>(&like)) {
      for (const SqliteDefinition::OwnIndex& index : own->own_indexes) {
        AddIndex(
            name,
            name == like.name.name ? index.name : sql::PartName(index.name, like.name.name, name),
            index.unique, BodyForCopy(index.body, *own, name, {}));
      }
      return;
    }
    for (const TableDefinition::Index& index : like.indexes) {
      AddIndex(name, sql::IndexName(like, index, name), index.unique,
               fmt::format("({})", sql::QuotedColumns(like, index.columns)));
    }
  }

  // They were made with the tables, and slow nothing: our connections do not check them.
  void AddForeignKeys(std::span<const NewTable> /*tables*/,
                      std::span<const TablePair> /*copies*/) override {}

  bool HasRows(const TableName& table) override { return database_.HasRows(table.name); }

  void Alter(const TableName& /*table*/, const std::string& sql) override {
    database_.Execute(sql);
  }

  void Empty(std::span<const TableName> tables) override {
    Transaction transaction(database_, Transaction::Mode::kWrite);
    marks_.Enter();
    for (const TableName& table : tables) {
      database_.Execute("DELETE FROM " + QuotedName(table.name));
    }
    marks_.Leave();
    transaction.Commit();
  }

  void Drop(std::span<const TableName> tables) override {
    for (const TableName& table : tables) {
      database_.Execute("DROP TABLE IF EXISTS main." + QuotedName(table.name));
    }
  }

  void Analyze(const TableName& table) override {
    database_.Execute("ANALYZE main." + QuotedName(table.name));
  }

 private:
  void AddIndex(const std::string& table, std::string name, bool unique, const std::string& body) {
    if (database_.CountRows(
            "SELECT 1 FROM sqlite_schema WHERE name = ?1 COLLATE NOCASE AND tbl_name <> ?2",
            {name, table}) > 0) {
      name = sql::SpareName(name, table);
    }
    const std::string sql =
        fmt::format("CREATE {}INDEX IF NOT EXISTS {} ON {} {}", unique ? "UNIQUE " : "",
                    QuotedName(name), QuotedName(table), body);
    try {
      Transaction transaction(database_, Transaction::Mode::kWrite);
      marks_.Enter();
      const bool renews = marks_.HasSoundTriggers(table);
      database_.Execute(sql);
      if (renews) {
        marks_.RenewTriggers(table);
      }
      marks_.Leave();
      transaction.Commit();
    } catch (const StatementFailure& failure) {
      marks_.NoteRollback();
      // Only the source's application has its own functions and collations.
      if (!failure.Cause().starts_with("no such ")) {
        throw;
      }
      log_.Warning(fmt::format("Left out, as there is {}: {}", failure.Cause(), sql));
    }
  }

  // Makes them in the open transaction, and returns why any could not be made.
  std::vector<Error> TryToMake(std::span<const NewTable> tables, Log& log) {
    std::set<std::string> existing;
    for (const ListedTable& table : ListOrdinaryTables(database_)) {
      existing.insert(LowerCase(table.name.name));
    }
    std::map<TableName, std::string> copies;
    for (const NewTable& table : tables) {
      if (!table.like->is_loosened) {
        copies.emplace(table.like->name, table.name.name);
      }
    }
    std::vector<Error> problems;
    for (const NewTable& table : tables) {
      if (existing.contains(LowerCase(table.name.name))) {
        continue;
      }
      const auto parent_of = [&](const TableDefinition::ForeignKey& key) {
        std::optional<std::string> parent;
        if (const auto copy = copies.find(key.parent); copy != copies.end()) {
          parent = copy->second;
        } else if (existing.contains(LowerCase(key.parent.name))) {
          parent = key.parent.name;
        } else {
          sql::WarnOfUncopiedParent(log, table.name, key.parent);
        }
        return parent;
      };
      try {
        database_.Execute(CreateTableSql(table, parent_of));
      } catch (const StatementFailure& failure) {
        problems.emplace_back(
            ErrorCode::kDatabase,
            fmt::format("cannot make {}: {}", ToString(table.name), failure.Cause()),
            "make the table yourself; SQLite's names ignore letter case, and MAP can give another");
      }
    }
    return problems;
  }

  Database database_;
  MarkWriter marks_{database_};
  Log& log_;
};

}  // namespace

std::unique_ptr<TableMaker> OpenTableMaker(const DatabaseAddress& address, Log& log) {
  return std::make_unique<SqliteTableMaker>(address, log);
}

}  // namespace trailgate::sqlite
