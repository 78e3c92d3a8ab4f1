#include "mapping/image_mapper.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/marked_value.h"

namespace trailgate {

constexpr std::size_t kMostMisfitBytesShown = 60;

ImageMapper::ImageMapper(const RuleScope& scope, const Pairing& pairing, Lookups& lookups,
                         TextRules& text_rules)
    : scope_(scope),
      pairing_(pairing),
      layout_(pairing.layout),
      lookups_(lookups),
      text_rules_(text_rules),
      before_(pairing.sources.size()),
      after_(pairing.sources.size()) {
  const bool keeps_all_logged = scope.Settings().kind == GroupKind::kExtract ||
                                (layout_.table != nullptr && layout_.table->is_published);
  for (std::size_t index = 0; index < pairing.sources.size(); ++index) {
    const ColumnSource& source = pairing.sources[index];
    const std::set<std::size_t> calls = source.expression == nullptr
                                            ? std::set<std::size_t>()
                                            : scope.LookupsBehind(source.expression->Needs());
    all_columns_.Add(index, source);
    const bool in_key = std::ranges::count(layout_.key, index) > 0;
    const bool is_compared =
        layout_.has_conflict_rules && source.old_value_known && source.is_repeatable;
    if (keeps_all_logged ? source.old_value_known && (in_key || calls.empty())
                         : in_key || is_compared) {
      old_columns_.Add(index, source);
      key_lookups_.insert(calls.begin(), calls.end());
    }
  }
}

bool ImageMapper::CopiesWholeRow() const {
  const auto keeps_place = [](const Columns::Copy& copy) { return copy.from == copy.to; };
  return all_columns_.made.empty() &&
         all_columns_.copied.size() == scope_.Source().columns.size() &&
         std::ranges::all_of(all_columns_.copied, keeps_place);
}

std::span<Value> ImageMapper::MapNew(const ChangeContext& change, Storage& storage) {
  Fill(change, all_columns_, after_, storage);
  return after_;
}

std::span<Value> ImageMapper::MapOld(const ChangeContext& change, Storage& storage) {
  Fill(change, all_columns_, before_, storage);
  return before_;
}

std::span<const Value> ImageMapper::MapOldKey(const ChangeContext& change, Storage& storage) {
  ChangeContext old = change;
  old.image = change.before;
  old.is_before_image = true;
  if (!key_lookups_.empty() && !change.is_before_image) {
    lookups_.RunForOldImage(key_lookups_, old, storage);
  }
  std::ranges::fill(before_, Value());
  Fill(old, old_columns_, before_, storage);
  return before_;
}

void ImageMapper::Columns::Add(std::size_t index, const ColumnSource& source) {
  if (source.expression == nullptr && source.conversion.IsPlain()) {
    copied.push_back({.from = source.inputs.front(), .to = index});
  } else {
    made.push_back(index);
  }
}

void ImageMapper::Fill(const ChangeContext& change, const Columns& columns,
                       std::vector<Value>& mapped, Storage& storage) {
  for (const Columns::Copy& copy : columns.copied) {
    mapped[copy.to] = change.image[copy.from];
  }
  std::optional<std::size_t> misfit;
  for (const std::size_t index : columns.made) {
    const ColumnSource& source = pairing_.sources[index];
    Value& value = mapped[index];
    value = source.expression == nullptr ? change.image[source.inputs.front()]
                                         : source.expression->Evaluate(change, storage);
    if (source.conversion.IsPlain() || !value.HasText()) {
      continue;
    }
    if (const auto converted = source.conversion.Apply(value.Text(), storage)) {
      const bool from_bytes = source.type.logical == LogicalType::kBinary;
      value = from_bytes ? text_rules_.WithoutBadCharacters(*converted,
                                                            layout_.ColumnAt(index).name, storage)
                         : Value(*converted);
    } else {
      misfit = index;
    }
  }
  if (misfit) {
    throw Misfit(*misfit, mapped);
  }
}

// An update omits large values that it did not change. A result made from one is MISSING, or a
// fallback of @COALESCE; its column stays as it is, which is right if no other input has changed.
void ImageMapper::LeaveUnchangedValuesAlone(const ChangeContext& change) {
  for (std::size_t index = 0; index < after_.size(); ++index) {
    const ColumnSource& source = pairing_.sources[index];
    if (source.written == nullptr || source.tests_absence) {
      continue;
    }
    const auto absent = std::ranges::find_if(
        source.inputs, [&](std::size_t input) { return change.after[input].IsAbsent(); });
    if (absent == source.inputs.end() ||
        (!after_[index].IsAbsent() && !Mentions(*source.written, "COALESCE"))) {
      continue;
    }
    if (!KeepsValues(source.inputs, change)) {
      throw scope_.NotLogged("the expression for " + layout_.ColumnAt(index).name, *absent);
    }
    after_[index] = Value();
  }
}

std::optional<std::size_t> ImageMapper::AbsentInput(const ChangeContext& change) const {
  for (const ColumnSource& source : pairing_.sources) {
    for (const std::size_t input : source.inputs) {
      if (change.after[input].IsAbsent() && !source.tests_absence &&
          !scope_.Source().columns[input].never_logged) {
        return input;
      }
    }
  }
  return std::nullopt;
}

void ImageMapper::CheckOldKey(std::span<const Value> before) const {
  const auto is_logged = [&](std::size_t index) { return pairing_.sources[index].old_value_known; };
  const auto is_absent = [&](std::size_t index) { return before[index].IsAbsent(); };
  const bool logged =
      layout_.key_kind != RowLayout::KeyKind::kNone && std::ranges::all_of(layout_.key, is_logged);
  if (logged && std::ranges::none_of(layout_.key, is_absent)) {
    return;
  }
  const std::string name = ToString(scope_.Source().table.name);
  if (logged && !key_lookups_.empty()) {
    throw ChangeFailure(
        Error(ErrorCode::kRowRefused,
              fmt::format("no SQLEXEC result gives the key by which to find a row of {} in {}",
                          name, ToString(layout_.table->name)),
              "restore the row that is looked up, then start again", scope_.Rule().source.where),
        {.sql_state = "02000", .number = FailureCode::kRowMissing});
  }
  throw Error(
      ErrorCode::kNotSupported,
      fmt::format("the source did not log the old values by which to find a row of {} in {}", name,
                  ToString(layout_.table->name)),
      fmt::format("map the source's own key for the changes already in the trail, and run "
                  "ADD TRANDATA {} ALLCOLS for later ones",
                  name),
      scope_.Rule().source.where);
}

ChangeFailure ImageMapper::Misfit(std::size_t index, std::span<const Value> mapped) const {
  const TargetColumn& column = layout_.ColumnAt(index);
  const ColumnSource& source = pairing_.sources[index];
  if (const auto marked = source.type.loose ? ReadMark(mapped[index].Text()) : std::nullopt) {
    return ChangeFailure(
        Error(ErrorCode::kRowRefused,
              fmt::format("table {} cannot hold the row with {}: column {} is {}, and the source "
                          "has {} there",
                          ToString(layout_.table->name),
                          DescribeRow(*layout_.table, layout_.columns, mapped), column.name,
                          column.type.native,
                          ShowValue(Value(marked->text), marked->type, kMostMisfitBytesShown)),
              "correct the value on the source, or make the target's column text"),
        {.sql_state = "22P02"});
  }
  std::string remedy = "change that column's type to the source's, " + source.type.native;
  if (source.expression != nullptr) {
    remedy = "widen that column, or have its expression shorten the value";
  } else if (source.type.native == column.type.native) {
    remedy = fmt::format("define {} on the target as it is on the source", column.type.native);
  }
  const Error error(
      ErrorCode::kRowRefused,
      fmt::format("table {} cannot hold the row with {}: column {} is {}, and its value would "
                  "be cut or rounded",
                  ToString(layout_.table->name),
                  DescribeRow(*layout_.table, layout_.columns, mapped), column.name,
                  column.type.native),
      remedy);
  return ChangeFailure(
      error, {.sql_state = column.type.logical == LogicalType::kText ? "22001" : "22003"});
}

}  // namespace trailgate
