#include "apply/planner.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "mapping/describe_map.h"

namespace trailgate {
namespace {

// A value is held, and then planned for a match and an assignment, in vectors with room to spare.
constexpr std::size_t kBytesPerValue = 3 * sizeof(Value);
constexpr std::size_t kBytesPerRow = 64;
constexpr std::size_t kMostShapes = 2000;
constexpr std::chrono::seconds kSuspension{60};

std::string DescribeKey(const RowLayout& layout) {
  if (layout.key_kind == RowLayout::KeyKind::kNone) {
    return "";
  }
  if (layout.key_kind == RowLayout::KeyKind::kWholeRow) {
    return " Rows are found by all columns.";
  }
  std::vector<std::string_view> names;
  names.reserve(layout.key.size());
  for (const std::size_t index : layout.key) {
    names.emplace_back(layout.ColumnAt(index).name);
  }
  return fmt::format(" Rows are found by ({}).", fmt::join(names, ", "));
}

}  // namespace

void Planner::Add(const MappedRow& row) {
  row_bytes_ += kBytesPerRow + (row.layout->columns.size() * kBytesPerValue);
  Lane& lane = TouchedLane(*row.layout);
  if (row.operation != Operation::kInsert && !std::exchange(lane.has_sought_row, true)) {
    WarnOfMissingIndex(*row.layout);
  }
  if (lane.mode == ApplyMode::kStrictOrder) {
    FlushAll();
    lane.steps.AddInOrder(row, false, plan_);
  } else if (lane.mode == ApplyMode::kLinkedOrder) {
    FlushRelatives(*row.layout->table);
    lane.steps.AddInOrder(row, true, plan_);
  } else {
    if (lane.buffer == nullptr) {
      Activate(*row.layout, lane);
    }
    lane.buffer->Add(row, plan_);
  }
  lane_has_many_shapes_ = lane_has_many_shapes_ || lane.steps.ShapeCount() > kMostShapes;
}

void Planner::Add(TruncateStep truncate) {
  if (!truncate.parts.empty()) {
    FlushAll();
    reaches_further_ = true;
    row_bytes_ += truncate.parts.size() * (kBytesPerRow + sizeof(TruncateStep::Part));
    plan_.steps.emplace_back(std::move(truncate));
  }
}

bool Planner::MayChange(const std::optional<std::vector<TableName>>& tables) const {
  return reaches_further_ || std::ranges::any_of(touched_, [&](const auto& entry) {
           return !tables || std::ranges::count(*tables, entry.first->table->name) > 0;
         });
}

WritePlan Planner::PlanApart(std::span<const MappedRow> rows) {
  WritePlan plan;
  for (const MappedRow& row : rows) {
    LaneFor(*row.layout).steps.AddInOrder(row, false, plan);
  }
  return plan;
}

WritePlan Planner::TakePlan() {
  // Growing to this would copy every value again. What folding leaves unused is never touched.
  plan_.values.reserve(row_bytes_ / kBytesPerValue);
  FlushAll();
  for (const auto& [layout, lane] : std::exchange(touched_, {})) {
    lane->is_touched = false;
  }
  reaches_further_ = false;
  row_bytes_ = 0;
  // A table with dozens of large columns has no end of shapes.
  if (lane_has_many_shapes_) {
    lanes_.clear();
    lane_has_many_shapes_ = false;
  }
  plan_.mark = mark_.Text();
  return std::exchange(plan_, {});
}

void Planner::Reset(bool in_order) {
  in_order_ = in_order;
  active_.clear();
  touched_.clear();
  reaches_further_ = false;
  latest_.clear();
  lanes_.clear();
  plan_ = {};
  row_bytes_ = 0;
}

bool Planner::SuspendFolding(const TableName& table) {
  const auto mode = modes_.find(table);
  if (in_order_ || mode == modes_.end() || mode->second != ApplyMode::kFolded) {
    return false;
  }
  return suspended_.try_emplace(table, kSuspension).second;
}

void Planner::ResumeFoldingIfDue() {
  if (std::erase_if(suspended_, [](const auto& entry) { return entry.second.Passed(); }) > 0) {
    lanes_.clear();
  }
}

Planner::Lane& Planner::LaneFor(const RowLayout& layout) {
  const auto [entry, is_new] = lanes_.try_emplace(&layout, layout);
  Lane& lane = entry->second;
  if (!is_new) {
    return lane;
  }
  const TableName& table = layout.table->name;
  const ModeChoice choice = settings_.fold
                                ? ChooseMode(layout)
                                : ModeChoice{ApplyMode::kStrictOrder, settings_.why_no_fold};
  const auto [reported, first_met] = modes_.try_emplace(table, choice.mode);
  if (first_met || std::exchange(reported->second, choice.mode) != choice.mode) {
    monitor_.ChoseMode(table, {choice.mode == ApplyMode::kFolded, std::string(choice.reason)});
    log_.Info(fmt::format("Table {}: {} apply, as {}.{}", ToString(table),
                          choice.mode == ApplyMode::kFolded ? "folded" : "ordered", choice.reason,
                          DescribeKey(layout)));
  }
  lane.mode = choice.mode;
  if (in_order_) {
    lane.mode = ApplyMode::kStrictOrder;
  } else if (choice.mode == ApplyMode::kFolded && suspended_.contains(table)) {
    lane.mode = ApplyMode::kTableOrder;
  }
  return lane;
}

// Not before a row is sought: a load inserts its rows first, and builds the indexes afterwards.
void Planner::WarnOfMissingIndex(const RowLayout& layout) {
  const std::optional<std::string> warning = DescribeMissingIndex(layout);
  if (warning && warnings_.insert(*warning).second) {
    log_.Warning(*warning);
  }
}

Planner::Lane& Planner::TouchedLane(const RowLayout& layout) {
  Lane& lane = LaneFor(layout);
  if (!std::exchange(lane.is_touched, true)) {
    touched_.emplace_back(&layout, &lane);
    reaches_further_ |= layout.table->has_live_triggers || layout.table->has_live_foreign_keys ||
                        !layout.computed.empty();
  }
  return lane;
}

void Planner::Activate(const RowLayout& layout, Lane& lane) {
  FlushRelatives(*layout.table);
  Lane*& latest = latest_[layout.table.get()];
  if (latest != nullptr) {
    Flush(*latest);
  }
  latest = &lane;
  active_.push_back(&lane);
  if (lane.mode != ApplyMode::kFolded) {
    lane.buffer = MakeInsertBuffer(layout, lane.steps);
  } else if (layout.key_kind == RowLayout::KeyKind::kWholeRow) {
    lane.buffer = MakeKeylessBuffer(layout, lane.steps);
  } else {
    lane.buffer = MakeFoldingBuffer(layout, lane.steps);
  }
}

void Planner::Flush(Lane& lane) {
  if (lane.buffer != nullptr) {
    lane.buffer->Flush(plan_);
    lane.buffer.reset();
  }
}

// A row can be reached through its partition, and through each table above that.
void Planner::FlushRelatives(const TargetTable& table) {
  has_met_partition_ = has_met_partition_ || !table.ancestors.empty();
  if (!has_met_partition_) {
    return;
  }
  for (const auto& [other, lane] : latest_) {
    if (std::ranges::count(table.ancestors, other->name) > 0 ||
        std::ranges::count(other->ancestors, table.name) > 0) {
      Flush(*lane);
    }
  }
}

void Planner::FlushAll() {
  if (active_.empty()) {
    return;
  }
  for (Lane* const lane : active_) {
    Flush(*lane);
  }
  active_.clear();
  latest_.clear();
}

}  // namespace trailgate
