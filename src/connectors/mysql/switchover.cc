#include <fmt/format.h>
#include <mysqld_error.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "base/random_id.h"
#include "base/stop.h"
#include "base/text.h"
#include "connectors/mysql/catalog.h"
#include "connectors/mysql/doors.h"
#include "connectors/mysql/grants.h"
#include "connectors/mysql/sequences.h"
#include "connectors/mysql/target/table.h"
#include "connectors/mysql/target/triggers.h"

namespace trailgate::mysql {
namespace {

constexpr std::chrono::seconds kAlterPatience{30};
constexpr Milliseconds kPauseBetweenAlters{200};
constexpr Milliseconds kLongTransaction{1000};
constexpr auto kBlockedOperations = std::to_array<std::string_view>({"INSERT", "UPDATE", "DELETE"});
// A random part follows, since a table's own name may leave no room.
constexpr std::string_view kBlockTriggerPrefix = "trailgate_block_";
constexpr std::string_view kBlockMessage = "writes are blocked by a Trailgate cut-over";

std::int64_t HighestUsed(const Counter& own, std::span<const Counter> counters) {
  std::int64_t highest = 0;
  for (const Counter& other : counters) {
    if (other.table == own.table && EqualsIgnoreCase(other.column, own.column) && other.value > 0) {
      highest = std::max(highest, other.value - (other.is_used ? 0 : 1));
    }
  }
  return highest;
}

std::set<std::string> SchemasOf(std::span<const TableName> tables) {
  std::set<std::string> schemas;
  for (const TableName& table : tables) {
    schemas.insert(table.schema);
  }
  return schemas;
}

class MySqlSwitchover final : public Switchover {
 public:
  MySqlSwitchover(const DatabaseAddress& address, Log& log) : connection_(address), log_(log) {
    // The application queues behind a statement that waits for a table.
    connection_.Execute("SET lock_wait_timeout = 1");
  }

  std::vector<Error> WriteProblems(std::span<const TableName> tables) override {
    std::vector<Error> problems;
    for (const TableName& table : tables) {
      const auto has = [&](std::string_view right) {
        return HasPrivilege(connection_, right, table);
      };
      try {
        std::ignore = CheckTriggers(connection_, table);
        if (!std::ranges::all_of(kBlockedOperations, has)) {
          problems.push_back(Denied("write to", table, WriterGrant(connection_, table)));
        }
      } catch (const Error& error) {
        if (error.Code() != ErrorCode::kPermissionDenied) {
          throw;
        }
        problems.push_back(error);
      }
    }
    return problems;
  }

  std::vector<Error> BlockProblems(std::span<const TableName> tables) override {
    std::vector<Error> problems;
    for (const TableName& table : tables) {
      if (!HasPrivilege(connection_, "TRIGGER", table)) {
        problems.push_back(
            Denied("block writes to", table, GrantSql(connection_, "TRIGGER", Identifier(table))));
      }
    }
    const bool needs_super =
        connection_.Execute("SELECT @@log_bin AND NOT @@log_bin_trust_function_creators AS needs")
            .First()
            .Flag("needs");
    if (needs_super && !tables.empty() && !HasPrivilege(connection_, "SUPER", tables.front())) {
      problems.push_back(Denied("create a trigger on", tables.front(),
                                "SET GLOBAL log_bin_trust_function_creators = ON"));
    }
    return problems;
  }

  // CREATE TRIGGER waits for the open transactions that have used the table.
  void BlockWrites(std::span<const TableName> tables) override {
    for (const TableName& table : tables) {
      const std::map<std::string, std::string> present = BlockTriggers(table);
      for (const std::string_view operation : kBlockedOperations) {
        if (!present.contains(std::string(operation))) {
          Alter(
              table,
              fmt::format("CREATE TRIGGER {} BEFORE {} ON {} FOR EACH ROW IF {} IS NULL "
                          "THEN SIGNAL SQLSTATE '25006' SET MESSAGE_TEXT = {}; END IF",
                          Identifier({table.schema, std::string(kBlockTriggerPrefix) + RandomId()}),
                          operation, Identifier(table), kReplicatVariable, Literal(kBlockMessage)));
        }
      }
    }
  }

  bool AllowWrites(std::span<const TableName> tables) override {
    bool was_blocked = false;
    for (const TableName& table : tables) {
      for (const auto& [operation, name] : BlockTriggers(table)) {
        Alter(table, "DROP TRIGGER " + Identifier({table.schema, name}));
        was_blocked = true;
      }
    }
    return was_blocked;
  }

