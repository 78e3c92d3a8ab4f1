#include "connectors/mysql/capture/prepared.h"

#include <fmt/core.h>

#include <ranges>

#include "connectors/mysql/capture/server_log.h"

namespace trailgate::mysql {

void PreparedTransactions::Note(binlog::EventGroup& group) {
  Note(group, held_);
}

binlog::EventGroup PreparedTransactions::Take(const binlog::EventGroup& commit) {
  if (!held_.contains(commit.xid)) {
    const std::vector<LogFile> files = ListLogFiles(control_);
    binlog::LogPlace end = commit.place;
    for (const LogFile& file : std::views::reverse(files)) {
      if (file.number <= end.file && !held_.contains(commit.xid)) {
        Search(file.number, end);
        end = {file.number, binlog::LogPlace::kFirstOffset};
      }
    }
  }
  auto found = held_.extract(commit.xid);
  if (found.empty()) {
    throw Error(
        ErrorCode::kGap,
        fmt::format(
            "XA transaction {} commits, but was prepared in a binary log that has been purged",
            commit.xid),
        "load the tables that it changed anew");
  }
  return std::move(found.mapped());
}

void PreparedTransactions::Note(binlog::EventGroup& group, Held& held) const {
  using enum binlog::EventGroup::Ending;
  if (group.ending != kXaPrepare) {
    held.erase(group.ending == kCommit ? "" : group.xid);
    return;
  }
  std::size_t bytes = group.events.size();
  for (const auto& [xid, other] : held) {
    bytes += other.events.size();
  }
  if (bytes > options_.keep_bytes) {
    group.Forget();
  }
  held[group.xid] = group;
}

// Others that were left open there will soon commit too. What is held already is later.
void PreparedTransactions::Search(std::uint32_t file, const binlog::LogPlace& end) {
  GroupReader reader(control_, {.place = {file, binlog::LogPlace::kFirstOffset}},
                     {.wants = options_.wants, .keep_bytes = 0});
  Held open;
  while (binlog::EventGroup* const group = reader.NextUpTo(end)) {
    Note(*group, open);
  }
  held_.merge(open);
}

}  // namespace trailgate::mysql
