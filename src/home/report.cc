#include "home/report.h"

#include <fmt/core.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <cstdio>
#include <vector>

#include "home/layout.h"
#include "home/time_text.h"

namespace trailgate {
namespace {

bool GroupExists(const std::string& name) {
  return IsGroupName(name) &&
         (access(GroupFilePath(GroupKind::kExtract, name).c_str(), F_OK) == 0 ||
          access(GroupFilePath(GroupKind::kReplicat, name).c_str(), F_OK) == 0);
}

EventCode CodeOfAbend(const Error& error) {
  if (error.Code() == ErrorCode::kRowRefused) {
    return EventCode::kMappingError;
  }
  return error.Code() == ErrorCode::kDatabase ? EventCode::kSqlError : EventCode::kOther;
}

std::string Banner(std::string_view title) {
  utsname system = {};
  uname(&system);
  return fmt::format(
      "{0:*<72}\n{1:^72}\n{0:*<72}\n\nStarting at {2}\n\nOperating System Version:\n{3} {4} {5}\n"
      "Node: {6}\n\nProcess id: {7}\n",
      "", fmt::format("{}, version " TRAILGATE_VERSION, title), LocalTimeText(Now()),
      system.sysname, system.release, system.machine, system.nodename, getpid());
}

}  // namespace

std::filesystem::path ReportPath(const Group& group) {
  return group.report_file.empty() ? GroupPath(kReportFolder, group.name, ".rpt")
                                   : group.report_file;
}

Report::Report(const Group& group) : path_(WithFolder(ReportPath(group))) {
  const std::string title = group.name == kManagerName
                                ? "Trailgate MANAGER"
                                : fmt::format("Trailgate {} {}", ToString(group.kind), group.name);
  speaker_ = fmt::format("{}, {}", title, group.parameter_file.filename().native());
  AgeReports();
  Print(Banner(title) + '\n');
}

void Report::ListParameters(std::string_view listing) {
  Print(fmt::format("\nRunning with the following parameters:\n\n{}{}\n", listing,
                    listing.ends_with('\n') ? "" : "\n"));
}

void Report::Print(std::string_view text) {
  const std::scoped_lock lock(mutex_);
  const Descriptor file = AppendIfPossible(path_, text);
  if (lseek(file.Get(), 0, SEEK_END) >= static_cast<off_t>(kMaxLogBytes)) {
    AgeReports();
    AppendIfPossible(path_, "The report so far grew too long, and was aged.\n\n");
  }
}

void Report::Info(std::string_view message) {
  Event(EventLevel::kInfo, EventCode::kOther, message);
}

void Report::Warning(std::string_view message) {
  Event(EventLevel::kWarning, EventCode::kOther, message);
}

void Report::Event(EventLevel level, EventCode code, std::string_view message) {
  const std::string lines = FormatEvent(level, code, speaker_, message);
  Print(lines);
  AppendToEventLog(lines);
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, lines.data(), lines.size());
}

void Report::Abend(const Error& error) {
  const std::string lines =
      FormatEvent(EventLevel::kError, CodeOfAbend(error), speaker_, error.what()) +
      FormatEvent(EventLevel::kError, EventCode::kAbending, speaker_, "PROCESS ABENDING.");
  Print(lines);
  AppendToEventLog(lines);
}

// G.rpt becomes G0.rpt, and so on to G9.rpt, passing over the reports of groups called G1 and such.
void Report::AgeReports() const {
  std::error_code missing;
  if (!std::filesystem::is_regular_file(std::filesystem::symlink_status(path_, missing))) {
    return;
  }
  const std::string name = path_.stem();
  std::vector<std::filesystem::path> by_age = {path_};
  for (char digit = '0'; digit <= '9'; ++digit) {
    if (!GroupExists(name + digit)) {
      by_age.push_back(path_.parent_path() / (name + digit + path_.extension().native()));
    }
  }
  for (std::size_t older = by_age.size() - 1; older > 0; --older) {
    std::rename(by_age[older - 1].c_str(), by_age[older].c_str());
  }
}

Error CurrentError() {
  const std::string remedy = "start it again; if this repeats, report it with the report file";
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return {ErrorCode::kIo, "out of memory", "give the process more memory, and start it again"};
  } catch (const std::exception& failure) {
    return {ErrorCode::kIo, fmt::format("internal failure: {}", failure.what()), remedy};
  } catch (...) {
    return {ErrorCode::kIo, "internal failure of an unknown kind", remedy};
  }
}

}  // namespace trailgate
