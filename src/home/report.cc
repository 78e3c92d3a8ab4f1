#include "home/report.h"

#include <absl/strings/str_split.h>
#include <absl/time/clock.h>
#include <absl/time/time.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <vector>

#include "home/group.h"
#include "home/layout.h"

namespace trailgate {
namespace {

// One appending write for each message keeps those of other threads and processes whole.
void WriteIfPossible(int fd, std::string_view text) {
  [[maybe_unused]] const ssize_t written = write(fd, text.data(), text.size());
}

bool GroupExists(const std::string& name) {
  return IsGroupName(name) && (PathExists(GroupFilePath(GroupKind::kExtract, name)) ||
                               PathExists(GroupFilePath(GroupKind::kReplicat, name)));
}

// G.rpt becomes G0.rpt, and so on to G9.rpt, passing over the reports of groups called G1 and such.
File StartReport(const std::string& name) {
  const std::filesystem::path current = WithFolder(GroupPath(kReportFolder, name, ".rpt"));
  std::vector<std::filesystem::path> by_age = {current};
  for (char digit = '0'; digit <= '9'; ++digit) {
    if (!GroupExists(name + digit)) {
      by_age.push_back(current.parent_path() / (name + digit + ".rpt"));
    }
  }
  for (std::size_t older = by_age.size() - 1; older > 0; --older) {
    std::rename(by_age[older - 1].c_str(), by_age[older].c_str());
  }
  return {current, O_WRONLY | O_CREAT | O_APPEND};
}

}  // namespace

Report::Report(GroupKind kind, std::string_view group_name)
    : speaker_(fmt::format("Trailgate {} {}", ToString(kind), CheckedGroupName(group_name))),
      report_(StartReport(CheckedGroupName(group_name))),
      event_log_("ggserr.log", O_WRONLY | O_CREAT | O_APPEND) {}

void Report::ListParameters(std::string_view listing) {
  WriteIfPossible(report_.Fd(),
                  fmt::format("{}{}\n", listing, listing.ends_with('\n') ? "" : "\n"));
}

void Report::Info(std::string_view message) {
  WriteIfPossible(STDERR_FILENO, WriteToFiles("INFO", "", message));
}

void Report::Warning(std::string_view message) {
  WriteIfPossible(STDERR_FILENO, WriteToFiles("WARNING", "", message));
}

void Report::Abend(const Error& error) {
  WriteToFiles("ERROR", "", error.what());
  WriteToFiles("ERROR", "OGG-01668  ", "PROCESS ABENDING.");
}

// Every line gets the prefix, so that text from a database cannot pass for an event of its own.
std::string Report::WriteToFiles(std::string_view severity, std::string_view code,
                                 std::string_view message) {
  const std::string time =
      absl::FormatTime("%Y-%m-%d %H:%M:%S", absl::Now(), absl::LocalTimeZone());
  std::string lines;
  for (const absl::string_view line :
       absl::StrSplit(std::string(message), absl::ByAnyChar("\r\n"), absl::SkipEmpty())) {
    lines += fmt::format("{}  {:<8}{}{}:  {}\n", time, severity, code, speaker_, std::string(line));
  }
  WriteIfPossible(report_.Fd(), lines);
  WriteIfPossible(event_log_.Fd(), lines);
  return lines;
}

}  // namespace trailgate
