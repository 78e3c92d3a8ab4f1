#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "syntax/cursor.h"

namespace trailgate {

struct Draft;
struct Toggles;

// A set of the kinds of parameter file.
using Scope = unsigned;
inline constexpr Scope kExtractFile = 1U;
inline constexpr Scope kReplicatFile = 2U;
inline constexpr Scope kGlobalsFile = 4U;
inline constexpr Scope kManagerFile = 8U;
inline constexpr Scope kDefgenFile = 16U;
inline constexpr Scope kGroupFiles = kExtractFile | kReplicatFile;
inline constexpr Scope kAnyFile = kGroupFiles | kGlobalsFile | kManagerFile | kDefgenFile;

enum class Support : std::uint8_t {
  kBuilt,
  kNoEffect,  // it tunes Oracle or GoldenGate, or says what Trailgate does anyway
  kNotBuilt,  // ignoring it would change the data, so it is refused
};

struct Parameter {
  std::string_view name;
  Scope scope = kAnyFile;
  Support support = Support::kBuilt;
  // What it does, or why it has no effect.
  std::string_view summary;
  // A built one has either: the first reads its statement, from the keyword on.
  void (*read)(Cursor& statement, Draft& draft) = nullptr;
  void (*toggle)(Toggles& toggles) = nullptr;
  // For one with no effect: its options that would have one, separated by blanks.
  std::string_view unbuilt_options;
};

[[nodiscard]] std::span<const Parameter> AllParameters();

// Null if `keyword` is not the name of a parameter.
[[nodiscard]] const Parameter* FindParameter(const Token& keyword);

// The name that `word` is most likely a misspelling of.
[[nodiscard]] std::optional<std::string> NearestParameter(std::string_view word);

// Splits a list of keywords that are separated by blanks.
[[nodiscard]] std::vector<std::string_view> SplitKeywords(std::string_view keywords);

// Whether `token` is one of such a list.
[[nodiscard]] bool IsOneOf(const Token& token, std::string_view keywords);

// The refusal of a parameter, or of an option, that is known and not built.
[[nodiscard]] Error NotBuilt(std::string_view what, const Location& where);

}  // namespace trailgate
