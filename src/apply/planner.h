#pragma once

#include <absl/container/node_hash_map.h>

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "apply/apply_mode.h"
#include "apply/run_mark.h"
#include "apply/table_buffer.h"
#include "base/clock.h"
#include "base/log.h"
#include "db/publisher.h"
#include "home/monitor.h"
#include "params/settings.h"

namespace trailgate {

// Builds write plans from changes in source order. A plan leaves the target as those changes would,
// though by fewer and larger writes.
class Planner {
 public:
  // All must outlive it. Reports each table's mode.
  Planner(const GroupSettings& settings, Monitor& monitor, Log& log)
      : settings_(settings), monitor_(monitor), log_(log) {}

  // Text that rows refer to must be kept here.
  [[nodiscard]] Storage& PlanStorage() { return plan_.storage; }

  // Changes that are published are never rearranged, so their encoders add them here.
  [[nodiscard]] std::shared_ptr<Messages>& PlanMessages() { return plan_.messages; }

  // It must cover each change before that is added, and goes with every plan that is taken.
  [[nodiscard]] RunMark& Mark() { return mark_; }

  void Add(const MappedRow& row);
  void Add(TruncateStep truncate);

  // About how much memory the plan takes, held changes included.
  [[nodiscard]] std::size_t Bytes() const {
    return plan_.storage.Bytes() + row_bytes_ +
           (plan_.messages == nullptr ? 0 : plan_.messages->Bytes());
  }

  // A table counts once for each of its layouts.
  [[nodiscard]] std::size_t TableCount() const { return touched_.size(); }

  // Has MayChange() reckon with rows of this layout, which writing the plan may give rise to.
  void Touch(const RowLayout& layout) { std::ignore = TouchedLane(layout); }

  // Whether the plan could change any of these tables; any at all, if they are not known.
  [[nodiscard]] bool MayChange(const std::optional<std::vector<TableName>>& tables) const;

  [[nodiscard]] WritePlan TakePlan();

  // A plan of just these rows, in order. It does not own their text.
  [[nodiscard]] WritePlan PlanApart(std::span<const MappedRow> rows);

  // Drops the plan, and all that refers to layouts. While `in_order`, nothing is rearranged.
  void Reset(bool in_order);

  [[nodiscard]] bool IsInOrder() const { return in_order_; }

  // Stops folding a table for a while. Returns false if it was not being folded.
  bool SuspendFolding(const TableName& table);

  // Call between target transactions.
  void ResumeFoldingIfDue();

 private:
  struct Lane {
    explicit Lane(const RowLayout& layout) : steps(layout) {}

    StepBuilder steps;
    ApplyMode mode = ApplyMode::kStrictOrder;
    // It is listed in `touched_`.
    bool is_touched = false;
    bool has_sought_row = false;
    // Exists while it holds something, so that idle tables take no memory.
    std::unique_ptr<TableBuffer> buffer;
  };

  [[nodiscard]] Lane& LaneFor(const RowLayout& layout);
  [[nodiscard]] Lane& TouchedLane(const RowLayout& layout);
  void WarnOfMissingIndex(const RowLayout& layout);
  void Activate(const RowLayout& layout, Lane& lane);
  void Flush(Lane& lane);
  void FlushRelatives(const TargetTable& table);
  void FlushAll();

  const GroupSettings& settings_;
  bool in_order_ = false;
  Monitor& monitor_;
  Log& log_;
  WritePlan plan_;
  RunMark mark_;
  std::size_t row_bytes_ = 0;
  bool lane_has_many_shapes_ = false;
  bool has_met_partition_ = false;
  absl::node_hash_map<const RowLayout*, Lane> lanes_;
  // Lanes that have held changes for this plan, in the order that they were met.
  std::vector<Lane*> active_;
  // Every layout that this plan has rows of, and whether it can reach further than their tables.
  std::vector<std::pair<const RowLayout*, Lane*>> touched_;
  bool reaches_further_ = false;
  // Of a table's lanes, only the latest holds any.
  std::unordered_map<const TargetTable*, Lane*> latest_;
  std::map<TableName, ApplyMode> modes_;
  std::map<TableName, Deadline> suspended_;
  std::set<std::string> warnings_;
};

}  // namespace trailgate
