#include "connectors/mysql/target/trigger_watch.h"

#include <fmt/core.h>

#include "base/text.h"
#include "connectors/mysql/quoting.h"
#include "connectors/mysql/target/table.h"

namespace trailgate::mysql {
namespace {

// MariaDB looks up one name, or else goes through the whole database, which soon costs less.
constexpr std::size_t kMostTablesWatchedSingly = 8;

}  // namespace

std::set<std::string> TriggerWatch::Queries() const {
  std::set<std::string> queries;
  for (const auto& [name, table] : tables_) {
    std::string query =
        "SELECT EVENT_OBJECT_SCHEMA, EVENT_OBJECT_TABLE, ACTION_STATEMENT "
        "FROM information_schema.TRIGGERS WHERE EVENT_OBJECT_SCHEMA = " +
        Literal(name.schema);
    if (tables_.size() <= kMostTablesWatchedSingly) {
      query += " AND EVENT_OBJECT_TABLE = " + Literal(name.name);
    }
    queries.insert(std::move(query));
  }
  return queries;
}

std::optional<Error> TriggerWatch::Judge(const Result& answer) const {
  if (answer.Failed()) {
    return Error(ErrorCode::kUnavailable, answer.Why().Describe());
  }
  for (const ResultRow& row : answer.Rows()) {
    const TableName name{row.Text("EVENT_OBJECT_SCHEMA"), row.Text("EVENT_OBJECT_TABLE")};
    const auto found = tables_.find(name);
    if (found != tables_.end() &&
        (!found->second->has_live_triggers ||
         LowerCase(row.Text("ACTION_STATEMENT")).find(kReplicatVariable) == std::string::npos)) {
      return Error(ErrorCode::kUnavailable,
                   fmt::format("table {} has a new trigger on the target", ToString(name)));
    }
  }
  return std::nullopt;
}

}  // namespace trailgate::mysql
