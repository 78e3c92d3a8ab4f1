#include "base/spawn.h"

#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "base/error.h"

namespace trailgate {
namespace {

// Ends with a null, as exec wants it.
std::vector<char*> PointersTo(std::vector<std::string>& texts, char** further = nullptr) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (std::string& text : texts) {
    pointers.push_back(text.data());
  }
  for (; further != nullptr && *further != nullptr; ++further) {
    pointers.push_back(*further);
  }
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

pid_t Spawn(std::vector<std::string> words, SpawnOptions options) {
  const std::vector<char*> arguments = PointersTo(words);
  const std::vector<char*> environment = PointersTo(options.variables, environ);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, options.output, STDOUT_FILENO);
  if (options.joins_errors) {
    posix_spawn_file_actions_adddup2(&files, options.output, STDERR_FILENO);
  }
  if (!options.keeps_input) {
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  }
  if (!options.keeps_descriptors) {
    posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
  }
  sigset_t all_signals;
  sigfillset(&all_signals);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &all_signals);
  posix_spawnattr_setflags(&attributes, options.leads_process_group
                                            ? POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP
                                            : POSIX_SPAWN_SETSIGDEF);

  pid_t child = 0;
  const int failure =
      posix_spawn(&child, arguments[0], &files, &attributes, arguments.data(), environment.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (failure != 0) {
    errno = failure;
    throw SystemError("run", words[0]);
  }
  return child;
}

}  // namespace trailgate
