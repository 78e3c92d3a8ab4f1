#include "home/unbooked_change.h"

#include <absl/strings/numbers.h>

#include <string>

#include "base/file.h"
#include "home/layout.h"

namespace trailgate {
namespace {

constexpr std::size_t kLongestUnbookedNote = 32;

std::filesystem::path UnbookedChangePath(std::string_view replicat) {
  return GroupPath(kGroupFolder, replicat, ".altering");
}

}  // namespace

void NoteUnbookedChange(std::string_view replicat, Csn csn) {
  ReplaceFileDurably(WithFolder(UnbookedChangePath(replicat)), std::to_string(csn));
}

Csn LastUnbookedChange(std::string_view replicat) {
  const std::filesystem::path path = UnbookedChangePath(replicat);
  Csn csn = 0;
  const bool is_noted =
      PathExists(path) && absl::SimpleAtoi(ReadWholeFile(path, kLongestUnbookedNote), &csn);
  return is_noted ? csn : 0;
}

void ForgetUnbookedChange(std::string_view replicat) {
  std::error_code missing;
  std::filesystem::remove(UnbookedChangePath(replicat), missing);
}

}  // namespace trailgate
