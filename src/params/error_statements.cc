#include "params/error_statements.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "params/error_numbers.h"
#include "params/options.h"

namespace trailgate {
namespace {

using Response = ErrorRule::Response;

constexpr std::size_t kMostErrorRules = 200;
constexpr std::uint64_t kLongestDelaySeconds = 86'400;

bool IsDigits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, absl::ascii_isdigit);
}

bool IsSqlState(std::string_view text) {
  return text.size() == 5 && std::ranges::all_of(text, absl::ascii_isalnum) &&
         std::ranges::any_of(text, absl::ascii_isdigit);
}

Response TakeResponse(Cursor& statement) {
  return TakeChoice<Response>(statement, {{"ABEND", Response::kAbend},
                                          {"DISCARD", Response::kDiscard},
                                          {"IGNORE", Response::kIgnore},
                                          {"EXCEPTION", Response::kException},
                                          {"RETRYOP", Response::kRetryOperation},
                                          {"TRANSABORT", Response::kTransactionAbort},
                                          {"TRANSDISCARD", Response::kTransactionDiscard},
                                          {"TRANSEXCEPTION", Response::kTransactionException}});
}

void ParseRetries(Cursor& statement, ErrorRule& rule) {
  while (true) {
    if (statement.Accept("MAXRETRIES")) {
      rule.most_retries =
          static_cast<std::uint32_t>(statement.TakeNumber("a number of retries", 0, INT32_MAX));
    } else if (statement.Accept("DELAYSECS")) {
      rule.delay = std::chrono::seconds(statement.TakeNumber("a delay", 0, kLongestDelaySeconds));
    } else if (statement.Accept("DELAYCSECS")) {
      rule.delay =
          Milliseconds(10 * statement.TakeNumber("a delay", 0, 100 * kLongestDelaySeconds));
    } else {
      return;
    }
  }
}

}  // namespace

ErrorName TakeErrorName(Cursor& statement) {
  const Token word = statement.TakeJoined("an error");
  std::string code = UpperCase(word.text);
  // These two are Oracle's numbers as its messages spell them, and no SQLSTATEs.
  const bool is_padded = code == "00001" || code == "01403";
  if (code == "DEFAULT" || code == "DEFAULT2" || (IsSqlState(code) && !is_padded)) {
    return {code, false, word.where};
  }
  const bool is_oracles = code.starts_with("ORA-");
  if (is_oracles || code.starts_with('-') || code.starts_with('+')) {
    code.erase(0, is_oracles ? 4 : 1);
  }
  if (!IsDigits(code)) {
    throw Error(ErrorCode::kInvalidInput, fmt::format("{} does not name an error", Describe(word)),
                "write DEFAULT, DEFAULT2, a SQLSTATE such as 23505, or a number", word.where);
  }
  code.erase(0, std::min(code.find_first_not_of('0'), code.size() - 1));
  return {code, is_oracles, word.where};
}

void ParseErrorRule(Cursor& statement, std::vector<ErrorRule>& rules, Draft& draft) {
  statement.SkipCommas();
  ErrorRule rule{.where = statement.Peek().where};
  const bool bracketed = statement.AcceptSymbol('(');
  if (statement.Accept("RESET")) {
    rules.clear();
  } else {
    const ErrorName name = TakeErrorName(statement);
    if (name.is_oracles && !SqlStateOfNumber(name.code)) {
      draft.Note("this error of Oracle's does not occur here; name its like by SQLSTATE",
                 name.where);
    }
    rule.error = name.code;
    rule.response = TakeResponse(statement);
    if (rule.response == Response::kRetryOperation ||
        rule.response == Response::kTransactionAbort) {
      ParseRetries(statement, rule);
    }
    std::erase_if(rules, [&](const ErrorRule& other) { return other.error == rule.error; });
    if (rules.size() == kMostErrorRules) {
      throw Error(ErrorCode::kInvalidInput,
                  fmt::format("more than {} REPERROR rules are in force", kMostErrorRules),
                  "use DEFAULT, or end some with REPERROR RESET", rule.where);
    }
    rules.insert(rules.begin(), rule);
  }
  if (bracketed && !AcceptClosingBracket(statement)) {
    throw statement.Unexpected("\")\"",
                               "give each REPERROR one error and one response; only RETRYOP and "
                               "TRANSABORT take MAXRETRIES, DELAYSECS and DELAYCSECS");
  }
}

void ReadRepError(Cursor& statement, Draft& draft) {
  statement.Take();
  ParseErrorRule(statement, draft.error_rules, draft);
}

void ReadRetryDelay(Cursor& statement, Draft& draft) {
  statement.Take();
  draft.group.retry_delay =
      std::chrono::seconds(statement.TakeNumber("a number of seconds", 0, kLongestDelaySeconds));
  AcceptOneOf(statement, "SECOND SECONDS");
}

void ReadDiscardFile(Cursor& statement, Draft& draft) {
  constexpr std::string_view kDiscardOptions = "APPEND PURGE MEGABYTES MAXBYTES";
  constexpr std::uint64_t kMostMegabytes = 1'000'000;
  DiscardSettings& discards = draft.group.discards;
  discards = {.enabled = IsKeyword(statement.Take(), "DISCARDFILE")};
  if (discards.enabled && !statement.AtEnd() && !IsOneOf(statement.Peek(), kDiscardOptions)) {
    discards.path = statement.TakeValue("a file's path").text;
  }
  while (discards.enabled && !statement.AtEnd()) {
    if (IsOneOf(statement.Peek(), "APPEND PURGE")) {
      discards.new_at_start = IsKeyword(statement.Take(), "PURGE");
    } else if (statement.Accept("MEGABYTES")) {
      discards.most_bytes = statement.TakeNumber("a size", 1, kMostMegabytes) << 20U;
    } else if (statement.Accept("MAXBYTES")) {
      discards.most_bytes = statement.TakeNumber("a size", 1, kMostMegabytes << 20U);
    } else {
      throw statement.UnknownOption(SplitKeywords(kDiscardOptions));
    }
  }
}

}  // namespace trailgate
