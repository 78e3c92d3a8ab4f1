#include "admin/command_text.h"

#include <absl/strings/ascii.h>
#include <absl/time/time.h>

#include <algorithm>

#include "base/text.h"
#include "connectors/open.h"

namespace trailgate {
namespace {

bool IsPartOfTime(const Token& token) {
  if (token.kind == TokenKind::kSymbol) {
    return token.text.find_first_of("-+:./") == 0;
  }
  return token.kind == TokenKind::kWord && absl::ascii_isdigit(token.text.front());
}

}  // namespace

std::optional<std::string_view> SystemCommandOf(std::string_view line) {
  constexpr std::string_view kBlanks = " \t\n";
  line = WithoutByteOrderMark(line);
  line.remove_prefix(std::min(line.find_first_not_of(kBlanks), line.size()));
  const std::string_view verb = line.substr(0, line.find_first_of(kBlanks));
  const std::size_t rest = line.find_first_not_of(kBlanks, verb.size());
  if (rest == std::string_view::npos ||
      (!EqualsIgnoreCase(verb, "SHELL") && !EqualsIgnoreCase(verb, "SH"))) {
    return std::nullopt;
  }
  return line.substr(rest);
}

std::string TakeUnbrokenText(Cursor& arguments, std::string_view what) {
  if (arguments.AtEnd() || IsQuoted(arguments.Peek())) {
    return arguments.TakeValue(what).text;
  }
  if (arguments.Peek().secret) {
    throw arguments.Unexpected(what, "put it in quotes");
  }
  std::string text = arguments.Take().text;
  while (arguments.Peek().joined && arguments.Peek().kind != TokenKind::kEndOfText &&
         !IsSymbol(arguments.Peek(), ',')) {
    text += arguments.Take().text;
  }
  return text;
}

Csn RequireCsn(const std::string& text, const Location& where) {
  if (const std::optional<Csn> csn = ParseCsn(text)) {
    return *csn;
  }
  throw Error(ErrorCode::kInvalidInput, "this is not a CSN",
              "write a decimal number, or the source's own spelling, such as 0/1A3F2C8", where);
}

Csn TakeCsn(Cursor& arguments) {
  arguments.SkipCommas();
  const Location where = arguments.Peek().where;
  return RequireCsn(TakeUnbrokenText(arguments, "a CSN"), where);
}

Timestamp ParseTime(std::string_view text, const Location& where) {
  constexpr std::size_t kDateLength = 10;
  std::string plain(text);
  std::ranges::replace(plain, '/', '-');
  if (plain.size() > kDateLength && (plain[kDateLength] == 'T' || plain[kDateLength] == ':')) {
    plain[kDateLength] = ' ';
  }
  for (const char* const clock : {"", " %H:%M", " %H:%M:%E*S", " %H:%M%Ez", " %H:%M:%E*S%Ez"}) {
    absl::Time time;
    if (absl::ParseTime(std::string("%E4Y-%m-%d") + clock, plain, absl::LocalTimeZone(), &time,
                        nullptr)) {
      return Timestamp(std::chrono::microseconds(absl::ToUnixMicros(time)));
    }
  }
  throw Error(ErrorCode::kInvalidInput, "this is not a date and time that exists",
              "write it like 2025-03-04, 2025-03-04 09:15 or 2025-03-04 09:15:00.5+01:00", where);
}

Timestamp TakeTime(Cursor& arguments) {
  arguments.SkipCommas();
  const Location where = arguments.Peek().where;
  if (IsQuoted(arguments.Peek())) {
    return ParseTime(arguments.Take().text, where);
  }
  std::string text;
  while (IsPartOfTime(arguments.Peek())) {
    const Token& part = arguments.Take();
    text += (part.joined || text.empty() ? "" : " ") + part.text;
  }
  return ParseTime(text, where);
}

}  // namespace trailgate
