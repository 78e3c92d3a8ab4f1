#include "home/state_file.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <nlohmann/json.hpp>
#include <string>

#include "base/error.h"
#include "base/file.h"
#include "home/layout.h"

namespace trailgate {
namespace {

constexpr int kVersion = 1;
constexpr std::size_t kMaxBytes = std::size_t{256} << 20;

std::string Checksum(const nlohmann::json& state) {
  const std::string text = state.dump();
  return fmt::format("{:016x}", XXH3_64bits(text.data(), text.size()));
}

bool RemoveMatchingChecksum(nlohmann::json& state) {
  if (!state.is_object()) {
    return false;
  }
  const nlohmann::json stored = state["checksum"];
  state.erase("checksum");
  return stored == Checksum(state);
}

}  // namespace

void WriteStateFile(const std::filesystem::path& path, nlohmann::json state) {
  state["version"] = kVersion;
  const std::string checksum = Checksum(state);
  state["checksum"] = checksum;
  ReplaceFileDurably(WithFolder(path), state.dump(2) + '\n');
}

nlohmann::json ReadStateFile(const std::filesystem::path& path, std::string_view remedy) {
  nlohmann::json state =
      nlohmann::json::parse(ReadWholeFile(path, kMaxBytes), nullptr, /*allow_exceptions=*/false);
  if (!RemoveMatchingChecksum(state)) {
    throw Error(ErrorCode::kDamaged, fmt::format("{} is damaged, or was edited", path.native()),
                std::string(remedy));
  }
  if (state["version"] != kVersion) {
    throw Error(ErrorCode::kNotSupported,
                fmt::format("{} has format version {}; this release reads version {}",
                            path.native(), state["version"].dump(), kVersion),
                "use the release of Trailgate that wrote it, or a later one");
  }
  return state;
}

}  // namespace trailgate
