#include "admin/change_view.h"

#include <nlohmann/json.hpp>

#include "admin/status_views.h"
#include "base/text.h"
#include "model/marked_value.h"

namespace trailgate {
namespace {

constexpr std::size_t kMostValueBytesViewed = 4096;

Value CellAt(std::span<const Value> image, std::size_t index) {
  return image.empty() ? Value() : image[index];
}

void AddCell(const char* side, const Value& value, nlohmann::json& column) {
  if (value.IsAbsent()) {
    return;
  }
  const std::optional<MarkedValue> marked = ReadMark(value.Text());
  const std::string_view text = marked ? marked->text : value.Text();
  const std::size_t length = CutToBytes(text, kMostValueBytesViewed).size();
  if (length < text.size()) {
    column["cut"] = true;
  }
  column[side] = value.IsNull() ? nlohmann::json() : nlohmann::json(text.substr(0, length));
}

nlohmann::json ColumnsView(const TrailChange& change) {
  nlohmann::json columns = nlohmann::json::array();
  const std::size_t count = std::max(change.before.size(), change.after.size());
  for (std::size_t index = 0; index < count; ++index) {
    const Column& column = change.schema->columns[index];
    const Value after = CellAt(change.after, index);
    // An update leaves out a key that stays as it was.
    const bool keeps_key = change.kind == ChangeKind::kUpdate && change.before.empty();
    const Value before = keeps_key && column.in_key ? after : CellAt(change.before, index);
    nlohmann::json view = {{"name", column.name}, {"key", column.in_key}};
    view["changed"] = !before.IsAbsent() && !after.IsAbsent() && before != after;
    AddCell("before", before, view);
    AddCell("after", after, view);
    columns.push_back(std::move(view));
  }
  return columns;
}

}  // namespace

nlohmann::json ChangeView(const TrailChange& change) {
  nlohmann::json view = {{"table", ToString(change.schema->table.name)},
                         {"operation", LowerCase(ToString(change.kind))},
                         {"csn", std::to_string(change.transaction.csn)},
                         {"commit_time", TimeView(change.transaction.commit_time)},
                         {"sequence", change.position.sequence},
                         {"rba", change.position.offset},
                         {"number", change.number},
                         {"columns", ColumnsView(change)}};
  if (!change.user.empty()) {
    view["user"] = change.user;
  }
  if (!change.partition.empty()) {
    view["partition"] = change.partition;
  }
  if (change.ddl != nullptr) {
    AddCell("statement", Value(change.ddl->statement), view);
  }
  return view;
}

}  // namespace trailgate
