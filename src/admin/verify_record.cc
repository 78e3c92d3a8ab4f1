#include "admin/verify_record.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <set>

#include "admin/chosen_groups.h"
#include "admin/status_views.h"
#include "home/group_note.h"

namespace trailgate {
namespace {

constexpr auto kFindingsFromBest =
    std::to_array<std::string_view>({"equal", "repaired", "different", "unknown"});

auto RankOfFinding(const nlohmann::json& owner) {
  return std::ranges::find(kFindingsFromBest, owner.at("finding").get<std::string>());
}

// A difference must not drop out of sight because other tables were found equal.
void KeepOtherTables(const nlohmann::json& earlier, nlohmann::json& view) {
  std::set<std::string> verified;
  for (const nlohmann::json& table : view.at("tables")) {
    verified.insert(table.at("target").get<std::string>());
  }
  for (const nlohmann::json& table : earlier.at("tables")) {
    if (verified.contains(table.at("target").get<std::string>())) {
      continue;
    }
    view["tables"].push_back(table);
    if (RankOfFinding(table) > RankOfFinding(view)) {
      view["finding"] = table.at("finding");
    }
  }
}

bool QuotesRows(const nlohmann::json& table) {
  return !table.at("examples").empty() || !table.at("notes").empty() || table.contains("error");
}

void RemoveQuotedRows(nlohmann::json& owner) {
  owner.erase("examples");
  owner.erase("notes");
  if (owner.contains("error")) {
    owner["error"].erase("cause");
    owner["error"].erase("remedy");
  }
}

}  // namespace

bool RecordVerification(nlohmann::json view, bool is_partial) {
  const std::optional<Group> group = FindGroup(view.at("replicat").get<std::string>());
  if (!group) {
    return false;
  }
  const nlohmann::json now = TimeView(Now());
  view["time"] = now;
  for (nlohmann::json& table : view["tables"]) {
    table["time"] = now;
  }
  const nlohmann::json earlier = ReadGroupNote(*group, GroupNote::kVerify);
  if (!earlier.is_null() && (is_partial || view.contains("error"))) {
    KeepOtherTables(earlier, view);
  }
  const nlohmann::json& tables = view.at("tables");
  const bool has_rows = std::ranges::any_of(tables, QuotesRows);
  return WriteGroupNote(*group, GroupNote::kVerify, view,
                        has_rows ? NoteContent::kRows : NoteContent::kPlain);
}

std::size_t CountDifferingTables(const Group& replicat) {
  const nlohmann::json last = ReadGroupNote(replicat, GroupNote::kVerify);
  const auto differs = [](const nlohmann::json& table) {
    return table.at("finding") == "different";
  };
  return last.is_null()
             ? 0
             : std::count_if(last.at("tables").begin(), last.at("tables").end(), differs);
}

nlohmann::json LastVerifyView(const GroupStatus& listed, RowData row_data) {
  nlohmann::json last = ReadGroupNote(DefinitionOf(listed), GroupNote::kVerify);
  if (!last.is_null() && row_data == RowData::kWithout) {
    RemoveQuotedRows(last);
    for (nlohmann::json& table : last["tables"]) {
      RemoveQuotedRows(table);
    }
  }
  return {{"group", listed.name}, {"verify", std::move(last)}};
}

}  // namespace trailgate
