#include "cli/tool_arguments.h"

#include <absl/strings/numbers.h>

#include "admin/command_text.h"
#include "base/text.h"
#include "syntax/names.h"
#include "syntax/statement.h"

namespace trailgate {
namespace {

void ParseFileWords(Words words, Arguments& arguments) {
  while (!words.empty()) {
    const std::string& word = TakeWord(words);
    if ((EqualsIgnoreCase(word, "paramfile") || EqualsIgnoreCase(word, "pf")) &&
        arguments.files.empty()) {
      arguments.files.push_back(TakeValue(words, word));
    } else if ((EqualsIgnoreCase(word, "reportfile") || EqualsIgnoreCase(word, "rf")) &&
               !arguments.report_file) {
      arguments.report_file = TakeValue(words, word);
    } else if (EqualsIgnoreCase(word, "processid") || EqualsIgnoreCase(word, "pid")) {
      TakeValue(words, word);
    } else if (!EqualsIgnoreCase(word, "usesubdirs")) {
      throw UnexpectedWord(word);
    }
  }
}

void ParseCheckprm(Words words, Arguments& arguments) {
  arguments.action = Action::kCheck;
  while (!words.empty()) {
    const std::string& word = TakeWord(words);
    const std::string option = UpperCase(word);
    // A file says itself what it is for, and there is one mode and one platform.
    if (option == "-C" || option == "-M" || option == "-P" || option == "-D") {
      TakeValue(words, word);
    } else if (!word.empty() && !word.starts_with('-')) {
      arguments.files.push_back(word);
    } else if (option != "-V") {
      throw UnexpectedWord(word);
    }
  }
  if (arguments.files.empty()) {
    throw UsageError("checkprm needs a parameter file");
  }
}

TablePattern ParseTableOption(const std::string& text) {
  const Variables variables;
  // With its keyword, so that a table may be called PASSWORD or COMMENT.
  Lexer lexer("TABLE " + text, {}, variables);
  Cursor statement = ReadStatement(lexer, Language::kCommands).value_or(Cursor({}, {}));
  statement.Take();
  TablePattern pattern = ParseTablePattern(statement);
  statement.ExpectEnd();
  return pattern;
}

void ParseQueryOption(const std::string& option, Words& words, LogdumpQuery& query) {
  TrailSearch& search = query.search;
  if (option == "--table") {
    search.tests.push_back(TestForTable(ParseTableOption(TakeValue(words, option))));
  } else if (option == "--key") {
    search.tests.push_back(TestForKey(TakeValue(words, option)));
  } else if (option == "--text") {
    search.tests.push_back(TestForText(TakeValue(words, option)));
  } else if (option == "--operation") {
    search.tests.push_back(TestForKind(TakeValue(words, option)));
  } else if (option == "--csn") {
    search.first_csn = search.last_csn = RequireCsn(TakeValue(words, option));
  } else if (option == "--from-csn") {
    search.first_csn = RequireCsn(TakeValue(words, option));
  } else if (option == "--to-csn") {
    search.last_csn = RequireCsn(TakeValue(words, option));
  } else if (option == "--from") {
    search.first_time = ParseTime(TakeValue(words, option));
  } else if (option == "--to") {
    search.last_time = ParseTime(TakeValue(words, option));
  } else if (option != "--limit") {
    throw UnexpectedWord(option);
  } else if (!absl::SimpleAtoi(TakeValue(words, option), &query.limit) || query.limit == 0) {
    throw UsageError("--limit needs a number above 0");
  }
}

}  // namespace

void ParseDefgen(Words words, Arguments& arguments) {
  arguments.action = Action::kDefgen;
  ParseFileWords(words, arguments);
  if (arguments.files.empty()) {
    throw UsageError("defgen needs paramfile FILE");
  }
}

void ParseLogdump(Words words, Arguments& arguments) {
  arguments.action = Action::kLogdump;
  const bool is_query = !words.empty() || arguments.json;
  while (!words.empty()) {
    const std::string& word = TakeWord(words);
    if (word == "--json") {
      arguments.json = true;
    } else if (arguments.files.empty() && !word.empty() && !word.starts_with('-')) {
      arguments.files.push_back(word);
    } else {
      ParseQueryOption(word, words, arguments.query);
    }
  }
  if (is_query && arguments.files.empty()) {
    throw UsageError("with options, logdump needs a trail or one of its files");
  }
}

std::optional<Arguments> ParseLinkArguments(std::string_view program, Words words) {
  Arguments arguments;
  if (program == "defgen") {
    ParseDefgen(words, arguments);
  } else if (program == "logdump") {
    ParseLogdump(words, arguments);
  } else if (program == "checkprm") {
    ParseCheckprm(words, arguments);
  } else if (program == "mgr") {
    arguments = {.action = Action::kRun, .group = "MGR"};
    ParseFileWords(words, arguments);
  } else if (program == "extract" || program == "replicat") {
    arguments = {.action = Action::kRun};
    ParseFileWords(words, arguments);
    if (arguments.files.empty()) {
      throw UsageError(std::string(program) + " needs paramfile FILE");
    }
  } else if (program == "ggsci" && !words.empty() && EqualsIgnoreCase(words[0], "paramfile")) {
    ParseFileWords(words, arguments);
  } else {
    return std::nullopt;
  }
  return arguments;
}

}  // namespace trailgate
