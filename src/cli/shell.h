#pragma once

#include <iosfwd>
#include <string>

#include "admin/session.h"
#include "cli/command_reader.h"

namespace trailgate {

// Reads commands, has the session run them, and shows the results. It goes on after an error.
class Shell {
 public:
  Shell(Session& session, std::ostream& out, std::ostream& errors);

  // Returns whether every command succeeded. `source` names the input in errors.
  [[nodiscard]] bool RunScript(std::istream& in, const std::string& source);

  void RunInteractively(std::istream& in);

 private:
  // Returns false once there is nothing more to do.
  bool RunNext(CommandReader& reader);

  Session& session_;
  std::ostream& out_;
  std::ostream& errors_;
  int commands_run_ = 0;
  bool all_succeeded_ = true;
};

}  // namespace trailgate
