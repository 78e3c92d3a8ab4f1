#include "db/table_maker.h"

#include <fmt/format.h>

#include <algorithm>

#include "connectors/postgres/mark_log.h"
#include "connectors/postgres/postgres.h"
#include "connectors/postgres/schema/catalog_queries.h"
#include "connectors/postgres/schema/creation.h"
#include "connectors/postgres/schema/finishing.h"
#include "connectors/postgres/schema/new_partitions.h"
#include "connectors/postgres/schema/own_rules.h"
#include "connectors/postgres/schema/problems.h"
#include "connectors/postgres/schema/waived_checks.h"
#include "connectors/postgres/target_catalog.h"
#include "connectors/postgres/writer_settings.h"

namespace trailgate::postgres {
namespace {

// The loader commits durably after us. The server's default of 64 MB makes most index builds spill.
constexpr std::string_view kMakerSettingsSql = R"(
  SET synchronous_commit = off;
  SELECT set_config(name, '256MB', false) FROM pg_settings
  WHERE name = 'maintenance_work_mem' AND source = 'default')";

// Each takes a lock for itself, and one for each of its indexes and partitions.
constexpr std::size_t kMostTruncatedAtOnce = 100;

class PostgresTableMaker final : public TableMaker {
 public:
  PostgresTableMaker(const DatabaseAddress& address, Log& log)
      : address_(address),
        connection_(address, Connection::Purpose::kReading),
        replica_role_(TakeReplicaRole(connection_)),
        log_(log) {
    connection_.Execute(std::string(kMakerSettingsSql));
  }

  void Mark(const std::string& mark) override { MarkSession(connection_, address_, mark); }

  std::vector<Error> Problems(std::span<const NewTable> tables) override {
    return FindCreationProblems(connection_, tables, replica_role_);
  }

  void Create(std::span<const NewTable> tables) override {
    Creation creation(connection_, tables);
    for (const Blueprint& table : creation.Missing()) {
      try {
        creation.Make(table, log_);
      } catch (const Error& error) {
        throw Error(error.Code(),
                    fmt::format("cannot make {}: {}", ToString(table.name), error.Cause()),
                    error.Remedy());
      }
    }
  }

  bool AddPartitions(const NewTable& table) override {
    return AddPartitionsTo(connection_, Blueprint(table), log_);
  }

  void Alter(const TableName& /*table*/, const std::string& sql) override {
    connection_.Execute(sql);
  }

  void AllowSpreading(bool is_allowed) override {
    connection_.Execute(
        fmt::format("SET max_parallel_maintenance_workers TO {}", is_allowed ? "DEFAULT" : "0"));
  }

  void AddIndexes(const NewTable& table) override {
    AddIndexesTo(connection_, Blueprint(table), log_);
  }

  void AddForeignKeys(std::span<const NewTable> tables,
                      std::span<const TablePair> copies) override {
    validations_ = AddLinks(connection_, tables, copies, log_);
  }

  void ValidateForeignKeys() override {
    for (const std::string& sql : validations_) {
      AttemptLink(connection_, sql, log_);
    }
  }

  std::vector<TableName> UncheckedChildrenOf(const TableName& parent) override {
    const Result result = connection_.Execute(R"(
      WITH RECURSIVE child(id) AS (
        SELECT conrelid FROM pg_constraint WHERE confrelid = to_regclass($1) AND NOT convalidated
        UNION
        SELECT inhparent FROM child JOIN pg_inherits ON inhrelid = id
        JOIN pg_class c ON c.oid = id AND c.relispartition)
      SELECT nspname, relname FROM child JOIN pg_class c ON c.oid = id
      JOIN pg_namespace n ON n.oid = c.relnamespace)",
                                              {Identifier(parent)});
    std::vector<TableName> children;
    for (const ResultRow& row : result.Rows()) {
      children.push_back({row.Text("nspname"), row.Text("relname")});
    }
    return children;
  }

  bool HasRows(const TableName& table) override {
    return !connection_
                .Execute(fmt::format("SELECT FROM {} LIMIT 1", OwnRowsSql(connection_, table)))
                .Empty();
  }

  bool IsPartition(const TableName& table) override {
    return !connection_
                .Execute("SELECT FROM pg_class WHERE oid = to_regclass($1) AND relispartition",
                         {Identifier(table)})
                .Empty();
  }

  std::vector<OwnRule> OwnRulesOf(const NewTable& table) override {
    return FindOwnRules(connection_, table);
  }

  void WaiveUnprovenChecks(std::span<const TableName> tables) override {
    WaiveChecksOf(connection_, tables);
  }

  void RestoreWaivedChecks(std::span<const TableName> tables) override {
    RestoreChecksOf(connection_, tables);
  }

  void Empty(std::span<const TableName> tables) override {
    std::vector<TableName> full;
    std::ranges::copy_if(tables, std::back_inserter(full),
                         [&](const TableName& table) { return HasRows(table); });
    if (!replica_role_) {
      // This refuses a table whose triggers or cascades would fire.
      for (const TableName& table : full) {
        std::ignore = DescribeTargetTable(connection_, table, false);
      }
    }
    // Tables that point at each other can be truncated only together.
    if (full.empty() || (tables.size() <= kMostTruncatedAtOnce && Truncate(tables))) {
      return;
    }
    for (const TableName& table : full) {
      if (!Truncate({&table, 1})) {
        DeleteRows(table);
      }
    }
  }

  void Drop(std::span<const TableName> tables) override {
    for (const TableName& table : tables) {
      // CASCADE would take the target's own views too.
      const Result links = connection_.Execute(
          R"(SELECT string_agg(format('ALTER TABLE %s DROP CONSTRAINT IF EXISTS %I;',
                                      conrelid::regclass, conname), '') AS sql
             FROM pg_constraint WHERE confrelid = to_regclass($1) AND conparentid = 0)",
          {Identifier(table)});
      connection_.Execute(
          fmt::format("{} DROP TABLE IF EXISTS {}", links.First().Text("sql"), Identifier(table)));
    }
  }

  void Analyze(const TableName& table) override {
    connection_.Execute("SET LOCAL search_path TO DEFAULT; ANALYZE " + Identifier(table));
  }

 private:
  // Returns false if another table points at one of them, or the login may only delete.
  bool Truncate(std::span<const TableName> tables) {
    std::vector<std::string> names;
    names.reserve(tables.size());
    for (const TableName& table : tables) {
      names.push_back(OwnRowsSql(connection_, table));
    }
    const Result result = connection_.Try(fmt::format("TRUNCATE {}", fmt::join(names, ", ")));
    result.ThrowIfTransient();
    return !result.Failed();
  }

  void DeleteRows(const TableName& table) {
    const Result result = connection_.Try("DELETE FROM " + OwnRowsSql(connection_, table));
    if (result.Failed() && result.SqlState() == sql_state::kForeignKeyViolation) {
      throw Error(ErrorCode::kPermissionDenied,
                  fmt::format("cannot empty {}: rows of another table point at it, and role {} "
                              "may not turn foreign keys off",
                              ToString(table), connection_.User()),
                  ReplicaRoleGrant(connection_));
    }
    if (result.Failed()) {
      throw result.ToError();
    }
  }

  DatabaseAddress address_;
  Connection connection_;
  bool replica_role_;
  Log& log_;
  std::vector<std::string> validations_;
};

}  // namespace

std::unique_ptr<TableMaker> OpenTableMaker(const DatabaseAddress& address, Log& log) {
  return std::make_unique<PostgresTableMaker>(address, log);
}

}  // namespace trailgate::postgres
