#include "connectors/sqlite/capture/source_table.h"

#include <algorithm>

#include "base/text.h"
#include "connectors/sqlite/checkpoint_store.h"
#include "connectors/sqlite/own_tables.h"
#include "connectors/sqlite/result_value.h"
#include "connectors/sqlite/tables.h"

namespace trailgate::sqlite {
namespace {

// A stored index takes "word" for a text if there is no such column. A trigger would do so only on
// connections that allow it, and fail each write on the others.
std::string WithPlainTexts(std::span<const sql::SqlToken> tokens, const SourceTable& table) {
  const auto is_column = [&](const std::string& name) {
    const auto is_it = [&](std::string_view other) { return EqualsIgnoreCase(other, name); };
    return std::ranges::any_of(table.columns, is_it, &LoggedColumn::name) ||
           (table.has_rowid && std::ranges::any_of(kRowidAliases, is_it));
  };
  std::string text;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const sql::SqlToken& token = tokens[at];
    const bool is_name = (at > 0 && tokens[at - 1].IsOneOf({".", "collate", "as"})) ||
                         (at + 1 < tokens.size() && tokens[at + 1].IsOneOf({".", "("}));
    const bool is_text = token.text.starts_with('"') && !is_name && !is_column(token.Name());
    text.append(at == 0 ? "" : token.gap)
        .append(is_text ? Quoted(token.Name(), '\'') : std::string(token.text));
  }
  return text;
}

// No pragma shows an index's expressions or its condition.
void ReadIndexText(const std::string& statement, const SourceTable& table, SourceIndex& index) {
  const std::vector<sql::SqlToken> tokens = StoredTokens(statement);
  const auto open = std::ranges::find_if(tokens, [](const auto& token) { return token.Is("("); });
  index.body = TextOf({open, tokens.end()});
  auto term = index.terms.begin();
  auto start = open + 1;
  int depth = 0;
  for (auto token = start; token != tokens.end() && term != index.terms.end(); ++token) {
    if (depth == 0 && token->IsOneOf({",", ")"})) {
      if (!term->column) {
        term->sql = WithPlainTexts(
            {start, (token - 1)->IsOneOf({"asc", "desc"}) ? token - 1 : token}, table);
      }
      ++term;
      start = token + 1;
    }
    depth += static_cast<int>(token->Is("(")) - static_cast<int>(token->Is(")"));
  }
  if (start != tokens.end()) {
    index.condition = WithPlainTexts({start + 1, tokens.end()}, table);
  }
}

void ReadIndexes(const Database& database, SourceTable& table) {
  Statement indexes(database,
                    R"(SELECT name, "unique", origin = 'pk', origin = 'c' )"
                    "FROM pragma_index_list(?1) ORDER BY name",
                    {table.name});
  while (indexes.Next()) {
    SourceIndex index{indexes.Text(0), indexes.Integer(1) != 0, indexes.Integer(2) != 0};
    Statement terms(database, "SELECT cid, name, coll FROM pragma_index_xinfo(?1) WHERE key",
                    {index.name});
    while (terms.Next()) {
      SourceIndex::Term term{.sql = QuotedName(terms.Text(1)), .collation = terms.Text(2)};
      if (terms.Integer(0) >= 0) {
        term.column = terms.Integer(0);
      }
      index.terms.push_back(std::move(term));
    }
    if (indexes.Integer(3) != 0) {
      ReadIndexText(database.StoredSql(index.name), table, index);
    }
    table.indexes.push_back(std::move(index));
  }
}

}  // namespace

ColumnType LoggedColumn::Type() const {
  const LogicalType logical = DeclaredType(declared_type);
  const bool takes_any = logical == LogicalType::kOther;
  return {.logical = takes_any ? LogicalType::kAny : logical,
          .native = declared_type,
          .loose = takes_any || !strict};
}

ValueForm LoggedColumn::Form() const {
  return {Type().logical, AffinityOf(declared_type, strict)};
}

std::optional<std::size_t> SourceTable::RowidColumn() const {
  if (primary_key.size() != 1 || std::ranges::any_of(indexes, &SourceIndex::is_primary_key)) {
    return std::nullopt;
  }
  return primary_key.front();
}

ListedTable ListedSourceTable(const std::string& name) {
  return {.name = {"main", name}, .in_default_schema = true};
}

std::vector<ListedTable> ListSourceTables(const Database& database) {
  const std::vector<ListedTable> ordinary = ListOrdinaryTables(database);
  const std::set<std::string> suspects = TablesThatMayBeOwn(database);
  std::vector<ListedTable> tables;
  for (const ListedTable& table : ordinary) {
    const std::string& name = table.name.name;
    if (!suspects.contains(name) ||
        (!IsCheckpointTable(database, name) && !IsOwnTable(database, name))) {
      tables.push_back(ListedSourceTable(name));
    }
  }
  return tables;
}

SourceTable ReadSourceTable(const Database& database, const std::string& name) {
  const std::shared_ptr<const SqliteTable> stored = ReadTable(database, name);
  SourceTable table{.name = name,
                    .primary_key = stored->primary_key,
                    .has_rowid = stored->has_rowid,
                    .rowid_name = stored->rowid_name};
  Statement columns(
      database,
      R"(SELECT name, type, pk, "notnull", hidden, dflt_value FROM pragma_table_xinfo(?1))",
      {name});
  while (columns.Next()) {
    table.columns.push_back(
        {columns.Text(0), columns.Text(1), stored->is_strict, columns.Integer(2) != 0});
    table.rules.push_back({columns.Integer(3) != 0, columns.Integer(4) != 0, columns.Text(5)});
    const ColumnMetadata metadata = ReadColumnMetadata(database, name, columns.Text(0));
    table.rules.back().collation = metadata.collation;
    table.has_autoincrement |= metadata.has_autoincrement;
    // A lone name, such as DEFAULT "new", stands for its text there and nowhere else.
    std::string& default_sql = table.rules.back().default_sql;
    const std::vector<sql::SqlToken> tokens = StoredTokens(default_sql);
    if (tokens.size() == 1 && tokens[0].IsName() &&
        !tokens[0].IsOneOf(
            {"null", "true", "false", "current_time", "current_date", "current_timestamp"})) {
      const bool is_bare = tokens[0].kind == sql::SqlToken::Kind::kWord;
      default_sql = Quoted(is_bare ? default_sql : tokens[0].Name(), '\'');
    } else if (!tokens.empty()) {
      default_sql = TextOf(tokens);
    }
  }
  ReadIndexes(database, table);

  return table;
}

std::shared_ptr<const TableSchema> SchemaOf(const std::string& name,
                                            std::span<const LoggedColumn> columns) {
  auto schema = std::make_shared<TableSchema>();
  schema->table = ListedSourceTable(name);
  schema->is_ordered = true;
  schema->columns.reserve(columns.size());
  for (const LoggedColumn& column : columns) {
    schema->columns.push_back({.name = column.name,
                               .type = column.Type(),
                               .in_key = column.in_key,
                               .logs_old_value = true});
  }
  return schema;
}

std::vector<sql::SqlToken> StoredTokens(std::string_view statement) {
  return sql::Tokenize(statement, kSqlDialect, {});
}

std::string TextOf(std::span<const sql::SqlToken> tokens) {
  return {tokens.front().text.begin(), tokens.back().text.end()};
}

}  // namespace trailgate::sqlite
