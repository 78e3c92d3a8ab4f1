#include "connectors/postgres/schema/harmful_calls.h"

#include <fmt/core.h>

#include "connectors/postgres/schema/catalog_queries.h"

namespace trailgate::postgres {
namespace {

// Tests whether pg_proc `p` can neither read nor change what its caller may.
constexpr std::string_view kIsHarmlessSql = R"((
  p.provolatile = 'i'
  OR p.pronamespace = 'pg_catalog'::regnamespace AND (
    p.proname ~ '^(date|time|timetz|timestamp|timestamptz|interval)(_|$)'
    OR p.proname ~ '^(jsonb?_build_(array|object)|(to|array_to|row_to)_jsonb?|jsonb?_to_tsvector)$'
    OR p.proname IN (
      'now', 'clock_timestamp', 'statement_timestamp', 'transaction_timestamp', 'timeofday', 'age',
      'extract', 'timezone', 'make_timestamptz', 'overlaps', 'to_char', 'to_date', 'to_number',
      'to_timestamp', 'random', 'random_normal', 'gen_random_uuid', 'uuidv4', 'uuidv7',
      'txid_current', 'pg_current_xact_id', 'concat', 'concat_ws', 'format', 'textanycat',
      'anytextcat', 'array_to_string', 'length', 'convert_from', 'convert_to', 'money', 'numeric',
      'to_tsvector', 'enum_first', 'enum_last', 'enum_range', 'current_database', 'current_user',
      'session_user', 'pg_backend_pid'))
  OR p.prolang = (SELECT oid FROM pg_language WHERE lanname = 'c') AND p.proname IN (
    'uuid_generate_v1', 'uuid_generate_v1mc', 'uuid_generate_v4', 'gen_random_uuid',
    'gen_random_bytes', 'unaccent')))";

// pg_depend leaves out built-in functions, so they are read from the stored expression. Where the
// target's type has no field `f`, it would read (x).f as f(x).
constexpr std::string_view kCallsSql = R"sql((
  SELECT {call_list}
  FROM (SELECT DISTINCT m[1] AS kind, m[2]::oid AS id
        FROM regexp_matches({tree}, ':(funcid|opfuncid|opno|fieldnum) ([0-9]+)', 'g') m) used,
    LATERAL (
      SELECT format('%s.%s', p.pronamespace::regnamespace, p.proname) FROM pg_proc p
      WHERE used.kind IN ('funcid', 'opfuncid') AND p.oid = used.id
        AND (p.oid >= 16384 OR NOT {is_harmless})
      UNION ALL
      SELECT format('%s.%s', o.oprnamespace::regnamespace, o.oprname) FROM pg_operator o
      WHERE used.kind = 'opno' AND o.oid = used.id AND o.oid >= 16384
      UNION ALL
      SELECT 'pg_catalog.' || p.proname FROM pg_attribute a JOIN pg_proc p ON p.proname = a.attname
      WHERE used.kind = 'fieldnum' AND a.attrelid >= 16384 AND a.attnum::oid = used.id
        AND p.pronamespace = 'pg_catalog'::regnamespace AND p.pronargs > 0) callee(name)))sql";

// Any function or operator of that name counts, as the target picks among them.
constexpr std::string_view kHarmfulNamesakesSql = R"(
  SELECT FROM pg_proc p WHERE NOT {} AND (
    format('%s.%s', p.pronamespace::regnamespace, p.proname) = $1
    OR p.oid IN (SELECT oprcode FROM pg_operator
                 WHERE format('%s.%s', oprnamespace::regnamespace, oprname) = $1)))";

}  // namespace

std::string CallsSql(std::string_view tree) {
  return fmt::format(kCallsSql, fmt::arg("tree", tree), fmt::arg("is_harmless", kIsHarmlessSql),
                     fmt::arg("call_list", NameListSql("callee.name", "callee.name")));
}

std::string WithCallsSql(std::string_view query, std::string_view tree) {
  return fmt::format("SELECT z.*, {} AS calls FROM ({}) z", CallsSql(tree), query);
}

// Replicat gives every column a value, so a default draws on no sequence.
std::optional<std::string> FindHarm(Connection& target, std::span<const std::string> calls,
                                    bool is_default) {
  for (const std::string& call : calls) {
    const bool numbers_rows = is_default && call == "pg_catalog.nextval";
    if (!numbers_rows &&
        !target.Execute(fmt::format(kHarmfulNamesakesSql, kIsHarmlessSql), {call}).Empty()) {
      return fmt::format(
          "calls {}, which is not immutable and would run on the target with the rights of {}",
          call, target.User());
    }
  }
  return std::nullopt;
}

}  // namespace trailgate::postgres
