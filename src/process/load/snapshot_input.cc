#include "process/load/snapshot_input.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/stop.h"
#include "connectors/open.h"
#include "copy/source_reference.h"
#include "mapping/capture_rules.h"

namespace trailgate {
namespace {

// For a position that nobody has asked for, while open transactions hold it up.
constexpr std::chrono::seconds kPatienceForPosition{10};

void RequireTablesExist(const GroupSettings& settings, const Definitions& tables) {
  for (const TableRule& rule : settings.rules) {
    const auto matches = [&](const auto& table) { return Matches(rule.source, table->table); };
    const ListedTable named{{Folded(rule.source.schema), Folded(rule.source.table)}};
    if (!HasWildcard(rule.source) && std::ranges::none_of(tables, matches) &&
        !settings.exclusions.Remove(rule.source, named)) {
      throw Error(ErrorCode::kNotFound,
                  fmt::format("the source has no table {}", ToString(rule.source)),
                  "correct its name, or remove this TABLE", rule.source.where);
    }
  }
  if (tables.empty()) {
    throw Error(ErrorCode::kNotFound, "no table of the source matches a TABLE of this load",
                "check the names, and that SOURCEDB is the right database", settings.name_where);
  }
}

std::vector<TableRead> ReadsOf(const GroupSettings& settings, const Definitions& tables, Log& log) {
  std::vector<TableRead> reads;
  for (const auto& table : tables) {
    std::map<std::string, Location> predicates;
    for (const Route& route : CaptureRoutes(settings, table->table, log)) {
      predicates.emplace(route.rule->predicate, route.rule->predicate_where);
    }
    for (const auto& [predicate, where] : predicates) {
      auto loaded = std::make_shared<TableSchema>(*table);
      loaded->load = TableSchema::Load::kWhole;
      loaded->load_predicate = predicate;
      reads.push_back({.table = loaded, .predicate = predicate, .predicate_where = where});
    }
  }
  return reads;
}

}  // namespace

SnapshotInput::SnapshotInput(const GroupSettings& settings, Log& log)
    : settings_(settings), log_(log) {
  const std::unique_ptr<CaptureSetup> catalog = OpenCaptureSetup(RequireDatabase(settings), log);
  facts_ = catalog->Facts();
  TakeSnapshot();
  // Only now, so that no table of the snapshot is missed.
  const Definitions tables = catalog->DescribeTables(SelectionOf(settings));
  RequireTablesExist(settings, tables);
  reads_ = ReadsOf(settings, tables, log);
  for (const TableRead& read : reads_) {
    empty_.push_back({read.table.get()});
  }
  stream_ = std::make_unique<SnapshotStream>(*snapshot_, snapshot_->Reader(0), reads_);
}

void SnapshotInput::TakeSnapshot() {
  const bool needs_position = settings_.load.use_snapshot.has_value();
  SnapshotOptions options{.reference = SourceReference(settings_.database)};
  if (!needs_position) {
    options.patience = kPatienceForPosition;
  }
  try {
    snapshot_ = OpenSnapshot(settings_.database, options, log_);
    positioned_ = true;
  } catch (const Error& error) {
    ThrowIfStopRequested();
    if (needs_position) {
      throw;
    }
    snapshot_ = OpenSnapshot(settings_.database, {.positioned = false}, log_);
    log_.Warning(fmt::format(
        "This load is consistent, but has no CSN from which to replicate changes: {}. To insist "
        "on one, write INITIALLOADOPTIONS USESNAPSHOT.",
        error.Cause()));
  }
}

ReadState SnapshotInput::Read(RecordBatch& batch, Milliseconds /*patience*/) {
  stream_->Read(batch);
  for (Record& record : batch.records) {
    if (const auto* const row = std::get_if<RowRecord>(&record)) {
      if (std::exchange(reading_, row->schema) != row->schema) {
        log_.Info(fmt::format("Reading table {}.", ToString(row->schema->table.name)));
        std::erase_if(empty_, [&](const TruncatedTable& one) { return one.schema == reading_; });
      }
    } else if (auto* const begin = std::get_if<BeginRecord>(&record)) {
      begin->csn = WrittenCsn();
    } else if (auto* const commit = std::get_if<CommitRecord>(&record)) {
      commit->csn = WrittenCsn();
      ended_ = true;
    }
  }
  NameEmptyTables(batch);
  return ended_ ? ReadState::kDrained : ReadState::kMoreWaiting;
}

// Or their targets could keep stale rows unnoticed. A load's truncate says so, and empties nothing.
void SnapshotInput::NameEmptyTables(RecordBatch& batch) {
  if (ended_ && !batch.records.empty() && !empty_.empty()) {
    batch.records.insert(batch.records.end() - 1, TruncateRecord{empty_});
  }
}

CaptureInput::EndQuery SnapshotInput::AskForEnd() {
  return [end = WrittenCsn()] { return SourcePosition{.csn = end}; };
}

std::optional<Csn> SnapshotInput::Position() const {
  return positioned_ ? std::optional(snapshot_->At()) : std::nullopt;
}

}  // namespace trailgate
