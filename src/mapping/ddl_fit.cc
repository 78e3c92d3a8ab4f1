#include "mapping/ddl_fit.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "mapping/history_table.h"
#include "mapping/target_names.h"

namespace trailgate {
namespace {

using ChangeKind = SchemaChange::Kind;

class ChangeFitter {
 public:
  ChangeFitter(const Ddl& ddl, const DdlFlow& flow, const TargetTable& present, Csn csn)
      : ddl_(ddl), flow_(flow), present_(present), csn_(csn) {}

  std::vector<SchemaChange> Fit() {
    if (flow_.rule->column_map && !flow_.rule->column_map->use_defaults) {
      return {};
    }
    for (const SchemaChange& change : ddl_.changes) {
      if (change.kind == ChangeKind::kUntranslatable) {
        fitted_.push_back(change);
      } else if (flow_.role == DdlFlow::Role::kMirror) {
        Follow(change);
      } else {
        Keep(change);
      }
    }
    return std::move(fitted_);
  }

 private:
  // A COLMAP may have left columns out of the target, or given it others of the same names.
  void Follow(const SchemaChange& change) {
    const auto is_copied = [&](const std::string& name) { return IsAdded(name) || Find(name); };
    bool follows = std::ranges::all_of(change.columns, is_copied);
    switch (change.kind) {
      case ChangeKind::kAddColumn:
        follows = !IsAssigned(change.column.name);
        break;
      case ChangeKind::kDropColumn:
      case ChangeKind::kRenameColumn:
        follows = FindAsItWas(change.name) != nullptr;
        break;
      case ChangeKind::kRetypeColumn:
      case ChangeKind::kSetDefault:
      case ChangeKind::kSetNullable:
        follows = is_copied(change.column.name);
        break;
      default:
        break;
    }
    if (follows) {
      fitted_.push_back(change);
    }
  }

  void Keep(const SchemaChange& change) {
    switch (change.kind) {
      case ChangeKind::kAddColumn:
        Gain(change);
        break;
      case ChangeKind::kDropColumn:
        AllowNull(FindAsItWas(change.name));
        break;
      case ChangeKind::kRenameColumn:
        Rename(change);
        break;
      case ChangeKind::kRetypeColumn:
        Widen(change.column);
        break;
      case ChangeKind::kSetNullable:
        AllowNull(change.column.nullable ? Find(change.column.name) : nullptr, change.column.name);
        break;
      default:
        break;
    }
  }

  void Gain(const SchemaChange& change) {
    const std::string& name = change.column.name;
    RequireUnassigned(name);
    // Another source may have brought it, or an earlier column of that name.
    if (const TargetColumn* const taken = Find(name)) {
      if (taken->ReadAs() == change.column.type.logical) {
        Widen(change.column);
        return;
      }
      SetAside(*taken);
    }
    fitted_.push_back({.kind = ChangeKind::kAddColumn,
                       .column = {.name = name, .type = change.column.type},
                       .old_rows = change.old_rows});
  }

  void Rename(const SchemaChange& change) {
    if (FindAsItWas(change.name) == nullptr) {
      return;
    }
    RequireUnassigned(change.new_name);
    const TargetColumn* const taken = FindAsItWas(change.new_name);
    if (taken != nullptr && !IsRenamed(change.new_name)) {
      SetAside(*taken);
    }
    fitted_.push_back(change);
  }

  void Widen(const TableDefinition::Column& column) {
    const TargetColumn* const old = Find(column.name);
    if (old == nullptr || old->type.native == column.type.native) {
      return;
    }
    const SchemaChange loose{.kind = ChangeKind::kRetypeColumn,
                             .column = {column.name, column.type, old->nullable}};
    const bool is_alike = old->ReadAs() == column.type.logical
                              ? column.type.logical != LogicalType::kOther
                              : ddl_.rewrite == Ddl::Rewrite::kNone;
    if (is_alike && HoldsAllOf(column.type, old->type)) {
      fitted_.push_back(loose);
    } else if (!is_alike || !HoldsAllOf(old->type, column.type)) {
      SetAside(*old);
      fitted_.push_back({.kind = ChangeKind::kAddColumn, .column = {column.name, column.type}});
    }
  }

  void SetAside(const TargetColumn& column) {
    if (flow_.role != DdlFlow::Role::kHistory) {
      throw Error(
          ErrorCode::kNotSupported,
          fmt::format("its column {} has values that the changed one may not hold", column.name));
    }
    std::erase_if(fitted_, [&](const SchemaChange& change) {
      return change.kind == ChangeKind::kRenameColumn && EqualsIgnoreCase(change.name, column.name);
    });
    const std::string aside = NameSetAside(column.name, csn_);
    fitted_.push_back({.kind = ChangeKind::kRenameColumn, .name = column.name, .new_name = aside});
    AllowNull(&column, aside);
  }

