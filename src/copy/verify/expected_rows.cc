#include "copy/verify/expected_rows.h"

#include "base/stop.h"
#include "connectors/open.h"
#include "copy/snapshot_stream.h"

namespace trailgate::verify {

ExpectedRows::ExpectedRows(const Plan& plan, const Snapshot& snapshot, SnapshotReader& reader)
    : snapshot_(snapshot),
      reader_(reader),
      target_(OpenTarget(plan.feed.Target())),
      upstream_(plan.feed, plan.source, silent_),
      replicat_(plan.feed, *target_, silent_) {}

ExpectedRows::Tally ExpectedRows::Read(const Subject& subject,
                                       const std::optional<Buckets>& buckets, const Sink& take) {
  Tally tally;
  RowBlock rows(subject);
  RecordBatch batch;
  for (const TableFlow& flow : subject.flows) {
    SnapshotStream stream(snapshot_, reader_, {{.table = flow.source, .buckets = buckets}});
    while (stream.Read(batch)) {
      ThrowIfStopRequested();
      upstream_.Map(batch);
      rows.Clear();
      MapBatch(flow, batch, rows, tally);
      tally.rows += rows.Size();
      take(rows, batch.storage);
    }
  }
  return tally;
}

void ExpectedRows::MapBatch(const TableFlow& flow, RecordBatch& batch, RowBlock& rows,
                            Tally& tally) {
  ChangeTracker& tracker = replicat_.Tracker();
  const TableSchema* table = nullptr;
  std::vector<TableMap*> maps;
  for (std::size_t index = 0; index < batch.records.size(); ++index) {
    tracker.Note(batch, index);
    const auto* const row = std::get_if<RowRecord>(&batch.records[index]);
    if (row == nullptr) {
      continue;
    }
    if (std::exchange(table, row->schema) != row->schema) {
      maps = replicat_.MapsOf(*table, flow.Pair());
    }
    for (TableMap* const map : maps) {
      try {
        for (const MappedRow& mapped : map->Map(*row, tracker.Place(), batch.storage)) {
          rows.Add(*mapped.layout, mapped.after);
        }
      } catch (const Error& error) {
        if (error.Code() != ErrorCode::kRowRefused) {
          throw;
        }
        if (tally.refused++ == 0) {
          tally.refusal = error.Cause();
        }
      }
    }
  }
}

}  // namespace trailgate::verify
