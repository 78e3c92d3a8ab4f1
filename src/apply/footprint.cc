#include "apply/footprint.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <span>
#include <utility>

namespace trailgate {
namespace {

// Left by triggers, which may touch anything, and by TRUNCATE, which locks whole tables.
constexpr Claim kAllTables = 0;
// Takes the place of ShapeReach::found_by while a table has had nothing but inserts.
constexpr Claim kNeverSought = 0;
constexpr std::size_t kFewestClaimsToSweep = 4096;
constexpr std::size_t kRowsReadAhead = 16;

// `turns` has the stage of each row of `step`.
void Divide(const RowStep& step, std::span<const BatchNumber> turns, WritePlan& plan,
            Stages& stages) {
  const BatchNumber first = std::ranges::min(turns);
  const BatchNumber last = std::ranges::max(turns);
  if (first == last) {
    stages[first].emplace_back(step);
    return;
  }
  const std::size_t width = step.shape->Width();
  std::size_t end = plan.values.size();
  plan.values.resize(end + (turns.size() * width));
  for (BatchNumber stage = first; stage <= last; ++stage) {
    RowStep part{.shape = step.shape, .first_value = end};
    for (std::size_t row = 0; row < turns.size(); ++row) {
      if (turns[row] == stage) {
        std::ranges::copy(plan.Row(step, row), std::span(plan.values).subspan(end).begin());
        end += width;
        ++part.row_count;
      }
    }
    if (part.row_count > 0) {
      stages[stage].emplace_back(std::move(part));
    }
  }
}

}  // namespace

// A write's turn is the last batch that must have committed before it. As batches commit in order,
// a claim need only remember the latest that has left it.
class Footprints::Claims {
 public:
  explicit Claims(Log& log) : log_(log) {}

  Stages Add(WritePlan& plan, const Batch& batch) {
    batch_ = batch;
    Sweep();
    Stages stages;
    absl::flat_hash_map<const WriteShape*, ShapeReach> reaches;
    for (const WriteStep& step : plan.steps) {
      const auto* const rows = std::get_if<RowStep>(&step);
      if (rows == nullptr) {
        stages[TakeAllTables()].push_back(step);
        continue;
      }
      const auto [entry, is_new] = reaches.try_emplace(rows->shape.get());
      if (is_new) {
        entry->second = ReachOf(*rows->shape, batch.daring);
        Report(rows->shape->table->name, entry->second);
      }
      FindTurns(plan, *rows, entry->second);
      Divide(*rows, turns_, plan, stages);
    }
    return stages;
  }

 private:
  struct Holder {
    BatchNumber batch = 0;
    // The earliest turn for that batch's own later writes.
    BatchNumber turn = 0;
  };

  struct RowClaims {
    // If not, the row may be any of its table's, or clash with any.
    bool are_known = false;
    std::vector<Claim> claims;
  };

  void Sweep() {
    if (holders_.size() >= sweep_at_) {
      absl::erase_if(holders_,
                     [&](const auto& entry) { return entry.second.batch <= batch_.starts_after; });
      sweep_at_ = kFewestClaimsToSweep + (2 * holders_.size());
    }
  }

  void Report(const TableName& table, const ShapeReach& reach) {
    if (!reach.reason.empty() && reported_.insert(table).second) {
      log_.Info(fmt::format("Table {}: connections take turns at it, as {}.", ToString(table),
                            reach.reason));
    }
  }

  [[nodiscard]] BatchNumber TurnAfter(const Holder& holder) const {
    return holder.batch == batch_.number ? holder.turn : holder.batch;
  }

  [[nodiscard]] BatchNumber TurnAfter(Claim claim) const {
    const auto found = holders_.find(claim);
    return found == holders_.end() ? 0 : TurnAfter(found->second);
  }

  // Returns the turn, which is later if the claim's holder makes it so.
  BatchNumber Leave(Claim claim, BatchNumber turn) {
    const auto [entry, is_new] = holders_.try_emplace(claim, Holder{batch_.number, turn});
    if (!is_new) {
      turn = std::max(turn, TurnAfter(entry->second));
      entry->second = {batch_.number, turn};
    }
    return turn;
  }

  BatchNumber TakeAllTables() {
    Leave(kAllTables, batch_.number - 1);
    return batch_.number - 1;
  }

  // Returns whether the table's rows were last found by other columns.
  bool ChangesKey(const ShapeReach& reach) {
    Claim& found_by = found_by_.try_emplace(reach.some_rows, reach.found_by).first->second;
    return std::exchange(found_by, reach.found_by) != reach.found_by;
  }

  // Its rows then leave no claims. The first write of another kind changes the key, and so waits
  // for all of them.
  bool HasOnlyGrown(const ShapeReach& reach) {
    return reach.only_adds_rows &&
           found_by_.try_emplace(reach.some_rows, kNeverSought).first->second == kNeverSought;
  }

