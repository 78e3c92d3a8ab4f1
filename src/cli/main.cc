#include <exception>
#include <iostream>
#include <string>
#include <vector>

#include "cli/program.h"

int main(int argc, char** argv) {
  try {
    return trailgate::RunProgram(std::vector<std::string>(argv + 1, argv + argc));
  } catch (const std::exception& failure) {
    std::cerr << "error: " << failure.what() << '\n';
    return trailgate::kExitFailure;
  }
}
