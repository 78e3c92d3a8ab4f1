#include "cli/words.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "base/spelling.h"
#include "cli/arguments.h"
#include "syntax/secrets.h"

namespace trailgate {
namespace {

// Every long option, and the other words of the synopsis that are typed as they stand.
std::vector<std::string_view> WordsOfUsage() {
  const std::string_view usage = Usage();
  const char* const synopsis_end = usage.data() + usage.find("\n\n");
  std::vector<std::string_view> words;
  for (const absl::string_view piece :
       absl::StrSplit(absl::string_view(usage.data(), usage.size()), absl::ByAnyChar(" \n[]|,;"),
                      absl::SkipEmpty())) {
    const std::string_view word(piece.data(), piece.size());
    if (word.starts_with("--") ||
        (word.data() < synopsis_end && std::ranges::all_of(word, absl::ascii_islower))) {
      words.push_back(word);
    }
  }
  return words;
}

}  // namespace

Error UsageError(const std::string& cause) {
  return {ErrorCode::kInvalidInput, cause, "see trailgate --help"};
}

Error UnexpectedWord(const std::string& word) {
  const Error error = UsageError(fmt::format("unexpected argument \"{}\"", MaskSecrets(word)));
  const std::optional<std::string> nearest = NearestSpelling(word, WordsOfUsage());
  return {error.Code(), error.Cause(),
          nearest == word ? error.Remedy() : SpellingRemedy(nearest, error.Remedy())};
}

const std::string& TakeWord(Words& words) {
  const std::string& word = words.front();
  words = words.subspan(1);
  return word;
}

const std::string& TakeValue(Words& words, const std::string& option) {
  if (words.empty() || words.front().empty()) {
    throw UsageError(option + " needs a value");
  }
  return TakeWord(words);
}

}  // namespace trailgate
