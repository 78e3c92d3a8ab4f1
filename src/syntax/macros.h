#pragma once

#include <cstddef>
#include <string>
#include <unordered_map>
#include <vector>

#include "syntax/macro_text.h"
#include "syntax/scanner.h"
#include "syntax/token.h"

namespace trailgate {

inline constexpr int kMaxMacroDepth = 100;
// The most that macros, variables and included files may add to one parameter file.
inline constexpr std::size_t kMaxAddedCharacters = 32'000'000;

// The macros of one parameter file and of those that it includes. Expansion is textual: the body
// goes back into the Scanner, each passage with its own place and a note of the call.
class Macros {
 public:
  // MACROCHAR.
  void SetMarker(const Token& marker);

  // CMDTRACE.
  void SetTracing(bool on) { tracing_ = on; }
  [[nodiscard]] std::vector<std::string> TakeTrace();

  [[nodiscard]] bool Empty() const { return macros_.empty(); }
  [[nodiscard]] bool AtCall(const Scanner& scanner, bool only_if_defined) const;

  // Each returns the text that it has read, with secrets masked. Define() starts after MACRO.
  [[nodiscard]] std::string Define(Scanner& scanner, const Location& keyword);
  [[nodiscard]] std::string Expand(Scanner& scanner);

  // Throws once the total is over kMaxAddedCharacters, after which nothing more should be read.
  void CountText(std::size_t characters, const Location& where);
  [[nodiscard]] bool Exhausted() const { return added_ > kMaxAddedCharacters; }

 private:
  [[nodiscard]] const Macro& Find(const std::string& name, const Location& call) const;
  [[nodiscard]] std::vector<Passage> Substitute(const Macro& macro,
                                                std::vector<MacroArgument> arguments,
                                                const Location& call);
  void Trace(const Macro& macro, const std::vector<Passage>& expansion, const Location& call);

  char marker_ = '#';
  // By name in lower case.
  std::unordered_map<std::string, Macro> macros_;
  // Some body has a place for a secret, and any call's argument may be passed on to it.
  bool takes_secrets_ = false;
  bool tracing_ = false;
  std::vector<std::string> trace_;
  std::size_t added_ = 0;
};

}  // namespace trailgate
