#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/pattern.h"
#include "params/conflict_clauses.h"
#include "params/reactions.h"
#include "syntax/expression.h"

// TABLE and MAP statements, as they were written.
namespace trailgate {

enum class TruncatePolicy : std::uint8_t { kUnstated, kGet, kIgnore };

// GETREPLICATES or IGNOREREPLICATES: what becomes of changes that a Replicat wrote to the source.
enum class ReplicatePolicy : std::uint8_t { kUnstated, kGet, kIgnore };

// COLMATCH.
struct ColumnMatching {
  struct Pair {
    Name target;
    Name source;
  };

  std::vector<Pair> names;
  // Ignored on either side while columns are paired.
  std::vector<std::string> prefixes;
  std::vector<std::string> suffixes;
};

// The parameters that govern the statements below them. Some can also be a statement's option.
struct Toggles {
  // GETINSERTS, IGNOREINSERTS and so on.
  OperationSet operations;
  TruncatePolicy truncates = TruncatePolicy::kUnstated;
  ReplicatePolicy replicates = ReplicatePolicy::kUnstated;
  // False after IGNOREAPPLOPS.
  bool get_application = true;
  bool get_update_befores = false;
  // NOCOMPRESSUPDATES and NOCOMPRESSDELETES.
  bool whole_updates = false;
  bool whole_deletes = false;

  bool insert_all_records = false;
  bool insert_updates = false;
  bool insert_deletes = false;
  bool update_deletes = false;
  bool update_inserts = false;
  bool insert_missing_updates = false;
  bool allow_duplicate_target_map = false;
  bool handle_collisions = false;
  bool override_duplicates = false;
  // PASSTHRU, in a pump.
  bool pass_through = false;

  // Empty without TRIMSPACES or NOTRIMSPACES.
  std::optional<bool> trim_spaces;
  bool trim_var_spaces = false;
  bool spaces_to_null = false;

  // Null without COLMATCH.
  std::shared_ptr<const ColumnMatching> column_matching;
};

// `column = expression` in COLMAP, or `name = expression` in TOKENS.
struct Assignment {
  Name name;
  Location where;
  Expression value;
};

struct ColumnMap {
  bool use_defaults = false;
  std::vector<Assignment> assignments;
};

// A WHERE or a FILTER.
struct Filter {
  Expression condition;
  // The operations that it tests, after ON and IGNORE. Others pass.
  OperationSet tested;
  std::optional<std::int64_t> raise_error;
};

// THREAD, THREADRANGE and COORDINATED.
struct Threading {
  // The highest thread that is named; 0 if none is.
  std::uint32_t highest = 0;
  bool is_range = false;
  // Source columns of THREADRANGE.
  std::vector<Name> columns;
  bool is_coordinated = false;
};

// One TABLE or MAP statement.
struct TableRule {
  TablePattern source;
  // Always set for a MAP, and never for a Replicat's TABLE, which only has events.
  // A * in either part stands for that whole part of the source's name.
  std::optional<TablePattern> target;
  std::vector<Name> key_columns;
  Toggles toggles;
  Threading threading;

  // In written order.
  std::vector<Filter> filters;
  std::optional<ColumnMap> column_map;

  // In written order.
  std::vector<Lookup> lookups;
  std::optional<EventActions> events;
  // The statement's own REPERROR clauses, then the root's; one for each error.
  std::vector<ErrorRule> error_rules;
  // MAPEXCEPTION, or the EXCEPTIONSONLY statement that follows, which is not a rule by itself.
  std::shared_ptr<const TableRule> exception_map;
  // Set by COMPARECOLS or RESOLVECONFLICT.
  std::optional<ConflictClauses> conflicts;

  // TABLE only. COLS and COLSEXCEPT exclude each other.
  std::vector<Name> only_columns;
  std::vector<Name> except_columns;
  std::vector<Assignment> tokens;
  // SQLPREDICATE.
  std::string predicate;
  Location predicate_where;
  // Index into GroupSettings::trails.
  std::size_t trail = 0;
};

// REPLACEBADCHAR: what becomes of text that is not valid UTF-8, or holds a NUL.
struct BadCharacterRule {
  enum class Action : std::uint8_t { kAbort, kSkip, kEscape, kSubstitute, kNull, kSpace };

  Action action = Action::kAbort;
  std::string substitute;
  bool warn = true;
};

// REPLACEBADDATE: what becomes of a day that the calendar lacks, such as 0000-00-00.
struct BadDateRule {
  // NULL, wherever the target takes that.
  bool prefers_null = false;
  std::string substitute = "0001-01-01";
  bool warn = true;
};

}  // namespace trailgate
