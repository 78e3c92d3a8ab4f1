#pragma once

#include "cli/arguments.h"
#include "cli/words.h"

namespace trailgate {

void ParseCutover(Words words, Arguments& arguments);
void ParseTeardown(Words words, Arguments& arguments);

}  // namespace trailgate
