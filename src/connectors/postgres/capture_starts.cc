#include "connectors/postgres/capture_starts.h"

#include <fmt/core.h>

#include "connectors/postgres/names.h"

namespace trailgate::postgres {
namespace {

// Only real tables: reading a view of that name would run its owner's code with our rights.
std::vector<std::string> SchemasWithRecords(Connection& connection) {
  const Result result = connection.Execute(fmt::format(
      R"(SELECT n.nspname FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
         WHERE c.relname = 'capture_start' AND c.relkind = 'r' AND n.nspname IN ('{}', '{}'))",
      kSchema, kAdminSchema));
  std::vector<std::string> schemas;
  for (const ResultRow& row : result.Rows()) {
    schemas.push_back(row.Text("nspname"));
  }
  return schemas;
}

}  // namespace

std::string_view BookkeepingSchema(const Connection& connection) {
  return connection.IsSuperuser() ? kAdminSchema : kSchema;
}

std::string CreateCaptureStartsSql(std::string_view schema) {
  return fmt::format(R"(
    CREATE TABLE IF NOT EXISTS {0}.capture_start (
      table_id oid PRIMARY KEY,
      root_schema text NOT NULL,
      root_name text NOT NULL,
      start_lsn pg_lsn NOT NULL,
      had_rows boolean NOT NULL,
      acknowledged boolean NOT NULL,
      written_at timestamptz NOT NULL DEFAULT clock_timestamp());
    GRANT USAGE ON SCHEMA {0} TO PUBLIC;
    GRANT SELECT ON {0}.capture_start TO PUBLIC;)",
                     schema);
}

std::string SaveCaptureStartSql(std::string_view schema, std::string_view values) {
  return fmt::format(R"(
    INSERT INTO {}.capture_start VALUES ({})
    ON CONFLICT (table_id) DO UPDATE
    SET (root_schema, root_name, start_lsn, had_rows, acknowledged, written_at) = (
      excluded.root_schema, excluded.root_name, excluded.start_lsn, excluded.had_rows,
      excluded.acknowledged, excluded.written_at))",
                     schema, values);
}

void SaveCaptureStart(Connection& connection, Oid table, const CaptureStart& start) {
  connection.Execute(
      SaveCaptureStartSql(BookkeepingSchema(connection), "$1, $2, $3, $4, $5, $6"),
      {std::to_string(table), start.root.schema, start.root.name, FormatLsn(start.lsn),
       start.had_rows ? "t" : "f", start.acknowledged ? "t" : "f"});
}

std::map<Oid, CaptureStart> LoadCaptureStarts(Connection& connection) {
  std::map<Oid, CaptureStart> starts;
  std::map<Oid, std::string> written_at;
  for (const std::string& schema : SchemasWithRecords(connection)) {
    const Result result =
        connection.Execute(fmt::format("SELECT * FROM ONLY {}.capture_start", schema));
    for (const ResultRow& row : result.Rows()) {
      const Oid table = row.Id("table_id");
      if (row.Text("written_at") < written_at[table]) {
        continue;
      }
      written_at[table] = row.Text("written_at");
      starts[table] = {.root = {row.Text("root_schema"), row.Text("root_name")},
                       .lsn = ParseLsn(row.Text("start_lsn")),
                       .had_rows = row.Flag("had_rows"),
                       .acknowledged = row.Flag("acknowledged")};
    }
  }
  return starts;
}

}  // namespace trailgate::postgres
