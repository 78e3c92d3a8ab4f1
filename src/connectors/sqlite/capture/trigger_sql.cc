#include "connectors/sqlite/capture/trigger_sql.h"

#include <fmt/format.h>

#include <algorithm>

#include "connectors/sqlite/capture/change_log.h"
#include "connectors/sqlite/capture/rival_searches.h"
#include "connectors/sqlite/capture/rival_sql.h"

namespace trailgate::sqlite {
namespace {

constexpr std::size_t kConditionsPerBracket = 50;

std::string LogImageSql(const SourceTable& table, std::int64_t shape, Entry kind,
                        std::string_view row) {
  return fmt::format("{} VALUES ({}, {}, {}, {});\n", InsertEntrySql(table.columns.size()), shape,
                     static_cast<int>(kind), kNowSql, fmt::join(ColumnsSql(table, row), ", "));
}

// A cascade that comes back to the updated row logs its change before the update has logged its
// own. This notes where such entries begin and end, as a rival of no shape.
std::string NoteOvertakersSql(const SourceTable& table, std::int64_t shape,
                              const RivalSql& rivals) {
  std::vector<std::string> unchanged = {rivals.IsRow("NEW.")};
  std::vector<std::string> starts_from_new;
  for (const std::string& column : ColumnsSql(table, "")) {
    unchanged.push_back(fmt::format("{0} IS NEW.{0} COLLATE BINARY", column));
    starts_from_new.push_back(
        fmt::format("v{} IS NEW.{} COLLATE BINARY", starts_from_new.size() + 1, column));
  }
  return fmt::format(
      "INSERT INTO trailgate_rival (shape, at, row_id, v1) SELECT 0, {0}, "
      "(SELECT id FROM trailgate_change WHERE shape = {1} AND kind IN ({2}, {3}) AND at = {0} "
      "AND {4} ORDER BY id DESC LIMIT 1), (SELECT max(id) FROM trailgate_change) "
      "WHERE NOT EXISTS (SELECT 1 FROM {5} AS trailgate_row WHERE {6});\n",
      kNowSql, shape, static_cast<int>(Entry::kOldImage), static_cast<int>(Entry::kDelete),
      JoinConditions(starts_from_new, " AND "), QuotedName(table.name),
      JoinConditions(unchanged, " AND "));
}

// To just after the two entries that have been added since.
constexpr std::string_view kMoveOvertakersSql =
    "UPDATE trailgate_change SET id = id + (SELECT v1 - row_id + 3 FROM trailgate_rival "
    "WHERE shape = 0) WHERE id BETWEEN (SELECT row_id FROM trailgate_rival WHERE shape = 0) "
    "AND (SELECT v1 FROM trailgate_rival WHERE shape = 0);\n"
    "DELETE FROM trailgate_rival WHERE shape = 0;\n";

}  // namespace

std::string TriggerName(std::int64_t shape, std::string_view role) {
  return fmt::format("trailgate_{}_{}", shape, role);
}

TriggerSet TriggersFor(const SourceTable& table, std::int64_t shape, SideEffects::Returns returns) {
  const RivalSql rivals(table, shape);
  TriggerSet set{.safeguards = RivalSearches(table, Operation::kInsert)};
  if (returns.upserts_back) {
    set.safeguards.push_back(rivals.ClearAwayTwins());
  }
  const auto add = [&](std::string_view event, const std::string& body,
                       const std::string& condition = "") {
    set.statements.push_back(fmt::format(
        "CREATE TRIGGER {} {} ON {} WHEN {}{}EXISTS (SELECT 1 FROM trailgate_reader) BEGIN\n{}END",
        TriggerName(shape, kTriggerRoles.at(set.statements.size())), event, QuotedName(table.name),
        condition, condition.empty() ? "" : " AND ", body));
  };
  std::string update = LogImageSql(table, shape, Entry::kOldImage, "OLD.") +
                       LogImageSql(table, shape, Entry::kNewImage, "NEW.");
  if (returns.cascades_back) {
    update = NoteOvertakersSql(table, shape, rivals) + update + std::string(kMoveOvertakersSql);
    set.safeguards.emplace_back(kMoveOvertakersSql);
  }
  add("BEFORE INSERT", rivals.Note(Operation::kInsert, returns.upserts_back));
  add("BEFORE UPDATE", rivals.Note(Operation::kUpdate, returns.upserts_back),
      rivals.UpdateMayCollide());
  add("BEFORE DELETE", rivals.Forget());
  add("AFTER INSERT",
      rivals.LogReplaced(Operation::kInsert) + LogImageSql(table, shape, Entry::kInsert, "NEW."));
  add("AFTER UPDATE", rivals.LogReplaced(Operation::kUpdate) + rivals.FollowUpdate() + update);
  add("AFTER DELETE", LogImageSql(table, shape, Entry::kDelete, "OLD."));
  set.statements.push_back(
      fmt::format("CREATE TRIGGER {} AFTER UPDATE ON trailgate_capture BEGIN SELECT 1; END",
                  TriggerName(shape, kTriggerRoles.back())));
  return set;
}

std::string InsertEntrySql(std::size_t width) {
  return fmt::format("INSERT INTO trailgate_change (shape, kind, at, {})", ImageColumns(width));
}

std::vector<std::string> ColumnsSql(const SourceTable& table, std::string_view prefix) {
  std::vector<std::string> columns;
  columns.reserve(table.columns.size());
  for (const LoggedColumn& column : table.columns) {
    columns.push_back(std::string(prefix) + QuotedName(column.name));
  }
  return columns;
}

std::string JoinConditions(const std::vector<std::string>& conditions,
                           std::string_view conjunction) {
  std::vector<std::string> brackets;
  for (std::span rest(conditions); !rest.empty();) {
    const std::size_t count = std::min(rest.size(), kConditionsPerBracket);
    brackets.push_back(fmt::format("({})", fmt::join(rest.first(count), conjunction)));
    rest = rest.subspan(count);
  }
  return brackets.size() == 1 ? brackets.front()
                              : fmt::format("({})", fmt::join(brackets, conjunction));
}

}  // namespace trailgate::sqlite
