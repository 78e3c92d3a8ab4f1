#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "syntax/scanner.h"

namespace trailgate {

// The process's environment with SETENV's values laid over it. The environment is never changed.
class Variables {
 public:
  void Set(const std::string& name, const std::string& value) { values_[name] = value; }

  [[nodiscard]] std::optional<std::string> Find(const std::string& name) const;

  // For checking a file that is meant for another machine: a reference to a variable that is not
  // set is then recorded in `unset`, and reads as a stand-in. Null ends that.
  void TolerateUnset(std::vector<Error>* unset) { unset_ = unset; }

  // The value for a reference at `where`. If `may_be_password`, no error repeats its name.
  [[nodiscard]] std::string Require(const std::string& name, const Location& where,
                                    bool may_be_password) const;

 private:
  std::vector<Error>* unset_ = nullptr;
  std::map<std::string, std::string> values_;
};

// Whether ${NAME}, or at the start of a word ?NAME, comes next. A value holds no references.
[[nodiscard]] bool AtVariable(const Scanner& scanner, bool starts_word);

// Reads that reference and returns its value.
[[nodiscard]] std::string ReadVariable(Scanner& scanner, const Variables& variables,
                                       bool may_be_password);

}  // namespace trailgate
