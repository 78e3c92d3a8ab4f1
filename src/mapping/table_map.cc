#include "mapping/table_map.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "mapping/logging_check.h"

namespace trailgate {
namespace {

// In a table with no key, every column is part of the key.
std::string_view OperationName(const RowRecord& row) {
  if (row.operation != Operation::kUpdate) {
    return row.operation == Operation::kInsert ? "INSERT" : "DELETE";
  }
  const std::vector<Column>& columns = row.schema->columns;
  const bool has_key = !row.before.empty() && std::ranges::any_of(columns, &Column::in_key);
  for (std::size_t index = 0; index < row.before.size(); ++index) {
    if ((columns[index].in_key || !has_key) && !row.before[index].IsAbsent() &&
        !row.after[index].IsAbsent() && row.before[index] != row.after[index]) {
      return "PK UPDATE";
    }
  }
  return "SQL COMPUPDATE";
}

// Left out of an insert, such a column would take its default, which is an invented value.
std::span<const Value> WithNullForAbsent(std::span<Value> image) {
  std::ranges::replace_if(image, &Value::IsAbsent, Value::Null());
  return image;
}

}  // namespace

TableMap::TableMap(const RuleContext& context, const TableRule& rule, const TableSchema& source,
                   std::shared_ptr<const TargetTable> target)
    : scope_(context, rule, source),
      lookups_(scope_),
      pairing_(target == nullptr ? Pairing() : PairColumns(scope_, std::move(target))),
      layout_(&pairing_.layout),
      filter_(scope_, pairing_.layout.table.get()),
      tokens_(CompileTokens()),
      shell_variables_(CompileShellVariables()),
      text_rules_(scope_, pairing_),
      images_(scope_, pairing_, lookups_, text_rules_),
      conflicts_(pairing_.layout.has_conflict_rules
                     ? std::make_unique<const ConflictRules>(scope_, pairing_)
                     : nullptr),
      logging_error_(FindLoggingError(scope_, pairing_, filter_, false)),
      needs_context_(scope_.HasExpressions() || !rule.filters.empty() || !tokens_.empty() ||
                     !lookups_.Empty()) {}

TableMap::Expressions TableMap::CompileTokens() {
  Expressions tokens;
  tokens.reserve(Rule().tokens.size());
  for (const Assignment& token : Rule().tokens) {
    tokens.push_back(scope_.Compile(token.value));
  }
  return tokens;
}

TableMap::Expressions TableMap::CompileShellVariables() {
  Expressions variables;
  if (const std::optional<EventActions>& actions = Rule().events) {
    for (const EventActions::Shell& shell : actions->shells) {
      for (const EventActions::Shell::Variable& variable : shell.variables) {
        variables.push_back(scope_.Compile(variable.value));
      }
    }
  }
  return variables;
}

bool TableMap::LeavesRowsAsTheyAre() const {
  const Toggles& toggles = Rule().toggles;
  const bool changes_operations = toggles.insert_all_records || toggles.insert_updates ||
                                  toggles.update_inserts || toggles.insert_missing_updates;
  return !changes_operations && !needs_context_ && !Rule().events && !OnlyFiresEvents() &&
         conflicts_ == nullptr && text_rules_.Empty() && images_.CopiesWholeRow();
}

void TableMap::ShareTarget() {
  logging_error_ = FindLoggingError(scope_, pairing_, filter_, true);
}

std::optional<Error> TableMap::ForeseenError() const {
  if (!logging_error_ && scope_.NeedsUser() && !Source().logs_user) {
    return UserNotLogged("USERNAME", Source(), Rule().source.where);
  }
  return logging_error_ || conflicts_ == nullptr ? logging_error_ : conflicts_->ForeseenError();
}

std::span<const MappedRow> TableMap::Map(const RowRecord& row, const ChangeContext& place,
                                         Storage& storage) {
  const Toggles& toggles = Rule().toggles;
  event_.actions = nullptr;
  if (!Includes(toggles.operations, row.operation)) {
    return {};
  }
  if (logging_error_ && row.operation != Operation::kInsert) {
    throw Error(*logging_error_);
  }
  if (leaves_rows_as_they_are_ && row.before.empty() && row.operation != Operation::kDelete &&
      row.if_missing == IfMissing::kRefuse) {
    return PassOn(row);
  }
  SetChange(row, place, storage);
  if (row.operation != Operation::kInsert && !OnlyFiresEvents() &&
      (toggles.insert_all_records ||
       (row.operation == Operation::kUpdate ? toggles.insert_updates : toggles.insert_deletes))) {
    return MapAsInserts(row, storage);
  }
  std::optional<Filtered> filtered = Admit(row.operation, storage);
  filtered = filtered ? Adjust(*filtered, row) : std::nullopt;
  if (!filtered) {
    return {};
  }
  if (filtered->operation != row.operation) {
    change_.operation_name = filtered->operation == Operation::kDelete ? "DELETE" : "INSERT";
  }
  rows_[0] = MapChange(*filtered, row, storage);
  return std::span(rows_).first(1);
}

// Most changes of a mirror: an insert, or an update that keeps its key.
std::span<const MappedRow> TableMap::PassOn(const RowRecord& row) {
  const bool is_update = row.operation == Operation::kUpdate;
  if (is_update && scope_.Settings().kind == GroupKind::kReplicat) {
    images_.CheckOldKey(row.after);
  }
  change_.after = row.after;
  rows_[0] = {.layout = layout_,
              .operation = row.operation,
              .before = is_update ? row.after : std::span<const Value>(),
              .after = row.after};
  return std::span(rows_).first(1);
}

bool TableMap::LastRowIsWhole() const {
  return !change_.after.empty() && !images_.AbsentInput(change_);
}

void TableMap::SetChange(const RowRecord& row, const ChangeContext& place, Storage& storage) {
  if (needs_context_) {
    change_ = place;
    change_.tokens = row.tokens;
    change_.user = row.user;
    change_.operation_name = OperationName(row);
  }
  change_.before = text_rules_.Apply(row.before, old_source_, storage);
  change_.after = text_rules_.Apply(row.after, new_source_, storage);
  const bool has_only_new_image = row.operation == Operation::kUpdate && row.before.empty();
  if (has_only_new_image && !change_.operation_name.empty()) {
    // What the source logs of the old row is unchanged, so the new row has it.
    old_source_.resize(row.after.size());
    for (std::size_t index = 0; index < old_source_.size(); ++index) {
      const bool logged = row.schema->columns[index].logs_old_value;
      old_source_[index] = logged ? change_.after[index] : Value();
    }
    change_.before = old_source_;
  }
  change_.is_before_image = row.operation == Operation::kDelete;
  change_.image = change_.is_before_image ? change_.before : change_.after;
}

std::optional<Filtered> TableMap::Admit(Operation operation, Storage& storage) {
  lookups_.RunBeforeFilter(change_, storage);
  const std::optional<Filtered> filtered = filter_.Judge(operation, change_);
  if (!filtered) {
    return std::nullopt;
  }
  lookups_.RunAfterFilter(change_, storage);
  const bool goes_on =
      Rule().events && filter_.Concerns(operation) ? Fire(storage) : !OnlyFiresEvents();
  return goes_on ? filtered : std::nullopt;
}

bool TableMap::Fire(Storage& storage) {
  const std::optional<EventActions>& actions = Rule().events;
  if (!actions) {
    return true;
  }
  event_.values.clear();
  for (const std::unique_ptr<CompiledExpression>& variable : shell_variables_) {
    event_.values.emplace_back(variable->Evaluate(change_, storage).Text());
  }
  event_.actions = &*actions;
  return !OnlyFiresEvents() && !StopsChange(*actions);
}

// Squares what the filters made of a change with the toggles, and with any filter upstream.
std::optional<Filtered> TableMap::Adjust(Filtered filtered, const RowRecord& row) const {
  const Toggles& toggles = Rule().toggles;
  if (filtered.operation == Operation::kDelete) {
    if (row.if_missing != IfMissing::kRefuse) {
      filtered.if_missing = IfMissing::kIgnore;
    }
    return toggles.operations.deletes ? std::optional(filtered) : std::nullopt;
  }
  if (filtered.operation == Operation::kInsert) {
    return filtered;
  }
  if (row.if_missing == IfMissing::kIgnore || filtered.if_missing == IfMissing::kRefuse) {
    filtered.if_missing = row.if_missing;
  }
  if (filtered.if_missing == IfMissing::kInsert && !toggles.operations.inserts) {
    filtered.if_missing = IfMissing::kIgnore;
  }
  if (filtered.if_missing == IfMissing::kRefuse && toggles.insert_missing_updates) {
    filtered.if_missing = IfMissing::kInsert;
  }
  if (filtered.if_missing != IfMissing::kInsert) {
    return filtered;
  }
  // Only a whole image can be inserted. Without one, a missing row stops the group.
  if (images_.AbsentInput(change_)) {
    return Filtered{Operation::kUpdate};
  }
  const bool left_rows_are_gone = toggles.operations.deletes && !toggles.update_deletes;
  return filtered.enters && left_rows_are_gone ? Filtered{Operation::kInsert} : filtered;
}

// Each image is a record of its own, and is filtered as one.
std::span<const MappedRow> TableMap::MapAsInserts(const RowRecord& row, Storage& storage) {
  const bool is_update = row.operation == Operation::kUpdate;
  if (!is_update && row.if_missing != IfMissing::kRefuse) {
    const std::string table = ToString(scope_.Source().table.name);
    throw Error(ErrorCode::kNotSupported,
                fmt::format("the Extract filters {} without its old values, so this delete may be "
                            "of a row that never passed, or was only updated",
                            table),
                fmt::format("run ADD TRANDATA {} ALLCOLS, and pass over the deletes that are in "
                            "the trail already with IGNOREDELETES",
                            table),
                Rule().source.where);
  }
  std::size_t count = 0;
  if (!is_update || WritesBeforeImages(scope_)) {
    const ChangeContext as_logged = change_;
    change_.image = change_.before;
    change_.is_before_image = true;
    change_.operation_name = is_update ? "SQL COMPUPDATE" : "DELETE";
    if (Admit(row.operation, storage)) {
      rows_.at(count++) = {.layout = layout_,
                           .after = WithNullForAbsent(images_.MapOld(change_, storage))};
    }
    change_ = as_logged;
  }
  if (is_update && Admit(row.operation, storage)) {
    if (const std::optional<std::size_t> absent = images_.AbsentInput(change_)) {
      throw scope_.NotLogged("the insert that stands for an update", *absent);
    }
    rows_.at(count++) = {.layout = layout_, .after = images_.MapNew(change_, storage)};
  }
  return std::span(rows_).first(count);
}

MappedRow TableMap::MapChange(const Filtered& filtered, const RowRecord& row, Storage& storage) {
  const Toggles& toggles = Rule().toggles;
  MappedRow mapped{
      .layout = layout_, .operation = filtered.operation, .if_missing = filtered.if_missing};
  if (filtered.operation != Operation::kDelete) {
    mapped.after = images_.MapNew(change_, storage);
  } else if (toggles.update_deletes) {
    ChangeContext old = change_;
    old.image = change_.before;
    old.is_before_image = true;
    mapped.after = images_.MapNew(old, storage);
    mapped.operation = Operation::kUpdate;
  }
  if (filtered.operation == Operation::kInsert) {
    if (toggles.update_inserts && !toggles.insert_all_records) {
      mapped.operation = Operation::kUpdate;
      mapped.before = mapped.after;
      mapped.if_missing = toggles.insert_missing_updates ? IfMissing::kInsert : IfMissing::kRefuse;
    }
    return mapped;
  }
  if (filtered.operation == Operation::kUpdate && scope_.HasExpressions()) {
    images_.LeaveUnchangedValuesAlone(change_);
  }
  const bool keeps_key = row.before.empty() && filtered.operation == Operation::kUpdate;
  mapped.before = keeps_key ? mapped.after : images_.MapOldKey(change_, storage);
  if (scope_.Settings().kind == GroupKind::kReplicat) {
    images_.CheckOldKey(mapped.before);
  }
  if (conflicts_ != nullptr) {
    conflicts_->RequireOldValues(mapped);
  }
  return mapped;
}

bool TableMap::PassesTruncate(const TruncatedTable& table, const ChangeContext& place,
                              Storage& storage) {
  old_source_.assign(scope_.Source().columns.size(), Value());
  event_.actions = nullptr;
  change_ = place;
  change_.tokens = table.tokens;
  change_.user = table.user;
  change_.operation_name = "TRUNCATE";
  change_.image = old_source_;
  lookups_.Clear(change_);
  if (Rule().events && filter_.PassesTruncate(change_, true)) {
    return Fire(storage);
  }
  return !OnlyFiresEvents() && filter_.PassesTruncate(change_, false);
}

MappedRow TableMap::MapTruncateRow(Storage& storage) {
  return {.layout = layout_, .after = WithNullForAbsent(images_.MapNew(change_, storage))};
}

std::span<const Value> TableMap::Tokens(Storage& storage) {
  const std::span<Value> values = storage.AllocateArray<Value>(tokens_.size());
  for (std::size_t index = 0; index < values.size(); ++index) {
    values[index] = tokens_[index]->Evaluate(change_, storage);
  }
  return values;
}

}  // namespace trailgate
