#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "connectors/sqlite/capture/trigger_sql.h"
#include "connectors/sqlite/database.h"

namespace trailgate::sqlite {

// Makes and drops the triggers of shapes, in the open transaction.
//
// Each CREATE TRIGGER or DROP TRIGGER scans sqlite_schema, which for thousands of tables takes
// minutes. A trigger is nothing but its row there, so in bulk the rows are written directly, by the
// procedure that SQLite's page on ALTER TABLE gives for changes that touch no stored content.
class TriggerEditor {
 public:
  // For fewer tables, the scans cost less than reading the whole schema again, as bulk work must.
  static constexpr std::size_t kFewestTablesInBulk = 100;

  explicit TriggerEditor(const Database& database, bool in_bulk = false)
      : database_(database), in_bulk_(in_bulk) {}

  void Make(const std::string& table, std::int64_t shape, const TriggerSet& triggers);
  void Drop(std::int64_t shape);

  // Work in bulk takes effect only here, so call it before the commit.
  void Finish();

 private:
  struct Row {
    std::string name;
    std::string table;
    std::string sql;
  };

  void WriteRows() const;

  const Database& database_;
  bool in_bulk_;
  std::vector<Row> made_;
  std::vector<std::string> dropped_;
};

}  // namespace trailgate::sqlite
