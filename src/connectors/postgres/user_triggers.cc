#include "connectors/postgres/user_triggers.h"

#include <fmt/format.h>

#include <algorithm>

#include "connectors/postgres/brief_lock.h"
#include "connectors/postgres/capture_starts.h"
#include "connectors/postgres/event_trigger.h"
#include "connectors/postgres/names.h"
#include "connectors/postgres/publications.h"
#include "connectors/postgres/table_sql.h"
#include "connectors/postgres/user_log.h"
#include "connectors/postgres/user_trigger_sql.h"

namespace trailgate::postgres {
namespace {

// Each round's statements may call for one more round, and no chain is longer.
constexpr int kMostRounds = 3;

std::string ListSql(const std::vector<Oid>& tables) {
  return fmt::format("SELECT unnest('{{{}}}'::oid[])", fmt::join(tables, ","));
}

}  // namespace

UserTriggers::UserTriggers(Connection& connection, const TableDirectory& directory,
                           std::chrono::seconds patience)
    : connection_(connection),
      directory_(directory),
      patience_(patience),
      schema_(FindUserLog(connection)) {}

void UserTriggers::AddRule(const TablePattern& pattern) {
  CreateLog();
  connection_.Execute(fmt::format("INSERT INTO {}.user_rule VALUES ($1, $2) ON CONFLICT DO NOTHING",
                                  BookkeepingSchema(connection_)),
                      {ToRegularExpression(pattern.schema), ToRegularExpression(pattern.table)});
}

void UserTriggers::Complete(const std::vector<Oid>& tables) {
  if (!schema_ || tables.empty()) {
    return;
  }
  std::string rules = "SELECT '' AS schema_pattern, '' AS table_pattern WHERE false";
  for (const std::string& table : RuleTables()) {
    rules += " UNION ALL SELECT * FROM ONLY " + table;
  }
  // Before version 13 no partition is captured until it has been noticed.
  std::string query = MissingUserTriggersSql(
      {.schema = *schema_,
       .tables = ListSql(tables),
       .rules = '(' + rules + ')',
       .covers_new_partitions = *schema_ != kAdminSchema && connection_.Version() >= 130000});
  // A superuser must not attach one role's code to another's table.
  if (connection_.IsSuperuser()) {
    query = fmt::format(R"(SELECT step.* FROM ({}) AS step, pg_class c, pg_proc f
                           WHERE c.oid = step.id AND f.oid = '{}.note_user()'::regprocedure
                             AND pg_has_role(f.proowner, c.relowner, 'USAGE'))",
                        query, *schema_);
  }
  RunSteps(query);
}

void UserTriggers::Remove(const TablePattern& pattern, const std::vector<Oid>& tables) {
  if (!schema_) {
    return;
  }
  // A superuser goes no nearer to another's table than to read it.
  const std::string own = fmt::format("{}.user_rule", BookkeepingSchema(connection_));
  if (std::ranges::count(RuleTables(), own) != 0) {
    RemoveRule(connection_, own, pattern);
  }
  RunSteps(UnwantedUserTriggersSql(ListSql(tables)));
}

void UserTriggers::CreateLog() {
  CreateBookkeeping(connection_);
  const std::string schema(BookkeepingSchema(connection_));
  const Result rights =
      connection_.Execute(fmt::format("SELECT FROM pg_namespace WHERE nspname = $1 AND {} AND {}",
                                      IsTrustedSql("nspowner"), IsTrustedSql("current_user")),
                          {schema});
  if (rights.Empty()) {
    throw Error(
        ErrorCode::kPermissionDenied,
        fmt::format("role {} may not have user names recorded", connection_.User()),
        fmt::format("run this as a superuser, or as the role that owns the table, schema {} "
                    "and publication {}",
                    schema, kPublication));
  }
  CreateUnless(
      connection_,
      fmt::format("SELECT FROM pg_tables WHERE schemaname = '{}' AND tablename = 'user_rule'",
                  schema),
      fmt::format(R"(CREATE TABLE {0}.user_rule (
                       schema_pattern text, table_pattern text,
                       PRIMARY KEY (schema_pattern, table_pattern));
                     {1}
                     GRANT SELECT ON {0}.user_rule TO PUBLIC;
                     {2} {3})",
                  schema, RevokeAllSql(schema + ".user_rule"),
                  CreateUserLogSql(schema, connection_.Version()),
                  connection_.IsSuperuser() ? CreateUserEventTriggerSql() : ""));
  schema_ = FindUserLog(connection_);
}

std::vector<std::string> UserTriggers::RuleTables() {
  const Result result = connection_.Execute(fmt::format(
      R"(SELECT c.oid::regclass AS name FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
         WHERE relname = 'user_rule' AND relkind = 'r' AND nspname IN ('{}', '{}') AND {})",
      kSchema, kAdminSchema, IsTrustedSql("relowner")));
  std::vector<std::string> tables;
  for (const ResultRow& row : result.Rows()) {
    tables.push_back(row.Text("name"));
  }
  return tables;
}

void UserTriggers::RunSteps(const std::string& query) {
  for (int round = 0; round < kMostRounds; ++round) {
    const Result steps = connection_.Execute(query);
    std::optional<Error> first_failure;
    for (const ResultRow& step : steps.Rows()) {
      try {
        // One that is newer than the directory is left to the next look.
        if (const SourceTable* const table = directory_.Find(step.Id("id"))) {
          RunStep(*table, step.Text("statements"));
        }
      } catch (const Error& error) {
        if (error.IsInterruption()) {
          throw;
        }
        first_failure = first_failure.value_or(error);
      }
    }
    if (first_failure) {
      throw Error(*first_failure);
    }
    if (steps.Empty()) {
      return;
    }
  }
}

void UserTriggers::RunStep(const SourceTable& table, const std::string& statements) {
  try {
    AlterBriefly(connection_, table, "SHARE ROW EXCLUSIVE", patience_, statements);
  } catch (const Error& error) {
    if (error.Code() != ErrorCode::kPermissionDenied) {
      throw;
    }
    throw Error(error.Code(),
                fmt::format("role {} may not change the triggers of table {}", connection_.User(),
                            ToString(table.listed.name)),
                "run ADD TRANDATA or DELETE TRANDATA as its owner, or as a superuser");
  }
}

}  // namespace trailgate::postgres
