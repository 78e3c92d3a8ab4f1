#include "connectors/postgres/switchover/write_block.h"

#include <fmt/core.h>

#include "connectors/postgres/brief_lock.h"
#include "connectors/postgres/capture_starts.h"
#include "connectors/postgres/names.h"
#include "connectors/postgres/publications.h"
#include "connectors/postgres/switchover/table_tree.h"

namespace trailgate::postgres {
namespace {

constexpr std::chrono::seconds kBlockPatience{30};
constexpr std::string_view kTriggerLock = "SHARE ROW EXCLUSIVE";

// Drivers and pools know this state: it is what a standby answers.
constexpr std::string_view kCreateRefusal = R"(
  CREATE OR REPLACE FUNCTION {}.refuse_write() RETURNS trigger
  LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $body$
  BEGIN
    RAISE EXCEPTION 'table %.% takes no writes: Trailgate has cut over to another database',
      tg_table_schema, tg_table_name
      USING ERRCODE = 'read_only_sql_transaction',
            HINT = 'Write to that one, or lift the block with trailgate cutover GROUP --unblock.';
  END $body$)";

constexpr std::string_view kCreateBlockTrigger = R"(
  CREATE TRIGGER {} BEFORE INSERT OR UPDATE OR DELETE OR TRUNCATE ON {} FOR EACH STATEMENT
  WHEN (current_setting('{}', true) IS DISTINCT FROM 'on') EXECUTE PROCEDURE {}.refuse_write();)";

}  // namespace

WriteBlock::WriteBlock(Connection& connection, std::span<const TableName> tables)
    : connection_(connection),
      directory_(connection),
      ids_(ArrayOf(WithPartitions(directory_, tables))) {}

std::vector<Error> WriteBlock::Problems() {
  const std::string role = Identifier(connection_.User());
  std::vector<Error> problems;
  const Result owners = connection_.Execute(
      R"(SELECT pg_get_userbyid(relowner) AS owner, min(oid::regclass::text) AS example
         FROM pg_class WHERE oid = ANY ($1::oid[]) AND NOT pg_has_role(relowner, 'USAGE')
         GROUP BY 1 ORDER BY 1)",
      {ids_});
  for (const ResultRow& row : owners.Rows()) {
    problems.emplace_back(
        ErrorCode::kPermissionDenied,
        fmt::format("role {} may not block writes to the tables of {}, such as {}",
                    connection_.User(), row.Text("owner"), row.Text("example")),
        fmt::format("GRANT {} TO {}; or stop the writers yourself, and leave out --block-writes",
                    Identifier(row.Text("owner")), role));
  }
  // A statement fires only the statement triggers of the table that it names.
  const Result parents = connection_.Execute(
      R"(SELECT inhparent::regclass::text AS parent, min(inhrelid::regclass::text) AS example
         FROM pg_inherits WHERE inhrelid = ANY ($1::oid[]) AND inhparent <> ALL ($1::oid[])
         GROUP BY 1 ORDER BY 1)",
      {ids_});
  for (const ResultRow& row : parents.Rows()) {
    problems.emplace_back(
        ErrorCode::kNotSupported,
        fmt::format("writes to {} through {}, which is not replicated, would pass the block",
                    row.Text("example"), row.Text("parent")),
        "stop the writers yourself, and leave out --block-writes");
  }
  const std::string schema(BookkeepingSchema(connection_));
  const Result rights = connection_.Execute(
      R"(SELECT (SELECT has_schema_privilege(oid, 'CREATE') FROM pg_namespace WHERE nspname = $1)
                  AS in_schema,
                has_database_privilege(current_database(), 'CREATE') AS in_database)",
      {schema});
  const bool has_schema = !rights.First().Text("in_schema").empty();
  if (!rights.First().Flag(has_schema ? "in_schema" : "in_database")) {
    problems.emplace_back(
        ErrorCode::kPermissionDenied,
        fmt::format("role {} may not create the function that blocks writes", connection_.User()),
        fmt::format(
            "GRANT CREATE ON {} TO {}",
            has_schema ? "SCHEMA " + schema : "DATABASE " + Identifier(connection_.Database()),
            role));
  }
  return problems;
}

// The lock waits for the table's open writers.
void WriteBlock::Raise() {
  CreateBookkeeping(connection_);
  const std::string_view schema = BookkeepingSchema(connection_);
  connection_.Execute(fmt::format(kCreateRefusal, schema));
  const Result triggers = Triggers();
  for (const ResultRow& row : triggers.Rows()) {
    if (row.Text("state") == "A") {
      continue;
    }
    const SourceTable& table = directory_.Tables().at(row.Id("id"));
    const std::string name = Identifier(table.listed.name);
    const std::string create =
        row.Text("state").empty()
            ? fmt::format(kCreateBlockTrigger, kBlockTrigger, name, kApplyingSetting, schema)
            : "";
    AlterBriefly(connection_, table, kTriggerLock, kBlockPatience,
                 fmt::format("{} ALTER TABLE ONLY {} ENABLE ALWAYS TRIGGER {}", create, name,
                             kBlockTrigger));
  }
}

// Dropping a trigger must also wait for readers, so all are disabled first.
bool WriteBlock::Lift() {
  const Result triggers = Triggers();
  std::vector<const SourceTable*> marked;
  bool was_blocked = false;
  for (const ResultRow& row : triggers.Rows()) {
    if (row.Text("state").empty()) {
      continue;
    }
    const SourceTable& table = directory_.Tables().at(row.Id("id"));
    marked.push_back(&table);
    if (row.Text("state") != "D") {
      was_blocked = true;
      AlterBriefly(connection_, table, kTriggerLock, kBlockPatience,
                   fmt::format("ALTER TABLE ONLY {} DISABLE TRIGGER {}",
                               Identifier(table.listed.name), kBlockTrigger));
    }
  }
  for (const SourceTable* const table : marked) {
    try {
      AlterBriefly(
          connection_, *table, "ACCESS EXCLUSIVE", {},
          fmt::format("DROP TRIGGER {} ON {}", kBlockTrigger, Identifier(table->listed.name)));
    } catch (const Error& error) {
      // It does nothing now, and a teardown takes it away.
      if (error.Code() != ErrorCode::kInUse) {
        throw;
      }
    }
  }
  return was_blocked;
}

std::vector<std::string> WriteBlock::OpenWriters() {
  const Result result = connection_.Execute(
      R"(SELECT format('%s, on table %s', coalesce('process ' || pid, 'a prepared transaction'),
                       min(relation::regclass::text)) AS who
         FROM pg_locks
         WHERE database = (SELECT oid FROM pg_database WHERE datname = current_database())
           AND relation = ANY ($1::oid[]) AND mode IN ('RowExclusiveLock', 'AccessExclusiveLock')
         GROUP BY pid ORDER BY pid)",
      {ids_});
  std::vector<std::string> writers;
  for (const ResultRow& row : result.Rows()) {
    writers.push_back(row.Text("who"));
  }
  return writers;
}

Result WriteBlock::Triggers() {
  return connection_.Execute(
      R"(SELECT id, g.tgenabled AS state FROM unnest($1::oid[]) AS id
         LEFT JOIN pg_trigger g ON g.tgrelid = id AND g.tgname = $2)",
      {ids_, std::string(kBlockTrigger)});
}

}  // namespace trailgate::postgres
