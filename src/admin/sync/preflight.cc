#include "admin/sync/preflight.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "admin/sync/contradictions.h"
#include "admin/sync/statements.h"
#include "base/file.h"
#include "connectors/open.h"
#include "copy/handover.h"

namespace trailgate {
namespace {

// Runs each check that the earlier ones have left possible.
class Inspection {
 public:
  Inspection(const SyncRequest& request, Preflight& found) : request_(request), found_(found) {
    const std::string description = ToString(request.scope);
    found.groups = {{kSyncExtract, request.source}, {kSyncReplicat, request.target}, description};
  }

  void Run() {
    if (!Try([&] { ReadHome(); }) || !found_.problems.empty()) {
      return;
    }
    const bool has_source = Try([&] { OpenTheSource(); });
    const bool has_target = Try([&] { OpenTheTarget(); });
    if (!Try([&] { DraftFiles(); })) {
      return;
    }
    if (has_source) {
      Try([&] { Add(source_->Problems(TablesToLog(found_.feed.upstream.front().settings))); });
    }
    if (has_source && has_target) {
      Try([&] { CheckTables(); });
    }
    if (found_.problems.empty()) {
      Try([&] { ListNotCarried(); });
    }
  }

 private:
  bool Try(const std::function<void()>& check) {
    try {
      check();
      return true;
    } catch (const Error& error) {
      if (error.Code() == ErrorCode::kStopped) {
        throw;
      }
      Add({error});
      return false;
    }
  }

  // Several checks may come upon the same thing.
  void Add(const std::vector<Error>& problems) {
    for (const Error& problem : problems) {
      if (causes_.insert(problem.Cause()).second) {
        // A line of a file that has not been written would tell the user nothing.
        const Location& where = problem.Where();
        found_.problems.push_back(problem.At(PathExists(where.file) ? where : Location()));
      }
    }
  }

  // Finds the logins, which a file that exists has the last word on. Until the engines are known,
  // the statements of a new file are provisional.
  void ReadHome() {
    DraftFiles();
    Add(FindContradictions(request_, found_.feed));
  }

  void OpenTheSource() {
    const DatabaseAddress& address = found_.feed.source;
    source_profile_ = ReadProfile(address);
    source_ = OpenCaptureSetup(address, silent_);
    if (!PathExists(found_.feed.upstream.front().group.parameter_file)) {
      found_.why_no_ddl = source_->WhyNoDdl();
      captures_ddl_ = !found_.why_no_ddl;
    } else {
      captures_ddl_ = SelectionOf(found_.feed).ddl;
    }
    if (request_.scope.history) {
      const SyncScope scope = WithDefaultTables(request_.scope, source_profile_);
      TableSelection selection{.exclusions = {scope.excluded}};
      for (const TablePattern& pattern : scope.tables) {
        selection.entries.push_back({.pattern = pattern});
      }
      Try([&] { tables_ = source_->DescribeTables(selection); });
    }
  }

  void OpenTheTarget() {
    const DatabaseAddress& address = found_.feed.Target();
    target_profile_ = ReadProfile(address);
    target_ = OpenTarget(address);
  }

  void DraftFiles() {
    const SyncScope scope = WithDefaultTables(request_.scope, source_profile_);
    found_.groups.extract.statements = ExtractStatements(scope, captures_ddl_);
    found_.groups.replicat.statements =
        ValueRuleStatements(request_) + NewColumnStatements(captures_ddl_) +
        ReplicatStatements(scope, source_profile_, target_profile_, tables_);
    found_.feed = ForeseeFeed(found_.groups);
  }

  void CheckTables() {
    found_.flows = ListFlows(found_.feed, *source_, *target_);
    RequireSeparateTables();
    RequireEachPatternToMatch();
    FindSharedNames();
    LeaveAlteredToReplicat();
    Add(FindLoadProblems(found_.feed, found_.flows, request_.load));
  }

