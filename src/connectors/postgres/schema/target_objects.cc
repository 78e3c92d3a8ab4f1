#include "connectors/postgres/schema/target_objects.h"

#include <fmt/core.h>

#include "connectors/postgres/schema/object_sql.h"

namespace trailgate::postgres {

Oid TargetObjects::IdOf(const Prerequisite& object) {
  if (const auto known = ids_.find(object.address); known != ids_.end()) {
    return known->second;
  }
  const bool in_transaction = connection_.InTransaction();
  if (in_transaction) {
    connection_.Execute("SAVEPOINT trailgate_lookup");
  }
  // A built-in collation is found by name only if it suits the database's encoding, as it must.
  const Result result =
      connection_.Try("SELECT objid FROM pg_get_object_address($1, $2, $3)", object.address);
  result.ThrowIfTransient();
  if (in_transaction) {
    connection_.Execute("ROLLBACK TO trailgate_lookup; RELEASE trailgate_lookup");
  }
  return ids_[object.address] = result.Failed() ? 0 : result.First().Id("objid");
}

const Prerequisite* TargetObjects::Lacking(const Clause& clause) {
  for (const auto& object : clause.needs) {
    if (!object->CanBeMade() && !Has(*object)) {
      return object.get();
    }
  }
  return nullptr;
}

std::optional<std::string> TargetObjects::Difference(const Prerequisite& type) {
  const bool is_type = type.kind == "type";
  if ((!is_type && type.kind != "collation") || !type.CanBeMade() || !Has(type)) {
    return std::nullopt;
  }
  const ObjectId id{is_type ? "pg_type" : "pg_collation", IdOf(type)};
  const Result result = QueryObjects(connection_, {&id, 1});
  const std::string sql = result.First().Text("sql");
  std::string definition = sql.empty() ? "something of another kind" : sql;
  // It may take more than the source's does, but no less.
  std::set<std::string> sources;
  for (const Clause& clause : type.clauses) {
    sources.insert(clause.sql.substr(0, clause.sql.rfind(" NOT VALID")));
  }
  bool differs = sql != type.sql;
  for (const ResultRow& row : result.Rows()) {
    const std::optional<Clause> clause = ReadDomainClause(row);
    if (clause && !sources.contains(clause->sql.substr(0, clause->sql.rfind(" NOT VALID")))) {
      differs = true;
      definition += "; " + AlterDomainSql(type, *clause);
    }
  }
  return differs ? std::optional(definition) : std::nullopt;
}

std::string TargetObjects::CreateSql(const Prerequisite& object) {
  std::string sql = object.sql + ';';
  for (const Clause& clause : object.clauses) {
    if (!clause.late && Lacking(clause) == nullptr) {
      sql += AlterDomainSql(object, clause) + ';';
    }
  }
  return sql;
}

void TargetObjects::Make(const Prerequisite& object) {
  if (Has(object)) {
    return;
  }
  const Result result = connection_.Try(CreateSql(object));
  ids_.erase(object.address);
  // Another loader may have just made it.
  if (result.Failed() && !Has(object)) {
    throw result.ToError();
  }
}

std::string AlterDomainSql(const Prerequisite& domain, const Clause& clause) {
  return fmt::format("ALTER DOMAIN {} {}", domain.identity, clause.sql);
}

}  // namespace trailgate::postgres
