#include "copy/verify/in_flight.h"

#include <fmt/core.h>

#include <deque>

#include "base/stop.h"
#include "connectors/open.h"
#include "connectors/trails.h"
#include "copy/verify/replicat_mapping.h"
#include "copy/verify/rows.h"
#include "home/keys.h"

namespace trailgate::verify {
namespace {

constexpr std::chrono::seconds kTrailPatience{30};
constexpr Milliseconds kTrailPoll{200};

// Takes the records of a trail to the keys that they touch.
class KeyCollector {
 public:
  KeyCollector(const Plan& plan, const Applied& applied, Spool& keys, std::vector<bool>& all)
      : plan_(plan),
        target_(OpenTarget(plan.feed.Target())),
        mapping_(plan.feed, *target_, silent_),
        keys_(keys),
        all_(all) {
    for (std::size_t index = 0; index < plan.subjects.size(); ++index) {
      const Subject& subject = plan.subjects[index];
      if (subject.problem) {
        continue;
      }
      for (const TableFlow& flow : subject.flows) {
        const auto load = applied.loads.find(flow.Pair());
        const Csn cut_off = load == applied.loads.end() ? 0 : load->second.csn;
        outlets_[flow.Pair().source].push_back({index, flow.Pair(), cut_off, RowBlock(subject)});
      }
    }
  }

  // Returns whether the batch reaches `end`.
  bool Take(RecordBatch& batch, Csn end) {
    bool has_ended = false;
    for (std::size_t index = 0; index < batch.records.size() && !has_ended; ++index) {
      mapping_.Tracker().Note(batch, index);
      const Record& record = batch.records[index];
      if (const auto* const row = std::get_if<RowRecord>(&record)) {
        TakeRow(*row, batch.storage);
      } else if (const auto* const truncate = std::get_if<TruncateRecord>(&record)) {
        TakeTruncate(*truncate);
      } else if (const auto* const begin = std::get_if<BeginRecord>(&record)) {
        has_ended = begin->csn > end;
      } else if (const auto* const commit = std::get_if<CommitRecord>(&record)) {
        has_ended = commit->csn >= end;
      } else if (const auto* const heartbeat = std::get_if<HeartbeatRecord>(&record)) {
        has_ended = heartbeat->csn >= end;
      }
    }
    for (Outlet* const outlet : std::exchange(filled_, {})) {
      Drain(*outlet, batch.storage);
    }
    return has_ended;
  }

 private:
  struct Outlet {
    std::size_t subject = 0;
    TablePair pair;
    // A load has brought the changes up to here.
    Csn cut_off = 0;
    RowBlock rows;
  };

  [[nodiscard]] bool Awaits(const Outlet& outlet) {
    return !all_[outlet.subject] && mapping_.Tracker().Place().transaction.csn > outlet.cut_off;
  }

  void TakeTruncate(const TruncateRecord& truncate) {
    for (const TruncatedTable& table : truncate.tables) {
      for (const Outlet& outlet : outlets_[table.schema->table.name]) {
        all_[outlet.subject] = all_[outlet.subject] || Awaits(outlet);
      }
    }
  }

  void TakeRow(const RowRecord& row, Storage& storage) {
    for (Outlet& outlet : outlets_[row.schema->table.name]) {
      if (!Awaits(outlet)) {
        continue;
      }
      if (outlet.rows.Size() == 0) {
        filled_.push_back(&outlet);
      }
      try {
        MapRow(row, outlet, storage);
        // A history may not be told of an update's old key.
        if (plan_.subjects[outlet.subject].history && !row.before.empty() && !row.after.empty()) {
          MapRow({Operation::kDelete, row.schema, row.before, {}, row.tokens}, outlet, storage);
        }
      } catch (const Error& error) {
        if (error.IsInterruption()) {
          throw;
        }
        all_[outlet.subject] = true;
      }
    }
  }

  void MapRow(const RowRecord& row, Outlet& outlet, Storage& storage) {
    for (TableMap* const map : mapping_.MapsOf(*row.schema, outlet.pair)) {
      for (const MappedRow& mapped : map->Map(row, mapping_.Tracker().Place(), storage)) {
        if (!mapped.before.empty()) {
          outlet.rows.Add(*mapped.layout, mapped.before);
        }
        if (mapped.after.empty()) {
          continue;
        }
        // An update leaves out large values that it did not change.
        std::vector<Value> after(mapped.after.begin(), mapped.after.end());
        for (std::size_t index = 0; index < mapped.before.size(); ++index) {
          after[index] = after[index].IsAbsent() ? mapped.before[index] : after[index];
        }
        outlet.rows.Add(*mapped.layout, after);
      }
    }
  }

  void Drain(Outlet& outlet, Storage& storage) {
    const Subject& subject = plan_.subjects[outlet.subject];
    RowJudge judge(subject);
    outlet.rows.Respell(*target_, storage);
    for (std::size_t index = 0; index < outlet.rows.Size(); ++index) {
      const Row row = outlet.rows.At(index);
      all_[outlet.subject] = all_[outlet.subject] || !HasKey(subject, row);
      keys_.Add(outlet.subject, {.number = judge.KeyHash(row)});
    }
    outlet.rows.Clear();
  }

  const Plan& plan_;
  SilentLog silent_;
  std::unique_ptr<Target> target_;
  ReplicatMapping mapping_;
  Spool& keys_;
  std::vector<bool>& all_;
  std::map<TableName, std::deque<Outlet>> outlets_;
  std::vector<Outlet*> filled_;
};

std::unique_ptr<TrailReader> OpenTrailAt(const Group& replicat, const Checkpoint& checkpoint) {
  std::unique_ptr<TrailReader> trail = OpenTrailReader(replicat.trail, LoadKey);
  if (!checkpoint.trail_id.empty() && trail->TrailId() != checkpoint.trail_id) {
    throw Error(ErrorCode::kGap,
                fmt::format("trail {} is not the one that {} has been reading",
                            replicat.trail.native(), replicat.name),
                "restore the old trail");
  }
  trail->Seek(checkpoint.position);
  return trail;
}

}  // namespace

InFlight::InFlight(const Plan& plan, const Applied& applied, Csn end)
    : keys_(plan.subjects.size()), all_(plan.subjects.size()) {
  if (applied.checkpoint.csn >= end) {
    return;
  }
  const Group& replicat = plan.feed.replicat.group;
  const std::unique_ptr<TrailReader> trail = OpenTrailAt(replicat, applied.checkpoint);
  KeyCollector collector(plan, applied, keys_, all_);
  RecordBatch batch;
  Deadline patience(kTrailPatience);
  while (!patience.Passed()) {
    ThrowIfStopRequested();
    if (!trail->Read(batch)) {
      trail->WaitForMore(kTrailPoll);
    } else if (collector.Take(batch, end)) {
      return;
    } else {
      patience = Deadline(kTrailPatience);
    }
  }
  throw Error(ErrorCode::kUnavailable,
              fmt::format("trail {} has not reached CSN {}, and got nothing for {} seconds",
                          replicat.trail.native(), end, kTrailPatience.count()),
              "start the groups that write it, and try again");
}

void InFlight::ReadKeys(std::size_t subject,
                        const std::function<void(std::uint64_t hash)>& take) const {
  keys_.Read(subject, [&](const Spool::Entry& entry) {
    take(entry.number);
    return true;
  });
}

}  // namespace trailgate::verify
