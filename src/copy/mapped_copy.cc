#include "copy/mapped_copy.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "apply/refused_write.h"
#include "copy/checkpoint_key.h"
#include "copy/side_applier.h"
#include "copy/snapshot_stream.h"
#include "copy/target_rules.h"
#include "copy/upstream.h"
#include "mapping/publishing.h"

namespace trailgate {
namespace {

constexpr TrailPosition kEndOfRows{.offset = 1};

// A trail of one transaction, which is read from the source again when Applier seeks back.
class RowsAsTrail : public TrailReader {
 public:
  RowsAsTrail(const MappedCopy& copy, SnapshotReader& reader, Log& log)
      : copy_(copy),
        stream_(copy.snapshot, reader, {{.table = copy.flow.source}}),
        upstream_(copy.feed, copy.source, log) {}

  std::string TrailId() override { return "snapshot"; }

  void Seek(const TrailPosition& position) override {
    position_ = position;
    stream_.Rewind();
    if (position != kEndOfRows) {
      copy_.restart();
    }
  }

  void Expect(const Precedent& /*precedent*/) override {}

  bool Read(RecordBatch& batch) override {
    if (position_ == kEndOfRows || !stream_.Read(batch)) {
      return false;
    }
    const auto is_row = [](const Record& record) {
      return std::holds_alternative<RowRecord>(record);
    };
    copy_.count(std::ranges::count_if(batch.records, is_row), batch.storage.Bytes());
    upstream_.Map(batch);
    if (!batch.records.empty() && std::holds_alternative<CommitRecord>(batch.records.back())) {
      std::get<CommitRecord>(batch.records.back()).trail_end = kEndOfRows;
      position_ = kEndOfRows;
    }
    return true;
  }

  [[nodiscard]] TrailPosition Position() const override { return position_; }
  [[nodiscard]] std::optional<std::string> KeyName() const override { return std::nullopt; }
  TrailPosition DurableEnd() override { return kEndOfRows; }
  void WaitForMore(Milliseconds /*timeout*/) override {}

 private:
  const MappedCopy& copy_;
  SnapshotStream stream_;
  Upstream upstream_;
  TrailPosition position_;
};

}  // namespace

void PublishEmptying(const MappedCopy& copy, Target& target) {
  const TableFlow& flow = copy.flow;
  const CheckpointKey key = CheckpointKeyOf(copy.feed.replicat.group);
  Publisher* const publisher = target.AsPublisher();
  if (publisher == nullptr || flow.rule->toggles.truncates == TruncatePolicy::kIgnore ||
      !publisher->HasPublished(key, flow.target)) {
    return;
  }
  SilentLog silent;
  const TargetRules rules(copy.feed.replicat.settings, target, silent);
  const TableMap map(rules.Context(), *flow.rule, *flow.captured,
                     TableToPublish(*flow.rule, *flow.captured, flow.target));
  const PublishedChange truncate{
      .transaction = {.csn = copy.snapshot.At(), .commit_time = copy.snapshot.Time()},
      .is_loaded = true};
  WritePlan plan;
  publisher->EncoderFor(DescribePublished(map))->Encode(truncate, plan.messages);
  WriteOrThrow(target, plan);
  target.CommitLoads(key, {});
}

void CopyMapped(const MappedCopy& copy, SnapshotReader& reader, Target& target, Log& log) {
  WarningLog warnings(log);
  RowsAsTrail rows(copy, reader, warnings);
  SideApplier::Task task{
      .input = SideApplier::Input::kLoadedRows,
      .cut_offs = {.pairs = {{copy.flow.Pair(), 0}}, .others = CutOffs::kEverything},
      .tables = copy.tables};
  task.ledger.commit = [&](Target& writer, const Checkpoint& reached) {
    if (reached.position == kEndOfRows) {
      copy.commit(writer);
    }
  };
  SideApplier applier(copy.feed, rows, target, std::move(task), warnings);
  while (!applier->FinishAt(kEndOfRows)) {
    applier->Advance();
  }
  if (applier.Replacements() > 0) {
    log.Info(fmt::format("Bad values replaced while loading {}: {}.", ToString(copy.flow.target),
                         applier.Replacements()));
  }
}

}  // namespace trailgate
