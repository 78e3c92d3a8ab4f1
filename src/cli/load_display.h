#pragma once

#include <deque>
#include <iosfwd>
#include <set>
#include <span>

#include "base/clock.h"
#include "cli/live_lines.h"
#include "copy/loader.h"

namespace trailgate {

// A load's progress: bars on a terminal, and a plain line every few seconds elsewhere. Either way,
// a line stays for each table that is done.
class LoadDisplay {
 public:
  LoadDisplay(std::ostream& out, bool terminal) : out_(out), terminal_(terminal), bars_(out) {}

  // As for a LoadWatcher.
  void Show(std::span<const LoadProgress> tables, SteadyClock::time_point now = SteadyClock::now());

  // With what the load returned.
  void Finish(std::span<const LoadProgress> tables,
              SteadyClock::time_point now = SteadyClock::now());

  // Before anything else is written; the next Show() draws the bars again.
  void Erase() { bars_.Erase(); }

 private:
  struct Sample {
    SteadyClock::time_point time;
    std::uint64_t rows = 0;
    std::uint64_t bytes = 0;
  };

  void ListFinished(std::span<const LoadProgress> tables);
  [[nodiscard]] std::string Pace(const LoadProgress& total) const;

  std::ostream& out_;
  bool terminal_;
  LiveLines bars_;
  std::set<TablePair> listed_;
  // Of the last few seconds, over which the rate is taken.
  std::deque<Sample> samples_;
  SteadyClock::time_point began_;
  SteadyClock::time_point last_line_;
};

}  // namespace trailgate
