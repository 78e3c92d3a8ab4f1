#include "cli/cutover_arguments.h"

namespace trailgate {

void ParseCutover(Words words, Arguments& arguments) {
  arguments.action = Action::kCutover;
  CutoverRequest& request = arguments.cutover;
  for (const std::string& word : words) {
    if (word == "--block-writes") {
      request.block_writes = true;
    } else if (word == "--reverse") {
      request.reverse = true;
    } else if (word == "--unblock") {
      request.unblock = true;
    } else if (request.group.empty() && !word.starts_with('-')) {
      request.group = word;
    } else {
      throw UnexpectedWord(word);
    }
  }
  if (request.group.empty()) {
    throw UsageError("cutover needs the name of a Replicat");
  }
  if (request.unblock && (request.block_writes || request.reverse)) {
    throw UsageError("--unblock goes with no other option");
  }
}

void ParseTeardown(Words words, Arguments& arguments) {
  arguments.action = Action::kTeardown;
  for (const std::string& word : words) {
    if (!arguments.group.empty() || word.starts_with('-')) {
      throw UnexpectedWord(word);
    }
    arguments.group = word;
  }
  if (arguments.group.empty()) {
    throw UsageError("teardown needs the name of a Replicat");
  }
}

}  // namespace trailgate
