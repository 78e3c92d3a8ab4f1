#pragma once

#include <string>
#include <string_view>

#include "base/error.h"
#include "model/table_name.h"

// What the tables of db/conflict_table.h have in common on all SQL targets.
namespace trailgate::sql {

// A table that has all of these is one of ours.
inline constexpr std::string_view kConflictTableMarks = "('decided_by', 'source_csn', 'tied_at')";

[[nodiscard]] TableName ConflictTableOf(const TableName& checkpoint_table);

struct ConflictTypes {
  // A primary key that numbers the rows by itself.
  std::string_view serial;
  std::string_view text;
  std::string_view csn;
  std::string_view time;
};

// What stands between the parentheses of CREATE TABLE.
[[nodiscard]] std::string ConflictTableBodySql(const ConflictTypes& types);

// For Target::ReadLatestConflicts(). It reads one range of the primary key.
[[nodiscard]] std::string LatestConflictsSql(std::string_view quoted_table);

[[nodiscard]] Error NotAConflictTable(const TableName& table);

}  // namespace trailgate::sql
