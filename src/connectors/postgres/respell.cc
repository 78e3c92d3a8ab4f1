#include "connectors/postgres/respell.h"

#include <absl/strings/match.h>
#include <fmt/core.h>

#include <vector>

#include "connectors/postgres/row_encoding.h"

namespace trailgate::postgres {
namespace {

Result Cast(Connection& connection, const ColumnSql& column, std::span<Value* const> values) {
  // A cast would cut what is too long for these, where a write is refused.
  const bool would_cut = absl::StrContains(column.bounded_type, "char") ||
                         absl::StrContains(column.bounded_type, "bit");
  // The text of a regclass depends on the path, and this is the one that snapshots have.
  connection.Execute("BEGIN; SET LOCAL search_path = pg_catalog, pg_temp");
  Result result =
      connection.Try(fmt::format("SELECT v::{} FROM unnest($1::text[]) v",
                                 would_cut ? column.unbounded_type : column.bounded_type),
                     {TextArrayOf(values)});
  connection.Execute("ROLLBACK");
  return result;
}

}  // namespace

void RespellValues(Connection& connection, const ColumnSql& column, std::span<Value> values,
                   Storage& storage) {
  std::vector<Value*> texts;
  for (Value& value : values) {
    if (value.HasText() && value.Text().find('\0') == std::string_view::npos) {
      texts.push_back(&value);
    }
  }
  if (texts.empty()) {
    return;
  }
  std::vector<std::span<Value* const>> sets = {texts};
  while (!sets.empty()) {
    const std::span<Value* const> set = sets.back();
    sets.pop_back();
    const Result result = Cast(connection, column, set);
    result.ThrowIfTransient();
    if (result.Failed() && set.size() > 1) {
      sets.push_back(set.first(set.size() / 2));
      sets.push_back(set.subspan(set.size() / 2));
    } else if (!result.Failed()) {
      const std::vector<ResultRow> rows = result.Rows();
      for (std::size_t index = 0; index < rows.size(); ++index) {
        *set[index] = Value(storage.Copy(rows[index].At(0).Text()));
      }
    }
  }
}

}  // namespace trailgate::postgres
