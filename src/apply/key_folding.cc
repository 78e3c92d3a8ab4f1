#include "apply/key_folding.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <utility>

#include "base/text.h"
#include "syntax/utf8.h"

namespace trailgate {
namespace {

// Unicode's own rules weigh these together with a neighbour: middle dots, the vowels that Thai and
// Lao write first, and the parts of a Hangul syllable. Folds stop short of the last range.
bool IsWeighedInContext(char32_t character) {
  const auto is_in = [&](char32_t first, char32_t last) {
    return character >= first && character <= last;
  };
  return character == 0xB7 || character == 0x387 || is_in(0xE40, 0xE44) || is_in(0xEC0, 0xEC4) ||
         is_in(0x1100, 0x11FF) || character >= 0x2F800;
}

bool IsPlainCharacter(char32_t character) {
  if (IsWeighedInContext(character)) {
    return false;
  }
  const utf8proc_property_t& facts =
      *utf8proc_get_property(static_cast<utf8proc_int32_t>(character));
  switch (facts.category) {
    case UTF8PROC_CATEGORY_MN:
    case UTF8PROC_CATEGORY_MC:
    case UTF8PROC_CATEGORY_ME:
    case UTF8PROC_CATEGORY_CC:
    case UTF8PROC_CATEGORY_CF:
      return false;
    default:
      return facts.decomp_type == 0;
  }
}

bool IsPlainText(std::string_view text) {
  while (!text.empty()) {
    if (!IsPlainCharacter(TakeCharacter(text))) {
      return false;
    }
  }
  return true;
}

// In lower case, and without accents, compatibility forms and invisible characters.
std::string BareLetters(std::string text) {
  if (!std::ranges::all_of(text, absl::ascii_isascii)) {
    utf8proc_uint8_t* mapped = nullptr;
    const int flags = UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_STRIPMARK |
                      UTF8PROC_IGNORE;
    // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): the enum is a set of flags
    const auto options = static_cast<utf8proc_option_t>(flags);
    const utf8proc_ssize_t size = utf8proc_map(
        reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &mapped, options);
    const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(mapped, std::free);
    if (size >= 0) {
      text.assign(mapped, mapped + size);
    }
  }
  std::erase_if(text, absl::ascii_iscntrl);
  return LowerCase(text);
}

}  // namespace

KeyFolding::KeyFolding(Collation collation) : collation_(std::move(collation)) {
  std::string_view rest = collation_.folds ? std::string_view(*collation_.folds) : "";
  while (!rest.empty()) {
    std::string_view fold = rest.substr(0, rest.find(Collation::kEndOfFold));
    rest.remove_prefix(std::min(fold.size() + 1, rest.size()));
    const char32_t first = fold.empty() ? 0 : TakeCharacter(fold);
    if (!fold.empty()) {
      const char32_t last = TakeCharacter(fold);
      runs_.push_back({first, last, fold});
    }
  }
}

bool KeyFolding::IsExact() const {
  return collation_.certainty == Collation::Certainty::kAllText && runs_.empty() &&
         !collation_.ignores_trailing_spaces;
}

std::string KeyFolding::Outline(std::string_view text) const {
  if (collation_.certainty == Collation::Certainty::kAllText) {
    return Fold(text);
  }
  std::string outline = BareLetters(Fold(text));
  // Danish takes aa for å.
  while (collation_.certainty == Collation::Certainty::kNoText &&
         outline.find("aa") != std::string::npos) {
    absl::StrReplaceAll({{"aa", "a"}}, &outline);
  }
  return std::string(WithoutTrailingSpaces(outline));
}

Likeness KeyFolding::Compare(std::string_view left, std::string_view right) const {
  using enum Collation::Certainty;
  if (Unpadded(left) == Unpadded(right)) {
    return Likeness::kSame;
  }
  if (collation_.certainty == kAllText ||
      (collation_.certainty == kPlainText && IsPlainText(left) && IsPlainText(right))) {
    return Fold(left) == Fold(right) ? Likeness::kSame : Likeness::kDifferent;
  }
  return Outline(left) == Outline(right) ? Likeness::kUnsure : Likeness::kDifferent;
}

std::string KeyFolding::Fold(std::string_view text) const {
  std::string folded;
  while (!text.empty()) {
    const std::string_view before = text;
    const char32_t character = TakeCharacter(text);
    const auto run = std::ranges::lower_bound(runs_, character, {}, &Run::last);
    const bool is_folded = run != runs_.end() && run->first <= character;
    folded += is_folded ? run->text : before.substr(0, before.size() - text.size());
  }
  folded.resize(Unpadded(folded).size());
  return folded;
}

std::string_view KeyFolding::Unpadded(std::string_view text) const {
  return collation_.ignores_trailing_spaces ? WithoutTrailingSpaces(text) : text;
}

}  // namespace trailgate
