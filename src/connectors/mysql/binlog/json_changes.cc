#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>

#include "connectors/mysql/binlog/bytes.h"
#include "connectors/mysql/binlog/json_text.h"

// The text is edited in place. Parsed into a tree, its decimals and times would not print the same.
namespace trailgate::mysql::binlog {
namespace {

enum class JsonEdit : std::uint8_t { kReplace = 0, kInsert = 1, kRemove = 2 };

[[noreturn]] void ThrowMisfit() {
  ThrowMalformed("a partial JSON update that does not fit its row");
}

// Of the string that `text` starts with.
std::size_t JsonStringLength(std::string_view text) {
  for (std::size_t at = 1; at < text.size(); at += text[at] == '\\' ? 2 : 1) {
    if (text[at] == '"') {
      return at + 1;
    }
  }
  ThrowMisfit();
}

std::string JsonUnquoted(std::string_view quoted) {
  if (quoted.find('\\') == std::string_view::npos) {
    return std::string(quoted.substr(1, quoted.size() - 2));
  }
  const nlohmann::json parsed = nlohmann::json::parse(quoted, nullptr, false);
  if (!parsed.is_string()) {
    ThrowMisfit();
  }
  return parsed.get<std::string>();
}

// Each with its key, if it has one.
std::vector<std::string_view> JsonMembers(std::string_view container) {
  std::vector<std::string_view> members;
  const std::string_view inside = container.substr(1, container.size() - 2);
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t at = 0; at < inside.size(); ++at) {
    const char c = inside[at];
    if (c == '"') {
      at += JsonStringLength(inside.substr(at)) - 1;
    } else if (c == '{' || c == '[') {
      ++depth;
    } else if (c == '}' || c == ']') {
      --depth;
    } else if (c == ',' && depth == 0) {
      members.push_back(inside.substr(start, at - start));
      start = ++at + 1;
    }
  }
  if (!inside.empty()) {
    members.push_back(inside.substr(start));
  }
  return members;
}

// Where one step of a path leads.
struct JsonSlot {
  std::string_view container;
  std::vector<std::string_view> members;
  // Of the member, or of where it would go.
  std::size_t index = 0;
  // Empty if it is not there.
  std::string_view value;
  // Of an object's.
  std::string key;
};

// The server keeps keys in order of length, and then of bytes.
JsonSlot FindJsonKey(std::string_view object, std::string_view& path) {
  if (!object.starts_with('{')) {
    ThrowMisfit();
  }
  const bool is_quoted = path.starts_with('"');
  const std::string_view name =
      path.substr(0, is_quoted ? JsonStringLength(path) : path.find_first_of(".["));
  path.remove_prefix(name.size());
  JsonSlot slot{.container = object,
                .members = JsonMembers(object),
                .key = is_quoted ? JsonUnquoted(name) : std::string(name)};
  for (const std::string_view member : slot.members) {
    const std::size_t length = JsonStringLength(member);
    const std::string key = JsonUnquoted(member.substr(0, length));
    if (key == slot.key) {
      slot.value = member.substr(length + 2);
    }
    if (key.size() > slot.key.size() || (key.size() == slot.key.size() && key >= slot.key)) {
      break;
    }
    ++slot.index;
  }
  return slot;
}

// [3], [last] or [last-1]. To a path, any other value is an array that holds just itself.
JsonSlot FindJsonElement(std::string_view array, std::string_view& path) {
  const std::string_view subscript = Bytes(path).Take(path.find(']'));
  path.remove_prefix(subscript.size() + 1);
  std::size_t number = 0;
  std::from_chars(subscript.begin() + (subscript.find('-') + 1), subscript.end(), number);
  JsonSlot slot{.container = array,
                .members = array.starts_with('[') ? JsonMembers(array) : std::vector{array}};
  const std::size_t count = slot.members.size();
  slot.index = std::min(number, count);
  if (subscript.starts_with("last")) {
    slot.index = number < count ? count - 1 - number : 0;
  }
  slot.value = number < count ? slot.members[slot.index] : "";
  return slot;
}

JsonSlot FollowJsonPath(std::string_view text, std::string_view path) {
  JsonSlot slot{.value = text};
  path.remove_prefix(path.starts_with('$') ? 1 : 0);
  while (!path.empty()) {
    if (slot.value.empty()) {
      ThrowMisfit();
    }
    const bool is_key = path.front() == '.';
    path.remove_prefix(1);
    slot = is_key ? FindJsonKey(slot.value, path) : FindJsonElement(slot.value, path);
  }
  return slot;
}

std::string JsonContainerOf(const JsonSlot& slot) {
  std::string text(1, slot.container.front());
  for (const std::string_view member : slot.members) {
    text += text.size() == 1 ? "" : ", ";
    text += member;
  }
  return text + slot.container.back();
}

void EditJson(JsonEdit edit, std::string_view path, std::string value, std::string& text) {
  JsonSlot slot = FollowJsonPath(text, path);
  if (edit == JsonEdit::kReplace && !slot.value.empty()) {
    text.replace(slot.value.data() - text.data(), slot.value.size(), value);
    return;
  }
  const bool is_object = slot.container.starts_with('{');
  if (!is_object && !slot.container.starts_with('[')) {
    ThrowMisfit();
  }
  const auto place = slot.members.begin() + static_cast<std::ptrdiff_t>(slot.index);
  if (edit == JsonEdit::kRemove && !slot.value.empty()) {
    slot.members.erase(place);
  } else if (edit == JsonEdit::kInsert && !is_object) {
    slot.members.insert(place, value);
  } else if (edit == JsonEdit::kInsert && slot.value.empty()) {
    std::string key;
    AppendJsonString(slot.key, key);
    slot.members.insert(place, value.insert(0, key + ": "));
  } else {
    ThrowMisfit();
  }
  text.replace(slot.container.data() - text.data(), slot.container.size(), JsonContainerOf(slot));
}

}  // namespace

void ApplyJsonChanges(std::string_view changes, std::string& text) {
  Bytes in(changes);
  while (!in.AtEnd()) {
    const auto edit = static_cast<JsonEdit>(in.Byte());
    const std::string_view path = in.PackedString();
    std::string value;
    if (edit != JsonEdit::kRemove) {
      AppendJsonText(in.PackedString(), value);
    }
    EditJson(edit, path, std::move(value), text);
  }
}

}  // namespace trailgate::mysql::binlog
