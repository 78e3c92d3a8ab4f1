#include "db/table_maker.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "connectors/mysql/catalog.h"
#include "connectors/mysql/doors.h"
#include "connectors/mysql/grants.h"
#include "connectors/mysql/schema/create_sql.h"
#include "connectors/mysql/target/mark_writer.h"
#include "connectors/mysql/target/table.h"
#include "connectors/sql/links.h"
#include "model/journey.h"

namespace trailgate::mysql {
namespace {

void AddNameProblems(const TableMaker::NewTable& table, std::vector<Error>& problems) {
  std::set<std::string> columns;
  const auto refuse = [&](const std::string& name) {
    problems.emplace_back(
        ErrorCode::kNotSupported,
        fmt::format("cannot make {}: MySQL cannot have the name \"{}\" there", ToString(table.name),
                    name),
        "names have up to 64 characters, end in no space, and differ by more than letter case; "
        "make the table yourself, and pair the names with MAP and COLMAP");
  };
  if (!IsStorableName(table.name.name)) {
    refuse(table.name.name);
  }
  for (const TableDefinition::Column& column : table.like->columns) {
    if (!IsStorableName(column.name) || !columns.insert(LowerCase(column.name)).second) {
      refuse(column.name);
    }
  }
}

// Whether the server has refused the statement for what it says.
bool IsRejected(const Result& result) {
  if (result.Why().IsTransient() || result.Why().IsDenial()) {
    throw result.Why().ToError();
  }
  return result.Failed();
}

class MySqlTableMaker final : public TableMaker {
 public:
  MySqlTableMaker(const DatabaseAddress& address, Log& log) : connection_(address), log_(log) {
    // The source has checked the rows.
    connection_.Execute(fmt::format("SET foreign_key_checks = 0, {} = 1", kReplicatVariable));
    // Or a TIMESTAMP might be made to follow the clock. Older MariaDB has it only for the server.
    std::ignore = connection_.Try("SET explicit_defaults_for_timestamp = 1");
  }

  void Mark(const std::string& mark) override {
    marks_.Start(ParseJourney(mark.substr(0, mark.find(';'))).checkpoint_table);
    marks_.Use(mark);
  }

  std::vector<Error> Problems(std::span<const NewTable> tables) override {
    std::vector<Error> problems;
    std::set<std::string> schemas;
    for (const NewTable& table : tables) {
      AddNameProblems(table, problems);
      if (schemas.insert(table.name.schema).second) {
        AddGrantProblem(table.name, problems);
      }
    }
    return problems;
  }

  void Create(std::span<const NewTable> tables) override {
    for (const NewTable& table : tables) {
      if (!HasDatabase(connection_, table.name.schema)) {
        connection_.Execute("CREATE DATABASE IF NOT EXISTS " + Identifier(table.name.schema));
      }
      if (!TryNative(table)) {
        Make(table.name, PortableCreateSql(table, connection_.IsMariaDb(), false));
      }
    }
  }

  void AddIndexes(const NewTable& table) override {
    const MySqlDefinition* const native = OfSameProduct(table);
    const std::vector<CatalogIndex> present = ReadIndexes(connection_, table.name, {});
    std::vector<std::string> additions;
    for (const CreateTableText::Part& index :
         native != nullptr ? native->text.indexes
                           : PortableIndexes(table, connection_.IsMariaDb())) {
      if (std::ranges::count(present, index.name, &CatalogIndex::name) != 0) {
        continue;
      }
      // InnoDB builds only one such at a time, and all others from one scan.
      if (index.sql.starts_with("FULLTEXT")) {
        Make(table.name, fmt::format("ALTER TABLE {} ADD {}", Identifier(table.name), index.sql));
      } else {
        additions.push_back("ADD " + index.sql);
      }
    }
    if (!additions.empty()) {
      Make(table.name,
           fmt::format("ALTER TABLE {} {}", Identifier(table.name), fmt::join(additions, ", ")));
    }
  }

  void AddForeignKeys(std::span<const NewTable> tables,
                      std::span<const TablePair> copies) override {
    const sql::Copies parents(copies);
    for (const NewTable& table : tables) {
      for (const TableDefinition::ForeignKey& key : table.like->foreign_keys) {
        if (const std::optional<TableName> parent = parents.Of(key.parent, table)) {
          AddForeignKey(table, key, *parent);
        } else {
          sql::WarnOfUncopiedParent(log_, table.name, key.parent);
        }
      }
    }
  }

