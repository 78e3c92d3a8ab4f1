#include "copy/verify/shape.h"

#include <algorithm>
#include <set>

#include "copy/verify/caveats.h"

namespace trailgate::verify {
namespace {

std::optional<std::size_t> InLayout(const Route& route, std::size_t column) {
  const std::vector<WrittenColumn>& columns = route.Last().Layout().columns;
  const auto found = std::ranges::find(columns, column, &WrittenColumn::index);
  return found == columns.end() ? std::nullopt
                                : std::optional<std::size_t>(found - columns.begin());
}

// Compares the column, leaves it out with a reason, or ignores it if nothing fills it.
void ConsiderColumn(std::span<const Route> routes, std::size_t column, Subject& subject) {
  const TargetColumn& target = subject.table->columns[column];
  std::optional<Subject::Column> chosen;
  std::string reason;
  bool is_always_filled = true;
  for (const Route& route : routes) {
    const RowLayout& layout = route.Last().Layout();
    if (std::ranges::count(layout.computed, column, &ComputedColumn::index) > 0) {
      reason = "from @DBFUNCTION";
    }
    const std::optional<std::size_t> index = InLayout(route, column);
    if (!index) {
      is_always_filled = false;
      continue;
    }
    const Lineage& lineage = route.columns[*index];
    if (!lineage.unsteady.empty()) {
      reason = "from " + lineage.unsteady;
    }
    const ColumnType& from = route.Last().Columns().sources[*index].type;
    ValueLikeness likeness(from, target.type, !lineage.computed);
    if (chosen && chosen->likeness != likeness) {
      likeness = ValueLikeness(from, target.type, false);
    }
    chosen = {layout.columns[*index], likeness};
  }
  if (chosen && !is_always_filled) {
    reason = "not every MAP fills it";
  }
  if (!reason.empty()) {
    subject.left_out.push_back({target.name, reason});
  } else if (chosen) {
    subject.columns.push_back(*chosen);
  }
}

// A history's layout has no key. That of its rows is made of the copies of the source's key.
std::vector<std::size_t> CopiesOfSourceKey(const TableMap& map) {
  const std::vector<Column>& columns = map.Source().columns;
  const std::vector<ColumnSource>& sources = map.Columns().sources;
  const auto in_key = [&](std::size_t input) { return columns[input].in_key; };
  std::vector<std::size_t> key;
  std::set<std::size_t> covered;
  for (std::size_t index = 0; index < sources.size(); ++index) {
    const std::vector<std::size_t>& inputs = sources[index].inputs;
    if (sources[index].is_repeatable && !inputs.empty() && std::ranges::all_of(inputs, in_key)) {
      key.push_back(index);
      covered.insert(inputs.begin(), inputs.end());
    }
  }
  const bool is_whole = std::ssize(covered) == std::ranges::count_if(columns, &Column::in_key);
  return is_whole ? key : std::vector<std::size_t>();
}

// As places. Empty if it has none, or part of it is not compared.
std::vector<std::size_t> KeyOf(const Route& route, const Subject& subject) {
  const RowLayout& layout = route.Last().Layout();
  if (layout.key_kind == RowLayout::KeyKind::kWholeRow) {
    return {};
  }
  std::vector<std::size_t> key;
  for (const std::size_t index :
       layout.append_only ? CopiesOfSourceKey(route.Last()) : layout.key) {
    const std::optional<std::size_t> place = PlaceOf(subject, layout.columns[index].index);
    if (!place) {
      return {};
    }
    key.push_back(*place);
  }
  return key;
}

void ChooseSubjectKey(std::span<const Route> routes, Subject& subject) {
  subject.key = KeyOf(routes.front(), subject);
  const auto has_same_key = [&](const Route& route) {
    return std::ranges::is_permutation(KeyOf(route, subject), subject.key);
  };
  if (!subject.key.empty() && std::ranges::all_of(routes, has_same_key)) {
    const bool is_unique = routes.front().Last().Layout().key_kind == RowLayout::KeyKind::kUnique;
    subject.key_kind = is_unique ? Subject::KeyKind::kUnique : Subject::KeyKind::kDeclared;
    return;
  }
  subject.key.clear();
  for (std::size_t place = 0; place < subject.compared; ++place) {
    subject.key.push_back(place);
  }
}

std::vector<Column> CopiedColumns(const Route& route, const Subject& subject) {
  const TableFlow& flow = subject.flows.front();
  const TableMap& map = route.Last();
  std::vector<Column> copied;
  for (std::size_t place = 0; place < subject.compared; ++place) {
    const auto index = InLayout(route, subject.columns[place].written.index);
    if (!index || route.columns[*index].computed) {
      return {};
    }
    const Column& captured = map.Source().columns[map.Columns().sources[*index].inputs.front()];
    const auto source = std::ranges::find(flow.source->columns, captured.name, &Column::name);
    if (source == flow.source->columns.end() || source->type != subject.ColumnAt(place).type) {
      return {};
    }
    copied.push_back(*source);
  }
  return copied;
}

}  // namespace

std::optional<std::size_t> PlaceOf(const Subject& subject, std::size_t column) {
  for (std::size_t place = 0; place < subject.columns.size(); ++place) {
    if (subject.columns[place].written.index == column) {
      return place;
    }
  }
  return std::nullopt;
}

void ChooseColumns(std::span<const Route> routes, Subject& subject) {
  const RowLayout& layout = routes.front().Last().Layout();
  subject.table = layout.table;
  subject.computed = layout.computed;
  for (std::size_t column = 0; column < subject.table->columns.size(); ++column) {
    if (!subject.table->columns[column].generated) {
      ConsiderColumn(routes, column, subject);
    }
  }
  subject.compared = subject.columns.size();
  if (subject.compared == 0) {
    throw CannotCompare("none of its columns follows from the source's row alone",
                        routes.front().Last().Rule());
  }
  ChooseSubjectKey(routes, subject);
  if (routes.size() == 1 && subject.flows.front().is_plain && !layout.append_only) {
    subject.copied_from = CopiedColumns(routes.front(), subject);
  }
  for (const Route& route : routes) {
    if (route.Last().Layout().computed != subject.computed) {
      subject.caveats.no_repair = "its MAP statements differ in their @DBFUNCTION columns";
    }
  }
}

void AddRemainingColumns(std::span<const Route> routes, Subject& subject) {
  for (std::size_t column = 0; column < subject.table->columns.size(); ++column) {
    const TargetColumn& target = subject.table->columns[column];
    if (target.generated || PlaceOf(subject, column)) {
      continue;
    }
    WrittenColumn written{column, target.type.logical};
    for (const Route& route : routes) {
      if (const std::optional<std::size_t> index = InLayout(route, column)) {
        written = route.Last().Layout().columns[*index];
      }
    }
    subject.columns.push_back({written});
  }
}

}  // namespace trailgate::verify
