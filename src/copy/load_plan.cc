#include "copy/load_plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "connectors/open.h"
#include "mapping/history_table.h"

namespace trailgate {
namespace {

using enum LoadOptions::ExistingRows;

// Whether a table made like the source's has the columns that the statements fill.
bool KeepsColumns(const TableFlow& flow) {
  const std::vector<std::string_view> names = NamesOf(flow.source->columns);
  const auto is_known = [&](const Assignment& assignment) {
    return FindName(assignment.name, names).has_value();
  };
  const std::optional<ColumnMap>& map = flow.rule->column_map;
  return names == NamesOf(flow.captured->columns) &&
         (flow.is_history || !map ||
          (map->use_defaults && std::ranges::all_of(map->assignments, is_known)));
}

// Those that cascades reach through its mirror. None unless some cascade changes it.
std::set<TableName> TablesBelowChild(const TableSchema& table) {
  std::set<TableName> reached;
  for (const UnloggedCascade& cascade : table.cascades) {
    reached.insert(cascade.child);
  }
  return reached.erase(table.table.name) != 0 ? reached : std::set<TableName>();
}

class LoadPlanner {
 public:
  LoadPlanner(const TableLoads& loads, const LoadOptions& options, TableMaker& maker)
      : loads_(loads), options_(options), maker_(maker) {
    for (const auto& [pair, load] : loads) {
      fed_.insert(pair.target);
      if (load.IsAwaited() && load.state == TableLoad::State::kLoading && load.may_empty) {
        half_filled_.insert(pair.target);
      }
    }
  }

  void Add(const TableFlow& flow) {
    const auto found = loads_.find(flow.Pair());
    const TableLoad* const earlier = found == loads_.end() ? nullptr : &found->second;
    LoadTask task{&flow, earlier != nullptr ? *earlier : TableLoad{flow.Pair()}};
    const bool is_unfinished =
        earlier != nullptr &&
        (earlier->state == TableLoad::State::kLoading || earlier->IsVacated());
    const bool is_repair = std::exchange(task.load.is_repair, false);
    task.replaces = is_unfinished && IsOutdated(task);
    if (!flow.target_exists || task.replaces) {
      AddMissing(task);
    } else if (is_unfinished && is_repair && !options_.again) {
      Refuse(flow, ErrorCode::kInUse, "is held for a repair that has not been finished",
             "run trailgate verify --repair again");
    } else if (is_unfinished && !options_.again) {
      AddUnfinished(task);
    } else if (options_.again && (!flow.is_history || is_unfinished)) {
      AddAgain(task);
    } else if (earlier == nullptr && !options_.again) {
      AddFirst(task);
    } else if (task.load.lacks_indexes) {
      task.copies = false;
      plan_.tasks.push_back(task);
    }
  }

  // Cascades reach a table through the mirrors above it, which therefore must not be newer.
  void AddDependents(const Feed& feed) {
    std::set<TableName> below;
    std::set<TablePair> copied;
    for (const LoadTask& task : plan_.tasks) {
      if (task.copies) {
        copied.insert(task.load.pair);
        below.merge(TablesBelowChild(*task.flow->source));
      }
    }
    if (below.empty() || loads_.empty()) {
      return;
    }
    SilentLog silent;
    plan_.other_flows = std::make_shared<const std::vector<TableFlow>>(
        ListFlows(feed, *OpenCaptureSetup(feed.source, silent), *OpenTarget(feed.Target())));
    for (const TableFlow& flow : *plan_.other_flows) {
      const auto earlier = loads_.find(flow.Pair());
      if (below.contains(flow.source->table.name) && !copied.contains(flow.Pair()) &&
          earlier != loads_.end() && earlier->second.state != TableLoad::State::kLoading &&
          earlier->second.may_empty && flow.target_exists && flow.IsSoleMirror()) {
        std::erase_if(plan_.tasks,
                      [&](const LoadTask& task) { return task.load.pair == flow.Pair(); });
        LoadTask task{&flow, earlier->second};
        task.load.is_repair = false;
        AddAgain(task);
      }
    }
  }

  [[nodiscard]] LoadPlan Take() { return std::move(plan_); }

 private:
  // An earlier attempt made the table, and its source has been altered since.
  [[nodiscard]] bool IsOutdated(const LoadTask& task) const {
    const TableFlow& flow = *task.flow;
    return flow.target_exists && task.load.lacks_indexes && !flow.shares_target &&
           task.load.shape != ShapeOf(*flow.source) &&
           (task.load.may_empty || !maker_.HasRows(flow.target));
  }

  void AddMissing(LoadTask task) {
    const TableFlow& flow = *task.flow;
    if (!KeepsColumns(flow)) {
      Refuse(flow, ErrorCode::kNotFound,
             "does not exist, and is to have other columns than its source",
             "create it on the target, with the columns that its TABLE and MAP give it");
      return;
    }
    task.load.may_empty = flow.IsSoleMirror();
    task.load.lacks_indexes = true;
    task.load.lacks_foreign_keys = flow.is_plain && !flow.shares_target;
    plan_.tasks.push_back(task);
  }

  void AddUnfinished(LoadTask task) {
    const TableFlow& flow = *task.flow;
    if (flow.shares_target && task.load.may_empty && maker_.HasRows(flow.target)) {
      Refuse(flow, ErrorCode::kInUse,
             "has come to be fed from elsewhere too, so its unfinished load cannot empty it",
             "empty it, and load each of its sources");
      return;
    }
    task.load.may_empty =
        flow.IsSoleMirror() && (task.load.may_empty || options_.existing_rows == kReplace);
    plan_.tasks.push_back(task);
  }

