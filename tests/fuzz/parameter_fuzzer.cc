#include <fcntl.h>
#include <sys/types.h>

#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "base/file.h"
#include "params/load.h"
#include "support/scratch_folder.h"

// The linker sends every call of open(2) here, so that no INCLUDE, SOURCEDEFS or search for
// odbc.ini can leave the scratch folder, whatever the input says.
extern "C" int OpenInScratchFolder(const char* path, int flags, mode_t mode) asm("__wrap_open");

extern "C" int OpenInScratchFolder(const char* path, int flags, mode_t mode) {
  const std::string_view name = path;
  if (name.starts_with('/') || name.find("..") != std::string_view::npos) {
    errno = EACCES;
    return -1;
  }
  return openat(AT_FDCWD, path, flags, mode);
}

namespace trailgate {
namespace {

void Write(const char* name, std::string_view text) {
  File(name, O_WRONLY | O_CREAT | O_TRUNC).Write(text);
}

bool CanOpen(const std::filesystem::path& path) {
  try {
    return File(path, O_RDONLY).Fd() >= 0;
  } catch (const Error&) {
    return false;
  }
}

class Home {
 public:
  Home() {
    clearenv();
    Write("odbc.ini", "[shop]\nHostName=127.0.0.1\nDatabase=shop\n");
    Write("lib", "MACRO #lib PARAMS (#t) BEGIN MAP a.#t, TARGET b.#t; END;\n");
    if (!CanOpen("lib") || CanOpen(std::filesystem::absolute("lib"))) {
      std::abort();
    }
  }

 private:
  ScratchFolder folder_;
};

void Inspect(std::string_view text) {
  static const Home home;
  Write("g", text);
  const FileFindings findings = InspectParameterFile("g", text.size() % 2 == 0);
  for (const Error& error : findings.errors) {
    if (error.Remedy().empty()) {
      std::abort();
    }
  }
}

}  // namespace
}  // namespace trailgate

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  trailgate::Inspect({reinterpret_cast<const char*>(data), size});
  return 0;
}