  void AllowNull(const TargetColumn* column, const std::string& new_name = {}) {
    if (column != nullptr && !column->nullable) {
      fitted_.push_back({.kind = ChangeKind::kSetNullable,
                         .column = {new_name.empty() ? column->name : new_name, column->type}});
    }
  }

  void RequireUnassigned(const std::string& name) const {
    if (flow_.role == DdlFlow::Role::kHistory && IsAssigned(name)) {
      throw Error(ErrorCode::kNotSupported,
                  fmt::format("the COLMAP fills its column {} with something else", name));
    }
  }

  [[nodiscard]] bool IsAssigned(const std::string& name) const {
    const auto names_it = [&](const Assignment& one) { return Matches(one.name, name); };
    return flow_.rule->column_map &&
           std::ranges::any_of(flow_.rule->column_map->assignments, names_it);
  }

  [[nodiscard]] bool IsAdded(const std::string& name) const {
    return std::ranges::any_of(fitted_, [&](const SchemaChange& change) {
      return change.kind == ChangeKind::kAddColumn && change.column.name == name;
    });
  }

  [[nodiscard]] bool IsRenamed(const std::string& name) const {
    return std::ranges::any_of(ddl_.changes, [&](const SchemaChange& change) {
      return change.kind == ChangeKind::kRenameColumn && EqualsIgnoreCase(change.name, name);
    });
  }

  // The target's column for the source's that had this name before the statement.
  [[nodiscard]] const TargetColumn* FindAsItWas(const std::string& name) const {
    const std::optional<std::size_t> index = FindName({name, true}, NamesOf(present_.columns));
    return index && !IsAssigned(name) ? &present_.columns[*index] : nullptr;
  }

  // The same for a name after it.
  [[nodiscard]] const TargetColumn* Find(const std::string& name) const {
    for (const SchemaChange& change : ddl_.changes) {
      if (change.kind == ChangeKind::kRenameColumn && change.new_name == name) {
        return FindAsItWas(change.name);
      }
    }
    return IsRenamed(name) ? nullptr : FindAsItWas(name);
  }

  const Ddl& ddl_;
  const DdlFlow& flow_;
  const TargetTable& present_;
  Csn csn_;
  std::vector<SchemaChange> fitted_;
};

}  // namespace

bool HoldsAllOf(const ColumnType& wide, const ColumnType& narrow) {
  const auto whole_digits = [](const ColumnType& type) {
    const bool counts =
        type.logical == LogicalType::kDecimal && type.length != ColumnType::kUnlimited;
    return counts ? type.length - type.scale : ColumnType::kUnlimited;
  };
  return wide.length >= narrow.length && wide.scale >= narrow.scale &&
         whole_digits(wide) >= whole_digits(narrow);
}

bool CanBeMade(const DdlFlow& flow) {
  const std::optional<ColumnMap>& map = flow.rule->column_map;
  return flow.role == DdlFlow::Role::kHistory || !map ||
         (map->use_defaults && map->assignments.empty());
}

std::vector<SchemaChange> FitChanges(const Ddl& ddl, const DdlFlow& flow,
                                     const TargetTable& present, Csn csn) {
  return ChangeFitter(ddl, flow, present, csn).Fit();
}

std::vector<SchemaChange> HistoryCreation(const Ddl& ddl, const TableRule& map) {
  TableDefinition source;
  source.name = ddl.table.name;
  std::vector<SchemaChange> changes;
  for (const SchemaChange& change : ddl.changes) {
    if (change.kind == ChangeKind::kAddColumn) {
      source.columns.push_back(change.column);
    } else if (change.kind == ChangeKind::kCreateLike) {
      return {change};
    }
  }
  const std::shared_ptr<const TableDefinition> history = HistoryDefinition(source, map);
  changes.push_back({.kind = ChangeKind::kCreateTable});
  for (const TableDefinition::Column& column : history->columns) {
    changes.push_back({.kind = ChangeKind::kAddColumn, .column = column});
  }
  if (!history->primary_key.empty()) {
    SchemaChange& key = changes.emplace_back(SchemaChange{.kind = ChangeKind::kAddPrimaryKey});
    for (const std::size_t column : history->primary_key) {
      key.columns.push_back(history->columns[column].name);
    }
  }
  return changes;
}

std::string NameSetAside(const std::string& name, Csn csn) {
  return WithSuffix(name, fmt::format("_until_{}", csn), kLongestPortableName);
}

}  // namespace trailgate
