#include "mapping/ddl_events.h"

#include "expr/compiler.h"
#include "mapping/ddl_rules.h"

namespace trailgate {
namespace {

// Schema changes are rare, and each may be of another table, so nothing is kept.
std::vector<std::unique_ptr<CompiledExpression>> CompileDdlVariables(const EventActions& actions,
                                                                     const GroupSettings& settings,
                                                                     const ProcessFacts& process,
                                                                     const TableSchema& table) {
  const CompileScope scope{.table = &table,
                           .process = &process,
                           .double_quotes = settings.double_quotes == DoubleQuotes::kNames
                                                ? DoubleQuotes::kNames
                                                : DoubleQuotes::kText};
  std::vector<std::unique_ptr<CompiledExpression>> compiled;
  for (const EventActions::Shell& shell : actions.shells) {
    for (const EventActions::Shell::Variable& variable : shell.variables) {
      compiled.push_back(Compile(variable.value, scope));
      if (compiled.back()->AsTargetSql()) {
        throw Error(ErrorCode::kInvalidInput, "@DBFUNCTION cannot stand here", "remove it",
                    variable.value.where);
      }
    }
  }
  return compiled;
}

}  // namespace

void CheckDdlEvents(const GroupSettings& settings, const ProcessFacts& process) {
  TableSchema table;
  table.table.name.name = "of a schema change";
  for (const EventActions* const actions : ActionsForDdl(settings)) {
    CompileDdlVariables(*actions, settings, process, table);
  }
}

Event FireForDdl(const EventActions& actions, const GroupSettings& settings,
                 const ProcessFacts& process, const ChangeContext& place) {
  TableSchema table;
  table.table = place.ddl->table;
  Event event{&actions};
  Storage storage;
  const auto variables = CompileDdlVariables(actions, settings, process, table);
  event.values.reserve(variables.size());
  for (const std::unique_ptr<CompiledExpression>& variable : variables) {
    event.values.emplace_back(variable->Evaluate(place, storage).Text());
  }
  return event;
}

ChangeContext ContextOfDdl(const Ddl& ddl, const ChangeContext& place) {
  ChangeContext context = place;
  context.ddl = &ddl;
  context.user = ddl.user;
  context.operation_name = "DDL";
  return context;
}

}  // namespace trailgate
