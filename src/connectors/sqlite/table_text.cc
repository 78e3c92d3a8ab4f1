#include "connectors/sqlite/table_text.h"

#include <algorithm>

#include "base/text.h"
#include "connectors/sql/refusals.h"
#include "connectors/sqlite/capture/change_log.h"
#include "connectors/sqlite/capture/source_table.h"
#include "connectors/sqlite/checkpoint_store.h"
#include "connectors/sqlite/own_tables.h"

namespace trailgate::sqlite {
namespace {

bool StartsConstraint(const sql::SqlToken& token) {
  return token.IsOneOf({"constraint", "primary", "unique", "check", "foreign"});
}

void AddTableItem(std::span<const sql::SqlToken> tokens, TableText& text) {
  if (!StartsConstraint(tokens[0])) {
    text.columns.push_back(tokens.size() > 1 ? TextOf(tokens.subspan(1)) : "");
    return;
  }
  const bool is_named = tokens[0].Is("constraint") && tokens.size() > 2;
  text.constraints.push_back({.name = is_named ? tokens[1].Name() : "",
                              .keyword = tokens[is_named ? 2 : 0].Name(),
                              .sql = TextOf(tokens)});
}

// Those between its first bracket and any REFERENCES.
std::vector<std::string> ConstrainedColumns(const std::string& sql,
                                            const sql::PresentTable& table) {
  const std::vector<sql::SqlToken> tokens = StoredTokens(sql);
  const auto find = [&](std::string_view word) {
    return std::ranges::find_if(tokens, [&](const auto& token) { return token.Is(word); });
  };
  return sql::NamedColumns({find("("), find("references")}, table);
}

void AddPresentIndexes(const SourceTable& stored, sql::PresentTable& table) {
  using Part = sql::PresentTable::Part;
  if (!stored.primary_key.empty()) {
    Part& key = table.parts.emplace_back(
        Part{.kind = Part::Kind::kPrimaryKey, .unique = true, .is_constraint = true});
    for (const std::size_t column : stored.primary_key) {
      key.columns.push_back(stored.columns[column].name);
    }
  }
  const auto is_column = [](const SourceIndex::Term& term) { return term.column.has_value(); };
  for (const SourceIndex& index : stored.indexes) {
    if (!index.body.empty()) {
      table.parts.push_back(
          {.name = index.name,
           .columns = ConstrainedColumns(index.body, table),
           .unique = index.unique,
           .is_plain = index.condition.empty() && std::ranges::all_of(index.terms, is_column),
           .sql = index.body});
    }
  }
}

void AddPresentConstraints(const TableText& text, sql::PresentTable& table) {
  using enum sql::PresentTable::Part::Kind;
  for (const auto& [name, keyword, sql] : text.constraints) {
    std::vector<std::string> columns = ConstrainedColumns(sql, table);
    if (keyword == "foreign") {
      table.links.push_back(
          {.table = table.name, .name = name, .columns = std::move(columns), .rules = sql});
    } else if (keyword != "primary") {
      table.parts.push_back({.kind = keyword == "check" ? kCheck : kIndex,
                             .name = name,
                             .columns = std::move(columns),
                             .unique = keyword == "unique",
                             .is_constraint = true,
                             .sql = sql});
    }
  }
}

}  // namespace

std::string TableText::OptionsSql() const {
  if (strict) {
    return without_rowid ? " STRICT, WITHOUT ROWID" : " STRICT";
  }
  return without_rowid ? " WITHOUT ROWID" : "";
}

TableText ReadTableText(const Database& database, const std::string& table) {
  const std::string statement = database.StoredSql(table);
  const std::vector<sql::SqlToken> tokens = StoredTokens(statement);
  TableText text;
  int depth = 0;
  auto first = tokens.begin();
  for (auto token = tokens.begin(); token != tokens.end(); ++token) {
    if (depth == 1 && token->IsOneOf({",", ")"})) {
      AddTableItem({first, token}, text);
    }
    // No comma need stand between constraints. The third word of a named one is its own.
    if (depth == 1 && token - first > 2 && StartsConstraint(*first) && StartsConstraint(*token)) {
      AddTableItem({first, token}, text);
      first = token;
    }
    if ((depth == 0 && token->Is("(")) || (depth == 1 && token->Is(","))) {
      first = token + 1;
    }
    const bool is_option = depth == 0 && !text.columns.empty();
    text.without_rowid |= is_option && token->Is("without");
    text.strict |= is_option && token->Is("strict");
    depth += static_cast<int>(token->Is("(")) - static_cast<int>(token->Is(")"));
  }
  return text;
}

std::optional<sql::PresentTable> ReadPresentTable(const Database& database,
                                                  const std::string& name) {
  if (IsCaptureTable(LowerCase(name)) || IsCheckpointTable(database, name) ||
      IsOwnTable(database, name)) {
    throw sql::ReservedTable({.name = name});
  }
  Statement found(database,
                  "SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage > 0 "
                  "AND name = ?1 COLLATE NOCASE",
                  {name});
  if (!found.Next()) {
    return std::nullopt;
  }
  const SourceTable stored = ReadSourceTable(database, found.Text(0));
  const TableText text = ReadTableText(database, stored.name);
  sql::PresentTable table{.name = {.name = stored.name}};
  for (std::size_t place = 0; place < stored.columns.size(); ++place) {
    const SourceTable::ColumnRules& rules = stored.rules[place];
    table.columns.push_back({.name = stored.columns[place].name,
                             .type = stored.columns[place].Type(),
                             .nullable = !rules.not_null,
                             .generated = rules.generated,
                             .default_sql = rules.default_sql,
                             .sql = text.columns.at(place)});
  }
  AddPresentIndexes(stored, table);
  AddPresentConstraints(text, table);
  return table;
}

}  // namespace trailgate::sqlite
