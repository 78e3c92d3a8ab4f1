#include "copy/verify/caveats.h"

#include <fmt/core.h>

#include <algorithm>

namespace trailgate::verify {
namespace {

void KeepFirst(std::string& caveat, const std::string& reason) {
  if (caveat.empty()) {
    caveat = reason;
  }
}

void DoubtRows(const std::string& reason, Caveats& caveats) {
  KeepFirst(caveats.may_lack_rows, reason);
  KeepFirst(caveats.may_have_more_rows, reason);
}

void DoubtAll(const std::string& reason, Caveats& caveats) {
  DoubtRows(reason, caveats);
  KeepFirst(caveats.may_have_other_values, reason);
}

std::string AtRule(std::string_view what, const TableRule& rule) {
  return fmt::format("the statement at {} {}", ToString(rule.source.where), what);
}

// The parameter under which inserts or updates do not arrive as they are; empty if there is none.
std::string_view UnmirroringToggle(const TableMap& map) {
  const Toggles& toggles = map.Rule().toggles;
  if (!toggles.operations.inserts || !toggles.operations.updates) {
    return toggles.operations.inserts ? "IGNOREUPDATES" : "IGNOREINSERTS";
  }
  if (map.Layout().append_only) {
    return map.Scope().Settings().kind == GroupKind::kReplicat ? "" : "INSERTALLRECORDS";
  }
  if (toggles.insert_updates || toggles.insert_deletes) {
    return toggles.insert_updates ? "INSERTUPDATES" : "INSERTDELETES";
  }
  return toggles.update_inserts && !toggles.insert_missing_updates ? "UPDATEINSERTS" : "";
}

void AddToggleCaveats(const TableMap& map, Caveats& caveats) {
  const TableRule& rule = map.Rule();
  if (const std::string_view toggle = UnmirroringToggle(map); !toggle.empty()) {
    throw CannotCompare(fmt::format("under {} it is neither a mirror nor a history", toggle), rule);
  }
  if (!rule.toggles.operations.deletes) {
    KeepFirst(caveats.has_more_rows, AtRule("is under IGNOREDELETES", rule));
  } else if (rule.toggles.update_deletes && !map.Layout().append_only) {
    KeepFirst(caveats.has_more_rows, AtRule("is under UPDATEDELETES", rule));
  } else if (rule.toggles.truncates == TruncatePolicy::kIgnore) {
    KeepFirst(caveats.may_have_more_rows, AtRule("is under IGNORETRUNCATES", rule));
  }
  if (const GroupSettings& group = map.Scope().Settings(); !group.excluded_users.empty()) {
    DoubtAll(fmt::format("{} has TRANLOGOPTIONS EXCLUDEUSER", group.name), caveats);
  }
}

void AddLookupCaveats(const TableMap& map, Caveats& caveats) {
  const TableRule& rule = map.Rule();
  const std::optional<std::vector<TableName>>& read = map.Scope().TablesRead();
  if (!read) {
    if (FiltersByLookup(rule)) {
      throw CannotCompare("a filter needs a SQLEXEC call that may write", rule);
    }
    KeepFirst(caveats.no_repair, AtRule("has a SQLEXEC call that may write", rule));
    return;
  }
  if (!FiltersByLookup(rule)) {
    return;
  }
  if (map.Scope().Settings().kind == GroupKind::kReplicat &&
      std::ranges::count(*read, map.Layout().table->name) > 0) {
    throw CannotCompare("a filter looks at the target's own rows", rule);
  }
  DoubtRows(AtRule("filters by a lookup, whose answer may have been another then", rule), caveats);
}

void AddFilterCaveats(const TableRule& rule, Caveats& caveats) {
  for (const Filter& filter : rule.filters) {
    if (!IsRepeatable(filter.condition) || Mentions(filter.condition, "OSVARIABLE")) {
      throw CannotCompare("a filter depends on more than the row", rule);
    }
    if (filter.tested != OperationSet()) {
      DoubtAll(AtRule("filters only some operations", rule), caveats);
    } else if (rule.events) {
      DoubtAll(AtRule("has its filter choose events", rule), caveats);
    }
  }
}

}  // namespace

std::string Caveats::WhyNoRepair() const {
  std::string reason = no_repair;
  for (const std::string* other :
       {&has_more_rows, &may_lack_rows, &may_have_more_rows, &may_have_other_values}) {
    KeepFirst(reason, *other);
  }
  return reason;
}

bool IsCutOff(const Filter& filter) {
  const Expression& test = filter.condition;
  if (test.kind != Expression::Kind::kOperator || test.operands.size() != 2 || filter.raise_error) {
    return false;
  }
  const bool is_above = test.text == ">" || test.text == ">=";
  const Expression& csn = test.operands[is_above ? 0 : 1];
  const Expression& limit = test.operands[is_above ? 1 : 0];
  return (is_above || test.text == "<" || test.text == "<=") &&
         csn.kind == Expression::Kind::kCall && csn.text == "GETENV" && Mentions(csn, "CSN") &&
         limit.operands.empty() && limit.kind != Expression::Kind::kName;
}

bool FiltersByLookup(const TableRule& rule) {
  return !rule.filters.empty() && std::ranges::any_of(rule.lookups, &Lookup::before_filter);
}

bool CallsMayWrite(const TableMap& map) {
  return !map.Scope().TablesRead();
}

Error CannotCompare(std::string reason, const TableRule& rule) {
  return {ErrorCode::kNotSupported, std::move(reason), "choose other tables with --tables",
          rule.source.where};
}

void AddCaveats(const Route& route, Caveats& caveats) {
  for (const TableMap* const map : route.maps) {
    AddToggleCaveats(*map, caveats);
    AddLookupCaveats(*map, caveats);
    AddFilterCaveats(map->Rule(), caveats);
  }
  if (!route.unsteady_filter.empty()) {
    throw CannotCompare(
        fmt::format("a filter may read a column that comes from {}", route.unsteady_filter),
        route.Last().Rule());
  }
  for (const TableRule* const rule : route.skipping) {
    DoubtAll(AtRule("has EVENTACTIONS that drop changes", *rule), caveats);
  }
}

}  // namespace trailgate::verify
