#include "home/event_log.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>

#include "base/file.h"
#include "base/text.h"
#include "expr/machine.h"
#include "home/layout.h"
#include "home/time_text.h"
#include "syntax/secrets.h"

namespace trailgate {
namespace {

constexpr int kOldEventLogs = 5;
constexpr std::size_t kMaxMessageBytes = std::size_t{64} << 10U;
constexpr auto kLevelNames = std::to_array<std::string_view>({"INFO", "WARNING", "ERROR"});

std::string EventLogName(int age) {
  return age == 0 ? std::string(kEventLogFile) : fmt::format("{}.{}", kEventLogFile, age);
}

// Several processes may find it full at once. Only the one whose file still has the name moves it.
void AgeEventLogIfFull(const Descriptor& log) {
  struct stat opened = {};
  struct stat named = {};
  if (fstat(log.Get(), &opened) != 0 || static_cast<std::uint64_t>(opened.st_size) < kMaxLogBytes ||
      flock(log.Get(), LOCK_EX | LOCK_NB) != 0 || stat(EventLogName(0).c_str(), &named) != 0 ||
      named.st_ino != opened.st_ino) {
    return;
  }
  for (int age = kOldEventLogs; age > 0; --age) {
    std::rename(EventLogName(age - 1).c_str(), EventLogName(age).c_str());
  }
  AppendIfPossible(kEventLogFile, "");
}

}  // namespace

// Every line gets the prefix, so that text from a database cannot pass for an event of its own.
std::string FormatEvent(EventLevel level, EventCode code, std::string_view speaker,
                        std::string_view message) {
  const std::string prefix =
      fmt::format("{}  {:<8}OGG-{:05}  {}:  ", LocalTimeText(Now()),
                  kLevelNames.at(static_cast<std::size_t>(level)), static_cast<int>(code), speaker);
  std::string text(message.substr(0, kMaxMessageBytes));
  text += message.size() > text.size() ? " ..." : "";
  std::string lines;
  for (const absl::string_view part :
       absl::StrSplit(text, absl::ByAnyChar("\r\n"), absl::SkipEmpty())) {
    lines += prefix + OnOneLine(std::string(part)) + '\n';
  }
  return lines;
}

void AppendToEventLog(std::string_view lines) {
  AgeEventLogIfFull(AppendIfPossible(kEventLogFile, lines));
}

void LogCommand(std::string_view command) {
  if (access(std::string(kParameterFolder).c_str(), F_OK) != 0 &&
      access(std::string(kGroupFolder).c_str(), F_OK) != 0) {
    return;
  }
  std::string masked = MaskSecrets(command);
  std::ranges::replace(masked, '\n', ' ');
  absl::StripAsciiWhitespace(&masked);
  AppendToEventLog(
      FormatEvent(EventLevel::kInfo, EventCode::kCommand, "Trailgate Command Interpreter",
                  fmt::format("GGSCI command ({}): {}.", LocalOrigin("").os_user, masked)));
}

Descriptor AppendIfPossible(const std::filesystem::path& path, std::string_view text) {
  Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  [[maybe_unused]] const ssize_t written = write(file.Get(), text.data(), text.size());
  return file;
}

}  // namespace trailgate
