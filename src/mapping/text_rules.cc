#include "mapping/text_rules.h"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "model/date_text.h"
#include "model/marked_value.h"

namespace trailgate {
namespace {

constexpr std::size_t kMostBadKeyBytesShown = 60;

// The length of the character that `text` starts with; 0 for a NUL or a stray byte.
std::size_t GoodCharacterLength(std::string_view text) {
  utf8proc_int32_t character = 0;
  const utf8proc_ssize_t length = utf8proc_iterate(
      reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &character);
  return length > 0 && character != 0 ? length : 0;
}

bool TakesNull(const Pairing& pairing, std::size_t input) {
  for (std::size_t index = 0; index < pairing.sources.size(); ++index) {
    if (std::ranges::count(pairing.sources[index].inputs, input) > 0 &&
        !pairing.layout.ColumnAt(index).nullable) {
      return false;
    }
  }
  return true;
}

}  // namespace

// A CHAR's padding is no part of its value, so by default it goes only to another CHAR.
TextRules::TextRules(const RuleScope& scope, const Pairing& pairing) : scope_(scope) {
  const Toggles& toggles = scope.Rule().toggles;
  std::set<std::size_t> unpadded = scope.ReadColumns();
  for (std::size_t index = 0; index < pairing.sources.size(); ++index) {
    if (!pairing.layout.ColumnAt(index).type.padded) {
      unpadded.insert(pairing.sources[index].inputs.begin(), pairing.sources[index].inputs.end());
    }
  }
  const std::vector<Column>& columns = scope.Source().columns;
  for (std::size_t index = 0; index < columns.size(); ++index) {
    const ColumnType& type = columns[index].type;
    const bool trim = type.padded ? toggles.trim_spaces.value_or(unpadded.contains(index))
                                  : toggles.trim_var_spaces;
    const bool is_text = type.logical == LogicalType::kText || type.logical == LogicalType::kAny;
    if (is_text && (trim || toggles.spaces_to_null || scope.Settings().bad_characters)) {
      columns_.push_back({.index = index, .trim = trim});
    } else if (HasDate(type.logical) && scope.Settings().bad_dates) {
      columns_.push_back(
          {.index = index, .is_date = true, .takes_null = TakesNull(pairing, index)});
    }
  }
}

std::span<const Value> TextRules::Apply(std::span<const Value> image, std::vector<Value>& scratch,
                                        Storage& storage) {
  replacements_ = 0;
  if (columns_.empty() || image.empty()) {
    return image;
  }
  scratch.assign(image.begin(), image.end());
  for (const TextColumn& column : columns_) {
    Value& value = scratch[column.index];
    const bool is_marked =
        scope_.Source().columns[column.index].type.loose && ReadMark(value.Text());
    if (!value.Text().empty() && !is_marked) {
      value = column.is_date ? CleanDate(value.Text(), column, storage)
                             : CleanText(value.Text(), column, storage);
    }
  }
  return scratch;
}

Value TextRules::CleanText(std::string_view text, const TextColumn& column, Storage& storage) {
  const Column& source = scope_.Source().columns[column.index];
  const std::string_view trimmed = WithoutTrailingSpaces(text);
  if (trimmed.empty() && scope_.Rule().toggles.spaces_to_null) {
    return Value::Null();
  }
  // Two keys could become one, and a change to either row would then reach the other.
  if (source.in_key && scope_.Settings().bad_characters &&
      text.find('\0') != std::string_view::npos) {
    throw Error(ErrorCode::kRowRefused,
                fmt::format("the key column {} of {} holds a NUL, in {}, and keys are not altered",
                            source.name, ToString(scope_.Source().table.name),
                            ShowValue(Value(text), LogicalType::kText, kMostBadKeyBytesShown)),
                "change that key on the source, or make the target's column binary");
  }
  return WithoutBadCharacters(column.trim ? trimmed : text, source.name, storage);
}

Value TextRules::CleanDate(std::string_view text, const TextColumn& column, Storage& storage) {
  const std::optional<BadDateRule>& rule = scope_.Settings().bad_dates;
  if (!rule || !IsBadDate(text)) {
    return Value(text);
  }
  NoteReplacement("REPLACEBADDATE", scope_.Source().columns[column.index].name, rule->warn);
  if (rule->prefers_null && column.takes_null) {
    return Value::Null();
  }
  // Any time of day stays.
  return Value(storage.Copy(rule->substitute + std::string(text.substr(rule->substitute.size()))));
}

void TextRules::NoteReplacement(std::string_view parameter, std::string_view column, bool warn) {
  ++replacements_;
  if (warn && warned_.emplace(column).second) {
    scope_.Context().log.Warning(fmt::format("{} replaces values in column {} of {}.", parameter,
                                             column, ToString(scope_.Source().table.name)));
  }
}

Value TextRules::WithoutBadCharacters(std::string_view text, std::string_view column,
                                      Storage& storage) {
  const std::optional<BadCharacterRule>& rule = scope_.Settings().bad_characters;
  const auto is_plain = [](char byte) { return static_cast<signed char>(byte) > 0; };
  if (!rule || std::ranges::all_of(text, is_plain)) {
    return Value(text);
  }
  std::string cleaned;
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t length = GoodCharacterLength(rest);
    const auto byte = static_cast<unsigned char>(rest.front());
    cleaned += rest.substr(0, length);
    rest.remove_prefix(std::max<std::size_t>(length, 1));
    if (length > 0) {
      continue;
    }
    switch (rule->action) {
      case BadCharacterRule::Action::kAbort:
        throw Error(ErrorCode::kRowRefused,
                    fmt::format("column {} of {} holds the byte {:#04x}, which is not text", column,
                                ToString(scope_.Source().table.name), byte),
                    "write REPLACEBADCHAR ESCAPE, or another of its modes");
      case BadCharacterRule::Action::kNull:
        NoteReplacement("REPLACEBADCHAR", column, rule->warn);
        return Value::Null();
      case BadCharacterRule::Action::kEscape:
        cleaned += fmt::format("\\x{:02X}", byte);
        break;
      case BadCharacterRule::Action::kSubstitute:
        cleaned += rule->substitute;
        break;
      case BadCharacterRule::Action::kSpace:
        cleaned += ' ';
        break;
      case BadCharacterRule::Action::kSkip:
        break;
    }
  }
  if (cleaned == text) {
    return Value(text);
  }
  NoteReplacement("REPLACEBADCHAR", column, rule->warn);
  return Value(storage.Copy(cleaned));
}

}  // namespace trailgate
