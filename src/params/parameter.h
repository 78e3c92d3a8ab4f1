#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "syntax/cursor.h"

namespace trailgate {

struct Draft;

// The files that a parameter may stand in.
struct Scope {
  bool extract = false;
  bool replicat = false;
  bool globals = false;
};

enum class Support : std::uint8_t {
  kBuilt,
  kNoEffect,  // it tunes Oracle or GoldenGate, or says what Trailgate does anyway
  kNotBuilt,  // ignoring it would change the data, so it is refused
};

struct Parameter {
  std::string_view name;
  Scope scope;
  Support support = Support::kBuilt;
  // What it does, or why it has no effect.
  std::string_view summary;
  // For a built one: reads its statement, from the keyword on.
  void (*read)(Cursor& statement, Draft& draft) = nullptr;
  // For one with no effect: its options that would have one, separated by blanks.
  std::string_view unbuilt_options;
};

[[nodiscard]] std::span<const Parameter> AllParameters();

// Null if `keyword` is not the name of a parameter.
[[nodiscard]] const Parameter* FindParameter(const Token& keyword);

// The refusal of a parameter, or of an option, that is known and not built.
[[nodiscard]] Error NotBuilt(std::string_view what, const Location& where);

}  // namespace trailgate
