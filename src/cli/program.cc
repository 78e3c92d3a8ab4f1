#include "cli/program.h"

#include <unistd.h>

#include <iostream>
#include <sstream>

#include "base/stop.h"
#include "cli/arguments.h"
#include "cli/shell.h"
#include "connectors/open.h"
#include "process/run_group.h"
#include "syntax/variables.h"

namespace trailgate {
namespace {

void EnterHome(const Arguments& arguments) {
  const std::string home = arguments.home.value_or(Variables().Find("TRAILGATE_HOME").value_or(""));
  if (!home.empty() && chdir(home.c_str()) != 0) {
    const Error error = SystemError("enter the home folder", home);
    throw Error(error.Code(), error.Cause(), "create it, or correct --home or TRAILGATE_HOME");
  }
}

int RunShell(const Arguments& arguments) {
  Session session({CheckLogin, OpenCaptureSetup, OpenTarget});
  Shell shell(session, std::cout, std::cerr);
  if (arguments.commands) {
    std::istringstream commands(*arguments.commands);
    return shell.RunScript(commands, "-c") ? kExitSuccess : kExitFailure;
  }
  if (isatty(STDIN_FILENO) == 0) {
    return shell.RunScript(std::cin, "stdin") ? kExitSuccess : kExitFailure;
  }
  shell.RunInteractively(std::cin);
  return kExitSuccess;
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
      EnterHome(arguments);
      return RunShell(arguments);
    case Action::kRun:
      EnterHome(arguments);
      StopOnSignals();
      RunGroup(arguments.group, arguments.run_options);
      break;
  }
  return kExitSuccess;
}

}  // namespace

int RunProgram(std::span<const std::string> words) {
  int status_of_an_error = kExitUsage;
  try {
    const Arguments arguments = ParseArguments(words);
    status_of_an_error = kExitFailure;
    return Perform(arguments);
  } catch (const Error& error) {
    if (error.Code() == ErrorCode::kStopped) {
      return kExitSuccess;
    }
    std::cerr << error.what() << '\n';
    return status_of_an_error;
  }
}

}  // namespace trailgate