  void FindTurns(const WritePlan& plan, const RowStep& step, const ShapeReach& reach) {
    if (reach.extent == ShapeReach::Extent::kEverything) {
      turns_.assign(step.row_count, TakeAllTables());
      return;
    }
    BatchNumber earliest =
        std::max({batch_.starts_after, TurnAfter(kAllTables), TurnAfter(reach.all_rows)});
    for (const Claim claim : reach.awaited) {
      earliest = std::max(earliest, TurnAfter(claim));
    }
    BatchNumber latest = earliest;
    if (HasOnlyGrown(reach)) {
      turns_.assign(step.row_count, earliest);
    } else {
      latest = FindEachRowsTurn(plan, step, reach, earliest);
    }
    Leave(reach.some_rows, latest);
    for (const Claim claim : reach.left) {
      Leave(claim, latest);
    }
  }

  // Returns the latest.
  BatchNumber FindEachRowsTurn(const WritePlan& plan, const RowStep& step, const ShapeReach& reach,
                               BatchNumber earliest) {
    const bool takes_table = ChangesKey(reach) || reach.extent == ShapeReach::Extent::kTable;
    BatchNumber latest = earliest;
    turns_.clear();
    for (std::size_t index = 0; index < step.row_count; ++index) {
      if (!takes_table && index % kRowsReadAhead == 0) {
        ReadClaimsAhead(plan, step, index, reach);
      }
      const RowClaims& own = ahead_[index % kRowsReadAhead];
      BatchNumber turn = std::max(earliest, TurnAfterParents(plan.Row(step, index), reach));
      if (takes_table || !own.are_known) {
        turn = std::max({turn, latest, TurnAfter(reach.some_rows)});
        Leave(reach.all_rows, turn);
        earliest = turn;
      } else {
        turn = TakeRowClaims(own.claims, turn);
      }
      latest = std::max(latest, turn);
      turns_.push_back(turn);
    }
    return latest;
  }

  [[nodiscard]] BatchNumber TurnAfterParents(std::span<const Value> row,
                                             const ShapeReach& reach) const {
    BatchNumber turn = 0;
    for (const KeyReader& parent : reach.parents) {
      if (const std::optional<Claim> claim = parent.Read(row)) {
        turn = std::max(turn, TurnAfter(*claim));
      }
    }
    return turn;
  }

  // The holders are too many for the processor's cache, so it is told early which are needed.
  // GCC drops a call that only prefetches, unless it is inlined.
  [[gnu::flatten]] void ReadClaimsAhead(const WritePlan& plan, const RowStep& step,
                                        std::size_t first, const ShapeReach& reach) {
    for (std::size_t index = 0; index < std::min(kRowsReadAhead, step.row_count - first); ++index) {
      RowClaims& row = ahead_[index];
      row.are_known = ReadClaims(plan.Row(step, first + index), reach, row.claims);
      for (const Claim claim : row.claims) {
        holders_.prefetch(claim);
      }
    }
  }

  static bool ReadClaims(std::span<const Value> row, const ShapeReach& reach,
                         std::vector<Claim>& claims) {
    claims.clear();
    const auto read = [&](const KeyReader& key) {
      const std::optional<Claim> claim = key.Read(row);
      if (claim) {
        claims.push_back(*claim);
      }
      return claim.has_value();
    };
    return std::ranges::all_of(reach.identities, read) &&
           std::ranges::all_of(reach.unique_values,
                               [&](const KeyReader& key) { return key.HasNull(row) || read(key); });
  }

  BatchNumber TakeRowClaims(std::span<const Claim> claims, BatchNumber turn) {
    if (claims.size() == 1) {
      return Leave(claims.front(), turn);
    }
    for (const Claim claim : claims) {
      turn = std::max(turn, TurnAfter(claim));
    }
    for (const Claim claim : claims) {
      Leave(claim, turn);
    }
    return turn;
  }

  Log& log_;
  Batch batch_;
  absl::flat_hash_map<Claim, Holder> holders_;
  std::size_t sweep_at_ = kFewestClaimsToSweep;
  // By table.
  absl::flat_hash_map<Claim, Claim> found_by_;
  std::set<TableName> reported_;
  // Of the present step.
  std::vector<BatchNumber> turns_;
  std::array<RowClaims, kRowsReadAhead> ahead_;
};

Footprints::Footprints(Log& log) : claims_(std::make_unique<Claims>(log)) {}

Footprints::~Footprints() = default;

Stages Footprints::Add(WritePlan& plan, const Batch& batch) {
  return claims_->Add(plan, batch);
}

}  // namespace trailgate
