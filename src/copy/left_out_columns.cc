#include "copy/left_out_columns.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ranges>

#include "base/file.h"
#include "base/text.h"
#include "home/layout.h"
#include "home/state_file.h"
#include "mapping/capture_rules.h"
#include "trail/schema_format.h"

namespace trailgate {
namespace {

std::filesystem::path LeftOutPath(const GroupSettings& settings) {
  return GroupPath(kGroupFolder, settings.name, kLeftOutColumnsExtension);
}

bool HasColumnExceptions(const TableRule& rule) {
  return !rule.except_columns.empty();
}

bool IsExcepted(const TableRule& rule, std::string_view column) {
  return std::ranges::any_of(rule.except_columns, [&](const Name& name) {
    return FindName(name, {&column, 1}).has_value();
  });
}

// The column of `after` that the one at `place` has become, if that has another name.
const Column* SuccessorOf(const TableSchema& before, std::size_t place, const TableSchema& after) {
  const Column& column = before.columns[place];
  const auto namesake = std::ranges::find(after.columns, column.name, &Column::name);
  if (namesake == after.columns.end() || before.identity != after.identity) {
    return nullptr;
  }
  const auto itself = std::ranges::find(after.columns, column.number, &Column::number);
  if (column.number != 0 && itself != after.columns.end()) {
    return itself == namesake ? nullptr : &*itself;
  }
  if ((column.number != 0 && namesake->number != 0) || place >= after.columns.size() ||
      !before.is_ordered || !after.is_ordered) {
    return nullptr;
  }
  // Without numbers: its place has a name that is new, or that it has been swapped with.
  const Column& occupant = after.columns[place];
  const auto earlier = std::ranges::find(before.columns, occupant.name, &Column::name);
  const bool has_moved_in = earlier == before.columns.end() ||
                            earlier - before.columns.begin() == namesake - after.columns.begin();
  return &occupant != &*namesake && has_moved_in && occupant.type.logical == column.type.logical
             ? &occupant
             : nullptr;
}

}  // namespace

LeftOutColumns::LeftOutColumns(const GroupSettings& settings)
    : settings_(settings),
      is_watching_(std::ranges::any_of(settings.rules, HasColumnExceptions) &&
                   !settings.name.empty() && !SelectionOf(settings).ddl) {
  if (!is_watching_ || !PathExists(LeftOutPath(settings))) {
    return;
  }
  const nlohmann::json state =
      ReadStateFile(LeftOutPath(settings), "check each COLSEXCEPT, and delete that file");
  trail::SchemaPool pool;
  for (const nlohmann::json& text : state.at("tables")) {
    const TableSchema& table = *pool.Intern(FromHex(text.get<std::string>()));
    tables_[{table.table.name, table.strand}] = table.shared_from_this();
  }
}

void LeftOutColumns::Check(const TableSchema& table) const {
  const auto known = tables_.find({table.table.name, table.strand});
  if (known == tables_.end()) {
    return;
  }
  const TableSchema& before = *known->second;
  for (const TableRule* const rule : RulesFor(table)) {
    for (std::size_t place = 0; place < before.columns.size(); ++place) {
      const std::string& name = before.columns[place].name;
      const Column* const now =
          IsExcepted(*rule, name) ? SuccessorOf(before, place, table) : nullptr;
      if (now != nullptr && !IsExcepted(*rule, now->name)) {
        throw Error(ErrorCode::kInvalidInput,
                    fmt::format("column {} of {} may have been renamed to {}, so COLSEXCEPT would "
                                "let it through",
                                name, ToString(table.table.name), now->name),
                    fmt::format("list {} in COLSEXCEPT; or, if it may pass, delete {}", now->name,
                                LeftOutPath(settings_).native()),
                    rule->source.where);
      }
    }
  }
}

void LeftOutColumns::Note(const TableSchema& table) {
  if (RulesFor(table).empty()) {
    return;
  }
  std::shared_ptr<const TableSchema>& known = tables_[{table.table.name, table.strand}];
  if (known == nullptr || known->columns != table.columns || known->identity != table.identity) {
    known = table.shared_from_this();
    is_unsaved_ = true;
  }
}

void LeftOutColumns::NoteIfUnknown(const TableSchema& table) {
  if (!tables_.contains({table.table.name, table.strand})) {
    Note(table);
  }
}

void LeftOutColumns::Save() {
  if (!is_unsaved_) {
    return;
  }
  nlohmann::json list = nlohmann::json::array();
  for (const std::shared_ptr<const TableSchema>& table : std::views::values(tables_)) {
    list.push_back(ToHex(trail::EncodeSchema(*table)));
  }
  WriteStateFile(LeftOutPath(settings_), {{"tables", list}});
  is_unsaved_ = false;
}

void LeftOutColumns::SavePresentTables(CaptureSetup& source) {
  if (!is_watching_) {
    return;
  }
  for (const auto& table : source.DescribeTables(SelectionOf(settings_))) {
    Note(*table);
  }
  Save();
}

std::vector<const TableRule*> LeftOutColumns::RulesFor(const TableSchema& table) const {
  std::vector<const TableRule*> rules;
  if (!is_watching_ || table.load != TableSchema::Load::kNone) {
    return rules;
  }
  SilentLog silent;
  for (const Route& route : CaptureRoutes(settings_, table.table, silent)) {
    if (HasColumnExceptions(*route.rule)) {
      rules.push_back(route.rule);
    }
  }
  return rules;
}

}  // namespace trailgate
