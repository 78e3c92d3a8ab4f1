#include "cli/run_process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "admin/group_arguments.h"
#include "base/file.h"
#include "base/stop.h"
#include "base/text.h"
#include "cli/words.h"
#include "home/layout.h"
#include "home/report.h"
#include "manager/manager.h"
#include "params/load.h"
#include "process/load/forms.h"

namespace trailgate {
namespace {

bool IsSameFile(const std::filesystem::path& left, const std::filesystem::path& right) {
  return std::filesystem::weakly_canonical(std::filesystem::absolute(left)) ==
         std::filesystem::weakly_canonical(std::filesystem::absolute(right));
}

// Sends a process's messages to GoldenGate's reportfile, in place of the terminal.
class MessagesToFile {
 public:
  explicit MessagesToFile(const std::filesystem::path& path)
      : file_(path, O_WRONLY | O_CREAT | O_APPEND),
        terminal_(fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0)) {
    dup2(file_.Fd(), STDERR_FILENO);
  }
  MessagesToFile(const MessagesToFile&) = delete;
  MessagesToFile& operator=(const MessagesToFile&) = delete;
  ~MessagesToFile() { dup2(terminal_.Get(), STDERR_FILENO); }

  void Record(const Error& error) const { file_.Write(std::string(error.what()) + '\n'); }

 private:
  File file_;
  Descriptor terminal_;
};

Group GroupOfFile(const std::filesystem::path& file) {
  const GroupSettings settings = LoadGroupSettings(file, LoadGlobals());
  const std::string name = settings.load.task ? AddTaskOfFile(file, settings) : settings.name;
  Group group = RequireGroupOfKind(name, settings.kind);
  if (!IsSameFile(file, group.parameter_file)) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("{} was added with {}", group.name, group.parameter_file.native()),
                fmt::format("name that file, or first run ALTER {} {}, PARAMS {}",
                            ToString(group.kind), group.name, file.native()));
  }
  return group;
}

void RunNamed(const std::string& name, const RunOptions& options) {
  if (!EqualsIgnoreCase(name, kManagerName) && !EqualsIgnoreCase(name, "MANAGER")) {
    RunGroup(name, options);
    return;
  }
  if (options.until_caught_up || options.dry_run || options.skip_through ||
      options.skip_transaction) {
    throw UsageError("Manager takes none of the options of a group");
  }
  RunManager();
}

}  // namespace

void RunProcess(const Arguments& arguments, const std::vector<std::filesystem::path>& files) {
  const auto parameter_file = files.empty() ? std::nullopt : std::optional(files.front());
  StopOnSignals();
  Group group{.name = arguments.group};
  if (parameter_file && group.name.empty()) {
    group = GroupOfFile(*parameter_file);
  } else if (parameter_file && !IsSameFile(*parameter_file, kManagerParameterFile)) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("Manager reads only {} of its home", kManagerParameterFile),
                "move the file there, or set TRAILGATE_HOME");
  }
  if (!arguments.report_file || IsSameFile(*arguments.report_file, ReportPath(group))) {
    RunNamed(group.name, arguments.run_options);
    return;
  }
  if (parameter_file && IsSameFile(*arguments.report_file, *parameter_file)) {
    throw UsageError("the report would be written into the parameter file");
  }
  const MessagesToFile messages(*arguments.report_file);
  try {
    RunNamed(group.name, arguments.run_options);
  } catch (const Error& error) {
    messages.Record(error);
    throw;
  }
}

}  // namespace trailgate
