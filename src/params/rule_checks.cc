#include "params/rule_checks.h"

#include <fmt/core.h>

#include <utility>

#include "base/text.h"

namespace trailgate {
namespace {

void RefuseOptions(const GivenOptions& given, std::string_view options, std::string_view place,
                   const std::string& remedy) {
  for (const std::string_view option : SplitKeywords(options)) {
    if (const auto found = given.find(option); found != given.end()) {
      throw Error(ErrorCode::kInvalidInput, fmt::format("{} cannot be used {}", option, place),
                  remedy, found->second);
    }
  }
}

}  // namespace

void CheckPlace(const Token& keyword, const GivenOptions& given, const Draft& draft) {
  const bool is_map = IsKeyword(keyword, "MAP");
  const bool has_events = given.contains("EVENTACTIONS");
  // GoldenGate allows it there for DDL.
  if (is_map && draft.kinds == kExtractFile) {
    throw Error(ErrorCode::kNotSupported, "MAP is not supported in an Extract",
                "write TABLE source, TARGET target;", keyword.where);
  }
  if (!is_map && draft.kinds == kReplicatFile) {
    if (!has_events) {
      throw Error(ErrorCode::kInvalidInput,
                  "TABLE has no meaning in a Replicat without EVENTACTIONS",
                  "write MAP schema.table, TARGET schema.table;", keyword.where);
    }
    RefuseOptions(given, "TARGET COLMAP COLS COLSEXCEPT TOKENS GETBEFORECOLS SQLPREDICATE",
                  "in a Replicat's TABLE, which applies nothing", "remove it, or write MAP");
  }
  // A MAP with events and no target is read like a Replicat's TABLE.
  const bool needs_target = given.contains("COLMAP") || given.contains("MAPEXCEPTION") ||
                            given.contains("COMPARECOLS") || given.contains("RESOLVECONFLICT") ||
                            (is_map && !has_events);
  if (needs_target && !given.contains("TARGET")) {
    throw Error(ErrorCode::kInvalidInput,
                is_map ? "this MAP has no TARGET" : "this TABLE has a COLMAP, but no TARGET",
                fmt::format("write {} schema.table, TARGET schema.table", UpperCase(keyword.text)),
                keyword.where);
  }
}

void CheckPassThrough(TableRule& rule, const GivenOptions& given, Draft& draft) {
  RefuseOptions(given, "TARGET COLMAP COLS COLSEXCEPT WHERE FILTER TOKENS SQLEXEC EVENTACTIONS",
                "under PASSTHRU, which copies changes unread",
                "put NOPASSTHRU above this TABLE, or remove the option");
  Toggles& toggles = rule.toggles;
  if (toggles.operations != OperationSet{} || toggles.truncates == TruncatePolicy::kIgnore) {
    toggles.pass_through = false;
    draft.NoteNoEffect("PASSTHRU", "Changes must be read for some operations to be ignored",
                       rule.source.where);
  }
}

void RefuseInExceptionMap(const GivenOptions& given) {
  RefuseOptions(given, "MAPEXCEPTION REPERROR EVENTACTIONS COMPARECOLS RESOLVECONFLICT",
                "in an exception map", "move it to the MAP whose errors this takes");
}

std::shared_ptr<const TableRule> AsExceptionMap(TableRule map, const GivenOptions& given,
                                                const Location& where) {
  RefuseInExceptionMap(given);
  if (!map.target) {
    throw Error(ErrorCode::kInvalidInput, "this exception map has no TARGET",
                "name the table that takes the failed rows: TARGET schema.table", where);
  }
  // Inherited, it would let one failed row overwrite another, or be lost.
  map.toggles.handle_collisions =
      map.toggles.handle_collisions && given.contains("HANDLECOLLISIONS");
  map.error_rules.clear();
  return std::make_shared<const TableRule>(std::move(map));
}

}  // namespace trailgate