  // The schema changes that are waiting in its trail come first.
  void LeaveAlteredToReplicat() {
    if (!captures_ddl_ || !found_.feed.replicat.settings.loads_new_tables) {
      return;
    }
    if (IsAmidSchemaChange(found_.feed.replicat.group, *target_)) {
      found_.flows.clear();
      return;
    }
    const TableLoads loads = ReadLoads(found_.feed.replicat.group, *target_);
    const std::unique_ptr<TableMaker> maker = OpenTableMaker(found_.feed.Target(), silent_);
    std::erase_if(found_.flows, [&](const TableFlow& flow) {
      const auto found = loads.find(flow.Pair());
      if (found == loads.end()) {
        // A partition of that name is about to be detached.
        return !loads.empty() && (!flow.target_exists || maker->IsPartition(flow.target));
      }
      const TableLoad& load = found->second;
      // A table that was loaded before may have constraints that its source has dropped since.
      const bool is_reload = load.state == TableLoad::State::kLoading && load.copied_at != 0;
      const bool is_altered = load.IsAwaited() && !load.is_repair && !load.lacks_indexes &&
                              (is_reload || load.shape != ShapeOf(*flow.source));
      return is_altered || load.IsLeftByDdl() || load.IsVacated();
    });
  }

  void RequireSeparateTables() const {
    std::set<TableName> sources;
    for (const TableFlow& flow : found_.flows) {
      sources.insert(flow.source->table.name);
    }
    const auto feeds_a_source = [&](const TableFlow& flow) {
      return sources.contains(flow.target);
    };
    if (source_profile_.identity == target_profile_.identity &&
        std::ranges::any_of(found_.flows, feeds_a_source)) {
      throw Error(ErrorCode::kInvalidInput,
                  "the source and the target are the same database, so tables would be copied "
                  "onto themselves",
                  "name another target");
    }
  }

  // Later, a pattern's tables may well have been dropped.
  void RequireEachPatternToMatch() {
    if (FindGroup(kSyncReplicat)) {
      return;
    }
    for (const TablePattern& pattern : request_.scope.tables) {
      const auto matches = [&](const TableFlow& flow) {
        return Matches(pattern, flow.source->table);
      };
      if (std::ranges::none_of(found_.flows, matches)) {
        Add({{ErrorCode::kNotFound,
              fmt::format("--tables {} selects no table of the source", ToString(pattern)),
              "correct it: write schema.table, with * for any part of a name"}});
      }
    }
  }

  // Whoever names a target in full means its sources to share it.
  void FindSharedNames() {
    std::map<TableName, const TableFlow*> first;
    for (const TableFlow& flow : found_.flows) {
      if (!flow.rule->target || !HasWildcard(flow.rule->target->table)) {
        continue;
      }
      const auto [other, is_new] = first.try_emplace(flow.target, &flow);
      if (!is_new) {
        Add({{ErrorCode::kInvalidInput,
              fmt::format("{} and {} would both be copied to {}",
                          ToString(other->second->source->table.name),
                          ToString(flow.source->table.name), ToString(flow.target)),
              "leave one out with --exclude; it can then be given a MAP with another TARGET"}});
      }
    }
  }

  void ListNotCarried() {
    std::set<TableName> made;
    for (const TableFlow& flow : found_.flows) {
      if (!flow.is_history && (!flow.target_exists || !FindGroup(kSyncReplicat))) {
        made.insert(flow.source->table.name);
      }
    }
    if (!made.empty() && target_->AsPublisher() == nullptr) {
      found_.not_carried =
          OpenDefinitionReader(found_.feed.source)
              ->ListNotCarried(std::vector(made.begin(), made.end()), found_.feed.Target());
    }
  }

  const SyncRequest& request_;
  Preflight& found_;
  std::set<std::string> causes_;
  bool captures_ddl_ = false;
  SilentLog silent_;
  DatabaseProfile source_profile_;
  DatabaseProfile target_profile_;
  std::unique_ptr<CaptureSetup> source_;
  std::unique_ptr<Target> target_;
  std::vector<std::shared_ptr<const TableSchema>> tables_;
};

}  // namespace

Preflight::Preflight(const SyncRequest& request) {
  Inspection(request, *this).Run();
}

}  // namespace trailgate
