#include "connectors/sqlite/capture/rival_sql.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "connectors/sqlite/capture/change_log.h"
#include "connectors/sqlite/capture/trigger_sql.h"

namespace trailgate::sqlite {
namespace {

// A statement cannot clear away all earlier rivals, as it may be running inside the trigger or
// cascade of one that still needs its own. But it must not have many to look through.
// So each table keeps this many, and all whose rows have gone and have yet to be logged.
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

std::vector<std::string> RivalSql::Searches() const {
  std::vector<std::string> searches;
  if (table_.has_rowid) {
    searches.push_back(fmt::format("{0} = NEW.{0}", table_.rowid_name));
  }
  for (const SourceIndex& index : table_.indexes) {
    if (!index.unique) {
      continue;
    }
    std::vector<std::string> conditions;
    conditions.reserve(index.terms.size() + 1);
    // The terms of a partial index may fail on a row that is outside it.
    std::string is_in;
    if (!index.condition.empty()) {
      conditions.push_back('(' + index.condition + ')');
      is_in = NewIsIn(index);
    }
    for (const SourceIndex::Term& term : index.terms) {
      const std::string value = is_in.empty()
                                    ? NewTerm(term)
                                    : fmt::format("CASE WHEN {} THEN {} END", is_in, NewTerm(term));
      conditions.push_back(
          fmt::format("({}) COLLATE {} = {}", term.sql, QuotedName(term.collation), value));
    }
    searches.push_back(JoinConditions(conditions, " AND "));
  }
  return searches;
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
      if (IsComputed(term) || !index.condition.empty()) {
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

std::string RivalSql::Note(Operation operation) const {
  std::string statements = ClearAway();
  if (operation == Operation::kUpdate) {
    statements += Forget("NOT " + Same({"OLD."}, {"NEW."}));
  }
  // The condition of an index may name the table, so it has an alias only where it needs one.
  const bool hides_row =
      EqualsIgnoreCase(table_.name, "new") || EqualsIgnoreCase(table_.name, "old");
  for (const std::string& search : Searches()) {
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
  const std::string is_replaced = fmt::format(
      "shape = {} AND at = {}{} AND ({} OR NOT EXISTS (SELECT 1 FROM {} AS trailgate_row WHERE "
      "{}))",
      shape_, kNowSql, operation == Operation::kUpdate ? " AND NOT " + Same(rival, {"OLD."}) : "",
      Same(rival, {"NEW."}), QuotedName(table_.name), Same({"trailgate_row."}, rival));
  // A row can be a rival by several keys.
  const std::string is_last = fmt::format(
      "NOT EXISTS (SELECT 1 FROM trailgate_rival AS twin WHERE twin.id > trailgate_rival.id "
      "AND twin.shape = {} AND {})",
      shape_, Same({"twin.", &Locator::in_rival}, rival));
  return fmt::format(
      "{0} SELECT shape, {1}, at, {2} FROM trailgate_rival WHERE {3} AND {4};\n"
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

std::string RivalSql::ClearAway() const {
  return fmt::format(
      "DELETE FROM trailgate_rival WHERE at <> {0} OR (shape = {1} AND id < (SELECT id FROM "
      "trailgate_rival WHERE shape = {1} ORDER BY id DESC LIMIT 1 OFFSET {2}) AND EXISTS (SELECT 1 "
      "FROM {3} AS trailgate_row WHERE {4}));\n",
      kNowSql, shape_, kRivalsKept, QuotedName(table_.name),
      Same({"trailgate_row."}, {"trailgate_rival.", &Locator::in_rival}));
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

// REPLACE puts the default in place of a NULL that is not allowed, after the BEFORE triggers.
std::string RivalSql::NewValue(std::size_t column) const {
  const SourceTable::ColumnRules& rules = table_.rules[column];
  const std::string value = "NEW." + QuotedName(table_.columns[column].name);
  return rules.not_null && !rules.default_sql.empty()
             ? fmt::format("coalesce({}, {})", value, rules.default_sql)
             : value;
}

// Before an update, SQLite computes a generated column only from the columns that a trigger names.
std::string RivalSql::NewTerm(const SourceIndex::Term& term) const {
  if (term.column && !IsComputed(term)) {
    return NewValue(*term.column);
  }
  std::vector<std::string> row = ColumnsSql(table_, "");
  for (std::size_t column = 0; column < row.size(); ++column) {
    row[column] = fmt::format("{} AS {}", NewValue(column), row[column]);
  }
  return fmt::format("(SELECT {} FROM (SELECT {}))", term.sql, fmt::join(row, ", "));
}

// Holds if NEW may be in this partial index. Empty if that cannot be asked of NEW.
std::string RivalSql::NewIsIn(const SourceIndex& index) const {
  const std::vector<sql::SqlToken> tokens = StoredTokens(index.condition);
  const auto names = [&](std::string_view name) {
    return std::ranges::any_of(tokens, [&](const sql::SqlToken& token) {
      return token.IsName() && EqualsIgnoreCase(token.Name(), name);
    });
  };
  if (names("main") || names("rowid") || names("oid") || names("_rowid_")) {
    return {};
  }
  const std::string table = QuotedName(table_.name);
  std::vector<std::string> row = ColumnsSql(table_, "");
  for (std::size_t column = 0; column < row.size(); ++column) {
    std::string value = NewValue(column);
    // NEW's values compare without their column's affinity, which a subquery takes from its end.
    if (names(table_.columns[column].name)) {
      value = fmt::format("(SELECT {} UNION ALL SELECT {} FROM {} WHERE 0) COLLATE {}", value,
                          row[column], table, QuotedName(table_.rules[column].collation));
    }
    row[column] = fmt::format("{} AS {}", value, row[column]);
  }
  std::string is_in = fmt::format("(SELECT {} FROM (SELECT {}) AS {})", index.condition,
                                  fmt::join(row, ", "), table);
  // A row that has yet to be numbered shows -1.
  if (const auto rowid = table_.RowidColumn(); rowid && names(table_.columns[*rowid].name)) {
    is_in += fmt::format(" OR {} = -1", NewValue(*rowid));
  }
  return is_in;
}

bool RivalSql::IsComputed(const SourceIndex::Term& term) const {
  return !term.column || table_.rules[*term.column].generated;
}

}  // namespace trailgate::sqlite
