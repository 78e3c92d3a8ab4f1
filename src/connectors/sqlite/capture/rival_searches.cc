#include "connectors/sqlite/capture/rival_searches.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "connectors/sqlite/capture/trigger_sql.h"
#include "connectors/sqlite/tables.h"

namespace trailgate::sqlite {
namespace {

bool Mentions(std::string_view expression, std::string_view name) {
  return std::ranges::any_of(StoredTokens(expression), [&](const sql::SqlToken& token) {
    return token.IsName() && EqualsIgnoreCase(token.Name(), name);
  });
}

bool MentionsRowidAlias(std::string_view expression) {
  return std::ranges::any_of(kRowidAliases,
                             [&](std::string_view alias) { return Mentions(expression, alias); });
}

// Whether it calls a function that refuses some values, as json_extract() does.
bool MayFail(const SourceIndex::Term& term) {
  const std::vector<sql::SqlToken> tokens = StoredTokens(term.sql);
  for (std::size_t index = 0; index < tokens.size(); ++index) {
    const bool is_call =
        tokens[index].IsName() && index + 1 < tokens.size() && tokens[index + 1].Is("(");
    if (tokens[index].IsOneOf({">", "regexp", "match"}) ||
        (is_call && !tokens[index].IsOneOf({"lower", "upper", "trim", "ltrim", "rtrim", "substr",
                                            "length", "coalesce", "ifnull", "nullif", "cast"}))) {
      return true;
    }
  }
  return false;
}

// As main.t.c, a name cannot refer to a subquery.
std::string WithoutSchemaName(std::string_view expression) {
  const std::vector<sql::SqlToken> tokens = StoredTokens(expression);
  std::string text;
  for (std::size_t index = 0; index < tokens.size(); ++index) {
    if (index + 3 < tokens.size() && tokens[index + 1].Is(".") && tokens[index + 3].Is(".")) {
      text += tokens[index++].gap;
    } else {
      text.append(tokens[index].gap).append(tokens[index].text);
    }
  }
  return text;
}

// Before an insert, a row that has yet to be numbered shows -1.
std::string ForeseenRowid(const SourceTable& table) {
  std::string last = fmt::format("coalesce((SELECT max({}) FROM {} AS trailgate_row), 0)",
                                 table.rowid_name, QuotedName(table.name));
  if (table.has_autoincrement) {
    last = fmt::format("max({}, coalesce((SELECT seq FROM sqlite_sequence WHERE name = {}), 0))",
                       last, Quoted(table.name, '\''));
  }
  return fmt::format("CASE NEW.{0} WHEN -1 THEN {1} + 1 ELSE NEW.{0} END", table.rowid_name, last);
}

// The search for one index.
class RivalSearch {
 public:
  // Without `rowid`, which is SQL for NEW's, it errs towards NEW being in a partial index.
  RivalSearch(const SourceTable& table, const SourceIndex& index, std::string rowid)
      : table_(table), index_(index), rowid_(std::move(rowid)) {}

  [[nodiscard]] std::string Sql() const {
    std::vector<std::string> conditions;
    conditions.reserve(index_.terms.size() + 1);
    // The terms of a partial index may fail on a row that is outside it.
    std::string is_in;
    if (!index_.condition.empty()) {
      conditions.push_back('(' + index_.condition + ')');
      is_in = rowid_.empty() ? NewMayBeIn() : NewIsIn(WithoutSchemaName(index_.condition));
    }
    for (const SourceIndex::Term& term : index_.terms) {
      const std::string value = is_in.empty()
                                    ? NewTerm(term)
                                    : fmt::format("CASE WHEN {} THEN {} END", is_in, NewTerm(term));
      conditions.push_back(
          fmt::format("({}) COLLATE {} = {}", term.sql, QuotedName(term.collation), value));
    }
    return JoinConditions(conditions, " AND ");
  }

 private:
  // REPLACE puts the default in place of a NULL that is not allowed, after the BEFORE triggers.
  [[nodiscard]] std::string NewValue(std::size_t column) const {
    if (!rowid_.empty() && table_.has_rowid && table_.RowidColumn() == column) {
      return rowid_;
    }
    const SourceTable::ColumnRules& rules = table_.rules[column];
    const std::string value = "NEW." + QuotedName(table_.columns[column].name);
    return rules.not_null && !rules.default_sql.empty()
               ? fmt::format("coalesce({}, {})", value, rules.default_sql)
               : value;
  }

