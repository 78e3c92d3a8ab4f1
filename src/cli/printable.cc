#include "cli/printable.h"

#include <fmt/core.h>
#include <utf8proc.h>

namespace trailgate {
namespace {

bool SteersTerminal(std::int32_t character) {
  const bool overrides_direction =
      (character >= 0x202A && character <= 0x202E) || (character >= 0x2066 && character <= 0x2069);
  return utf8proc_category(character) == UTF8PROC_CATEGORY_CC || overrides_direction;
}

}  // namespace

std::string Printable(std::string_view text, std::string_view kept) {
  std::string shown;
  shown.reserve(text.size());
  while (!text.empty()) {
    std::int32_t character = 0;
    const auto size = utf8proc_iterate(reinterpret_cast<const std::uint8_t*>(text.data()),
                                       static_cast<utf8proc_ssize_t>(text.size()), &character);
    if (size > 0 && (!SteersTerminal(character) || kept.find(text[0]) != std::string_view::npos)) {
      shown += text.substr(0, size);
      text.remove_prefix(size);
    } else {
      shown += fmt::format("\\x{:02x}", static_cast<std::uint8_t>(text[0]));
      text.remove_prefix(1);
    }
  }
  return shown;
}

}  // namespace trailgate
