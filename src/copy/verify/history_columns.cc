#include <algorithm>

#include "base/text.h"
#include "copy/verify/caveats.h"
#include "copy/verify/shape.h"
#include "mapping/logging_check.h"

namespace trailgate::verify {
namespace {

// A token stands for what an Extract on the way has put in it.
// Null if it is no such token.
const Expression* BehindToken(const Route& route, const Expression& expression) {
  if (expression.text != "TOKEN" || expression.operands.size() != 1) {
    return nullptr;
  }
  for (const TableMap* const map : route.maps) {
    for (const Assignment& token : map->Rule().tokens) {
      if (EqualsIgnoreCase(token.name.text, expression.operands.front().text)) {
        return &token.value;
      }
    }
  }
  return nullptr;
}

enum class FactForm : std::uint8_t { kAlone, kAnywhere };

// Adds the first column that holds one of these facts to the subject, and returns its place.
std::optional<std::size_t> AddFactColumn(const Route& route,
                                         std::initializer_list<std::string_view> facts,
                                         FactForm form, Subject& subject) {
  const TableMap& map = route.Last();
  for (std::size_t index = 0; index < map.Columns().sources.size(); ++index) {
    const Expression* const written = map.Columns().sources[index].written;
    if (written == nullptr || route.columns[index].unsteady.empty()) {
      continue;
    }
    const Expression* const behind = BehindToken(route, *written);
    const Expression& value = behind != nullptr ? *behind : *written;
    const bool is_alone = value.text == "GETENV" || value.text == "TOKEN";
    const auto is_mentioned = [&](std::string_view fact) { return Mentions(value, fact); };
    if ((is_alone || form == FactForm::kAnywhere) && std::ranges::any_of(facts, is_mentioned)) {
      const WrittenColumn& column = map.Layout().columns[index];
      if (!PlaceOf(subject, column.index)) {
        subject.columns.push_back({column});
      }
      return PlaceOf(subject, column.index);
    }
  }
  return std::nullopt;
}

}  // namespace

void AddHistoryColumns(std::span<const Route> routes, Subject& subject) {
  using enum FactForm;
  const Route& route = routes.front();
  const TableRule& rule = route.Last().Rule();
  if (routes.size() > 1) {
    throw CannotCompare("it is a history table that several statements write to", rule);
  }
  const auto operation = AddFactColumn(route, {"OPTYPE", "TK_OPTYPE"}, kAlone, subject);
  const auto csn = AddFactColumn(route, {"CSN"}, kAlone, subject);
  const auto transaction =
      csn ? csn
          : AddFactColumn(route,
                          {"COMMITTIMESTAMP", "TK_COMMIT_TS", "TIMESTAMP", "TIMESTAMP_PRECISE"},
                          kAnywhere, subject);
  if (!operation || !transaction) {
    throw CannotCompare(
        "it is a history table without both an OPTYPE column and one for the CSN or commit time",
        rule);
  }

  HistoryColumns history{.operation = *operation, .transaction = *transaction};
  // Two transactions may share a time, and a sequence orders only the changes of one.
  if (csn) {
    history.sequence = AddFactColumn(route, {"LOGPOSITION", "TK_POS"}, kAnywhere, subject);
  }
  history.image = AddFactColumn(route, {"BEFOREAFTERINDICATOR"}, kAlone, subject);
  history.has_old_images = history.image && WritesBeforeImages(route.Last().Scope());
  history.is_filtered = !rule.filters.empty();
  if (subject.key_kind == Subject::KeyKind::kWholeRow &&
      !(history.has_old_images && history.sequence)) {
    throw CannotCompare(
        "it is the history of a table with no key, and lacks marked before images, the CSN or "
        "LOGPOSITION",
        rule);
  }
  subject.history = history;
  subject.caveats.no_repair = "a history is never rewritten";
}

}  // namespace trailgate::verify
