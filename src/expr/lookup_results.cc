#include "expr/lookup_results.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "base/text.h"
#include "expr/functions.h"

namespace trailgate {
namespace {

std::string LookupIdOf(const Expression& result) {
  std::string id = result.operands.front().text;
  for (std::size_t i = 1; i + 1 < result.operands.size(); ++i) {
    id += '.';
    id += result.operands[i].text;
  }
  return id;
}

bool DifferOnlyBySchema(std::string_view one, std::string_view other) {
  const std::string left = '.' + LowerCase(one);
  const std::string right = '.' + LowerCase(other);
  return left.ends_with(right) || right.ends_with(left);
}

std::size_t RequireResultColumn(const Expression& name, const LookupResults& lookup) {
  const std::vector<std::string_view> known = NamesOf(lookup.columns);
  if (const auto index = FindName({name.text, name.kind != Expression::Kind::kName}, known)) {
    return *index;
  }
  throw Error(ErrorCode::kNotFound,
              fmt::format("SQLEXEC {} has no result {}", lookup.id, name.text),
              known.empty() ? "have it return a value"
                            : fmt::format("name one of its results, which are {}; AS renames one",
                                          fmt::join(known, ", ")),
              name.where);
}

}  // namespace

std::vector<const Expression*> LookupResultsIn(const Expression& expression) {
  std::vector<const Expression*> results;
  std::vector<const Expression*> unvisited = {&expression};
  while (!unvisited.empty()) {
    const Expression& part = *unvisited.back();
    unvisited.pop_back();
    if (part.kind == Expression::Kind::kOperator && part.text == ".") {
      results.push_back(&part);
    }
    for (std::size_t i = part.operands.size(); i-- > 0;) {
      unvisited.push_back(&part.operands[i]);
    }
  }
  return results;
}

std::size_t RequireLookup(const Expression& result, std::span<const std::string_view> ids) {
  const std::string id = LookupIdOf(result);
  const auto exact = std::ranges::find_if(
      ids, [&](std::string_view known) { return EqualsIgnoreCase(known, id); });
  if (exact != ids.end()) {
    return exact - ids.begin();
  }
  const auto is_near = [&](std::string_view known) { return DifferOnlyBySchema(known, id); };
  if (std::ranges::count_if(ids, is_near) == 1) {
    return std::ranges::find_if(ids, is_near) - ids.begin();
  }
  throw Error(ErrorCode::kInvalidInput,
              fmt::format("no SQLEXEC that runs before this has the ID {}", id),
              ids.empty() ? "add that SQLEXEC, or name a source column with nothing before it"
                          : fmt::format("write one of {}", fmt::join(ids, ", ")),
              result.where);
}

NodePtr CompileLookupResult(Call& call) {
  Compilation& owner = call.Owner();
  if (owner.OnlyChecking()) {
    return owner.Unknown(call.Where());
  }
  const std::span<const LookupResults> lookups = owner.Scope().lookups;
  std::vector<std::string_view> ids;
  ids.reserve(lookups.size());
  for (const LookupResults& lookup : lookups) {
    ids.emplace_back(lookup.id);
  }
  const std::size_t lookup = RequireLookup(call.Written(), ids);
  const std::size_t column = RequireResultColumn(call.Written().operands.back(), lookups[lookup]);
  return owner.ReadResult(lookup, column, call.Where());
}

}  // namespace trailgate
