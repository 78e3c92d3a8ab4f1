#pragma once

#include <string>
#include <string_view>

// The functions by which a source describes its own tables, inside the statement that changes them.
namespace trailgate::postgres {

// Each gives rows of (owner, kind, id, fields), as in schema_event.h:
//   describe_parts(owners)   tables, enums, domains and composite types, as they are now
//   describe_needs(catalogs, ids)   the objects that these need, however far down
[[nodiscard]] std::string CreateDescribersSql(int server_version);

// Tests whether pg_proc `p` can neither read nor change what its caller may.
inline constexpr std::string_view kIsHarmlessSql = R"((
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

}  // namespace trailgate::postgres