  bool HasRows(const TableName& table) override {
    return !connection_.Execute(fmt::format("SELECT 1 FROM {} LIMIT 1", Identifier(table))).Empty();
  }

  void Alter(const TableName& table, const std::string& sql) override { Change(table, sql); }

  void Empty(std::span<const TableName> tables) override {
    for (const TableName& table : tables) {
      // It takes the DROP privilege.
      const Result result = marks_.Try("TRUNCATE TABLE " + Identifier(table), table);
      if (result.Failed() && (result.Why().IsDenial() || IsRejected(result))) {
        Change(table, "DELETE FROM " + Identifier(table));
      }
    }
  }

  void Drop(std::span<const TableName> tables) override {
    for (const TableName& table : tables) {
      Change(table, "DROP TABLE IF EXISTS " + Identifier(table));
    }
  }

  void Analyze(const TableName& table) override {
    connection_.Execute("ANALYZE TABLE " + Identifier(table));
  }

 private:
  [[nodiscard]] const MySqlDefinition* OfSameProduct(const NewTable& table) const {
    const auto* const native = dynamic_cast<const MySqlDefinition*>(table.like.get());
    return native != nullptr && native->is_from_mariadb == connection_.IsMariaDb() ? native
                                                                                   : nullptr;
  }

  void AddGrantProblem(const TableName& table, std::vector<Error>& problems) {
    std::vector<std::string_view> lacking;
    // DROP is for replicated drops, and for the teardown of Replicat's own tables.
    for (const std::string_view privilege : {"CREATE", "ALTER", "INDEX", "REFERENCES", "DROP",
                                             "SELECT", "INSERT", "UPDATE", "DELETE", "TRIGGER"}) {
      if (!HasPrivilege(connection_, privilege, table)) {
        lacking.push_back(privilege);
      }
    }
    if (!lacking.empty()) {
      problems.emplace_back(ErrorCode::kPermissionDenied,
                            fmt::format("user {} may not make, fill and drop tables in {}",
                                        connection_.Facts().user, table.schema),
                            GrantSql(connection_, fmt::to_string(fmt::join(lacking, ", ")),
                                     Identifier(table.schema) + ".*"));
    }
  }

  // MySQL and MariaDB take most of each other's definitions, but not all collations and types.
  bool TryNative(const NewTable& table) {
    if (const MySqlDefinition* const same = OfSameProduct(table)) {
      Make(table.name, NativeCreateSql(*same, table.name, false));
      return true;
    }
    const auto* const native = dynamic_cast<const MySqlDefinition*>(table.like.get());
    if (native == nullptr) {
      return false;
    }
    const Result result = marks_.Try(NativeCreateSql(*native, table.name, true), table.name);
    if (IsRejected(result)) {
      log_.Warning(
          fmt::format("{} is made with a binary collation and no checks or partitions, "
                      "as the target refuses the source's definition: {}.",
                      ToString(table.name), result.Why().message));
    }
    return !result.Failed();
  }

  void Change(const TableName& table, const std::string& sql) {
    marks_.Try(sql, table).ThrowIfFailed();
  }

  void Make(const TableName& table, const std::string& sql) {
    if (const Result result = marks_.Try(sql, table); IsRejected(result)) {
      throw Error(ErrorCode::kDatabase,
                  fmt::format("cannot make {}: {}", ToString(table), result.Why().Describe()),
                  "make the table yourself, and repeat the command");
    }
  }

  void AddForeignKey(const NewTable& table, const TableDefinition::ForeignKey& key,
                     const TableName& parent) {
    sql::PresentTable::Link link = LinkFor(table, key, parent);
    if (!ChooseLinkName(connection_, link)) {
      return;
    }
    const Result result = marks_.Try(AddLinkSql(link), table.name);
    // MySQL wants the same type on both sides, and no partitions.
    if (IsRejected(result)) {
      log_.Warning(fmt::format("{} is made without its link to {}: {}.", ToString(table.name),
                               ToString(parent), result.Why().message));
    }
  }

  Connection connection_;
  MarkWriter marks_{connection_};
  Log& log_;
};

}  // namespace

std::unique_ptr<TableMaker> OpenTableMaker(const DatabaseAddress& address, Log& log) {
  return std::make_unique<MySqlTableMaker>(address, log);
}

}  // namespace trailgate::mysql
