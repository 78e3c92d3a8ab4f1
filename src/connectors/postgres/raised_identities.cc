#include "connectors/postgres/raised_identities.h"

#include <fmt/core.h>

#include "connectors/postgres/table_sql.h"

namespace trailgate::postgres {

std::string CreateRaisedIdentitiesSql(std::string_view schema) {
  const std::string table = fmt::format("{}.{}", schema, kRaisedIdentityTable);
  return fmt::format(R"(
    CREATE TABLE IF NOT EXISTS {0} (
      table_id oid PRIMARY KEY,
      identity "char" NOT NULL,
      index_id oid);
    {1}
    GRANT SELECT ON {0} TO PUBLIC;)",
                     table, RevokeAllSql(table));
}

std::string NoteIdentitySql(std::string_view schema, std::string_view table) {
  return fmt::format(R"(
    INSERT INTO {}.{}
    SELECT c.oid, c.relreplident,
           (SELECT i.indexrelid FROM pg_index i WHERE i.indrelid = c.oid AND i.indisreplident)
    FROM pg_class c WHERE c.oid = {} AND c.relreplident <> 'f'
    ON CONFLICT (table_id) DO UPDATE
    SET (identity, index_id) = (excluded.identity, excluded.index_id))",
                     schema, kRaisedIdentityTable, table);
}

}  // namespace trailgate::postgres
