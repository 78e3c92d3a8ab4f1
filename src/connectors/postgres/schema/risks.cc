#include <fmt/core.h>

#include <algorithm>

#include "connectors/postgres/postgres.h"
#include "connectors/postgres/schema/blueprint.h"
#include "connectors/postgres/schema/harmful_calls.h"
#include "connectors/postgres/schema/target_objects.h"

namespace trailgate::postgres {
namespace {

std::optional<std::string> RiskIn(const PostgresDefinition& table, TargetObjects& objects,
                                  Connection& target) {
  std::vector<const Clause*> clauses;
  for (const StoredTable& stored : table.stored) {
    std::ranges::copy(PostgresDefinition::ClausesOf(stored), std::back_inserter(clauses));
  }
  const Needs needs = table.AllNeeds();
  for (const auto& object : needs) {
    if (object->IsSequence() || objects.Has(*object)) {
      continue;
    }
    if (object->kind == "extension") {
      return fmt::format("needs the extension {}, which the target lacks", object->identity);
    }
    for (const Clause& clause : object->clauses) {
      clauses.push_back(&clause);
    }
  }
  for (const Clause* const clause : clauses) {
    if (std::optional<std::string> harm = FindHarm(target, clause->calls, clause->name.empty())) {
      return harm;
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<Risk> FindRisks(const DatabaseAddress& address,
                            std::span<const TableMaker::NewTable> tables) {
  Connection target(address, Connection::Purpose::kReading);
  TargetObjects objects(target);
  std::vector<Risk> risks;
  for (const TableMaker::NewTable& table : tables) {
    if (const auto risk = RiskIn(*Blueprint(table).definition, objects, target)) {
      risks.push_back({{table.like->name, table.name}, *risk});
    }
  }
  return risks;
}

}  // namespace trailgate::postgres
