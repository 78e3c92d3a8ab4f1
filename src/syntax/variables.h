#pragma once

#include <map>
#include <optional>
#include <string>

#include "syntax/scanner.h"

namespace trailgate {

// The process's environment with SETENV's values laid over it. The environment is never changed.
class Variables {
 public:
  void Set(const std::string& name, const std::string& value) { values_[name] = value; }

  [[nodiscard]] std::optional<std::string> Find(const std::string& name) const;

 private:
  std::map<std::string, std::string> values_;
};

// Whether ${NAME}, or at the start of a word ?NAME, comes next. A value holds no references.
[[nodiscard]] bool AtVariable(const Scanner& scanner, bool starts_word);

// Reads that reference and returns its value. If `may_be_password`, no error repeats its name.
[[nodiscard]] std::string ReadVariable(Scanner& scanner, const Variables& variables,
                                       bool may_be_password);

}  // namespace trailgate
