#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "db/address.h"
#include "model/group_kind.h"
#include "model/pattern.h"
#include "model/table_selection.h"

namespace trailgate {

enum class TruncatePolicy : std::uint8_t { kUnstated, kGet, kIgnore };

// One TABLE or MAP statement, with the toggles in force at its line.
struct TableRule {
  TablePattern source;
  // Always set for a MAP. A * in either part stands for that whole part of the source's name.
  std::optional<TablePattern> target;
  std::vector<Name> key_columns;
  TruncatePolicy truncates = TruncatePolicy::kUnstated;
};

// The GLOBALS file.
struct GlobalSettings {
  std::optional<TablePattern> checkpoint_table;
  std::optional<DatabaseAddress> source_database;
  std::optional<DatabaseAddress> target_database;
  bool exclude_wildcard_objects_only = false;
  // For the report: parameters that have no effect here.
  std::vector<std::string> notes;
};

// One Extract's or Replicat's parameter file, with GLOBALS filled in.
struct GroupSettings {
  GroupKind kind = GroupKind::kExtract;
  // In upper case.
  std::string name;
  Location name_where;

  DatabaseAddress database;
  // SETENV, in file order.
  std::vector<std::pair<std::string, std::string>> environment;

  // An Extract's EXTTRAIL, as written.
  std::string trail;
  Location trail_where;

  std::vector<TableRule> rules;
  Exclusions exclusions;

  // GROUPTRANSOPS. Without it, transactions are merged for as long as more are waiting.
  std::optional<std::uint64_t> group_operations;
  // False after NOBATCHSQL: write one row at a time, in source order.
  bool fold = true;
  // CHECKPARAMS: check the file, and stop.
  bool check_only = false;

  // For the report: the file as it was read, with passwords masked.
  std::string listing;
  // For the report: parameters that have no effect here, and what GETENV found.
  std::vector<std::string> notes;
};

// The tables that the rules name, with KEYCOLS as the columns that the source must log.
[[nodiscard]] TableSelection SelectionOf(const GroupSettings& settings);

}  // namespace trailgate
