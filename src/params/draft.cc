#include "params/draft.h"

#include <fmt/core.h>

#include <algorithm>

namespace trailgate {

void Draft::Report(const Error& error) {
  (error.Code() == ErrorCode::kNotSupported ? unbuilt : errors).push_back(error);
}

void Draft::ReportLacking(const Error& error) {
  if (offline) {
    Note(fmt::format("{}; before it runs here, {}", error.Cause(), error.Remedy()), error.Where());
  } else {
    Report(error);
  }
}

void Draft::Note(std::string_view text, const Location& where) {
  const std::string place = ToString(Location{where.file, where.line});
  group.notes.push_back(fmt::format("{}{}{}.", place, place.empty() ? "" : ": ", text));
}

void Draft::NoteNoEffect(std::string_view what, std::string_view reason, const Location& where) {
  Note(fmt::format("{} has no effect here. {}", what, reason), where);
}

bool Draft::SawAny(std::initializer_list<std::string_view> parameters) const {
  return std::ranges::any_of(parameters,
                             [&](std::string_view name) { return seen.contains(name); });
}

}  // namespace trailgate
