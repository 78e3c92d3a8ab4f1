#include "connectors/postgres/own_table.h"

#include <fmt/core.h>

#include <algorithm>

#include "connectors/postgres/names.h"

namespace trailgate::postgres {

std::optional<bool> OwnTable::IsOurs() const {
  const Result result =
      connection_.Execute(fmt::format(R"(SELECT count(a.attname) = {} AS is_ours
         FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
         LEFT JOIN pg_catalog.pg_attribute a ON a.attrelid = c.oid AND a.attname IN {}
         WHERE n.nspname = $1 AND c.relname = $2 GROUP BY c.oid)",
                                      std::ranges::count(marks_, ',') + 1, marks_),
                          {name_.schema, name_.name});
  return result.Empty() ? std::nullopt : std::optional(result.First().Flag("is_ours"));
}

bool OwnTable::Create(std::string_view body, const TableName& checkpoint_table,
                      Sharing sharing) const {
  if (IsOurs().value_or(false)) {
    return true;
  }
  connection_.Execute(std::string(kTakeTurnsSql));
  if (const std::optional<bool> is_ours = IsOurs()) {
    return *is_ours;
  }
  // Other roles' Replicats may share the checkpoint table, and they read this one as they start.
  const Result grants = connection_.Execute(
      R"(WITH held AS (
           SELECT grantee, privilege_type FROM pg_catalog.pg_class c,
             pg_catalog.aclexplode(coalesce(relacl, pg_catalog.acldefault('r', relowner)))
           WHERE c.oid = $1::regclass::oid)
         SELECT pg_catalog.string_agg(pg_catalog.format('GRANT %s ON %s TO %s;', privilege_type,
           $2::text, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END), '') AS sql
         FROM held WHERE privilege_type IN ('SELECT', 'INSERT', 'UPDATE', 'DELETE')
           AND ($3::boolean OR grantee IN (SELECT grantee FROM held WHERE privilege_type = 'UPDATE')))",
      {Identifier(checkpoint_table), Sql(), sharing == Sharing::kWithAll ? "t" : "f"});
  Run(fmt::format("CREATE TABLE {0} ({1}); COMMENT ON TABLE {0} IS {2}; {3}", Sql(), body,
                  Literal(kCheckpointComment), grants.First().Text("sql")));
  return true;
}

void OwnTable::DropIfEmpty() const {
  if (IsOurs().value_or(false) && Run(fmt::format("SELECT FROM {} LIMIT 1", Sql())).Empty()) {
    Run("DROP TABLE " + Sql());
  }
}

Result OwnTable::Run(const std::string& sql, const std::vector<std::string>& parameters) const {
  Result result = connection_.Try(sql, parameters);
  if (result.SqlState() == sql_state::kInsufficientPrivilege) {
    throw Error(ErrorCode::kPermissionDenied,
                fmt::format("cannot use {}, {}: {}", ToString(name_), purpose_, result.Message()),
                fmt::format("GRANT USAGE, CREATE ON SCHEMA {0} TO {2}; and, if the table exists, "
                            "GRANT SELECT, INSERT, UPDATE, DELETE ON {1} TO {2}",
                            Identifier(name_.schema), Sql(), Identifier(connection_.User())));
  }
  if (result.Failed()) {
    throw result.ToError();
  }
  return result;
}

}  // namespace trailgate::postgres
