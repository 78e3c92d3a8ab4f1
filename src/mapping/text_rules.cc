#include "mapping/text_rules.h"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <set>

namespace trailgate {
namespace {

// The length of the character that `text` starts with; 0 for a NUL or a stray byte.
std::size_t GoodCharacterLength(std::string_view text) {
  utf8proc_int32_t character = 0;
  const utf8proc_ssize_t length = utf8proc_iterate(
      reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &character);
  return length > 0 && character != 0 ? length : 0;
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
    if (type.logical == LogicalType::kText &&
        (trim || toggles.spaces_to_null || scope.Settings().bad_characters)) {
      columns_.push_back({index, trim});
    }
  }
}

std::span<const Value> TextRules::Apply(std::span<const Value> image, std::vector<Value>& scratch,
                                        Storage& storage) const {
  if (columns_.empty() || image.empty()) {
    return image;
  }
  scratch.assign(image.begin(), image.end());
  for (const TextColumn& column : columns_) {
    Value& value = scratch[column.index];
    if (value.Text().empty()) {
      continue;
    }
    const std::string_view trimmed = value.Text().substr(0, value.Text().find_last_not_of(' ') + 1);
    if (trimmed.empty() && scope_.Rule().toggles.spaces_to_null) {
      value = Value::Null();
    } else {
      value = WithoutBadCharacters(column.trim ? trimmed : value.Text(),
                                   scope_.Source().columns[column.index].name, storage);
    }
  }
  return scratch;
}

Value TextRules::WithoutBadCharacters(std::string_view text, std::string_view column,
                                      Storage& storage) const {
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
  return Value(cleaned == text ? text : storage.Copy(cleaned));
}

}  // namespace trailgate
