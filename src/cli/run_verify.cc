#include "cli/run_verify.h"

#include <iostream>
#include <nlohmann/json.hpp>

#include "admin/result_json.h"
#include "admin/verify_command.h"
#include "base/stop.h"
#include "cli/option_values.h"
#include "cli/program.h"
#include "cli/render.h"

namespace trailgate {

void ParseVerify(Words words, Arguments& arguments) {
  arguments.action = Action::kVerify;
  verify::Options& options = arguments.verify;
  while (!words.empty()) {
    const std::string& word = TakeWord(words);
    if (word == "--repair") {
      options.repair = true;
    } else if (word == "--json") {
      arguments.json = true;
    } else if (word == "--tables") {
      AddPatterns(word, TakeValue(words, word), options.tables);
    } else if (word == "--source") {
      options.source = ParseDatabaseUrl(TakeValue(words, word), "source");
    } else if (options.group.empty() && !word.starts_with('-')) {
      options.group = word;
    } else {
      throw UnexpectedWord(word);
    }
  }
  if (options.group.empty()) {
    throw UsageError("verify needs the name of a group");
  }
}

int RunVerifyCommand(const Arguments& arguments) {
  StopOnSignals();
  const VerifyResult result = RunVerify(arguments.verify, [&](const Message& message) {
    if (!arguments.json) {
      Render(message, std::cout, std::cerr);
    }
  });
  if (arguments.json) {
    std::cout << JsonLine(ToJson(result.reply)) << '\n';
  } else if (result.reply.error) {
    Render(*result.reply.error, std::cerr);
  }
  if (result.finding == verify::Finding::kUnknown) {
    return kExitUnknown;
  }
  return result.finding == verify::Finding::kDifferent ? kExitFailure : kExitSuccess;
}

}  // namespace trailgate
