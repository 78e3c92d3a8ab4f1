#include "connectors/postgres/ddl/row_effects.h"

#include <algorithm>
#include <set>

#include "connectors/postgres/ddl/neutral_changes.h"
#include "connectors/postgres/types.h"

namespace trailgate::postgres {
namespace {

constexpr Oid kRewrittenForRetype = 4;

// Whether no setting of the session, such as its time zone, bears on the cast.
bool IsImmutableCast(LogicalType from, LogicalType to) {
  using enum LogicalType;
  const std::set<LogicalType> numbers = {kInteger, kDecimal, kFloat32, kFloat64, kBoolean};
  const std::set<LogicalType> plain_texts = {kText, kInteger, kDecimal, kBoolean, kUuid, kJson};
  const std::set<LogicalType> local_times = {kDate, kTime, kTimestamp};
  const auto are_both = [&](const std::set<LogicalType>& kinds) {
    return kinds.contains(from) && kinds.contains(to);
  };
  return (from == to && from != kOther) || are_both(numbers) || are_both(plain_texts) ||
         are_both(local_times);
}

// A cast to a narrower integer fails rather than changes a value.
bool KeepsValues(const ColumnType& from, const ColumnType& to) {
  if (from.logical == LogicalType::kInteger) {
    return to.logical == LogicalType::kInteger ||
           (to.logical == LogicalType::kDecimal && to.scale >= 0);
  }
  const bool may_cut = from.logical == LogicalType::kText && to.length < from.length;
  return from.logical == to.logical && from.logical != LogicalType::kOther &&
         from.logical != LogicalType::kJson && !from.padded && !to.padded && !may_cut &&
         to.scale >= from.scale;
}

Ddl::Rewrite RewriteByRetype(const CatalogPart& column, bool is_rewritten) {
  const ColumnType from = ReadColumnType(column.Before());
  const ColumnType to = ReadColumnType(column.After());
  const bool has_same_base = !column.Changes("base_id");
  if (KeepsValues(from, to) || (has_same_base && !is_rewritten)) {
    return Ddl::Rewrite::kNone;
  }
  // Between timestamps, only a session in UTC does without a rewrite, and a copy's is in UTC.
  return !is_rewritten || has_same_base || IsImmutableCast(from.logical, to.logical)
             ? Ddl::Rewrite::kUnlessNative
             : Ddl::Rewrite::kAlways;
}

Ddl::Rewrite RewriteOfColumn(const CatalogPart& column, const TableChange& change, Oid reasons) {
  const ResultRow now = column.After();
  if (!IsLoggedColumn(column.after, change)) {
    return Ddl::Rewrite::kNone;
  }
  const bool is_generated = !now.Text("generation").empty();
  if ((is_generated && (reasons != 0 || column.IsAdded())) ||
      (column.Stays() && !IsLoggedColumn(column.before, change))) {
    return Ddl::Rewrite::kUnlessNative;
  }
  if (column.IsAdded()) {
    // A rewrite leaves no record of what it put there. A domain may have a default of its own.
    const bool may_be_filled = now.Id("default_id") != 0 || !now.Text("identity").empty() ||
                               now.Id("atttypid") != now.Id("base_id");
    return (reasons != 0 && may_be_filled) || now.Flag("old_rows_differ") ? Ddl::Rewrite::kAlways
                                                                          : Ddl::Rewrite::kNone;
  }
  return IsRetyped(column) ? RewriteByRetype(column, (reasons & kRewrittenForRetype) != 0)
                           : Ddl::Rewrite::kNone;
}

}  // namespace

void NoteOldRows(TableChange& change) {
  std::map<std::string, std::set<std::string>> values;
  for (const CatalogPart* const missing : change.All("missing")) {
    values[missing->After().Text("attname")].insert(missing->After().Text("value"));
  }
  for (CatalogPart& part : change.parts) {
    const auto found = values.find(part.After().Text("attname"));
    if (part.kind == "column" && part.IsAdded() && found != values.end()) {
      part.after["old_rows"] = *found->second.begin();
      part.after["old_rows_differ"] = found->second.size() > 1 ? "t" : "f";
    }
  }
}

bool OnlyRemovesPartitions(const TableChange& change) {
  const auto is_same = [](const CatalogPart* column) { return column->before == column->after; };
  return std::ranges::any_of(change.Partitions(), &CatalogPart::IsRemoved) &&
         std::ranges::all_of(change.Own("column"), is_same);
}

Ddl::Rewrite RewriteOf(const TableChange& change, bool may_compute) {
  Ddl::Rewrite rewrite = Ddl::Rewrite::kNone;
  std::set<std::int64_t> filled;
  for (const CatalogPart* const rows : change.All("rows")) {
    filled.insert(rows->owner);
  }
  for (const CatalogPart* const partition : change.Partitions()) {
    if (partition->IsAdded() && filled.contains(partition->owner)) {
      return Ddl::Rewrite::kAlways;
    }
    if (partition->IsRemoved()) {
      rewrite = Ddl::Rewrite::kUnlessNative;
    }
  }
  if (filled.empty()) {
    return rewrite;
  }
  const Oid reasons = change.RewriteReasons();
  if (may_compute && (reasons & kRewrittenForRetype) != 0) {
    return Ddl::Rewrite::kAlways;
  }
  for (const CatalogPart* const column : change.Own("column")) {
    rewrite = std::max(rewrite, RewriteOfColumn(*column, change, reasons));
  }
  return rewrite;
}

}  // namespace trailgate::postgres
