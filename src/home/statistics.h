#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "home/monitor.h"

namespace trailgate {

// Since the start, midnight, the full hour and the last STATS ... RESET.
enum class Period : std::uint8_t { kTotal, kDaily, kHourly, kLatest };
inline constexpr auto kPeriodNames =
    std::to_array<std::string_view>({"Total", "Daily", "Hourly", "Latest"});

template <typename Value>
using ByPeriod = std::array<Value, kPeriodNames.size()>;

struct CountField {
  std::string_view name;
  std::uint64_t FlowCounts::*count;
  // Otherwise it is shown only when it is not zero.
  bool always_shown = false;
};
inline constexpr auto kCountFields = std::to_array<CountField>({
    {"inserts", &FlowCounts::inserts, true},
    {"updates", &FlowCounts::updates, true},
    {"deletes", &FlowCounts::deletes, true},
    {"truncates", &FlowCounts::truncates},
    {"ddl", &FlowCounts::schema_changes},
    {"discards", &FlowCounts::discards, true},
    {"ignores", &FlowCounts::ignores},
    {"exceptions", &FlowCounts::exceptions},
    {"collisions", &FlowCounts::collisions},
    {"replacements", &FlowCounts::replacements},
    {"conflicts", &FlowCounts::conflicts},
    {"unresolved", &FlowCounts::unresolved},
    {"insert_row_exists", &FlowCounts::insert_row_exists},
    {"update_row_exists", &FlowCounts::update_row_exists},
    {"update_row_missing", &FlowCounts::update_row_missing},
    {"delete_row_exists", &FlowCounts::delete_row_exists},
    {"delete_row_missing", &FlowCounts::delete_row_missing},
});

// The changes that reached the output.
[[nodiscard]] std::uint64_t OperationsOf(const FlowCounts& counts);

struct FlowStatistics {
  Flow flow;
  ByPeriod<FlowCounts> counts;
};

struct Statistics {
  Timestamp taken;
  ByPeriod<Timestamp> since;
  // By trail, then by source and target.
  std::vector<FlowStatistics> flows;
};

// For the control socket. Decoding throws kDamaged.
[[nodiscard]] std::string EncodeStatistics(const Statistics& statistics);
[[nodiscard]] Statistics DecodeStatistics(std::string_view text);

// The totals, as a report shows them.
[[nodiscard]] std::string TotalsText(const Statistics& statistics);

// The counters of one run. Belongs to one thread at a time.
class Counters {
 public:
  explicit Counters(Timestamp now);

  [[nodiscard]] std::size_t Register(const Flow& flow);
  void Count(std::span<const CountedFlow> counts, Timestamp now);
  void Restart(Period period, Timestamp since);

  [[nodiscard]] std::uint64_t Operations() const { return operations_; }
  [[nodiscard]] Statistics Snapshot(Timestamp now);

 private:
  void FollowClock(Timestamp now);

  std::map<Flow, std::size_t> numbers_;
  Statistics statistics_;
  std::uint64_t operations_ = 0;
  Timestamp next_hour_;
};

}  // namespace trailgate
