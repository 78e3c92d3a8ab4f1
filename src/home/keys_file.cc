#include "home/keys_file.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>

#include "base/file.h"
#include "base/text.h"

namespace trailgate {
namespace {

constexpr std::size_t kMostKeysFileBytes = std::size_t{1} << 20U;

std::string KeysFileText() {
  return PathExists(kKeysFile) ? ReadWholeFile(kKeysFile, kMostKeysFileBytes) : "";
}

std::string_view AfterBlanks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t\r"), text.size()));
}

bool IsBlankOrComment(std::string_view text) {
  text = AfterBlanks(text);
  return text.empty() || text.starts_with('#') || text.starts_with("--");
}

// `text` is the rest of a line, from the value on.
std::optional<std::string> ParseSecret(std::string_view text) {
  if (text.starts_with('"')) {
    const std::size_t end = text.find('"', 1);
    if (end == std::string_view::npos || !IsBlankOrComment(text.substr(end + 1))) {
      return std::nullopt;
    }
    return std::string(text.substr(1, end - 1));
  }
  if (!EqualsIgnoreCase(text.substr(0, 2), "0x")) {
    return std::nullopt;
  }
  text.remove_prefix(2);
  const std::size_t digits = std::ranges::find_if_not(text, absl::ascii_isxdigit) - text.begin();
  if (digits % 2 != 0 || !IsBlankOrComment(text.substr(digits))) {
    return std::nullopt;
  }
  return FromHex(text.substr(0, digits));
}

}  // namespace

std::vector<NamedKey> ReadNamedKeys() {
  const std::string text(WithoutByteOrderMark(KeysFileText()));
  const std::vector<std::string> lines = absl::StrSplit(text, '\n');
  std::vector<NamedKey> keys;
  Location where{.file = std::string(kKeysFile)};
  for (const std::string& whole_line : lines) {
    ++where.line;
    const std::string_view line = AfterBlanks(whole_line);
    if (IsBlankOrComment(line)) {
      continue;
    }
    const std::string_view name = line.substr(0, line.find_first_of(" \t"));
    const std::optional<std::string> secret = ParseSecret(AfterBlanks(line.substr(name.size())));
    if (!secret) {
      throw Error(ErrorCode::kInvalidInput, "this line is not a key's name and value",
                  "write the name, a blank, and 0x with an even number of hexadecimal digits",
                  where);
    }
    keys.push_back({std::string(name), *secret, where});
  }
  return keys;
}

std::optional<NamedKey> FindNamedKey(std::string_view name) {
  std::optional<NamedKey> found;
  for (const NamedKey& key : ReadNamedKeys()) {
    if (!EqualsIgnoreCase(key.name, name)) {
      continue;
    }
    if (found && found->secret != key.secret) {
      throw Error(ErrorCode::kInvalidInput,
                  fmt::format("line {} gives key {} another value", found->where.line, name),
                  "remove the one that has encrypted nothing", key.where);
    }
    found = key;
  }
  return found;
}

void AppendNamedKey(std::string_view name, std::string_view secret) {
  std::string text = KeysFileText();
  if (!text.empty() && !text.ends_with('\n')) {
    text += '\n';
  }
  text += fmt::format("{} 0x{}\n", name, UpperCase(ToHex(secret)));
  // The file may be a link to a safer place, where the new key belongs too.
  ReplaceFileDurably(std::filesystem::weakly_canonical(std::filesystem::absolute(kKeysFile)), text);
}

}  // namespace trailgate