  void AddAgain(LoadTask task) {
    const TableFlow& flow = *task.flow;
    if (flow.shares_target) {
      Refuse(flow, ErrorCode::kInUse, "has rows from elsewhere too, so it cannot be emptied",
             "mend it with trailgate verify --repair; or delete its rows from there, and load them "
             "with SOURCEISTABLE");
      return;
    }
    task.load.may_empty = !flow.is_history;
    plan_.tasks.push_back(task);
  }

  void AddFirst(LoadTask task) {
    const TableFlow& flow = *task.flow;
    if (half_filled_.contains(flow.target)) {
      Refuse(flow, ErrorCode::kInUse, "has an unfinished load from another table",
             "finish that first");
      return;
    }
    const bool is_expected = flow.shares_target && fed_.contains(flow.target);
    const bool has_rows = maker_.HasRows(flow.target);
    task.load.may_empty = flow.IsSoleMirror() && (!has_rows || options_.existing_rows == kReplace);
    const bool may_add = options_.existing_rows == kKeep || is_expected ||
                         (flow.is_history && options_.existing_rows == kReplace);
    if (has_rows && !task.load.may_empty && !may_add) {
      Refuse(flow, ErrorCode::kInUse, "already has rows",
             flow.IsSoleMirror()
                 ? "empty it; or have the rows replaced, with RELOAD TABLE or sync "
                   "--existing-rows replace; or kept, with KEEPROWS or sync "
                   "--existing-rows keep"
                 : "have the rows kept, with KEEPROWS or sync --existing-rows keep");
      return;
    }
    plan_.tasks.push_back(task);
  }

  void Refuse(const TableFlow& flow, ErrorCode code, std::string_view cause, std::string remedy) {
    plan_.problems.emplace_back(code,
                                fmt::format("the target table {} {}", ToString(flow.target), cause),
                                std::move(remedy));
  }

  const TableLoads& loads_;
  const LoadOptions& options_;
  TableMaker& maker_;
  std::set<TableName> fed_;
  // A load that will empty these when it resumes may have left rows in them.
  std::set<TableName> half_filled_;
  LoadPlan plan_;
};

void Define(const Feed& feed, std::vector<LoadTask>& tasks) {
  std::vector<LoadTask*> made;
  std::vector<TableName> names;
  for (LoadTask& task : tasks) {
    if (task.load.lacks_indexes) {
      made.push_back(&task);
      names.push_back(task.flow->source->table.name);
    }
  }
  if (made.empty()) {
    return;
  }
  const auto definitions = OpenDefinitionReader(feed.source)->Define(names);
  for (std::size_t index = 0; index < made.size(); ++index) {
    const TableFlow& flow = *made[index]->flow;
    const std::shared_ptr<const TableDefinition>& source = definitions[index];
    bool& lacks_foreign_keys = made[index]->load.lacks_foreign_keys;
    lacks_foreign_keys = lacks_foreign_keys && source->HasLinks();
    made[index]->made = {flow.is_history ? HistoryDefinition(*source, *flow.rule) : source,
                         flow.target};
  }
}

void RefuseRisks(const Feed& feed, const TableLoads& loads, LoadOptions::Trusted trusted,
                 LoadPlan& plan) {
  std::vector<TableMaker::NewTable> unasked;
  for (const LoadTask& task : plan.tasks) {
    const bool is_trusted = trusted == LoadOptions::Trusted::kAll ||
                            (trusted == LoadOptions::Trusted::kFirst &&
                             (loads.empty() || loads.contains(task.load.pair)));
    if (task.made && !is_trusted) {
      unasked.push_back(*task.made);
    }
  }
  for (const Risk& risk : FindRisks(feed.Target(), unasked)) {
    plan.problems.emplace_back(
        ErrorCode::kNotSupported,
        fmt::format("{} is not made unasked: it {}", ToString(risk.table.target), risk.what),
        fmt::format("if you trust its definition, run ADD TABLE {}, REPLICAT {}",
                    ToString(risk.table.source), feed.replicat.group.name));
  }
}

}  // namespace

LoadPlan PlanLoads(const Feed& feed, std::span<const TableFlow> flows, const TableLoads& loads,
                   const LoadOptions& options, TableMaker& maker) {
  LoadPlanner planner(loads, options, maker);
  std::set<TablePair> pairs;
  std::vector<Error> merged;
  for (const TableFlow& flow : flows) {
    if (pairs.insert(flow.Pair()).second) {
      planner.Add(flow);
    } else {
      merged.emplace_back(ErrorCode::kNotSupported,
                          fmt::format("several source tables are called {} in the trail, so they "
                                      "cannot be loaded one by one",
                                      ToString(flow.Pair().source)),
                          "merge them with MAP in the Replicat, or load them with SOURCEISTABLE");
    }
  }
  planner.AddDependents(feed);
  LoadPlan plan = planner.Take();
  plan.problems.insert(plan.problems.end(), merged.begin(), merged.end());
  Define(feed, plan.tasks);
  const std::size_t others = plan.problems.size();
  RefuseRisks(feed, loads, options.trusted, plan);
  // Looking for problems may try a table out.
  const std::vector<TableMaker::NewTable> missing = MissingTables(plan);
  if (!missing.empty() && plan.problems.size() == others) {
    const std::vector<Error> more = maker.Problems(missing);
    plan.problems.insert(plan.problems.end(), more.begin(), more.end());
  }
  return plan;
}

std::vector<TableMaker::NewTable> MissingTables(const LoadPlan& plan) {
  std::set<TableName> names;
  std::vector<TableMaker::NewTable> missing;
  for (const LoadTask& task : plan.tasks) {
    if (task.made && task.Makes() && names.insert(task.flow->target).second) {
      missing.push_back(*task.made);
    }
  }
  return missing;
}

}  // namespace trailgate
