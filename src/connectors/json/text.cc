#include "connectors/json/text.h"

#include <fmt/format.h>
#include <openssl/evp.h>
#include <utf8proc.h>

#include <algorithm>
#include <cstring>
#include <nlohmann/json.hpp>

#include "base/text.h"

namespace trailgate::json {
namespace {

// Whether any of eight bytes is a control character, a quote, a backslash or beyond ASCII.
bool HasSpecialByte(std::uint64_t word) {
  constexpr std::uint64_t kOnes = 0x0101010101010101;
  const auto below = [](std::uint64_t bytes, std::uint64_t limit) {
    return (bytes - (kOnes * limit)) & ~bytes;
  };
  const std::uint64_t high_bits =
      word | below(word, ' ') | below(word ^ (kOnes * '"'), 1) | below(word ^ (kOnes * '\\'), 1);
  return (high_bits & (kOnes * 0x80)) != 0;
}

// Whether it stands for itself in a string. Most text does, and so needs no copy for the library.
bool IsPlain(std::string_view text) {
  std::size_t at = 0;
  while (at < text.size()) {
    std::uint64_t word = 0;
    if (text.size() - at >= sizeof(word)) {
      std::memcpy(&word, text.data() + at, sizeof(word));
      if (!HasSpecialByte(word)) {
        at += sizeof(word);
        continue;
      }
    }
    const auto byte = static_cast<unsigned char>(text[at]);
    if (byte < ' ' || byte == '"' || byte == '\\') {
      return false;
    }
    if (byte < 0x80) {
      ++at;
      continue;
    }
    utf8proc_int32_t character = 0;
    const utf8proc_ssize_t length =
        utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data() + at),
                         static_cast<utf8proc_ssize_t>(text.size() - at), &character);
    if (length <= 0) {
      return false;
    }
    at += static_cast<std::size_t>(length);
  }
  return true;
}

// Returns how many it has removed.
std::size_t SkipDigits(std::string_view& text) {
  std::size_t count = 0;
  while (count < text.size() && text[count] >= '0' && text[count] <= '9') {
    ++count;
  }
  text.remove_prefix(count);
  return count;
}

bool SkipLetter(std::string_view& text, char letter) {
  const bool is_there = text.starts_with(letter);
  text.remove_prefix(is_there ? 1 : 0);
  return is_there;
}

bool IsJsonNumber(std::string_view text) {
  SkipLetter(text, '-');
  if (!SkipLetter(text, '0') && SkipDigits(text) == 0) {
    return false;
  }
  if (SkipLetter(text, '.') && SkipDigits(text) == 0) {
    return false;
  }
  if (SkipLetter(text, 'e') || SkipLetter(text, 'E')) {
    if (!SkipLetter(text, '+')) {
      SkipLetter(text, '-');
    }
    return SkipDigits(text) > 0 && text.empty();
  }
  return text.empty();
}

}  // namespace

void AppendString(std::string& out, std::string_view text) {
  if (IsPlain(text)) {
    const std::size_t start = out.size();
    out.append(text.size() + 2, '"');
    text.copy(&out[start + 1], text.size());
    return;
  }
  try {
    out += nlohmann::json(text).dump();
  } catch (const nlohmann::json::type_error&) {
    throw RefusedChange("is not UTF-8, as JSON must be",
                        "correct the value on the source, or write REPLACEBADCHAR ESCAPE", "22021");
  }
}

std::string String(std::string_view text) {
  std::string out;
  AppendString(out, text);
  return out;
}

void AppendBase64(std::string& out, std::string_view bytes) {
  const std::size_t start = out.size();
  out.resize(start + (((bytes.size() + 2) / 3) * 4) + 2, '"');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(&out[start + 1]),
                  reinterpret_cast<const unsigned char*>(bytes.data()),
                  static_cast<int>(bytes.size()));
  // The library has put a NUL there.
  out.back() = '"';
}

void AppendBinary(std::string& out, std::string_view text) {
  AppendBase64(out, FromHex(text.substr(std::min<std::size_t>(2, text.size()))));
}

void AppendInteger(std::string& out, std::int64_t number) {
  const fmt::format_int digits(number);
  out.append(digits.data(), digits.size());
}

void AppendUnsigned(std::string& out, std::uint64_t number) {
  const fmt::format_int digits(number);
  out.append(digits.data(), digits.size());
}

void AppendNumber(std::string& out, std::string_view text) {
  if (IsJsonNumber(text)) {
    out += text;
  } else {
    AppendString(out, text);
  }
}

RefusedChange InColumn(const RefusedChange& refusal, std::string_view column) {
  return {fmt::format("the value of column {} {}", column, refusal.Cause()), refusal.Remedy(),
          refusal.SqlState()};
}

}  // namespace trailgate::json
