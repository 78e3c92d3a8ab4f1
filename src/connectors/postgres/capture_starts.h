#pragma once

#include <map>
#include <string>
#include <string_view>

#include "connectors/postgres/connection.h"
#include "connectors/postgres/log_position.h"

// The source's record of when each table was published. A publication is read as of the log
// position, so what a table held before then never reaches a trail.
namespace trailgate::postgres {

struct CaptureStart {
  // The table's topmost ancestor or itself, by which a dropped partition can still be placed.
  TableName root;
  // 0 for a partition that was captured through its parent before it was recorded.
  Lsn lsn = 0;
  bool had_rows = false;
  // A person published it, or has named it in ADD TRANDATA since.
  bool acknowledged = false;
};

// Where this login keeps its records.
[[nodiscard]] std::string_view BookkeepingSchema(const Connection& connection);

// Creates the table that holds the records in `schema`, which must exist.
[[nodiscard]] std::string CreateCaptureStartsSql(std::string_view schema);

// Writes a record into that table. `values` gives table_id, root_schema, root_name, start_lsn,
// had_rows and acknowledged.
[[nodiscard]] std::string SaveCaptureStartSql(std::string_view schema, std::string_view values);

void SaveCaptureStart(Connection& connection, Oid table, const CaptureStart& start);

[[nodiscard]] std::map<Oid, CaptureStart> LoadCaptureStarts(Connection& connection);

}  // namespace trailgate::postgres
