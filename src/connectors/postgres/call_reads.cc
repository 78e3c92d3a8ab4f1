#include "connectors/postgres/call_reads.h"

#include <fmt/format.h>

#include <algorithm>

namespace trailgate::postgres {
namespace {

// A built-in function that is not volatile reads no user's table, unless it turns one into XML.
constexpr std::string_view kReadsSql = R"(
  WITH RECURSIVE word(qualifier, name, may_be_function) AS (VALUES {0}),
  named(id) AS (
    SELECT c.oid FROM word w JOIN pg_catalog.pg_class c ON c.relname = w.name::name
    JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relkind NOT IN ('i', 'I', 'c')
      AND CASE w.qualifier WHEN '' THEN pg_catalog.pg_table_is_visible(c.oid)
                           WHEN 'pg_temp' THEN n.oid = pg_catalog.pg_my_temp_schema()
                           ELSE n.nspname = w.qualifier::name END),
  below(id) AS (
    SELECT id FROM named
    UNION SELECT inhrelid FROM below JOIN pg_catalog.pg_inherits ON inhparent = id),
  related(id) AS (
    SELECT id FROM below
    UNION SELECT inhparent FROM related JOIN pg_catalog.pg_inherits ON inhrelid = id)
  SELECT n.nspname, c.relname, c.relkind NOT IN ('r', 'p', 'm') OR c.relrowsecurity AS opaque
  FROM related JOIN pg_catalog.pg_class c ON c.oid = id
  JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
  UNION ALL
  SELECT '', '', true FROM word w JOIN pg_catalog.pg_proc p ON p.proname = w.name::name
  JOIN pg_catalog.pg_language l ON l.oid = p.prolang
  WHERE may_be_function AND NOT CASE
    WHEN p.oid < {1} THEN p.provolatile <> 'v' AND p.proname !~ '_to_xml'
      OR p.proname IN ('random', 'gen_random_uuid', 'clock_timestamp', 'timeofday')
    ELSE p.provolatile = 'i' AND l.lanname IN ('c', 'internal') AND p.prokind = 'f' END
  UNION ALL
  SELECT '', '', true FROM pg_catalog.pg_proc p
  WHERE p.oid >= {1} AND p.provolatile <> 'i' AND p.oid IN (
    SELECT oprcode::oid FROM pg_catalog.pg_operator
    WHERE pg_catalog.strpos({2}, oprname::text) > 0
    UNION ALL SELECT castfunc FROM pg_catalog.pg_cast WHERE castfunc NOT IN (
      SELECT objid FROM pg_catalog.pg_depend WHERE deptype = 'e')))";

constexpr Oid kFirstUserObject = 16384;
// IN, BETWEEN and LIKE stand for these.
constexpr std::string_view kImpliedOperators = "<= >= <> !~~* ";

bool OnlySelects(const std::vector<sql::SqlToken>& tokens) {
  for (std::size_t at = 1; at < tokens.size(); ++at) {
    // U&"..." spells a name in escapes.
    if (tokens[at].IsOneOf({"insert", "update", "delete", "merge"}) ||
        (tokens[at].Is("&") && tokens[at - 1].Is("u"))) {
      return false;
    }
  }
  return tokens.front().IsOneOf({"select", "with", "values", "table", "("});
}

}  // namespace

std::optional<std::vector<TableName>> TablesRead(Connection& connection,
                                                 const std::vector<sql::SqlToken>& tokens) {
  if (!OnlySelects(tokens)) {
    return std::nullopt;
  }
  std::vector<std::string> words = {"('', '', false)"};
  std::string symbols(kImpliedOperators);
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (!tokens[at].IsName()) {
      symbols += tokens[at].kind == sql::SqlToken::Kind::kSymbol ? tokens[at].text : " ";
      continue;
    }
    const bool qualified = at >= 2 && tokens[at - 1].Is(".");
    // row.f calls f(row).
    const bool may_be_function = qualified || (at + 1 < tokens.size() && tokens[at + 1].Is("("));
    words.push_back(fmt::format("({}, {}, {})", Literal(qualified ? tokens[at - 2].Name() : ""),
                                Literal(tokens[at].Name()), may_be_function));
  }
  const Result result = connection.Execute(
      fmt::format(kReadsSql, fmt::join(words, ", "), kFirstUserObject, Literal(symbols)));
  std::vector<TableName> tables;
  for (const ResultRow& row : result.Rows()) {
    if (row.Flag("opaque")) {
      return std::nullopt;
    }
    tables.push_back({row.Text("nspname"), row.Text("relname")});
  }
  return tables;
}

bool ReadsOneTable(const std::vector<sql::SqlToken>& tokens) {
  bool in_from = false;
  for (std::size_t at = 1; at < tokens.size(); ++at) {
    const sql::SqlToken& token = tokens[at];
    if (token.IsOneOf({"select", "join", "table"}) || (in_from && token.Is(","))) {
      return false;
    }
    in_from = (in_from || token.Is("from")) && !token.IsOneOf({"where", "order", "group"});
  }
  return true;
}

}  // namespace trailgate::postgres