  // Before an update, SQLite computes a generated column only from columns that a trigger names.
  [[nodiscard]] std::string NewTerm(const SourceIndex::Term& term) const {
    if (term.column && !IsComputed(table_, term)) {
      return NewValue(*term.column);
    }
    std::vector<std::string> row = ColumnsSql(table_, "");
    for (std::size_t column = 0; column < row.size(); ++column) {
      row[column] = fmt::format("{} AS {}", NewValue(column), row[column]);
    }
    return fmt::format("(SELECT {} FROM (SELECT {}))", term.sql, fmt::join(row, ", "));
  }

  // Empty if it always may.
  [[nodiscard]] std::string NewMayBeIn() const {
    if (Mentions(index_.condition, "main") || MentionsRowidAlias(index_.condition)) {
      return {};
    }
    std::string is_in = NewIsIn(index_.condition);
    if (const auto rowid = table_.RowidColumn();
        rowid && Mentions(index_.condition, table_.columns[*rowid].name)) {
      is_in += fmt::format(" OR {} = -1", NewValue(*rowid));
    }
    return is_in;
  }

  [[nodiscard]] std::string NewIsIn(const std::string& condition) const {
    const std::string table = QuotedName(table_.name);
    std::vector<std::string> row = ColumnsSql(table_, "");
    for (std::size_t column = 0; column < row.size(); ++column) {
      std::string value = NewValue(column);
      // NEW's values compare without their column's affinity, which a subquery takes from its end.
      if (Mentions(condition, table_.columns[column].name)) {
        value = fmt::format("(SELECT {} UNION ALL SELECT {} FROM {} WHERE 0) COLLATE {}", value,
                            row[column], table, QuotedName(table_.rules[column].collation));
      }
      row[column] = fmt::format("{} AS {}", value, row[column]);
    }
    for (const std::string_view alias : kRowidAliases) {
      const auto hides_it = [&](const LoggedColumn& column) {
        return EqualsIgnoreCase(column.name, alias);
      };
      if (Mentions(condition, alias) && std::ranges::none_of(table_.columns, hides_it)) {
        row.push_back(fmt::format("CAST({} AS INTEGER) AS {}", rowid_, alias));
      }
    }
    return fmt::format("(SELECT {} FROM (SELECT {}) AS {})", condition, fmt::join(row, ", "),
                       table);
  }

  const SourceTable& table_;
  const SourceIndex& index_;
  std::string rowid_;
};

std::string NewRowid(const SourceTable& table, Operation operation) {
  if (!table.has_rowid) {
    return "NULL";
  }
  return operation == Operation::kInsert ? ForeseenRowid(table) : "NEW." + table.rowid_name;
}

// A rowid cannot always be foreseen, so it is relied on only where that must be.
void AddSearches(const SourceTable& table, const SourceIndex& index, Operation operation,
                 std::vector<std::string>& searches) {
  const std::optional<std::size_t> rowid = table.RowidColumn();
  const auto reads_rowid = [&](const std::string& expression) {
    return rowid && Mentions(expression, table.columns[*rowid].name);
  };
  const bool is_loose = reads_rowid(index.condition) || MentionsRowidAlias(index.condition) ||
                        Mentions(index.condition, "main");
  const bool must_be_exact = is_loose && std::ranges::any_of(index.terms, MayFail);
  const bool computes_from_rowid = std::ranges::any_of(
      index.terms, [&](const auto& term) { return !term.column && reads_rowid(term.sql); });
  if (!must_be_exact) {
    searches.push_back(RivalSearch(table, index, "").Sql());
  }
  if (must_be_exact || (computes_from_rowid && operation == Operation::kInsert)) {
    searches.push_back(RivalSearch(table, index, NewRowid(table, operation)).Sql());
  }
}

}  // namespace

std::vector<std::string> RivalSearches(const SourceTable& table, Operation operation) {
  std::vector<std::string> searches;
  if (table.has_rowid) {
    searches.push_back(fmt::format("{0} = NEW.{0}", table.rowid_name));
  }
  for (const SourceIndex& index : table.indexes) {
    if (index.unique) {
      AddSearches(table, index, operation, searches);
    }
  }
  return searches;
}

bool IsComputed(const SourceTable& table, const SourceIndex::Term& term) {
  return !term.column || table.rules[*term.column].generated;
}

}  // namespace trailgate::sqlite
