#include "connectors/postgres/removal.h"

#include <fmt/core.h>

#include "connectors/postgres/brief_lock.h"
#include "connectors/postgres/names.h"
#include "connectors/postgres/raised_identities.h"
#include "connectors/postgres/slot.h"

namespace trailgate::postgres {
namespace {

constexpr std::chrono::seconds kRemovalPatience{30};

// Each query gives a `statement`, the object's `owner`, and the `table_id` that it must lock.
// {0} is the list of our schemas, {1} of our functions, {2} of our publications and {3} of our
// tables.
constexpr std::string_view kEventTriggerRemovals = R"(
  SELECT format('DROP EVENT TRIGGER %I', evtname) AS statement, evtowner AS owner, 0 AS table_id
  FROM pg_event_trigger WHERE evtfoid IN ({1}))";

constexpr std::string_view kPublicationRemovals = R"(
  SELECT format('DROP PUBLICATION %I', pubname) AS statement, pubowner AS owner, 0 AS table_id
  FROM pg_publication WHERE pubname IN ({2}))";

// A partition's copy of a trigger goes with its parent's.
constexpr std::string_view kTriggerRemovals = R"(
  SELECT format('DROP TRIGGER %I ON %s', tgname, tgrelid::regclass) AS statement,
         relowner AS owner, tgrelid AS table_id
  FROM pg_trigger g JOIN pg_class c ON c.oid = tgrelid
  WHERE tgfoid IN ({1}) AND NOT EXISTS (
    SELECT FROM pg_depend
    WHERE classid = 'pg_trigger'::regclass AND objid = g.oid AND refclassid = classid))";

constexpr std::string_view kFunctionRemovals = R"(
  SELECT format('DROP FUNCTION %s', oid::regprocedure) AS statement, proowner AS owner,
         0 AS table_id
  FROM pg_proc WHERE oid IN ({1}))";

constexpr std::string_view kTableRemovals = R"(
  SELECT format('DROP TABLE %s', oid::regclass) AS statement, relowner AS owner, 0 AS table_id
  FROM pg_class WHERE oid IN ({3}))";

constexpr std::string_view kSchemaRemovals = R"(
  SELECT format('DROP SCHEMA %I', nspname) AS statement, nspowner AS owner, 0 AS table_id
  FROM pg_namespace n WHERE oid IN ({0}) AND NOT EXISTS (
    SELECT FROM pg_depend
    WHERE refclassid = 'pg_namespace'::regclass AND refobjid = n.oid
      AND objid NOT IN ({1} UNION ALL {3})))";

constexpr std::string_view kSchemaContents = R"(
  SELECT n.nspname, string_agg(pg_describe_object(classid, objid, 0), ', ' ORDER BY objid) AS held
  FROM pg_namespace n JOIN pg_depend ON refclassid = 'pg_namespace'::regclass AND refobjid = n.oid
  WHERE n.oid IN ({0}) GROUP BY 1)";

// Another's publication may have come to rely on the identity. {0} is a table of records.
constexpr std::string_view kIdentityRemovals = R"(
  SELECT format('ALTER TABLE ONLY %s REPLICA IDENTITY %s', c.oid::regclass,
                CASE r.identity WHEN 'n' THEN 'NOTHING'
                     ELSE coalesce('USING INDEX ' || quote_ident(x.relname), 'DEFAULT') END)
           AS statement,
         c.relowner AS owner, c.oid AS table_id, c.oid::regclass::text AS name,
         (SELECT min(p.pubname::text) FROM pg_publication_tables p
          WHERE p.schemaname = n.nspname AND p.tablename = c.relname
            AND p.pubname NOT IN ('{1}', '{2}')) AS publication
  FROM ONLY {0} r JOIN pg_class c ON c.oid = r.table_id AND c.relreplident = 'f'
  JOIN pg_namespace n ON n.oid = c.relnamespace
  LEFT JOIN pg_index i ON i.indexrelid = r.index_id AND i.indrelid = c.oid
  LEFT JOIN pg_class x ON x.oid = i.indexrelid)";

