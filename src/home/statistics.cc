#include "home/statistics.h"

#include <absl/time/time.h>
#include <fmt/core.h>

#include <algorithm>
#include <sstream>
#include <tuple>

#include "base/error.h"
#include "base/text.h"
#include "home/time_text.h"

namespace trailgate {
namespace {

// The start of the local hour or day in which `time` lies.
template <typename CivilUnit>
Timestamp StartOfLocal(Timestamp time) {
  const absl::TimeZone zone = absl::LocalTimeZone();
  const absl::CivilSecond civil = zone.At(absl::FromUnixMicros(time.time_since_epoch().count())).cs;
  const std::chrono::seconds into(civil - absl::CivilSecond(CivilUnit(civil)));
  return std::chrono::floor<std::chrono::seconds>(time) - into;
}

// Names may be any bytes, or none.
template <typename AnyFlow>
auto NamesOfFlow(AnyFlow& flow) {
  return std::array{&flow.trail, &flow.source.schema, &flow.source.name, &flow.target.schema,
                    &flow.target.name};
}

Timestamp ReadTimestamp(std::istream& in) {
  std::int64_t microseconds = 0;
  in >> microseconds;
  return Timestamp(std::chrono::microseconds(microseconds));
}

}  // namespace

std::uint64_t OperationsOf(const FlowCounts& counts) {
  return counts.inserts + counts.updates + counts.deletes + counts.truncates +
         counts.schema_changes;
}

std::string EncodeStatistics(const Statistics& statistics) {
  std::ostringstream out;
  out << statistics.taken.time_since_epoch().count();
  for (const Timestamp since : statistics.since) {
    out << ' ' << since.time_since_epoch().count();
  }
  for (const FlowStatistics& entry : statistics.flows) {
    for (const std::string* name : NamesOfFlow(entry.flow)) {
      out << " x" << ToHex(*name);
    }
    for (const FlowCounts& counts : entry.counts) {
      for (const CountField& field : kCountFields) {
        out << ' ' << counts.*field.count;
      }
    }
  }
  return out.str();
}

Statistics DecodeStatistics(std::string_view text) {
  std::istringstream in{std::string(text)};
  Statistics statistics{.taken = ReadTimestamp(in)};
  std::ranges::generate(statistics.since, [&] { return ReadTimestamp(in); });
  while (in.good()) {
    FlowStatistics& entry = statistics.flows.emplace_back();
    for (std::string* name : NamesOfFlow(entry.flow)) {
      std::string word = "x";
      in >> word;
      *name = FromHex(std::string_view(word).substr(1));
    }
    for (FlowCounts& counts : entry.counts) {
      for (const CountField& field : kCountFields) {
        in >> counts.*field.count;
      }
    }
  }
  if (in.fail()) {
    throw Error(ErrorCode::kDamaged, "the group's statistics cannot be read",
                "restart the group, if it is of another release than this shell");
  }
  return statistics;
}

std::string TotalsText(const Statistics& statistics) {
  std::string text =
      fmt::format("\nRun Time Statistics\n\nReport at {} (activity since {})\n\n",
                  LocalTimeText(statistics.taken), LocalTimeText(statistics.since.front()));
  std::string_view trail;
  for (const auto& [flow, counts] : statistics.flows) {
    if (flow.trail != trail) {
      trail = flow.trail;
      text += fmt::format("Output to {}:\n\n", trail);
    }
    text += fmt::format("From Table {} to {}:\n", ToString(flow.source), ToString(flow.target));
    for (const CountField& field : kCountFields) {
      const std::uint64_t count = counts.front().*field.count;
      if (field.always_shown || count != 0) {
        text += fmt::format("       #{:>26}:{:>10}\n", field.name, count);
      }
    }
  }
  return text + (statistics.flows.empty() ? "No records were processed.\n\n" : "\n");
}

Counters::Counters(Timestamp now) {
  statistics_.since.fill(now);
}

std::size_t Counters::Register(const Flow& flow) {
  const auto [entry, added] = numbers_.try_emplace(flow, numbers_.size());
  if (added) {
    statistics_.flows.push_back({flow});
  }
  return entry->second;
}

void Counters::Count(std::span<const CountedFlow> counts, Timestamp now) {
  FollowClock(now);
  for (const CountedFlow& counted : counts) {
    for (FlowCounts& sum : statistics_.flows.at(counted.flow).counts) {
      sum += counted.counts;
    }
    operations_ += OperationsOf(counted.counts);
  }
}

void Counters::Restart(Period period, Timestamp since) {
  const auto index = static_cast<std::size_t>(period);
  statistics_.since.at(index) = since;
  for (FlowStatistics& entry : statistics_.flows) {
    entry.counts.at(index) = {};
  }
}

Statistics Counters::Snapshot(Timestamp now) {
  FollowClock(now);
  Statistics snapshot = statistics_;
  snapshot.taken = now;
  std::ranges::sort(snapshot.flows, {}, [](const FlowStatistics& entry) {
    return std::tie(entry.flow.trail, entry.flow);
  });
  return snapshot;
}

void Counters::FollowClock(Timestamp now) {
  if (now < next_hour_) {
    return;
  }
  const Timestamp hour = StartOfLocal<absl::CivilHour>(now);
  const Timestamp day = StartOfLocal<absl::CivilDay>(now);
  for (const auto& [period, start] : {std::pair(Period::kHourly, hour), {Period::kDaily, day}}) {
    if (statistics_.since.at(static_cast<std::size_t>(period)) < start) {
      Restart(period, start);
    }
  }
  next_hour_ = hour + std::chrono::hours(1);
}

}  // namespace trailgate
