#include "cli/program.h"

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>
#include <iostream>
#include <sstream>

#include "admin/check.h"
#include "admin/cutover/teardown.h"
#include "admin/defgen.h"
#include "admin/sync/sync.h"
#include "base/file.h"
#include "base/stop.h"
#include "cli/arguments.h"
#include "cli/interactive_shell.h"
#include "cli/printable.h"
#include "cli/render.h"
#include "cli/run_console.h"
#include "cli/run_process.h"
#include "cli/run_verify.h"
#include "cli/shell.h"
#include "cli/sync_display.h"
#include "cli/terminal.h"
#include "connectors/open.h"
#include "expr/evaluate_text.h"
#include "syntax/lexer.h"
#include "syntax/variables.h"

namespace trailgate {
namespace {

void EnterHome(const Arguments& arguments) {
  const std::string home = arguments.home.value_or(Variables().Find("TRAILGATE_HOME").value_or(""));
  if (!home.empty() && arguments.action == Action::kSync) {
    CreateFolders(home);
  }
  if (!home.empty() && chdir(home.c_str()) != 0) {
    const Error error = SystemError("enter the home folder", home);
    throw Error(error.Code(), error.Cause(), "create it, or correct --home or TRAILGATE_HOME");
  }
}

// A file that the user names is relative to the folder where they typed it, else to the home.
std::vector<std::filesystem::path> EnterHomeWithFiles(const Arguments& arguments) {
  std::error_code ignored;
  const std::filesystem::path typed_in = std::filesystem::current_path(ignored);
  EnterHome(arguments);
  const bool moved = !std::filesystem::equivalent(typed_in, ".", ignored);
  std::vector<std::filesystem::path> files(arguments.files.begin(), arguments.files.end());
  for (std::filesystem::path& file : files) {
    const bool is_trail =
        arguments.action == Action::kLogdump && !ListTrailFiles(typed_in / file).empty();
    if (moved && (is_trail || std::filesystem::exists(typed_in / file, ignored))) {
      file = typed_in / file;
    }
  }
  return files;
}

int RunCheck(const Arguments& arguments) {
  bool well_formed = true;
  for (const std::filesystem::path& file : EnterHomeWithFiles(arguments)) {
    const CheckResult result = CheckParameterFile(file, arguments.connect);
    Render(result, std::cout, std::cerr);
    well_formed = well_formed && result.errors.empty();
  }
  return well_formed ? kExitSuccess : kExitFailure;
}

// The terminal, and the report file if there is one.
class ToolLog : public Log {
 public:
  explicit ToolLog(const std::optional<std::string>& report_file) {
    if (report_file) {
      report_.emplace(*report_file, O_WRONLY | O_CREAT | O_TRUNC);
    }
  }

  void Info(std::string_view message) override { Show(std::cout, std::string(message)); }
  void Warning(std::string_view message) override {
    Show(std::cerr, "warning: " + std::string(message));
  }

  void Record(const std::string& line) const {
    if (report_) {
      report_->Write(line + '\n');
    }
  }

 private:
  void Show(std::ostream& out, const std::string& line) const {
    out << Printable(line, "\n\t") << '\n' << std::flush;
    Record(line);
  }

