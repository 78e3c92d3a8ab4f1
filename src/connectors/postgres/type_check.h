#pragma once

#include <string_view>

#include "connectors/postgres/pipeline.h"
#include "db/write_plan.h"

namespace trailgate::postgres {

// Changes with the triggers and rules of the table `wanted.id`, and with the name or type of any of
// its columns `a` in pg_attribute. It ends with the aggregate over those, so OVER may follow.
inline constexpr std::string_view kTypesDigestSql = R"(
  (SELECT COALESCE(pg_catalog.sum(pg_catalog.hashcharextended(state, id::pg_catalog.int8)), 0)
   FROM (SELECT oid, tgenabled FROM pg_catalog.pg_trigger
         WHERE tgrelid OPERATOR(pg_catalog.=) wanted.id AND NOT tgisinternal
         UNION ALL
         SELECT oid, ev_enabled FROM pg_catalog.pg_rewrite
         WHERE ev_class OPERATOR(pg_catalog.=) wanted.id) AS firing(id, state))
  OPERATOR(pg_catalog.+) pg_catalog.sum(pg_catalog.hashnameextended(
    a.attname, pg_catalog.hashoidextended(a.atttypid, a.atttypmod))))";

// Values are checked and encoded for the types that a table had when it was described. If it has
// been altered since, the server may round or misread them, or a new trigger repeat the source's
// work, so the transaction must not commit.
class TypeCheck {
 public:
  // Call after the plan's writes, whose locks keep the tables as they are from then on. Collecting
  // throws kUnavailable for a table that differs.
  void Send(const WritePlan& plan, Pipeline& pipeline);

 private:
  bool is_prepared_ = false;
};

}  // namespace trailgate::postgres
