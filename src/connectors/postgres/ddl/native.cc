#include "connectors/postgres/ddl/native.h"

#include <fmt/core.h>

#include <algorithm>

#include "connectors/postgres/ddl/describe_sql.h"
#include "connectors/postgres/ddl/replay.h"
#include "connectors/postgres/ddl/replay_types.h"
#include "connectors/postgres/schema/catalog_queries.h"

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
    return target
        .Execute(
            "SELECT FROM pg_type t JOIN pg_namespace n ON n.oid = t.typnamespace "
            "WHERE n.nspname = $1 AND t.typname = $2",
            {part.After().Text("nspname"), part.After().Text("name")})
        .Empty();
  }
  return part.IsAdded() || part.Changes("clause_sql") || HasNewDefault(part) || IsRetyped(part);
}

// Expressions run as Replicat's role. Any function or operator of that name counts, as the target
// picks among them. Replicat gives every column a value, so a default draws on no sequence.
void RefuseHarmfulCalls(const SchemaEvent& change, Connection& target) {
  const std::string harmful = fmt::format(R"(
    SELECT FROM pg_proc p WHERE NOT {} AND (
      format('%s.%s', p.pronamespace::regnamespace, p.proname) = $1
      OR p.oid IN (SELECT oprcode FROM pg_operator
                   WHERE format('%s.%s', oprnamespace::regnamespace, oprname) = $1)))",
                                          kIsHarmlessSql);
  for (const CatalogPart& part : change.parts) {
    const ResultRow row = part.After();
    if (row.Text("calls").empty() || !BringsExpression(part, target)) {
      continue;
    }
    const bool is_default = part.kind == "column" || row.Text("clause_id") == "0";
    for (const std::string& call : ReadColumnNames(row, "calls")) {
      const bool numbers_rows = is_default && call == "pg_catalog.nextval";
      if (!numbers_rows && !target.Execute(harmful, {call}).Empty()) {
        throw Error(ErrorCode::kNotSupported,
                    fmt::format("it calls {}, which is not immutable and would run on the target "
                                "with the rights of {}",
                                call, target.User()));
      }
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
