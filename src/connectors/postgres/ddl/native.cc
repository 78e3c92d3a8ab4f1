#include "connectors/postgres/ddl/native.h"

#include <algorithm>

#include "connectors/postgres/ddl/replay.h"
#include "connectors/postgres/ddl/replay_types.h"
#include "connectors/postgres/schema/catalog_queries.h"
#include "connectors/postgres/schema/harmful_calls.h"

namespace trailgate::postgres {
namespace {

// An extension is the target's administrator's to install.
Dependencies DependenciesOf(SchemaEvent& change) {
  std::vector<ResultRow> edges;
  std::vector<ResultRow> objects;
  for (CatalogPart& part : change.parts) {
    if (part.kind == "edge") {
      edges.push_back(part.After());
    } else if (part.kind == "object") {
      objects.push_back(part.After());
      if (part.After().Text("kind") == "extension") {
        part.after.erase("sql");
      }
    }
  }
  return {edges, objects};
}

// Whether the target would be given this part's expression.
bool BringsExpression(const CatalogPart& part, Connection& target) {
  if (part.kind == "object") {
    return !IsTypeInUse(target, part.After());
  }
  return part.IsAdded() || part.Changes("clause_sql") || HasNewDefault(part) || IsRetyped(part);
}

void RefuseHarmfulCalls(const SchemaEvent& change, Connection& target) {
  for (const CatalogPart& part : change.parts) {
    const ResultRow row = part.After();
    if (row.Text("calls").empty() || !BringsExpression(part, target)) {
      continue;
    }
    const bool is_default = part.kind == "column" || row.Text("clause_id") == "0";
    if (const auto harm = FindHarm(target, ReadColumnNames(row, "calls"), is_default)) {
      throw Error(ErrorCode::kNotSupported, "it " + *harm);
    }
  }
}

}  // namespace

std::vector<std::string> RenderNative(const Ddl& ddl, Connection& target, Log& log) {
  TableChange change{SchemaEvent::Parse(ddl.native)};
  RefuseHarmfulCalls(change, target);
  Dependencies dependencies = DependenciesOf(change);
  std::vector<std::string> statements = MissingLabelsSql(change, target, false);
  std::ranges::move(change.All("type").empty()
                        ? Replay(ddl, change, dependencies, target, log).Statements()
                        : AlterTypeSql(change, dependencies, target),
                    std::back_inserter(statements));
  return statements;
}

std::vector<std::string> RenderNewLabels(const Ddl& ddl, Connection& target) {
  return MissingLabelsSql(SchemaEvent::Parse(ddl.native), target, true);
}

}  // namespace trailgate::postgres
