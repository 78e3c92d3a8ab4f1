#include "mapping/ddl_narrowing.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "mapping/describe_ddl.h"
#include "mapping/rule_queries.h"

namespace trailgate {
namespace {

bool GivesColumnValues(const SchemaChange& change) {
  return change.kind == SchemaChange::Kind::kAddColumn ||
         change.kind == SchemaChange::Kind::kRetypeColumn;
}

}  // namespace

DdlNarrowing::DdlNarrowing(const GroupSettings& settings, const TableRule& rule)
    : rule_(rule),
      is_fixed_((rule.target && !settings.target_definitions.empty()) ||
                (rule.column_map && !rule.column_map->use_defaults)) {}

bool DdlNarrowing::KeepsAll() const {
  return !AddsColumns() && rule_.only_columns.empty() && rule_.except_columns.empty();
}

bool DdlNarrowing::Keeps(const std::string& column) const {
  const std::string_view stored = column;
  const auto names_it = [&](const Name& name) { return FindName(name, {&stored, 1}).has_value(); };
  const bool is_assigned = rule_.column_map && std::ranges::any_of(rule_.column_map->assignments,
                                                                   names_it, &Assignment::name);
  return !is_fixed_ && !is_assigned && std::ranges::none_of(rule_.except_columns, names_it) &&
         (rule_.only_columns.empty() || std::ranges::any_of(rule_.only_columns, names_it));
}

bool DdlNarrowing::AddsColumns() const {
  return is_fixed_ || (rule_.column_map && !rule_.column_map->assignments.empty());
}

bool DdlNarrowing::Narrow(Ddl& ddl) const {
  // No copy can tell which rows would pass now.
  if (ddl.rewrite == Ddl::Rewrite::kUnlessNative && !ddl.only_removes_rows &&
      ComputesFromColumns(rule_)) {
    ddl.rewrite = Ddl::Rewrite::kAlways;
  }
  // A type belongs to no one column, and the rows that follow may need its new labels.
  if (KeepsAll() || ddl.object_type == "TYPE") {
    return true;
  }
  if (!ddl.why_refused.empty()) {
    ddl.why_refused = "the source could not tell what the statement did";
  }
  const bool gives_values = std::ranges::any_of(ddl.changes, GivesColumnValues);
  for (SchemaChange& change : std::exchange(ddl.changes, {})) {
    if (Narrow(change, ddl)) {
      ddl.changes.push_back(std::move(change));
    }
  }
  // Only columns that are left out have new values, and nothing here reads those.
  if (gives_values && ddl.changes.empty() && ExpressionsOf(rule_).empty()) {
    ddl.rewrite = Ddl::Rewrite::kNone;
  }
  ddl.native.clear();
  ddl.statement = RestateDdl(ddl);
  ddl.quoting = Ddl::Quoting::kStandard;
  return !ddl.changes.empty() || !ddl.why_refused.empty() || ddl.rewrite != Ddl::Rewrite::kNone;
}

void DdlNarrowing::CheckRename(const SchemaChange& change, Ddl& ddl) const {
  const bool was_kept = Keeps(change.name);
  const bool is_kept = Keeps(change.new_name);
  const auto is_listed = [&](std::string_view column) {
    return std::ranges::any_of(rule_.except_columns, [&](const Name& name) {
      return FindName(name, {&column, 1}).has_value();
    });
  };
  if (is_kept && is_listed(change.name)) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("column {} of {} was renamed to {}, so COLSEXCEPT would let it through",
                            change.name, ToString(ddl.table.name), change.new_name),
                fmt::format("list {} in COLSEXCEPT", change.new_name), rule_.source.where);
  }
  // A COLSEXCEPT that has the new name has been brought up to date.
  if (was_kept != is_kept && !is_listed(change.new_name)) {
    ddl.why_refused = "a column was renamed into or out of those that the Extract takes";
  }
}

bool DdlNarrowing::Narrow(SchemaChange& change, Ddl& ddl) const {
  using enum SchemaChange::Kind;
  switch (change.kind) {
    case kAddColumn:
    case kRetypeColumn:
    case kSetDefault:
    case kSetNullable:
      return Keeps(change.column.name);
    case kDropColumn:
      return Keeps(change.name);
    case kRenameColumn:
      CheckRename(change, ddl);
      return Keeps(change.name) && Keeps(change.new_name);
    // The words of these two may be about any column.
    case kUnportable:
      return false;
    case kUntranslatable:
      change.name = "a change that only a copy of all columns can follow";
      return true;
    default:
      return std::ranges::all_of(change.columns, [&](const auto& name) { return Keeps(name); });
  }
}

}  // namespace trailgate
