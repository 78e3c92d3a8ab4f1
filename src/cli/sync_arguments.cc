#include "cli/sync_arguments.h"

#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.h"
#include "cli/option_values.h"
#include "model/date_text.h"

namespace trailgate {
namespace {

constexpr std::size_t kMostJobs = 64;

LoadOptions::ExistingRows ParseExistingRows(const std::string& word) {
  using enum LoadOptions::ExistingRows;
  for (const auto& [name, choice] :
       {std::pair("refuse", kRefuse), std::pair("replace", kReplace), std::pair("keep", kKeep)}) {
    if (EqualsIgnoreCase(word, name)) {
      return choice;
    }
  }
  throw UsageError("--existing-rows takes refuse, replace or keep");
}

std::string ParseBadCharacterMode(const std::string& word) {
  constexpr auto kModes = std::to_array<std::string_view>({"ESCAPE", "SKIP", "SPACE", "NULL"});
  if (std::ranges::count(kModes, UpperCase(word)) == 0) {
    throw UsageError("--replace-bad-char takes escape, skip, space or null");
  }
  return UpperCase(word);
}

std::string ParseBadDateRule(const std::string& word) {
  if (EqualsIgnoreCase(word, "null")) {
    return "NULL";
  }
  if (!IsPlainDate(word)) {
    throw UsageError("--replace-bad-date takes null, or a day such as 1970-01-01");
  }
  return Quoted(word, '\'');
}

std::size_t ParseJobs(const std::string& word) {
  std::size_t jobs = 0;
  if (!absl::SimpleAtoi(word, &jobs) || jobs < 1 || jobs > kMostJobs) {
    throw UsageError(fmt::format("--jobs takes a number from 1 to {}", kMostJobs));
  }
  return jobs;
}

std::uint64_t ParseRate(const std::string& word) {
  constexpr double kHighestRate = 1e15;
  constexpr auto kUnits = std::to_array<std::string_view>({"B", "KB", "MB", "GB"});
  std::string text = UpperCase(word);
  text.resize(text.size() - (text.ends_with("/S") ? 2 : 0));
  const std::size_t digits = std::min(text.find_first_not_of("0123456789. "), text.size());
  const auto* const unit = std::ranges::find(kUnits, text.substr(digits));
  double rate = 0;
  if (unit != kUnits.end() && absl::SimpleAtod(text.substr(0, digits), &rate)) {
    rate *= std::pow(1024.0, unit - kUnits.begin());
  }
  if (rate < 1 || rate > kHighestRate) {
    throw UsageError("--max-rate takes bytes a second with their unit, such as 500KB or 20MB");
  }
  return static_cast<std::uint64_t>(rate);
}

}  // namespace

SyncRequest ParseSyncRequest(Words words) {
  SyncRequest request;
  std::vector<std::string> urls;
  while (!words.empty()) {
    const std::string& word = TakeWord(words);
    if (word == "--tables") {
      AddPatterns(word, TakeValue(words, word), request.scope.tables);
    } else if (word == "--exclude") {
      AddPatterns(word, TakeValue(words, word), request.scope.excluded);
    } else if (word == "--history") {
      request.scope.history = true;
    } else if (word == "--until-caught-up") {
      request.until_caught_up = true;
    } else if (word == "--existing-rows") {
      request.load.existing_rows = ParseExistingRows(TakeValue(words, word));
    } else if (word == "--replace-bad-char") {
      request.bad_characters = ParseBadCharacterMode(TakeValue(words, word));
    } else if (word == "--replace-bad-date") {
      request.bad_dates = ParseBadDateRule(TakeValue(words, word));
    } else if (word == "--jobs") {
      request.load.jobs = ParseJobs(TakeValue(words, word));
    } else if (word == "--max-rate") {
      request.load.most_bytes_per_second = ParseRate(TakeValue(words, word));
    } else if (urls.size() < 2 && !word.starts_with('-')) {
      urls.push_back(word);
    } else {
      throw UnexpectedWord(word);
    }
  }
  if (urls.size() < 2) {
    throw UsageError("sync needs the URLs of a source and a target");
  }
  request.source = ParseDatabaseUrl(urls.front(), "source");
  request.target = ParseDatabaseUrl(urls.back(), "target");
  return request;
}

}  // namespace trailgate