  std::optional<File> report_;
};

void RunDefgenTool(const Arguments& arguments) {
  const std::filesystem::path file = EnterHomeWithFiles(arguments).front();
  std::error_code ignored;
  if (arguments.report_file && std::filesystem::equivalent(*arguments.report_file, file, ignored)) {
    throw Error(ErrorCode::kInvalidInput, "the report would overwrite the parameter file",
                "name another reportfile, such as dirrpt/defgen.rpt");
  }
  ToolLog log(arguments.report_file);
  try {
    RunDefgen(file, log);
  } catch (const Error& error) {
    log.Record(error.what());
    throw;
  }
}

bool RunShell(const Arguments& arguments) {
  const std::vector<std::filesystem::path> files = EnterHomeWithFiles(arguments);
  const bool terminal = InputIsTerminal();
  if (terminal) {
    StopOnCtrlC();
  }
  Shell shell({CheckLogin, OpenCaptureSetup, OpenTarget}, {arguments.json, terminal}, std::cout,
              std::cerr);
  if (!files.empty()) {
    std::istringstream commands(ReadWholeFile(files.front(), kMaxTextBytes));
    return shell.RunScript(commands, files.front());
  }
  if (arguments.commands) {
    std::istringstream commands(*arguments.commands);
    return shell.RunScript(commands, "-c");
  }
  if (!terminal) {
    return shell.RunScript(std::cin, "stdin");
  }
  RunInteractively(shell);
  return true;
}

bool RunLogdump(const Arguments& arguments) {
  const std::vector<std::filesystem::path> files = EnterHomeWithFiles(arguments);
  if (!files.empty()) {
    LogdumpQuery query = arguments.query;
    query.search.path = files.front();
    RunLogdumpQuery(query, arguments.json, std::cout);
  } else if (InputIsTerminal()) {
    StopOnCtrlC();
    RunLogdumpInteractively();
  } else {
    return RunLogdumpScript(std::cin, std::cout, std::cerr);
  }
  return true;
}

void RunSyncCommand(const Arguments& arguments) {
  EnterHome(arguments);
  StopOnSignals();
  SyncDisplay display(std::cout, std::cerr, OutputIsTerminal(), arguments.sync.until_caught_up);
  RunSync(arguments.sync, display);
}

void RunCutoverOrTeardown(const Arguments& arguments) {
  EnterHome(arguments);
  StopOnSignals();
  ToolLog log(std::nullopt);
  try {
    if (arguments.action == Action::kCutover) {
      RunCutover(arguments.cutover, log);
    } else {
      RunTeardown(arguments.group, log);
    }
  } catch (const Error& error) {
    if (error.Code() != ErrorCode::kStopped) {
      throw;
    }
    throw Error(ErrorCode::kUnavailable, "stopped before it had finished",
                "run the same command again");
  }
}

int Perform(const Arguments& arguments) {
  switch (arguments.action) {
    case Action::kHelp:
      std::cout << Usage();
      break;
    case Action::kVersion:
      std::cout << "trailgate " TRAILGATE_VERSION "\n";
      break;
    case Action::kShell:
      return RunShell(arguments) ? kExitSuccess : kExitFailure;
    case Action::kLogdump:
      return RunLogdump(arguments) ? kExitSuccess : kExitFailure;
    case Action::kCheck:
      return RunCheck(arguments);
    case Action::kVerify:
      EnterHome(arguments);
      return RunVerifyCommand(arguments);
    case Action::kConsole:
      EnterHome(arguments);
      RunConsole(arguments);
      break;
    case Action::kEval:
      std::cout << EvaluateText(arguments.expression, arguments.assignments) << '\n';
      break;
    case Action::kCutover:
    case Action::kTeardown:
      RunCutoverOrTeardown(arguments);
      break;
    case Action::kDefgen:
      RunDefgenTool(arguments);
      break;
    case Action::kSync:
      RunSyncCommand(arguments);
      break;
    case Action::kRun:
      RunProcess(arguments, EnterHomeWithFiles(arguments));
      break;
  }
  return kExitSuccess;
}

}  // namespace

int RunProgram(std::span<const std::string> words, std::string_view program) {
  int status_of_an_error = kExitUsage;
  try {
    const Arguments arguments = ParseArguments(words, program);
    status_of_an_error = arguments.action == Action::kVerify ? kExitUnknown : kExitFailure;
    return Perform(arguments);
  } catch (const Error& error) {
    if (error.Code() == ErrorCode::kStopped) {
      return kExitSuccess;
    }
    std::cout << std::flush;
    Render(error, std::cerr);
    return status_of_an_error;
  }
}

}  // namespace trailgate
