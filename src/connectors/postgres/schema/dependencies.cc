#include "connectors/postgres/schema/dependencies.h"

#include <fmt/format.h>

#include <ranges>
#include <utility>

#include "connectors/postgres/schema/object_sql.h"

namespace trailgate::postgres {
namespace {

// The attributes of a composite type belong to a relation of its own. An extension's tables and
// views bring the types of their rows.
constexpr std::string_view kEdgesSql = R"(
  SELECT DISTINCT d.deptype <> 'n' AS is_part, d.refclassid::regclass AS needed_catalog,
    d.refobjid AS needed_id, coalesce(c.reltype, d.objid) AS id,
    CASE WHEN c.oid IS NULL THEN d.classid::regclass ELSE 'pg_type' END AS catalog
  FROM pg_depend d
  LEFT JOIN pg_class c ON d.classid = 'pg_class'::regclass AND c.oid = d.objid AND c.relkind = 'c'
  WHERE {}
  UNION
  SELECT true, d.refclassid::regclass, d.refobjid, c.reltype, 'pg_type'::regclass
  FROM pg_depend d JOIN pg_class c ON d.classid = 'pg_class'::regclass AND c.oid = d.objid
  WHERE d.deptype = 'e' AND c.reltype <> 0
  ORDER BY needed_id)";

}  // namespace

Dependencies::Dependencies(Connection& connection) {
  const Result result = connection.Execute(fmt::format(kEdgesSql, kIsNeedSql));
  AddEdges(result.Rows());
}

Dependencies::Dependencies(std::span<const ResultRow> edges, std::span<const ResultRow> objects) {
  AddEdges(edges);
  for (const ResultRow& row : objects) {
    const ObjectId id{row.Text("catalog"), row.Id("id")};
    if (!IsPartOfAnother(id)) {
      objects_.try_emplace(id, std::make_shared<Prerequisite>());
      Fill(row, id);
    }
  }
}

void Dependencies::AddEdges(std::span<const ResultRow> rows) {
  for (const ResultRow& row : rows) {
    ObjectId object{row.Text("catalog"), row.Id("id")};
    ObjectId needed{row.Text("needed_catalog"), row.Id("needed_id")};
    if (row.Flag("is_part")) {
      wholes_.emplace(std::move(object), std::move(needed));
    } else {
      edges_.emplace(std::move(object), std::move(needed));
    }
  }
}

std::shared_ptr<const Prerequisite> Dependencies::Object(ObjectId object) {
  while (IsPartOfAnother(object)) {
    object = wholes_.at(object);
  }
  std::shared_ptr<Prerequisite>& known = objects_[object];
  if (known == nullptr) {
    known = std::make_shared<Prerequisite>();
    blank_.push_back(object);
  }
  return known;
}

Needs Dependencies::Of(const ObjectId& object) {
  Needs needs;
  const auto [first, last] = edges_.equal_range(object);
  for (const auto& [dependant, needed] : std::ranges::subrange(first, last)) {
    needs.push_back(Object(needed));
  }
  return needs;
}

void Dependencies::Describe(Connection& connection) {
  while (!blank_.empty()) {
    const std::vector<ObjectId> objects = std::exchange(blank_, {});
    const Result result = QueryObjects(connection, objects);
    for (const ResultRow& row : result.Rows()) {
      Fill(row, objects.at(row.Integer("rank") - 1));
    }
  }
}

void Dependencies::Fill(const ResultRow& row, const ObjectId& id) {
  Prerequisite& object = *objects_.at(id);
  if (object.kind.empty()) {
    object = ReadPrerequisite(row);
    object.needs = object.CanBeMade() ? Of(id) : Needs();
  }
  AddDomainClauses(row, id, object);
}

void Dependencies::AddDomainClauses(const ResultRow& row, const ObjectId& object,
                                    Prerequisite& domain) {
  std::optional<Clause> clause = ReadDomainClause(row);
  if (!clause) {
    return;
  }
  if (!clause->name.empty()) {
    clause->needs = Of({"pg_constraint", row.Id("clause_id")});
  } else {
    // What the default calls is recorded as the domain's own need.
    clause->needs = std::exchange(domain.needs, {});
    const auto [first, last] = edges_.equal_range(object);
    for (const auto& [dependant, needed] : std::ranges::subrange(first, last)) {
      if (needed.catalog == "pg_type" || needed.catalog == "pg_collation") {
        domain.needs.push_back(Object(needed));
      }
    }
  }
  domain.clauses.push_back(std::move(*clause));
}

}  // namespace trailgate::postgres
