#include <algorithm>
#include <exception>
#include <filesystem>
#include <iostream>
#include <span>
#include <string>
#include <vector>

#include "cli/program.h"
#include "syntax/secrets.h"

namespace {

// Every user of the host can read a process's arguments.
void HideSecrets(std::span<char*> arguments) {
  for (char* const argument : arguments) {
    const std::string_view text = argument;
    std::string masked = trailgate::MaskSecrets(text);
    masked.resize(text.size());
    std::ranges::copy(masked, argument);
  }
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const std::string program = std::filesystem::path(argv[0]).filename();
    const std::vector<std::string> words(argv + 1, argv + argc);
    HideSecrets({argv + 1, argv + argc});
    return trailgate::RunProgram(words, program);
  } catch (const std::exception& failure) {
    std::cerr << "error: " << failure.what() << '\n';
    return trailgate::kExitFailure;
  }
}
