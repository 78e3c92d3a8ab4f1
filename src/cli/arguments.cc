#include "cli/arguments.h"

#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/spelling.h"
#include "base/text.h"
#include "syntax/secrets.h"

namespace trailgate {
namespace {

using Words = std::span<const std::string>;

constexpr std::string_view kUsage =
    R"(Usage: trailgate [--home DIR] [-c COMMAND]...
       trailgate [--home DIR] run GROUP [--until-caught-up] [--dry-run]
       trailgate [--home DIR] check FILE... [--connect]
       trailgate [--home DIR] defgen paramfile FILE [reportfile FILE]
       trailgate eval EXPRESSION [COLUMN=VALUE...]

The first form reads commands from -c or from standard input; the command HELP lists them.

  run GROUP          run an Extract or a Replicat in the foreground, until SIGTERM or Ctrl-C
  --until-caught-up  end once all that was committed before the start has been delivered
  --dry-run          print what a Replicat would write, and change nothing
  check FILE...      report every mistake in parameter files
  --connect          also resolve their tables and columns against the database
  defgen             write the definitions of tables to a file
  eval EXPRESSION    print its value for a row with the given columns
  -c COMMAND         run this command; may be repeated
  --home DIR         the home folder (default: $TRAILGATE_HOME, else the current folder)
  --help, --version

Exit status: 0 success, 1 a command, a check or the group failed, 2 wrong usage.
)";

Error UsageError(const std::string& cause) {
  return {ErrorCode::kInvalidInput, cause, "see trailgate --help"};
}

Error UnexpectedWord(const std::string& word) {
  constexpr auto kKnown = std::to_array<std::string_view>(
      {"run", "check", "eval", "defgen", "paramfile", "reportfile", "--home", "--help", "--version",
       "--until-caught-up", "--dry-run", "--connect"});
  const std::string cause = fmt::format("unexpected argument \"{}\"", MaskSecrets(word));
  const std::optional<std::string> nearest = NearestSpelling(word, kKnown);
  if (!nearest || *nearest == word) {
    return UsageError(cause);
  }
  return {ErrorCode::kInvalidInput, cause,
          fmt::format("write {}, if that is what you meant", *nearest)};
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

void ParseSkipOption(const std::string& option, Words& words, RunOptions& options) {
  if (options.skip_through || options.skip_transaction) {
    throw UsageError("--atcsn, --aftercsn and --skiptransaction exclude one another");
  }
  if (option == "--skiptransaction") {
    options.skip_transaction = true;
    return;
  }
  Csn csn = 0;
  if (!absl::SimpleAtoi(TakeValue(words, option), &csn)) {
    throw UsageError(option + " needs a CSN, as a decimal number");
  }
  options.skip_through = option == "--atcsn" && csn > 0 ? csn - 1 : csn;
}

void ParseRun(Words words, Arguments& arguments) {
  arguments.action = Action::kRun;
  RunOptions& options = arguments.run_options;
  while (!words.empty()) {
    const std::string& word = TakeWord(words);
    if (word == "--atcsn" || word == "--aftercsn" || word == "--skiptransaction") {
      ParseSkipOption(word, words, options);
    } else if (word == "--until-caught-up") {
      options.until_caught_up = true;
    } else if (word == "--dry-run") {
      options.dry_run = true;
    } else if (arguments.group.empty() && !word.starts_with('-')) {
      arguments.group = word;
    } else {
      throw UnexpectedWord(word);
    }
  }
  if (arguments.group.empty()) {
    throw UsageError("run needs the name of a group");
  }
}

void ParseCheck(Words words, Arguments& arguments) {
  arguments.action = Action::kCheck;
  for (const std::string& word : words) {
    if (word == "--connect") {
      arguments.connect = true;
    } else if (!word.empty() && !word.starts_with('-')) {
      arguments.files.push_back(word);
    } else {
      throw UnexpectedWord(word);
    }
  }
  if (arguments.files.empty()) {
    throw UsageError("check needs a parameter file");
  }
}

void ParseEval(Words words, Arguments& arguments) {
  arguments.action = Action::kEval;
  arguments.expression = TakeValue(words, "eval");
  arguments.assignments.assign(words.begin(), words.end());
}

void ParseDefgen(Words words, Arguments& arguments) {
  arguments.action = Action::kDefgen;
  while (!words.empty()) {
    const std::string& word = TakeWord(words);
    if (EqualsIgnoreCase(word, "paramfile") && arguments.files.empty()) {
      arguments.files.push_back(TakeValue(words, word));
    } else if (EqualsIgnoreCase(word, "reportfile") && !arguments.report_file) {
      arguments.report_file = TakeValue(words, word);
    } else {
      throw UnexpectedWord(word);
    }
  }
  if (arguments.files.empty()) {
    throw UsageError("defgen needs paramfile FILE");
  }
}

struct Subcommand {
  std::string_view name;
  void (*parse)(Words words, Arguments& arguments);
};

constexpr auto kSubcommands = std::to_array<Subcommand>(
    {{"run", ParseRun}, {"check", ParseCheck}, {"eval", ParseEval}, {"defgen", ParseDefgen}});

}  // namespace

Arguments ParseArguments(Words words) {
  if (std::ranges::count(words, "--help") + std::ranges::count(words, "-h") > 0) {
    return {.action = Action::kHelp};
  }
  constexpr std::string_view kHomeWithValue = "--home=";
  Arguments arguments;
  while (!words.empty()) {
    const std::string& word = TakeWord(words);
    if (word == "--version") {
      return {.action = Action::kVersion};
    }
    const auto* const subcommand = std::ranges::find(kSubcommands, word, &Subcommand::name);
    if (subcommand != kSubcommands.end() && !arguments.commands) {
      subcommand->parse(words, arguments);
      break;
    }
    if (word == "--home") {
      arguments.home = TakeValue(words, word);
    } else if (word.starts_with(kHomeWithValue) && word != kHomeWithValue) {
      arguments.home = word.substr(kHomeWithValue.size());
    } else if (word == "-c") {
      arguments.commands = arguments.commands.value_or("") + TakeValue(words, word) + '\n';
    } else {
      throw UnexpectedWord(word);
    }
  }
  return arguments;
}

std::string_view Usage() {
  return kUsage;
}

}  // namespace trailgate
