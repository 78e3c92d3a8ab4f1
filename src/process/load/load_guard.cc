#include "process/load/load_guard.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/stop.h"
#include "connectors/open.h"

namespace trailgate {
namespace {

bool SettlesDuplicates(const TableRule& rule) {
  const Toggles& toggles = rule.toggles;
  return toggles.handle_collisions || toggles.override_duplicates || toggles.update_inserts ||
         std::ranges::any_of(rule.error_rules, [](const ErrorRule& error) {
           return error.response != ErrorRule::Response::kAbend;
         });
}

bool MakesExtraInserts(const Toggles& toggles) {
  return toggles.insert_all_records || toggles.insert_updates || toggles.insert_deletes;
}

bool NamesEmptyTables(const Record& record) {
  const auto* const truncate = std::get_if<TruncateRecord>(&record);
  return truncate != nullptr && !truncate->tables.empty() &&
         truncate->tables.front().schema->load != TableSchema::Load::kNone;
}

Error TargetHasRows(const Route& route, std::string_view more, std::string_view choice) {
  return {ErrorCode::kInvalidInput,
          fmt::format("table {} has rows already{}", ToString(route.target), more),
          fmt::format("empty it; or {}", choice), route.rule->source.where};
}

}  // namespace

LoadGuard::LoadGuard(TrailReader& trail, RunningGroup& running, const Checkpoint& start, Log& log)
    : trail_(trail),
      running_(running),
      log_(log),
      skips_one_(running.options.skip_transaction),
      has_applied_before_(start.commit_time != Timestamp()),
      reads_whole_file_(start.csn == 0) {}

bool LoadGuard::Read(RecordBatch& batch) {
  const bool has_records = trail_.Read(batch);
  bool names_empty_tables = false;
  for (const Record& record : batch.records) {
    if (const auto* const row = std::get_if<RowRecord>(&record)) {
      if (row->schema->load != TableSchema::Load::kNone && row->schema != admitted_) {
        Admit(*row->schema);
        admitted_ = row->schema;
      }
    } else if (const auto* const begin = std::get_if<BeginRecord>(&record)) {
      open_ = *begin;
      first_ = first_.value_or(begin->commit_time);
      admitted_ = nullptr;
    } else if (NamesEmptyTables(record)) {
      names_empty_tables = true;
      for (const TruncatedTable& table : std::get<TruncateRecord>(record).tables) {
        AdmitEmpty(*table.schema);
      }
    }
  }
  if (names_empty_tables) {
    std::erase_if(batch.records, NamesEmptyTables);
  }
  return has_records;
}

void LoadGuard::Committed() {
  if (std::exchange(census_, nullptr) == nullptr) {
    return;
  }
  has_applied_before_ = true;
  const std::map<TableName, Timestamp> filled = std::exchange(filled_, {});
  if (TakesMessages(running_.settings.database)) {
    return;
  }
  try {
    const std::unique_ptr<TableMaker> maker = OpenTableMaker(running_.settings.database, log_);
    for (const auto& [table, load] : filled) {
      maker->Analyze(table);
    }
  } catch (const Error& error) {
    ThrowIfStopRequested();
    log_.Warning(fmt::format("The loaded tables were not analyzed: {}.", error.Cause()));
  }
}

void LoadGuard::RequireTaskTookRows() const {
  if (running_.group.is_task && reads_whole_file_ && passed_over_ && !has_taken_rows_) {
    throw Error(ErrorCode::kNotFound,
                fmt::format("nothing was loaded, as no MAP takes the rows of {} or of any other "
                            "table of the load",
                            ToString(*passed_over_)),
                "correct the MAP statements, and run it again", running_.settings.name_where);
  }
}

// Returns false if the open load will not be applied.
bool LoadGuard::TakeCensus() {
  if (running_.options.dry_run || open_.csn <= running_.group.skip_through) {
    return false;
  }
  if (census_ == nullptr) {
    census_ = std::make_unique<TargetCensus>(running_.settings, log_);
  }
  return true;
}

bool LoadGuard::OpenIsSkipped() const {
  const std::optional<Csn>& named = running_.options.skipped_csn;
  return skips_one_ && (named ? *named == open_.csn : first_ == open_.commit_time);
}

// No row can be doubled, so only a target that is to equal its source is looked at.
void LoadGuard::AdmitEmpty(const TableSchema& source) {
  if (OpenIsSkipped() || running_.settings.load.keeps_rows || !TakeCensus()) {
    return;
  }
  for (const Route& route : census_->RoutesOf(source)) {
    if (!MakesExtraInserts(route.rule->toggles) && !SettlesDuplicates(*route.rule) &&
        !LoadsAPart(route, source) && census_->HasRows(route.target)) {
      throw TargetHasRows(route, fmt::format(", and {} has none", ToString(source.table.name)),
                          "write INITIALLOADOPTIONS KEEPROWS to keep them");
    }
  }
}

void LoadGuard::Admit(const TableSchema& source) {
  // Nothing could tell whether the committed part of a load is still there when it is resumed.
  running_.settings.most_operations.reset();
  if (!TakeCensus()) {
    return;
  }
  const std::vector<Route> routes = census_->RoutesOf(source);
  if (routes.empty()) {
    passed_over_ = source.table.name;
  }
  for (const Route& route : routes) {
    has_taken_rows_ = true;
    const Timestamp first_load = filled_.emplace(route.target, open_.commit_time).first->second;
    const bool follows_another = first_load != open_.commit_time;
    if (!OpenIsSkipped() && (follows_another || census_->HasRows(route.target))) {
      RequireChoice(route, source, follows_another || has_applied_before_);
    }
  }
}

void LoadGuard::RequireChoice(const Route& route, const TableSchema& source,
                              bool may_repeat) const {
  const bool keeps_rows = running_.settings.load.keeps_rows;
  const bool is_history = MakesExtraInserts(route.rule->toggles);
  if (!is_history && census_->RefusesRepeats(route, source)) {
    if (!keeps_rows && !SettlesDuplicates(*route.rule) && !LoadsAPart(route, source)) {
      throw TargetHasRows(route, "",
                          "write HANDLECOLLISIONS to overwrite those that the load has too, or "
                          "INITIALLOADOPTIONS KEEPROWS to add to them");
    }
  } else if (may_repeat) {
    throw TargetHasRows(
        route, ", and this Replicat has loaded before, so they could be doubled",
        "if these are other rows, give their load a file and a Replicat of its own");
  } else if (!keeps_rows && !is_history) {
    throw TargetHasRows(route, ", and no key that would show one loaded twice",
                        "if the load has none of them, write INITIALLOADOPTIONS KEEPROWS");
  }
}

}  // namespace trailgate
