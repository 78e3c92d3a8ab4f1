#include "connectors/sqlite/switchover.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "connectors/sqlite/capture/source_table.h"
#include "connectors/sqlite/tables.h"

namespace trailgate::sqlite {
namespace {

constexpr auto kBlockedEvents = std::to_array<std::string_view>({"insert", "update", "delete"});
constexpr Milliseconds kWriterPatience{200};

std::string BlockName(std::string_view event, const TableName& table) {
  return QuotedName(fmt::format("trailgate_block_{}_{}", event, table.name));
}

// Blocks writes with triggers, which a Target's connection does not fire.
class SqliteSwitchover final : public Switchover {
 public:
  explicit SqliteSwitchover(const DatabaseAddress& address)
      : database_(OpenDatabase(address, Database::Role::kSource)) {}

  std::vector<Error> BlockProblems(std::span<const TableName> /*tables*/) override {
    return database_.WriteProblems();
  }

  std::vector<Error> WriteProblems(std::span<const TableName> /*tables*/) override {
    return database_.WriteProblems();
  }

  void BlockWrites(std::span<const TableName> tables) override {
    Transaction blocking(database_, Transaction::Mode::kWrite);
    for (const TableName& table : tables) {
      for (const std::string_view event : kBlockedEvents) {
        database_.Execute(
            fmt::format("CREATE TRIGGER IF NOT EXISTS {} BEFORE {} ON {} BEGIN "
                        "SELECT RAISE(ABORT, 'writes are blocked by a Trailgate cut-over'); END",
                        BlockName(event, table), event, QuotedName(table.name)));
      }
    }
    blocking.Commit();
  }

  bool AllowWrites(std::span<const TableName> tables) override {
    Transaction allowing(database_, Transaction::Mode::kWrite);
    const std::int64_t before = database_.SchemaVersion();
    for (const TableName& table : tables) {
      for (const std::string_view event : kBlockedEvents) {
        database_.Execute("DROP TRIGGER IF EXISTS " + BlockName(event, table));
      }
    }
    const bool was_blocked = database_.SchemaVersion() != before;
    allowing.Commit();
    return was_blocked;
  }

  // There is at most one, and nothing tells which tables it has written to.
  std::vector<std::string> OpenWriters(std::span<const TableName> /*tables*/) override {
    try {
      const Impatience impatience(database_, kWriterPatience);
      const Transaction trial(database_, Transaction::Mode::kWrite);
      return {};
    } catch (const Error& error) {
      if (error.Code() != ErrorCode::kUnavailable) {
        throw;
      }
      return {"the transaction that holds the write lock of " + database_.Path()};
    }
  }

  std::vector<Counter> ReadCounters(std::span<const TableName> tables) override {
    std::vector<Counter> counters;
    for (const TableName& table : tables) {
      if (const std::optional<std::string> column = NumberedColumn(table)) {
        counters.push_back(
            {.table = table, .column = *column, .value = LastNumber(table, *column)});
      }
    }
    return counters;
  }

  // Without AUTOINCREMENT, SQLite counts on from the largest number in the table.
  std::size_t AdvanceCounters(std::span<const TableName> tables,
                              std::span<const Counter> counters) override {
    Transaction advancing(database_, Transaction::Mode::kWrite);
    const std::vector<Counter> own = ReadCounters(tables);
    for (const Counter& counter : own) {
      const auto other = std::ranges::find_if(counters, [&](const Counter& each) {
        return each.table == counter.table && EqualsIgnoreCase(each.column, counter.column);
      });
      if (other != counters.end() && RemembersNumbers(counter.table, counter.column)) {
        const std::int64_t last = std::max(counter.value, other->value - (other->is_used ? 0 : 1));
        database_.Execute("DELETE FROM sqlite_sequence WHERE name = ?1", {counter.table.name});
        database_.Execute("INSERT INTO sqlite_sequence VALUES (?1, ?2)",
                          {counter.table.name, last});
      }
    }
    advancing.Commit();
    return own.size();
  }

 private:
  [[nodiscard]] std::optional<std::string> NumberedColumn(const TableName& name) const {
    const SourceTable table = ReadSourceTable(database_, name.name);
    const std::optional<std::size_t> column = table.RowidColumn();
    return column ? std::optional(table.columns[*column].name) : std::nullopt;
  }

  [[nodiscard]] bool RemembersNumbers(const TableName& table, const std::string& column) const {
    return ReadColumnMetadata(database_, table.name, column).has_autoincrement;
  }

  [[nodiscard]] std::int64_t LastNumber(const TableName& table, const std::string& column) const {
    const std::int64_t largest = database_.QueryInteger(
        fmt::format("SELECT max({}) FROM {}", QuotedName(column), QuotedName(table.name)));
    if (!RemembersNumbers(table, column)) {
      return largest;
    }
    return std::max(largest, database_.QueryInteger(
                                 "SELECT seq FROM sqlite_sequence WHERE name = ?1", {table.name}));
  }

  Database database_;
};

}  // namespace

std::unique_ptr<Switchover> OpenSwitchover(const DatabaseAddress& address, Log& /*log*/) {
  return std::make_unique<SqliteSwitchover>(address);
}

}  // namespace trailgate::sqlite
