#include "copy/verify/findings.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/text.h"

namespace trailgate::verify {
namespace {

constexpr std::size_t kMostExamples = 20;
constexpr std::size_t kMostDoubtfulExamples = 5;
constexpr std::size_t kMostKeyColumns = 8;
constexpr std::size_t kMostValueBytes = 60;

std::string ShowAt(const Subject& subject, std::size_t place, const Value& value) {
  return ShowValue(value, subject.columns[place].written.supplied_as, kMostValueBytes);
}

std::string ShowKey(const Subject& subject, Row row) {
  std::vector<std::string> parts;
  for (const std::size_t place : subject.key) {
    if (parts.size() == kMostKeyColumns) {
      parts.emplace_back("...");
      break;
    }
    parts.push_back(
        fmt::format("{} = {}", subject.ColumnAt(place).name,
                    row[place].IsAbsent() ? "MISSING" : ShowAt(subject, place, row[place])));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

// Long values are shown from a little before their first difference.
Example::Cell ShowCell(const Subject& subject, std::size_t place, Value expected, Value found) {
  const std::string_view text = expected.Text();
  auto same =
      static_cast<std::size_t>(std::ranges::mismatch(text, found.Text()).in1 - text.begin());
  std::string left;
  std::string right;
  if (same >= kMostValueBytes) {
    same = CutToBytes(text, same - (kMostValueBytes / 2)).size();
    left = "..." + std::string(text.substr(same, 2 * kMostValueBytes));
    right = "..." + std::string(found.Text().substr(same, 2 * kMostValueBytes));
    expected = Value(left);
    found = Value(right);
  }
  return {subject.ColumnAt(place).name, ShowAt(subject, place, expected),
          ShowAt(subject, place, found)};
}

}  // namespace

Findings::Findings(const Subject& subject, Caveats caveats, const RuleContext& context,
                   TableReport& report)
    : subject_(subject), caveats_(std::move(caveats)), report_(report) {
  if (!subject.range) {
    return;
  }
  const TableRule& rule = context.settings.rules[subject.range->rule];
  scope_ = std::make_unique<RuleScope>(context, rule, *subject.flows.front().captured);
  for (const Filter& filter : rule.filters) {
    if (Mentions(filter.condition, "RANGE")) {
      range_tests_.push_back(scope_->Compile(filter.condition));
    }
  }
}

bool Findings::Add(const Difference& difference) {
  if (difference.kind == DifferenceKind::kExtra &&
      (!caveats_.has_more_rows.empty() || IsInAnotherRange(difference.found))) {
    if (std::exchange(report_.not_judged, report_.not_judged + difference.copies) == 0) {
      Note("Rows that only the target has are not judged",
           caveats_.has_more_rows.empty() ? "they lie in another @RANGE" : caveats_.has_more_rows);
    }
    return false;
  }
  if (difference.in_flight) {
    report_.in_flight += difference.copies;
    return false;
  }
  const std::string_view doubt = DoubtAbout(difference);
  if (doubt.empty()) {
    Count(difference);
  } else {
    report_.doubtful += difference.copies;
    Note("Some differences may be by design", doubt);
  }
  AddExample(difference, !doubt.empty());
  return doubt.empty();
}

bool Findings::IsInAnotherRange(Row found) {
  if (!subject_.range) {
    return false;
  }
  std::vector<Value> image;
  image.reserve(subject_.range->places.size());
  for (const std::optional<std::size_t>& place : subject_.range->places) {
    image.push_back(place ? found[*place] : Value());
  }
  return std::ranges::any_of(range_tests_, [&](const std::unique_ptr<CompiledExpression>& test) {
    return !test->Test({.image = image, .after = image}).value_or(false);
  });
}

std::string_view Findings::DoubtAbout(const Difference& difference) const {
  if (!difference.doubt.empty()) {
    return difference.doubt;
  }
  if (difference.kind == DifferenceKind::kChanged) {
    return caveats_.may_have_other_values;
  }
  return difference.kind == DifferenceKind::kMissing ? caveats_.may_lack_rows
                                                     : caveats_.may_have_more_rows;
}

void Findings::Count(const Difference& difference) {
  if (difference.kind != DifferenceKind::kChanged) {
    (difference.kind == DifferenceKind::kMissing ? report_.missing : report_.extra) +=
        difference.copies;
    return;
  }
  report_.changed += difference.copies;
  std::vector<TableReport::ChangedColumn>& columns = report_.changed_columns;
  for (const std::size_t place : difference.places) {
    const std::string& name = subject_.ColumnAt(place).name;
    auto column = std::ranges::lower_bound(columns, name, {}, &TableReport::ChangedColumn::name);
    if (column == columns.end() || column->name != name) {
      column = columns.insert(column, {name});
    }
    column->rows += difference.copies;
  }
}

void Findings::AddExample(const Difference& difference, bool doubtful) {
  if (doubtful ? doubtful_examples_ == kMostDoubtfulExamples
               : report_.examples.size() - doubtful_examples_ == kMostExamples) {
    return;
  }
  doubtful_examples_ += doubtful ? 1 : 0;
  const Row row = difference.expected.empty() ? difference.found : difference.expected;
  Example example{difference.kind, ShowKey(subject_, row), difference.copies, {}, doubtful};
  example.cells.reserve(difference.places.size());
  for (const std::size_t place : difference.places) {
    example.cells.push_back(ShowCell(subject_, place, row[place], difference.found[place]));
  }
  // Shorter first, which puts numbers in order.
  const auto rank = [](const Example& one) {
    return std::tuple(one.doubtful, one.key.size(), std::string_view(one.key));
  };
  const auto place = std::ranges::upper_bound(report_.examples, rank(example), {}, rank);
  report_.examples.insert(place, std::move(example));
}

void Findings::Note(std::string_view what, std::string_view reason) {
  std::string note = fmt::format("{}: {}.", what, reason);
  if (std::ranges::count(report_.notes, note) == 0) {
    report_.notes.push_back(std::move(note));
  }
}

}  // namespace trailgate::verify
