#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <memory>

#include "connectors/json/format.h"
#include "connectors/publish/sink.h"

namespace trailgate::files {

struct FolderSettings {
  std::filesystem::path path;
  // A file is finished once it has this much, or its first line is this old.
  std::uint64_t roll_bytes = 0;
  std::chrono::seconds roll_time{};
};

// Writes each message exactly once. It touches nothing until a Replicat is prepared.
[[nodiscard]] std::unique_ptr<publish::Sink> MakeFolderSink(FolderSettings settings,
                                                            json::Format format);

// Writes each message at least once.
[[nodiscard]] std::unique_ptr<publish::Sink> MakeStandardOutputSink(json::Format format);

}  // namespace trailgate::files