  // The server does not say which tables a transaction has written to, only where its session is.
  // One elsewhere can write to them too, and counts if it lasts.
  std::vector<std::string> OpenWriters(std::span<const TableName> tables) override {
    const std::set<std::string> schemas = SchemasOf(tables);
    std::set<std::string> elsewhere;
    std::vector<std::string> writers;
    const auto look = [&] {
      const Result result = ListWriters();
      for (const ResultRow& row : result.Rows()) {
        const std::string schema = row.Text("DB");
        if (schema.empty() || schemas.contains(schema) ||
            !elsewhere.insert(row.Text("trx_id")).second) {
          writers.push_back("connection " + row.Text("id"));
        }
      }
    };
    look();
    if (writers.empty() && !elsewhere.empty()) {
      Sleep(kLongTransaction);
      look();
    }
    return writers;
  }

  std::vector<Counter> ReadCounters(std::span<const TableName> tables) override {
    std::vector<Counter> counters = ReadSequences(connection_, SchemasOf(tables));
    for (const TableName& table : tables) {
      const Result result = connection_.Execute(fmt::format(
          "SELECT COLUMN_NAME, (SELECT LEAST(AUTO_INCREMENT, {1}) FROM information_schema.TABLES "
          "WHERE {0}) AS upcoming FROM information_schema.COLUMNS "
          "WHERE {0} AND EXTRA LIKE '%auto_increment%'",
          IsTableSql(table), INT64_MAX));
      for (const ResultRow& row : result.Rows()) {
        counters.push_back({.table = table,
                            .column = row.Text("COLUMN_NAME"),
                            .value = std::max<std::int64_t>(row.Integer("upcoming"), 1),
                            .is_used = false});
      }
    }
    return counters;
  }

  // Without a counterpart, the server itself goes past the column's values.
  std::size_t AdvanceCounters(std::span<const TableName> tables,
                              std::span<const Counter> counters) override {
    std::vector<Counter> own = ReadCounters(tables);
    std::erase_if(own, [](const Counter& counter) { return counter.column.empty(); });
    for (const Counter& counter : own) {
      if (!HasPrivilege(connection_, "ALTER", counter.table)) {
        throw Denied("set the AUTO_INCREMENT of", counter.table,
                     GrantSql(connection_, "ALTER", Identifier(counter.table)));
      }
      if (const std::int64_t last = HighestUsed(counter, counters); last >= counter.value) {
        Alter(counter.table,
              fmt::format("ALTER TABLE {} AUTO_INCREMENT = {}", Identifier(counter.table),
                          static_cast<std::uint64_t>(last) + 1));
      }
    }
    return own.size() + AdvanceSequences(connection_, SchemasOf(tables), counters, log_);
  }

 private:
  [[nodiscard]] Error Denied(std::string_view action, const TableName& table,
                             std::string remedy) const {
    return {ErrorCode::kPermissionDenied,
            fmt::format("user {} may not {} table {}", connection_.Facts().user, action,
                        ToString(table)),
            std::move(remedy)};
  }

  Result ListWriters() {
    Result result = connection_.Try(
        "SELECT trx_id, trx_mysql_thread_id AS id, p.DB FROM information_schema.INNODB_TRX "
        "LEFT JOIN information_schema.PROCESSLIST p ON p.ID = trx_mysql_thread_id "
        "WHERE trx_rows_modified > 0");
    if (result.Failed() && result.Why().IsDenial()) {
      throw Error(ErrorCode::kPermissionDenied,
                  "the source's open transactions cannot be seen, and one that commits after the "
                  "cut-over would be lost",
                  GrantSql(connection_, "PROCESS", "*.*") + "; or add --block-writes");
    }
    result.ThrowIfFailed();
    return result;
  }

  // Their names, by operation.
  std::map<std::string, std::string> BlockTriggers(const TableName& table) {
    const Result result = ListTriggers(connection_, table);
    std::map<std::string, std::string> triggers;
    for (const ResultRow& row : result.Rows()) {
      if (row.Text("TRIGGER_NAME").starts_with(kBlockTriggerPrefix)) {
        triggers[row.Text("EVENT_MANIPULATION")] = row.Text("TRIGGER_NAME");
      }
    }
    return triggers;
  }

  void Alter(const TableName& table, const std::string& statement) {
    for (const Deadline limit(kAlterPatience); !limit.Passed(); Sleep(kPauseBetweenAlters)) {
      const Result result = connection_.Try(statement);
      if (!result.Failed()) {
        return;
      }
      if (result.Why().number != ER_LOCK_WAIT_TIMEOUT && result.Why().number != ER_LOCK_DEADLOCK) {
        throw result.Why().ToError();
      }
    }
    throw Error(ErrorCode::kInUse, fmt::format("table {} is in constant use", ToString(table)),
                "try again once its open transactions have ended");
  }

  Connection connection_;
  Log& log_;
};

}  // namespace

std::unique_ptr<Switchover> OpenSwitchover(const DatabaseAddress& address, Log& log) {
  return std::make_unique<MySqlSwitchover>(address, log);
}

}  // namespace trailgate::mysql
