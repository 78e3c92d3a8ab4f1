#include "mapping/table_map.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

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
void TurnAbsentToNull(std::vector<Value>& image) {
  std::ranges::replace_if(image, &Value::IsAbsent, Value::Null());
}

}  // namespace

TableMap::TableMap(const GroupSettings& settings, const TableRule& rule, const TableSchema& source,
                   const ProcessFacts& process, std::shared_ptr<const TargetTable> target)
    : scope_(settings, rule, source, process),
      pairing_(PairColumns(scope_, std::move(target))),
      layout_(&pairing_.layout),
      filter_(scope_),
      tokens_(CompileTokens()),
      text_rules_(scope_, pairing_),
      logging_error_(FindLoggingError(false)),
      before_(pairing_.sources.size()),
      after_(pairing_.sources.size()) {
  for (std::size_t index = 0; index < pairing_.sources.size(); ++index) {
    all_columns_.push_back(index);
    if (pairing_.sources[index].old_value_known) {
      old_columns_.push_back(index);
    }
  }
  // A trail keeps all that was logged; a target needs only what finds the row.
  if (settings.kind == GroupKind::kReplicat) {
    old_columns_ = pairing_.layout.key;
  }
}

std::vector<std::unique_ptr<CompiledExpression>> TableMap::CompileTokens() {
  std::vector<std::unique_ptr<CompiledExpression>> tokens;
  tokens.reserve(Rule().tokens.size());
  for (const Assignment& token : Rule().tokens) {
    tokens.push_back(scope_.Compile(token.value));
  }
  return tokens;
}

bool TableMap::WritesBeforeImages() const {
  const Toggles& toggles = Rule().toggles;
  return toggles.get_update_befores && toggles.operations.updates &&
         (toggles.insert_all_records || toggles.insert_updates ||
          scope_.Settings().kind == GroupKind::kExtract);
}

std::optional<Error> TableMap::FindLoggingError(bool target_is_shared) const {
  const Toggles& toggles = Rule().toggles;
  const auto is_lacking = [&](std::size_t column) {
    const Column& source = scope_.Source().columns[column];
    return !source.logs_old_value && !source.never_logged && !scope_.Guards(column);
  };
  std::string_view whole_rows = WritesBeforeImages() ? "GETUPDATEBEFORES" : "";
  whole_rows = toggles.whole_updates ? "NOCOMPRESSUPDATES" : whole_rows;
  whole_rows = toggles.whole_deletes ? "NOCOMPRESSDELETES" : whole_rows;
  for (const ColumnSource& source : pairing_.sources) {
    const auto lacking = std::ranges::find_if(source.inputs, is_lacking);
    if (!whole_rows.empty() && lacking != source.inputs.end()) {
      return scope_.NotLogged(whole_rows, *lacking);
    }
  }
  const auto lacking = std::ranges::find_if(scope_.BeforeColumns(), is_lacking);
  if (lacking != scope_.BeforeColumns().end()) {
    return scope_.NotLogged("@BEFORE", *lacking);
  }
  const std::optional<std::size_t> tested = filter_.UnloggedColumn(target_is_shared);
  if (tested && toggles.operations.deletes) {
    return scope_.NotLogged("a filter", *tested);
  }
  if (scope_.Settings().kind == GroupKind::kReplicat && !Rule().key_columns.empty()) {
    for (const std::size_t index : pairing_.layout.key) {
      const std::vector<std::size_t>& inputs = pairing_.sources[index].inputs;
      if (const auto key = std::ranges::find_if(inputs, is_lacking); key != inputs.end()) {
        return scope_.NotLogged("KEYCOLS", *key);
      }
    }
  }
  return std::nullopt;
}

std::span<const MappedRow> TableMap::Map(const RowRecord& row, const ChangeContext& place,
                                         Storage& storage) {
  const Toggles& toggles = Rule().toggles;
  if (!Includes(toggles.operations, row.operation)) {
    return {};
  }
  if (logging_error_ && row.operation != Operation::kInsert) {
    throw Error(*logging_error_);
  }
  SetChange(row, place, storage);
  if (row.operation != Operation::kInsert &&
      (toggles.insert_all_records ||
       (row.operation == Operation::kUpdate ? toggles.insert_updates : toggles.insert_deletes))) {
    return MapAsInserts(row, storage);
  }
  std::optional<Passage> passage = filter_.Judge(row.operation, change_);
  passage = passage ? Adjust(*passage, row) : std::nullopt;
  if (!passage) {
    return {};
  }
  if (passage->operation != row.operation) {
    change_.operation_name = passage->operation == Operation::kDelete ? "DELETE" : "INSERT";
  }
  rows_[0] = MapChange(*passage, row, storage);
  return std::span(rows_).first(1);
}

