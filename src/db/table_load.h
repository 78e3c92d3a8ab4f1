#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <utility>

#include "model/position.h"
#include "model/table_name.h"

namespace trailgate {

// A table of a Replicat's trail, and a table that a MAP takes it to.
struct TablePair {
  TableName source;
  TableName target;

  auto operator<=>(const TablePair&) const = default;
};

// How far the load of one pair has come. The target keeps it beside the Replicat's checkpoint.
struct TableLoad {
  // Targets store these numbers.
  enum class State : std::uint8_t {
    // Rows are being copied or repaired, and Replicat passes over the pair's changes.
    kLoading = 1,
    // The table is as of `csn`. Replicat still passes over its changes; the loader applies them.
    kLoaded = 2,
    // Replicat applies the changes after `csn`.
    kJoined = 3,
  };

  TablePair pair;
  State state = State::kLoading;
  Csn csn = 0;
  // The CSN of the snapshot that it was last made equal to.
  Csn copied_at = 0;
  // Until it has joined: the changes that it lacks lie after this.
  TrailPosition held_at;
  // While loading: whatever the table holds may be thrown away to start again.
  bool may_empty = false;
  // The loader made the table, and has yet to add these.
  bool lacks_indexes = false;
  bool lacks_foreign_keys = false;
  // It was held with its rows in place, so copying them would double them.
  bool is_repair = false;
  // A schema change has held it, so Replicat sees to its load.
  bool is_for_ddl = false;

  // A load made the table like its source, which had all schema changes up to this one. Else 0.
  Csn shaped_at = 0;
  // The source was still being read at this CSN, so an earlier schema change may show in the rows.
  Csn read_until = 0;
  // A digest of the columns that the source had when it was last held for a load.
  std::uint64_t shape = 0;

  // For `shaped_at`: there is no table, until a load makes it.
  static constexpr Csn kUnshaped = UINT64_MAX;

  // Its source has been dropped or is no longer mapped, so nothing waits for it.
  static constexpr TrailPosition kGivenUp{.sequence = UINT32_MAX};

  // A schema change has made the table at `csn`, and the trail has all of its rows.
  [[nodiscard]] static TableLoad MadeAt(TablePair pair, Csn csn, bool may_empty) {
    return {
        .pair = std::move(pair), .state = State::kJoined, .copied_at = csn, .may_empty = may_empty};
  }
  // See IsVacated().
  [[nodiscard]] static TableLoad Vacated(TablePair pair, bool may_empty) {
    return {.pair = std::move(pair),
            .state = State::kJoined,
            .held_at = kGivenUp,
            .may_empty = may_empty};
  }

  [[nodiscard]] bool IsAwaited() const { return state != State::kJoined && held_at != kGivenUp; }

  // A schema change has taken the source's table away from its name.
  [[nodiscard]] bool IsVacated() const { return state == State::kJoined && held_at == kGivenUp; }

  [[nodiscard]] bool IsLeftByDdl() const { return IsAwaited() && is_for_ddl; }

  [[nodiscard]] bool IsHeldForRepair() const { return is_repair && state != State::kJoined; }

  bool operator==(const TableLoad&) const = default;
};

using TableLoads = std::map<TablePair, TableLoad>;

}  // namespace trailgate
