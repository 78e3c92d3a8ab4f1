#include "admin/sync/group_warnings.h"

#include <absl/strings/str_split.h>
#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <vector>

#include "admin/sync/request.h"
#include "home/event_log.h"

namespace trailgate {
namespace {

std::uint64_t EventLogSize() {
  std::error_code missing;
  const std::uint64_t size = std::filesystem::file_size(kEventLogFile, missing);
  return missing ? 0 : size;
}

void PassOnIfWarning(const std::string& line, Log& log) {
  constexpr std::string_view kBeforeMessage = ":  ";
  const std::string heading = line.substr(0, line.find(kBeforeMessage));
  if (heading == line || heading.find("  WARNING ") == std::string::npos) {
    return;
  }
  for (const char* const group : {kSyncExtract, kSyncReplicat}) {
    if (heading.find(fmt::format(" {}, ", group)) != std::string::npos) {
      log.Warning(
          fmt::format("{}: {}", group, line.substr(heading.size() + kBeforeMessage.size())));
    }
  }
}

}  // namespace

GroupWarnings::GroupWarnings() : offset_(EventLogSize()) {}

void GroupWarnings::PassOn(Log& log) {
  const std::uint64_t size = EventLogSize();
  // A shorter log is a new one.
  offset_ = size < offset_ ? 0 : offset_;
  if (size == offset_) {
    return;
  }
  std::string text(std::min(size - offset_, kMaxLogBytes), '\0');
  try {
    text.resize(File(kEventLogFile, O_RDONLY).ReadAt(offset_, text));
  } catch (const Error&) {
    return;  // it may be moved at any moment
  }
  text.resize(text.rfind('\n') + 1);
  offset_ += text.size();
  const std::vector<std::string> lines = absl::StrSplit(text, '\n');
  for (const std::string& line : lines) {
    PassOnIfWarning(line, log);
  }
}

}  // namespace trailgate
