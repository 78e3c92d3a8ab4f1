#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "model/load_output.h"

// A load file is a trail in which each load is one transaction, so no reader sees a part of one.
// Its writer's id marks it, and it stands at CSN 0 from a load's start until that is whole.
namespace trailgate {

[[nodiscard]] std::string NewLoadWriterId(std::string_view extract);

enum class LoadFileState : std::uint8_t {
  kMissing,
  // Its last load is being written, or was given up.
  kUnfinished,
  kWhole,
  // A trail of changes.
  kNotALoad,
};

[[nodiscard]] LoadFileState ExamineLoadFile(const std::filesystem::path& prefix);

// It takes the writer's lock for a moment, so call it only once that writer has started.
[[nodiscard]] bool HasWriter(const std::filesystem::path& prefix);

// Before `extract` writes a load. Throws if the file is being written, is a trail of changes, holds
// a load that `existing` does not say what to do with, or would hide another's unfinished load.
void MakeRoomForLoad(const std::filesystem::path& prefix, LoadOutput::Existing existing,
                     std::string_view extract);

// A task's Replicat tells Manager in this way that it has committed all of its spool.
void MarkSpoolApplied(const std::filesystem::path& prefix);
[[nodiscard]] bool IsSpoolApplied(const std::filesystem::path& prefix);

// Removes every file of a task's spool, unless it still has a writer, who will.
void RemoveSpool(const std::filesystem::path& prefix);

}  // namespace trailgate
