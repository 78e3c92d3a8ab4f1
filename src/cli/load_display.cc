#include "cli/load_display.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <ostream>

#include "cli/counted.h"
#include "cli/printable.h"
#include "home/time_text.h"

namespace trailgate {
namespace {

constexpr std::chrono::seconds kRateWindow{10};
constexpr std::chrono::seconds kPlainLineInterval{5};
constexpr std::size_t kBarWidth = 16;
constexpr std::size_t kBarLabelWidth = 22;

std::string BytesText(double bytes) {
  constexpr auto kUnits = std::to_array<std::string_view>({"KB", "MB", "GB", "TB"});
  std::size_t unit = 0;
  for (bytes /= 1024; bytes >= 1024 && unit + 1 < kUnits.size(); bytes /= 1024) {
    ++unit;
  }
  return fmt::format("{:.1f} {}", bytes, kUnits.at(unit));
}

bool IsCopied(const LoadProgress& table) {
  return table.phase == LoadProgress::Phase::kIndexing || table.phase == LoadProgress::Phase::kDone;
}

// Until the last row, the number of rows is only a guess.
std::size_t PercentOf(const LoadProgress& table) {
  if (IsCopied(table)) {
    return 100;
  }
  return table.expected_rows == 0
             ? 0
             : std::min<std::size_t>(99, 100 * table.rows / table.expected_rows);
}

LoadProgress TotalOf(std::span<const LoadProgress> tables) {
  using enum LoadProgress::Phase;
  LoadProgress total{.phase = std::ranges::all_of(tables, IsCopied) ? kIndexing : kCopying};
  for (const LoadProgress& table : tables) {
    total.rows += table.rows;
    total.bytes += table.bytes;
    total.expected_rows += IsCopied(table) ? table.rows : std::max(table.rows, table.expected_rows);
  }
  return total;
}

std::string BarLine(const std::string& label, const LoadProgress& table, const std::string& note) {
  const std::size_t percent = PercentOf(table);
  return fmt::format("{0:<{1}.{1}} [{2:<{3}}] {4:>3}%  {5}", label, kBarLabelWidth,
                     std::string(percent * kBarWidth / 100, '#'), kBarWidth, percent, note);
}

}  // namespace

void LoadDisplay::Show(std::span<const LoadProgress> tables, SteadyClock::time_point now) {
  if (tables.empty()) {
    return;
  }
  const LoadProgress total = TotalOf(tables);
  if (samples_.empty()) {
    began_ = last_line_ = now;
    out_ << fmt::format("Loading {}.\n", Counted(tables.size(), "table")) << std::flush;
  }
  // A table that starts again takes its rows back.
  while (!samples_.empty() &&
         (now - samples_.front().time > kRateWindow || samples_.back().rows > total.rows ||
          samples_.back().bytes > total.bytes)) {
    samples_.pop_front();
  }
  samples_.push_back({now, total.rows, total.bytes});
  ListFinished(tables);

  if (terminal_) {
    std::vector<std::string> lines;
    for (const LoadProgress& table : tables) {
      if (table.phase != LoadProgress::Phase::kWaiting && !listed_.contains(table.pair)) {
        lines.push_back(BarLine(ToString(table.pair.target), table,
                                IsCopied(table) ? "indexing" : Counted(table.rows, "row")));
      }
    }
    const std::string label = fmt::format("{} of {} done", listed_.size(), tables.size());
    lines.push_back(BarLine(label, total, Pace(total)));
    bars_.Draw(lines);
  } else if (now - last_line_ >= kPlainLineInterval) {
    last_line_ = now;
    out_ << fmt::format("Loading: {}%, {}, {}.\n", PercentOf(total), Counted(total.rows, "row"),
                        Pace(total))
         << std::flush;
  }
}

void LoadDisplay::Finish(std::span<const LoadProgress> tables, SteadyClock::time_point now) {
  Erase();
  if (tables.empty()) {
    return;
  }
  ListFinished(tables);
  const LoadProgress total = TotalOf(tables);
  const std::chrono::duration<double> took = now - (samples_.empty() ? now : began_);
  out_ << fmt::format("Loaded {}: {}, {} in {:.1f} s.\n", Counted(tables.size(), "table"),
                      Counted(total.rows, "row"), BytesText(static_cast<double>(total.bytes)),
                      took.count())
       << std::flush;
}

void LoadDisplay::ListFinished(std::span<const LoadProgress> tables) {
  for (const LoadProgress& table : tables) {
    if (table.phase == LoadProgress::Phase::kDone && listed_.insert(table.pair).second) {
      Erase();
      out_ << fmt::format("  {}: {}\n", Printable(ToString(table.pair.target)),
                          Counted(table.rows, "row"))
           << std::flush;
    }
  }
}

std::string LoadDisplay::Pace(const LoadProgress& total) const {
  if (IsCopied(total)) {
    return "building indexes";
  }
  const Sample& first = samples_.front();
  const double seconds = std::chrono::duration<double>(samples_.back().time - first.time).count();
  if (seconds <= 0 || total.rows == first.rows) {
    return "waiting for rows";
  }
  std::string rate = BytesText(static_cast<double>(total.bytes - first.bytes) / seconds) + "/s";
  if (total.expected_rows == total.rows) {
    return rate;
  }
  const double left = seconds * static_cast<double>(total.expected_rows - total.rows) /
                      static_cast<double>(total.rows - first.rows);
  return fmt::format("{}, {} left", rate,
                     DurationText(std::chrono::seconds(static_cast<std::int64_t>(left))));
}

}  // namespace trailgate
