#include "base/text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>

namespace trailgate {
namespace {

absl::string_view ForAbseil(std::string_view text) {
  return {text.data(), text.size()};
}

}  // namespace

std::string LowerCase(std::string_view text) {
  return absl::AsciiStrToLower(ForAbseil(text));
}

std::string UpperCase(std::string_view text) {
  return absl::AsciiStrToUpper(ForAbseil(text));
}

bool EqualsIgnoreCase(std::string_view left, std::string_view right) {
  return absl::EqualsIgnoreCase(ForAbseil(left), ForAbseil(right));
}

std::string Quoted(std::string_view text, char quote) {
  const std::string once(1, quote);
  return once + absl::StrReplaceAll(ForAbseil(text), {{once, once + once}}) + once;
}

std::string_view WithoutByteOrderMark(std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  return text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

std::string OnOneLine(std::string text) {
  for (char& byte : text) {
    byte = static_cast<unsigned char>(byte) < ' ' ? ' ' : byte;
  }
  return text;
}

std::string ToHex(std::string_view bytes) {
  return absl::BytesToHexString(ForAbseil(bytes));
}

std::string FromHex(std::string_view digits) {
  return absl::HexStringToBytes(ForAbseil(digits));
}

}  // namespace trailgate
