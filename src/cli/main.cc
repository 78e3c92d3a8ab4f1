#include <exception>
#include <filesystem>
#include <iostream>
#include <string>
#include <vector>

#include "cli/program.h"

int main(int argc, char** argv) {
  try {
    const std::string program = std::filesystem::path(argv[0]).filename();
    return trailgate::RunProgram(std::vector<std::string>(argv + 1, argv + argc), program);
  } catch (const std::exception& failure) {
    std::cerr << "error: " << failure.what() << '\n';
    return trailgate::kExitFailure;
  }
}