void TableMap::SetChange(const RowRecord& row, const ChangeContext& place, Storage& storage) {
  if (scope_.HasExpressions() || !Rule().filters.empty() || !tokens_.empty()) {
    change_ = place;
    change_.tokens = row.tokens;
    change_.operation_name = OperationName(row);
  }
  change_.after = text_rules_.Apply(row.after, new_source_, storage);
  change_.before = text_rules_.Apply(row.before, old_source_, storage);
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

// Squares what the filters made of a change with the toggles, and with any filter upstream.
std::optional<Passage> TableMap::Adjust(Passage passage, const RowRecord& row) const {
  const Toggles& toggles = Rule().toggles;
  if (passage.operation == Operation::kDelete) {
    if (row.if_missing != IfMissing::kRefuse) {
      passage.if_missing = IfMissing::kIgnore;
    }
    return toggles.operations.deletes ? std::optional(passage) : std::nullopt;
  }
  if (passage.operation == Operation::kInsert) {
    return passage;
  }
  if (row.if_missing == IfMissing::kIgnore || passage.if_missing == IfMissing::kRefuse) {
    passage.if_missing = row.if_missing;
  }
  if (passage.if_missing == IfMissing::kInsert && !toggles.operations.inserts) {
    passage.if_missing = IfMissing::kIgnore;
  }
  if (passage.if_missing == IfMissing::kRefuse && toggles.insert_missing_updates) {
    passage.if_missing = IfMissing::kInsert;
  }
  if (passage.if_missing != IfMissing::kInsert) {
    return passage;
  }
  // Only a whole image can be inserted. Without one, a missing row stops the group.
  if (AbsentInput()) {
    return Passage{Operation::kUpdate};
  }
  const bool left_rows_are_gone = toggles.operations.deletes && !toggles.update_deletes;
  return passage.enters && left_rows_are_gone ? Passage{Operation::kInsert} : passage;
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
  if (!is_update || WritesBeforeImages()) {
    const ChangeContext as_logged = change_;
    change_.image = change_.before;
    change_.is_before_image = true;
    change_.operation_name = is_update ? "SQL COMPUPDATE" : "DELETE";
    if (filter_.Judge(row.operation, change_)) {
      MapImage(change_.before, true, all_columns_, before_, storage);
      TurnAbsentToNull(before_);
      rows_.at(count++) = {.layout = layout_, .after = before_};
    }
    change_ = as_logged;
  }
  if (is_update && filter_.Judge(row.operation, change_)) {
    if (const std::optional<std::size_t> absent = AbsentInput()) {
      throw scope_.NotLogged("the insert that stands for an update", *absent);
    }
    MapImage(change_.after, false, all_columns_, after_, storage);
    rows_.at(count++) = {.layout = layout_, .after = after_};
  }
  return std::span(rows_).first(count);
}

MappedRow TableMap::MapChange(const Passage& passage, const RowRecord& row, Storage& storage) {
  const Toggles& toggles = Rule().toggles;
  MappedRow mapped{layout_, passage.operation, {}, after_, passage.if_missing};
  if (passage.operation != Operation::kDelete) {
    MapImage(change_.after, false, all_columns_, after_, storage);
  } else if (toggles.update_deletes) {
    MapImage(change_.before, true, all_columns_, after_, storage);
    mapped.operation = Operation::kUpdate;
  } else {
    mapped.after = {};
  }
  if (passage.operation == Operation::kInsert) {
    if (toggles.update_inserts && !toggles.insert_all_records) {
      mapped.operation = Operation::kUpdate;
      mapped.before = after_;
      mapped.if_missing = toggles.insert_missing_updates ? IfMissing::kInsert : IfMissing::kRefuse;
    }
    return mapped;
  }
  if (passage.operation == Operation::kUpdate && scope_.HasExpressions()) {
    LeaveUnchangedValuesAlone();
  }
  if (row.before.empty() && passage.operation == Operation::kUpdate) {
    mapped.before = after_;
  } else {
    MapImage(change_.before, true, old_columns_, before_, storage);
    mapped.before = before_;
  }
  if (scope_.Settings().kind == GroupKind::kReplicat) {
    CheckOldKey(mapped.before);
  }
  return mapped;
}

void TableMap::MapImage(std::span<const Value> image, bool is_before,
                        std::span<const std::size_t> columns, std::vector<Value>& mapped,
                        Storage& storage) {
  const auto main_image = std::exchange(change_.image, image);
  const bool main_is_before = std::exchange(change_.is_before_image, is_before);
  if (columns.size() < mapped.size()) {
    std::ranges::fill(mapped, Value());
  }
  std::optional<std::size_t> misfit;
  for (const std::size_t index : columns) {
    const ColumnSource& source = pairing_.sources[index];
    Value& value = mapped[index];
    value = source.expression == nullptr ? image[source.inputs.front()]
                                         : source.expression->Evaluate(change_, storage);
    if (source.conversion.IsPlain() || !value.HasText()) {
      continue;
    }
    if (const auto converted = source.conversion.Apply(value.Text(), storage)) {
      const bool from_bytes = source.type.logical == LogicalType::kBinary;
      value = from_bytes ? text_rules_.WithoutBadCharacters(*converted,
                                                            layout_->ColumnAt(index).name, storage)
                         : Value(*converted);
    } else {
      misfit = index;
    }
  }
  change_.image = main_image;
  change_.is_before_image = main_is_before;
  if (misfit) {
    throw Misfit(*misfit, mapped);
  }
}

bool TableMap::PassesTruncate(const TruncatedTable& table, const ChangeContext& place) {
  old_source_.assign(scope_.Source().columns.size(), Value());
  change_ = place;
  change_.tokens = table.tokens;
  change_.operation_name = "TRUNCATE";
  change_.image = old_source_;
  return filter_.PassesTruncate(change_);
}

MappedRow TableMap::MapTruncateRow(Storage& storage) {
  MapImage(old_source_, false, all_columns_, after_, storage);
  TurnAbsentToNull(after_);
  return {.layout = layout_, .after = after_};
}

std::span<const Value> TableMap::Tokens(Storage& storage) {
  const std::span<Value> values = storage.AllocateArray<Value>(tokens_.size());
  for (std::size_t index = 0; index < values.size(); ++index) {
    values[index] = tokens_[index]->Evaluate(change_, storage);
  }
  return values;
}

std::optional<std::size_t> TableMap::AbsentInput() const {
  for (const ColumnSource& source : pairing_.sources) {
    for (const std::size_t input : source.inputs) {
      if (change_.after[input].IsAbsent() && !source.tests_absence &&
          !scope_.Source().columns[input].never_logged) {
        return input;
      }
    }
  }
  return std::nullopt;
}

// An update omits large values that it did not change. A result made from one is MISSING, or a
// fallback of @COALESCE; its column stays as it is, which is right if no other input has changed.
void TableMap::LeaveUnchangedValuesAlone() {
  for (std::size_t index = 0; index < after_.size(); ++index) {
    const ColumnSource& source = pairing_.sources[index];
    if (source.written == nullptr || source.tests_absence) {
      continue;
    }
    std::optional<std::size_t> absent;
    bool changed = false;
    for (const std::size_t input : source.inputs) {
      if (change_.after[input].IsAbsent()) {
        absent = input;
      } else {
        changed = changed || change_.after[input] != change_.before[input];
      }
    }
    if (!absent || (!after_[index].IsAbsent() && !Mentions(*source.written, "COALESCE"))) {
      continue;
    }
    if (changed) {
      throw scope_.NotLogged("the expression for " + layout_->ColumnAt(index).name, *absent);
    }
    after_[index] = Value();
  }
}

void TableMap::CheckOldKey(std::span<const Value> before) const {
  const auto is_known = [&](std::size_t index) {
    return pairing_.sources[index].old_value_known && !before[index].IsAbsent();
  };
  if (layout_->key_kind != RowLayout::KeyKind::kNone &&
      std::ranges::all_of(layout_->key, is_known)) {
    return;
  }
  const std::string name = ToString(scope_.Source().table.name);
  throw Error(
      ErrorCode::kNotSupported,
      fmt::format("the source did not log the old values by which to find a row of {} in {}", name,
                  ToString(layout_->table->name)),
      fmt::format("map the source's own key for the changes already in the trail, and run "
                  "ADD TRANDATA {} ALLCOLS for later ones",
                  name),
      Rule().source.where);
}

Error TableMap::Misfit(std::size_t index, std::span<const Value> mapped) const {
  const TargetColumn& column = layout_->ColumnAt(index);
  const ColumnSource& source = pairing_.sources[index];
  return {ErrorCode::kRowRefused,
          fmt::format("table {} cannot hold the row with {}: column {} is {}, and its value would "
                      "be cut or rounded",
                      ToString(layout_->table->name),
                      DescribeRow(*layout_->table, layout_->columns, mapped), column.name,
                      column.type.native),
          source.expression == nullptr
              ? "change that column's type to the source's, " + source.type.native
              : "widen that column, or have its expression shorten the value"};
}

}  // namespace trailgate
