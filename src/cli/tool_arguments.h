#pragma once

#include "cli/arguments.h"
#include "cli/words.h"

// The arguments of the tools that GoldenGate has as programs of their own.
namespace trailgate {

void ParseDefgen(Words words, Arguments& arguments);
void ParseLogdump(Words words, Arguments& arguments);

// Nothing unless `program` is the name of an installed link, and `words` are for that link.
[[nodiscard]] std::optional<Arguments> ParseLinkArguments(std::string_view program, Words words);

}  // namespace trailgate
