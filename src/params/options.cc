#include "params/options.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "expr/compiler.h"
#include "syntax/expression_parser.h"

namespace trailgate {
namespace {

// So many days still fit a clock that counts nanoseconds.
constexpr std::uint64_t kMostDays = 36'500;

std::chrono::seconds CheckedLength(std::uint64_t count, std::chrono::seconds unit,
                                   const Location& where) {
  const std::chrono::seconds length = static_cast<std::int64_t>(count) * unit;
  if (length > std::chrono::days(kMostDays)) {
    throw Error(ErrorCode::kInvalidInput, fmt::format("this is more than {} days", kMostDays),
                "shorten it", where);
  }
  return length;
}

}  // namespace

bool AcceptOneOf(Cursor& statement, std::string_view keywords) {
  return std::ranges::any_of(SplitKeywords(keywords),
                             [&](std::string_view keyword) { return statement.Accept(keyword); });
}

Expression ParseChecked(Cursor& statement, Draft& draft) {
  Expression expression = ParseExpression(statement);
  for (const Error& error : CheckExpression(expression)) {
    draft.Report(error);
  }
  return expression;
}

bool AcceptClosingBracket(Cursor& statement) {
  statement.SkipCommas();
  return statement.AcceptSymbol(')');
}

bool AcceptBareKeyword(Cursor& statement, std::string_view keyword) {
  return !IsSymbol(statement.Peek(1), '=') && statement.Accept(keyword);
}

std::chrono::seconds TakeUnitOfTime(Cursor& statement) {
  using std::chrono::seconds;
  constexpr auto kUnits = std::to_array<std::pair<std::string_view, seconds>>({
      {"S SEC SECS SECOND SECONDS", seconds(1)},
      {"MIN MINS MINUTE MINUTES", std::chrono::minutes(1)},
      {"HOUR HOURS", std::chrono::hours(1)},
      {"DAY DAYS", std::chrono::days(1)},
  });
  for (const auto& [spellings, length] : kUnits) {
    if (IsOneOf(statement.Peek(), spellings)) {
      statement.Take();
      return length;
    }
  }
  throw statement.Unexpected("a unit of time", "write SECONDS, MINUTES, HOURS or DAYS");
}

std::chrono::seconds TakeInterval(Cursor& statement) {
  const Location where = statement.Peek().where;
  const std::uint64_t count = statement.TakeNumber("a length of time", 1, INT32_MAX);
  return CheckedLength(count, TakeUnitOfTime(statement), where);
}

std::optional<std::chrono::seconds> AcceptTimeOption(Cursor& statement, std::string_view stem,
                                                     unsigned least) {
  const std::string start(stem);
  const std::optional<std::chrono::seconds> unit =
      AcceptChoice<std::chrono::seconds>(statement, {{start + "SECONDS", std::chrono::seconds(1)},
                                                     {start + "SECS", std::chrono::seconds(1)},
                                                     {start + "MINUTES", std::chrono::minutes(1)},
                                                     {start + "HOURS", std::chrono::hours(1)},
                                                     {start + "DAYS", std::chrono::days(1)}});
  if (!unit) {
    return std::nullopt;
  }
  const Location where = statement.Peek().where;
  return CheckedLength(statement.TakeNumber("a length of time", least, INT32_MAX), *unit, where);
}

bool AcceptCipher(Cursor& statement) {
  return AcceptOneOf(statement, "AES128 AES192 AES256 BLOWFISH");
}

std::string TakeKeyName(Cursor& statement) {
  constexpr std::size_t kLongest = 64;
  const Token name = statement.TakeJoined("a key's name");
  const auto fits = [](char byte) {
    return absl::ascii_isalnum(byte) || byte == '_' || byte == '-' || byte == '.';
  };
  if (name.text.size() > kLongest || !std::ranges::all_of(name.text, fits)) {
    throw Error(ErrorCode::kInvalidInput, "no key can have this name",
                fmt::format("write at most {} letters, digits, dots, _ and -", kLongest),
                name.where);
  }
  return name.text;
}

void SkipOptions(Cursor& statement, std::string_view owner, std::string_view unbuilt_options,
                 std::string_view until) {
  int depth = 0;
  while (!statement.AtEnd() && !IsOneOf(statement.Peek(), until)) {
    const Token& option = statement.Take();
    depth += IsSymbol(option, '(') ? 1 : 0;
    depth -= IsSymbol(option, ')') ? 1 : 0;
    if (IsOneOf(option, unbuilt_options)) {
      throw NotBuilt(fmt::format("{} {}", owner, UpperCase(option.text)), option.where);
    }
    const Parameter* const other = FindParameter(option);
    if (other != nullptr && other->support != Support::kNoEffect && other->scope != kManagerFile &&
        !option.joined && depth == 0 && !IsOneOf(option, "PASSWORD DDL")) {
      throw Error(ErrorCode::kInvalidInput,
                  fmt::format("{} is not an option of {}", Describe(option), owner),
                  "start it on a new line, with no & before it", option.where);
    }
  }
}

}  // namespace trailgate
