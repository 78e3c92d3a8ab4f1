#include "connectors/sqlite/capture/survey.h"

#include <fmt/core.h>

#include <algorithm>

#include "connectors/sqlite/capture/trigger_sql.h"

namespace trailgate::sqlite {
namespace {

// SQLite's usual limit, less the change log's own columns.
constexpr std::size_t kMostCapturedColumns = 1996;

std::optional<Error> ObstacleOf(const SourceTable& table) {
  const std::string name = ToString(ListedSourceTable(table.name).name);
  if (table.columns.size() > kMostCapturedColumns) {
    return Error(ErrorCode::kNotSupported,
                 fmt::format("table {} cannot be captured, as it has more than {} columns", name,
                             kMostCapturedColumns),
                 "split the table, or leave it out");
  }
  if (table.has_rowid && table.rowid_name.empty()) {
    return Error(ErrorCode::kNotSupported,
                 fmt::format("table {} cannot be captured, as it has columns named rowid, _rowid_ "
                             "and oid",
                             name),
                 "rename one of them, or leave the table out");
  }
  return std::nullopt;
}

Finding::Kind CompareTriggers(const Finding& found, const SideEffects& effects) {
  using enum Finding::Kind;
  const Shape& shape = found.shape;
  const StoredTrigger* const seal =
      effects.FindTrigger(TriggerName(shape.id, kTriggerRoles.back()));
  const TriggerSet wanted = TriggersFor(found.table, shape.id, found.returns);
  std::string present;
  std::size_t count = 0;
  bool is_remade = seal == nullptr;
  bool is_current = shape.columns == found.table.columns;
  for (std::size_t role = 0; role + 1 < kTriggerRoles.size(); ++role) {
    const StoredTrigger* const trigger =
        effects.FindTrigger(TriggerName(shape.id, kTriggerRoles.at(role)));
    if (trigger != nullptr && trigger->table == shape.name) {
      ++count;
      present += trigger->sql;
      is_remade = is_remade || trigger->rank > seal->rank;
      is_current = is_current && trigger->sql == wanted.statements[role];
    }
  }
  if (count == 0) {
    return kLapsed;
  }
  if (is_remade || count + 1 < kTriggerRoles.size() ||
      shape.columns.size() > found.table.columns.size()) {
    return kRemade;
  }
  const SideEffects::Overtaking overtaking = effects.OvertakingOf(shape.name, seal->rank);
  const auto is_missing = [&](const std::string& part) {
    return present.find(part) == std::string::npos;
  };
  if (overtaking == SideEffects::Overtaking::kHarmful ||
      std::ranges::any_of(wanted.safeguards, is_missing)) {
    return kUnsafe;
  }
  return is_current && overtaking == SideEffects::Overtaking::kNone ? kSound : kOutdated;
}

Finding::Kind Judge(const Finding& found, const SideEffects& effects) {
  switch (found.shape.state) {
    case Shape::State::kActive:
      return CompareTriggers(found, effects);
    case Shape::State::kDisabled:
      return Finding::Kind::kDisabled;
    default:
      return Finding::Kind::kLapsed;
  }
}

void FindEntryProblems(const Database& database, const TableSelection::Entry& entry,
                       std::span<const ListedTable> tables, std::vector<CaptureProblem>& problems) {
  const TablePattern& pattern = entry.pattern;
  if (entry.user_names) {
    problems.push_back({Error(ErrorCode::kNotSupported,
                              "SQLite has no users, so nothing can say who made a change",
                              "leave out USERNAME", pattern.where)});
  }
  const auto matches = [&](const ListedTable& table) { return Matches(pattern, table); };
  if (!HasWildcard(pattern) && std::ranges::none_of(tables, matches)) {
    problems.push_back({Error(
        ErrorCode::kNotFound,
        fmt::format("SQLite database {} has no table {}", database.Path(), ToString(pattern)),
        "check the name; its schema is main, and views and virtual tables cannot be captured",
        pattern.where)});
  }
}

}  // namespace

std::vector<Finding> Survey(const Database& database, const TableSelection& tables) {
  const SideEffects effects(database);
  std::map<std::string, Shape> shapes = LatestShapes(database);
  std::vector<Finding> findings;
  for (const ListedTable& listed : ListSourceTables(database)) {
    if (tables.Find(listed) == nullptr) {
      continue;
    }
    Finding found{.kind = Finding::Kind::kNew,
                  .table = ReadSourceTable(database, listed.name.name),
                  .returns = effects.ReturnsTo(listed.name.name)};
    if (ObstacleOf(found.table)) {
      continue;
    }
    if (const auto shape = shapes.extract(listed.name.name)) {
      found.shape = shape.mapped();
      found.kind = Judge(found, effects);
    }
    findings.push_back(std::move(found));
  }
  for (const auto& [name, shape] : shapes) {
    if (shape.state == Shape::State::kActive && tables.Find(ListedSourceTable(name)) != nullptr) {
      findings.push_back({Finding::Kind::kGone, {.name = name}, shape});
    }
  }
  return findings;
}

std::vector<CaptureProblem> FindCaptureProblems(const Database& database,
                                                const TableSelection& tables) {
  const std::vector<ListedTable> listed = ListSourceTables(database);
  std::vector<CaptureProblem> problems;
  for (const TableSelection::Entry& entry : tables.entries) {
    FindEntryProblems(database, entry, listed, problems);
  }
  for (const ListedTable& each : listed) {
    const TableSelection::Entry* const entry = tables.Find(each);
    if (entry == nullptr) {
      continue;
    }
    const SourceTable table = ReadSourceTable(database, each.name.name);
    if (const std::optional<Error> obstacle = ObstacleOf(table)) {
      problems.push_back({*obstacle, HasWildcard(entry->pattern)});
    }
    for (const Name& column : entry->columns) {
      try {
        std::ignore =
            RequireColumn(column, NamesOf(table.columns), each.name, entry->pattern.where);
      } catch (const Error& missing) {
        problems.push_back({missing});
      }
    }
  }
  return problems;
}

}  // namespace trailgate::sqlite
