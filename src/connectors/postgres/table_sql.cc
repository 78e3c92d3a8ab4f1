#include "connectors/postgres/table_sql.h"

#include <fmt/core.h>

#include "connectors/postgres/names.h"
#include "connectors/postgres/types.h"

namespace trailgate::postgres {

std::string IsUserTableSql() {
  return fmt::format(R"((
    c.relkind IN ('r', 'p') AND c.relpersistence <> 't'
    AND c.relnamespace NOT IN (
      SELECT oid FROM pg_namespace
      WHERE nspname IN ('pg_catalog', 'information_schema', '{}', '{}'))
    AND NOT EXISTS (
      SELECT FROM pg_description d
      WHERE d.objoid = c.oid AND d.classoid = 'pg_class'::regclass AND d.objsubid = 0
        AND d.description = '{}')))",
                     kSchema, kAdminSchema, kCheckpointComment);
}

std::string HasKeyIdentitySql(int server_version) {
  return fmt::format(R"(EXISTS (
    SELECT FROM pg_index i
    WHERE i.indrelid = c.oid AND i.indisvalid AND i.indimmediate
      AND CASE c.relreplident WHEN 'd' THEN i.indisprimary
                              WHEN 'i' THEN i.indisreplident ELSE false END
      AND NOT EXISTS (
        SELECT FROM pg_attribute a
        WHERE a.attrelid = c.oid AND a.attnum = ANY (i.indkey) AND {})))",
                     IsGeneratedSql(server_version));
}

std::string IsInKeyIdentitySql() {
  return R"(EXISTS (
    SELECT FROM pg_index i
    WHERE i.indrelid = c.oid AND a.attnum = ANY (i.indkey[0:i.indnkeyatts - 1])
      AND CASE c.relreplident WHEN 'd' THEN i.indisprimary ELSE i.indisreplident END))";
}

std::string ForbidsWholeRowsSql(int server_version) {
  if (server_version < 180000) {
    return "false";
  }
  return R"(EXISTS (
    SELECT FROM pg_attribute a
    WHERE a.attrelid = c.oid AND a.attgenerated = 'v' AND NOT a.attisdropped))";
}

std::string IsPublishedSql() {
  return fmt::format(R"(EXISTS (
    SELECT FROM pg_publication_rel r JOIN pg_publication p ON p.oid = r.prpubid
    WHERE r.prrelid = c.oid AND p.pubname = '{}'))",
                     kPublication);
}

std::string PublishOwnTableSql(std::string_view table) {
  return fmt::format(R"(
    DO $body$
    BEGIN
      IF NOT (SELECT puballtables FROM pg_publication WHERE pubname = '{0}') THEN
        ALTER PUBLICATION {0} ADD TABLE {1};
      END IF;
    END $body$;)",
                     kInsertPublication, table);
}

std::string RevokeAllSql(std::string_view table) {
  return fmt::format(R"(
    DO $body$
    DECLARE
      holder regrole;
    BEGIN
      FOR holder IN
        SELECT DISTINCT acl.grantee FROM pg_class c, aclexplode(c.relacl) acl
        WHERE c.oid = '{0}'::regclass AND acl.grantee NOT IN (0, c.relowner)
      LOOP
        EXECUTE format('REVOKE ALL ON {0} FROM %s', holder);
      END LOOP;
    END $body$;
    REVOKE ALL ON {0} FROM PUBLIC;)",
                     table);
}

}  // namespace trailgate::postgres
