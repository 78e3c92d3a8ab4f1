#include "connectors/sqlite/capture/rival_sql.h"

#include <fmt/format.h>

#include "base/text.h"
#include "connectors/sqlite/capture/change_log.h"
#include "connectors/sqlite/capture/rival_searches.h"
#include "connectors/sqlite/capture/trigger_sql.h"

namespace trailgate::sqlite {
namespace {

// A statement cannot clear away all earlier rivals, as it may be running inside the trigger or
// cascade of one that still needs its own. But it must not have many to look through.
// So each table keeps this many, all whose rows have gone and have yet to be logged, and all that
// are pinned, which their negative time shows.
constexpr int kRivalsKept = 16;

}  // namespace

RivalSql::RivalSql(const SourceTable& table, std::int64_t shape) : table_(table), shape_(shape) {
  if (table.has_rowid) {
    locators_.push_back({table.rowid_name, "row_id", ""});
    return;
  }
  for (const SourceIndex& index : table.indexes) {
    for (const SourceIndex::Term& term : index.terms) {
      if (index.is_primary_key && term.column) {
        locators_.push_back({term.sql, fmt::format("v{}", *term.column + 1),
                             " COLLATE " + QuotedName(term.collation)});
      }
    }
  }
}

std::string RivalSql::UpdateMayCollide() const {
  std::vector<std::string> changes;
  if (table_.has_rowid) {
    changes.push_back(fmt::format("OLD.{0} <> NEW.{0}", table_.rowid_name));
  }
  for (const SourceIndex& index : table_.indexes) {
    if (!index.unique) {
      continue;
    }
    for (const SourceIndex::Term& term : index.terms) {
      if (IsComputed(table_, term) || !index.condition.empty()) {
        return {};
      }
      changes.push_back(fmt::format("OLD.{0} IS NOT NEW.{0} COLLATE BINARY", term.sql));
    }
  }
  return JoinConditions(changes, " OR ");
}

std::string RivalSql::IsRow(std::string_view prefix) const {
  return Same({"trailgate_row."}, {prefix});
}

std::string RivalSql::Note(Operation operation, bool upserts_back) const {
  std::string statements = upserts_back ? ClearAwayTwins() : PinNextVictims() + ClearAway();
  if (operation == Operation::kUpdate) {
    statements += Forget("NOT " + Same({"OLD."}, {"NEW."}));
  }
  // The condition of an index may name the table, so it has an alias only where it needs one.
  const bool hides_row =
      EqualsIgnoreCase(table_.name, "new") || EqualsIgnoreCase(table_.name, "old");
  for (const std::string& search : RivalSearches(table_, operation)) {
    statements += fmt::format(
        "INSERT INTO trailgate_rival (shape, row_id, at, {}) SELECT {}, {}, {}, {} FROM {}{} "
        "WHERE {}{};\n",
        ImageColumns(table_.columns.size()), shape_, table_.has_rowid ? table_.rowid_name : "NULL",
        kNowSql, fmt::join(ColumnsSql(table_, ""), ", "), QuotedName(table_.name),
        hides_row ? " AS trailgate_row" : "", search,
        operation == Operation::kUpdate ? " AND NOT " + Same({""}, {"OLD."}) : "");
  }
  return statements;
}

std::string RivalSql::LogReplaced(Operation operation) const {
  const Side rival{"trailgate_rival.", &Locator::in_rival};
  std::string is_replaced = fmt::format("shape = {} AND abs(at) = {} AND ({} OR NOT {})", shape_,
                                        kNowSql, Same(rival, {"NEW."}), HasRow(rival));
  if (operation == Operation::kUpdate) {
    is_replaced += " AND NOT " + Same(rival, {"OLD."});
    // One that has pinned nothing must leave the sign that a REPLACE is under way.
    if (const std::string may_collide = UpdateMayCollide(); !may_collide.empty()) {
      is_replaced += " AND " + may_collide;
    }
  }
  // A row can be a rival by several keys.
  const std::string is_last = fmt::format(
      "NOT EXISTS (SELECT 1 FROM trailgate_rival AS twin WHERE twin.id > trailgate_rival.id "
      "AND twin.shape = {} AND {})",
      shape_, Same({"twin.", &Locator::in_rival}, rival));
  return fmt::format(
      "{0} SELECT shape, {1}, abs(at), {2} FROM trailgate_rival WHERE {3} AND {4};\n"
      "DELETE FROM trailgate_rival WHERE {3};\n",
      InsertEntrySql(table_.columns.size()), static_cast<int>(Entry::kDelete),
      ImageColumns(table_.columns.size()), is_replaced, is_last);
}

std::string RivalSql::FollowUpdate() const {
  std::vector<std::string> assignments;
  for (const std::string& value : ColumnsSql(table_, "NEW.")) {
    assignments.push_back(fmt::format("v{} = {}", assignments.size() + 1, value));
  }
  if (table_.has_rowid) {
    assignments.push_back("row_id = NEW." + table_.rowid_name);
  }
  return fmt::format("UPDATE trailgate_rival SET {} WHERE shape = {} AND {};\n",
                     fmt::join(assignments, ", "), shape_,
                     Same({"", &Locator::in_rival}, {"OLD."}));
}

std::string RivalSql::Forget(const std::string& condition) const {
  return fmt::format("DELETE FROM trailgate_rival WHERE shape = {} AND {} AND {};\n", shape_,
                     Same({"", &Locator::in_rival}, {"OLD."}), condition);
}

// A rival whose row has gone shows that this statement runs inside the cascade of a REPLACE. The
// rows that it has yet to push out were noted next to that one.
std::string RivalSql::PinNextVictims() const {
  const std::size_t searches = RivalSearches(table_, Operation::kInsert).size();
  if (searches < 2) {
    return {};
  }
  return fmt::format(
      "UPDATE trailgate_rival SET at = -at WHERE shape = {0} AND at > 0 AND {3} AND EXISTS "
      "(SELECT 1 FROM trailgate_rival AS gone WHERE gone.id BETWEEN trailgate_rival.id - {1} AND "
      "trailgate_rival.id + {1} AND gone.shape = {0} AND NOT {2});\n",
      shape_, searches - 1, HasRow({"gone.", &Locator::in_rival}),
      HasRow({"trailgate_rival.", &Locator::in_rival}));
}

std::string RivalSql::ClearAway() const {
  return fmt::format(
      "DELETE FROM trailgate_rival WHERE abs(at) <> {0} OR (shape = {1} AND at > 0 AND id < "
      "(SELECT id FROM trailgate_rival WHERE shape = {1} ORDER BY id DESC LIMIT 1 OFFSET {2}) "
      "AND {3});\n",
      kNowSql, shape_, kRivalsKept, HasRow({"trailgate_rival.", &Locator::in_rival}));
}

// Keeps one rival for each row, however many there are.
std::string RivalSql::ClearAwayTwins() const {
  std::vector<std::string> row;
  row.reserve(locators_.size());
  for (const Locator& locator : locators_) {
    row.push_back(locator.in_rival);
  }
  return fmt::format(
      "DELETE FROM trailgate_rival WHERE abs(at) <> {0} OR (shape = {1} AND id NOT IN (SELECT "
      "max(id) FROM trailgate_rival WHERE shape = {1} GROUP BY {2}));\n",
      kNowSql, shape_, fmt::join(row, ", "));
}

std::string RivalSql::HasRow(Side rival) const {
  return fmt::format("EXISTS (SELECT 1 FROM {} AS trailgate_row WHERE {})", QuotedName(table_.name),
                     Same({"trailgate_row."}, rival));
}

std::string RivalSql::Same(Side left, Side right) const {
  std::vector<std::string> conditions;
  conditions.reserve(locators_.size());
  for (const Locator& locator : locators_) {
    conditions.push_back(fmt::format("{}{} = {}{}{}", left.prefix, locator.*left.name, right.prefix,
                                     locator.*right.name, locator.collation));
  }
  return JoinConditions(conditions, " AND ");
}

}  // namespace trailgate::sqlite
