#include "copy/new_columns.h"

#include "apply/drift_judge.h"
#include "copy/feed_advisor.h"
#include "copy/target_rules.h"
#include "db/schema_writer.h"

namespace trailgate {
namespace {

std::vector<SchemaChange> ColumnsLacking(const Feed& feed, const TableFlow& flow, Target& target) {
  SilentLog silent;
  const TargetRules rules(feed.replicat.settings, target, silent);
  const ColumnUse use =
      FindColumnUse(rules.Context(), *flow.rule, *flow.captured, target.DescribeTable(flow.target));
  std::vector<SchemaChange> additions;
  for (const Column& column : flow.captured->columns) {
    if (!column.never_logged && !use.partners.contains(column.name)) {
      additions.push_back(
          {.kind = SchemaChange::Kind::kAddColumn, .column = {column.name, column.type}});
    }
  }
  return additions;
}

}  // namespace

void AddColumnsToLoad(const Feed& feed, const LoadPlan& plan, Target& target, TableMaker& maker,
                      Log& log) {
  if (!feed.replicat.settings.adds_new_columns || SelectionOf(feed).ddl ||
      target.AsPublisher() != nullptr) {
    return;
  }
  for (const LoadTask& task : plan.tasks) {
    const TableFlow& flow = *task.flow;
    if (!task.copies || task.Makes() || !task.load.may_empty || flow.rule->column_map) {
      continue;
    }
    const std::vector<SchemaChange> additions = ColumnsLacking(feed, flow, target);
    if (additions.empty()) {
      continue;
    }
    const Ddl ddl = ColumnAdditions(flow.target, additions,
                                    MakeAdvisor(feed)->DialectOf(flow.source->table.name));
    // They have no place in the trail, and are simply looked for again after a crash.
    const std::vector<std::string> statements = target.Schemas().Render({.ddl = ddl, .log = log});
    target.Rollback();
    for (const std::string& sql : statements) {
      log.Info("Under ADDNEWCOLUMNS: " + sql);
      maker.Alter(flow.target, sql);
    }
  }
}

}  // namespace trailgate