// A block that is in force belongs to another cut-over.
std::string AboutOurObjects(std::string_view query) {
  const std::string schemas = fmt::format(
      "SELECT oid FROM pg_namespace WHERE nspname IN ('{}', '{}')", kSchema, kAdminSchema);
  const std::string functions = fmt::format(
      R"(SELECT oid FROM pg_proc WHERE pronamespace IN ({}) AND (proname IN (
           'capture_table', 'on_ddl', 'note_user', 'forget_user', 'add_user_triggers',
           'refuse_write', 'on_change', 'log_event', 'surround_parts', 'compare_parts',
           'touched_owners', 'remember_parts', 'recall_parts', 'refuse_others',
           'calls_in', 'describe_objects', 'describe_columns', 'describe_tables', 'describe_parts',
           'describe_needs', 'mark_origin', 'known_parts', 'look_up_owners', 'write_parts', 'store_parts',
           'move_later_parts') OR proname ~ '^later_parts(_[0-9]+)*$')
         AND oid NOT IN (SELECT tgfoid FROM pg_trigger WHERE tgname = '{}' AND tgenabled <> 'D'))",
      schemas, kBlockTrigger);
  const std::string tables = fmt::format(
      R"(SELECT oid FROM pg_class WHERE relnamespace IN ({}) AND relkind = 'r' AND relname IN (
           'capture_start', 'capture_rule', 'raised_identity', 'user_rule', 'transaction_user',
           'part', 'remembered_part', 'schema_event', 'former_table', 'origin_mark'))",
      schemas);
  return fmt::format(fmt::runtime(query), schemas, functions,
                     fmt::format("'{}', '{}'", kPublication, kInsertPublication), tables);
}

// Takes the objects away in an order in which each step leaves the application working. From the
// first that the login may not take, the rest is only written down for a role that may.
class Removal {
 public:
  explicit Removal(Connection& connection) : connection_(connection), directory_(connection) {}

  std::vector<std::string> Run() {
    RunAll(AboutOurObjects(kEventTriggerRemovals));
    RunAll(AboutOurObjects(kPublicationRemovals));
    RestoreIdentities();
    for (const std::string_view query : {kTriggerRemovals, kFunctionRemovals, kTableRemovals}) {
      RunAll(AboutOurObjects(query));
    }
    RunAll(AboutOurObjects(kSchemaRemovals));
    if (!denied_.empty()) {
      left_.push_back(
          fmt::format("Role {} does not own all that was set up. A superuser removes it with: {}",
                      connection_.User(), denied_));
      return left_;
    }
    const Result kept = connection_.Execute(AboutOurObjects(kSchemaContents));
    for (const ResultRow& row : kept.Rows()) {
      left_.push_back(fmt::format("Schema {} stays, because it holds {}.", row.Text("nspname"),
                                  row.Text("held")));
    }
    return left_;
  }

 private:
  Result Steps(const std::string& query) {
    return connection_.Execute(fmt::format(
        "SELECT *, pg_has_role(owner, 'USAGE') AS allowed FROM ({}) AS steps ORDER BY statement",
        query));
  }

  void RunAll(const std::string& query) {
    const Result steps = Steps(query);
    for (const ResultRow& step : steps.Rows()) {
      RunOne(step);
    }
  }

  void RunOne(const ResultRow& step) {
    const std::string statement = step.Text("statement");
    if (!denied_.empty() || !step.Flag("allowed")) {
      denied_.append(denied_.empty() ? "" : " ").append(statement).append(";");
    } else if (const SourceTable* const table = directory_.Find(step.Id("table_id"))) {
      AlterBriefly(connection_, *table, "ACCESS EXCLUSIVE", kRemovalPatience, statement);
    } else {
      connection_.Execute(statement);
    }
  }

  void RestoreIdentities() {
    const Result records = connection_.Execute(fmt::format(
        R"(SELECT oid::regclass::text AS name FROM pg_class
           WHERE relname = '{}' AND relkind = 'r' AND relnamespace IN ({}) ORDER BY 1)",
        kRaisedIdentityTable, AboutOurObjects("{0}")));
    for (const ResultRow& record : records.Rows()) {
      const Result steps = Steps(
          fmt::format(kIdentityRemovals, record.Text("name"), kPublication, kInsertPublication));
      for (const ResultRow& step : steps.Rows()) {
        if (step.Text("publication").empty()) {
          RunOne(step);
        } else {
          left_.push_back(
              fmt::format("Table {} keeps REPLICA IDENTITY FULL, which publication {} may need.",
                          step.Text("name"), step.Text("publication")));
        }
      }
    }
  }

  Connection& connection_;
  TableDirectory directory_;
  std::vector<std::string> left_;
  std::string denied_;
};

}  // namespace

std::vector<std::string> RemoveCaptureObjects(Connection& connection) {
  const Result others =
      connection.Execute(fmt::format("SELECT string_agg(slot_name, ', ' ORDER BY slot_name) AS "
                                     "names FROM pg_replication_slots WHERE {}",
                                     kIsExtractSlotSql));
  if (const std::string slots = others.First().Text("names"); !slots.empty()) {
    return {fmt::format(
        "The publications, Trailgate's schemas and triggers, and the replica identities stay, "
        "because other Extracts read this database, through {}.",
        slots)};
  }
  return Removal(connection).Run();
}

}  // namespace trailgate::postgres
