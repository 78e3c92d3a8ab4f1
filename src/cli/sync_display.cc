#include "cli/sync_display.h"

#include <absl/strings/str_join.h>
#include <fmt/core.h>

#include <algorithm>
#include <ostream>
#include <utility>

#include "base/text.h"
#include "cli/printable.h"
#include "home/time_text.h"

namespace trailgate {
namespace {

constexpr std::chrono::seconds kGroupLineInterval{10};
constexpr std::size_t kMostNamesListed = 10;

std::string NameList(const std::vector<std::string>& names) {
  const std::span shown(names.data(), std::min(names.size(), kMostNamesListed));
  const std::size_t more = names.size() - shown.size();
  return absl::StrJoin(shown, ", ") + (more == 0 ? "" : fmt::format(", and {} more", more));
}

}  // namespace

SyncDisplay::SyncDisplay(std::ostream& out, std::ostream& errors, bool terminal, bool catching_up)
    : out_(out),
      errors_(errors),
      redraws_groups_(terminal && !catching_up),
      load_(out, terminal),
      groups_(out) {}

void SyncDisplay::Info(std::string_view message) {
  Write(out_, std::string(message));
}

void SyncDisplay::Warning(std::string_view message) {
  Write(errors_, fmt::format("warning: {}", message));
}

void SyncDisplay::ShowProblems(std::span<const Error> problems) {
  for (const Error& problem : problems) {
    Write(errors_, problem.what());
  }
}

void SyncDisplay::ShowNotCarried(std::span<const NotCarried> objects) {
  if (objects.empty()) {
    return;
  }
  std::string text = "Not carried over:";
  for (std::size_t index = 0; index < objects.size(); ++index) {
    const NotCarried& kind = objects[index];
    text += fmt::format("\n  {}: {}", kind.kind, NameList(kind.names));
    if (index + 1 == objects.size() || objects[index + 1].remedy != kind.remedy) {
      text += "\n    " + kind.remedy;
    }
  }
  Write(out_, text);
}

void SyncDisplay::ShowLoad(std::span<const LoadProgress> tables) {
  const std::scoped_lock lock(mutex_);
  load_.Show(tables);
}

void SyncDisplay::ShowLoaded(std::span<const LoadProgress> tables) {
  const std::scoped_lock lock(mutex_);
  load_.Finish(tables);
}

void SyncDisplay::ShowGroups(std::span<const GroupStatus> groups) {
  std::vector<std::string> lines;
  lines.reserve(groups.size());
  std::string troubles;
  for (const GroupStatus& group : groups) {
    const std::string_view state = ToString(group.status.state);
    const std::string trouble = OnOneLine(TroubleOf(group.status));
    lines.push_back(fmt::format("{} {}, lag {}{}{}", group.name, state,
                                DurationText(LagOf(group.status, Now())),
                                trouble.empty() ? "" : ": ", trouble));
    troubles += std::string(state) + trouble;
  }
  if (redraws_groups_) {
    const std::scoped_lock lock(mutex_);
    groups_.Draw(lines);
  } else if (std::exchange(last_trouble_, troubles) != troubles || next_line_.Passed()) {
    next_line_ = Deadline(kGroupLineInterval);
    Write(out_, fmt::format("{}  {}", LocalTimeText(Now()), absl::StrJoin(lines, "; ")));
  }
}

void SyncDisplay::Write(std::ostream& stream, const std::string& text) {
  const std::scoped_lock lock(mutex_);
  load_.Erase();
  groups_.Erase();
  stream << Printable(text, "\n\t") << '\n' << std::flush;
}

}  // namespace trailgate
