#include <fcntl.h>
#include <fmt/core.h>

#include <ranges>

#include "trail/file_trail.h"
#include "trail/skim.h"
#include "trail/trail_file.h"
#include "trail/trail_files.h"

namespace trailgate {
namespace {

std::unique_ptr<TrailReader> Skimmer(const std::filesystem::path& prefix, const KeyLookup& keys) {
  return OpenFileTrailReader(prefix, keys, trail::LeaveAllEncoded);
}

Error BeforeOldestFile(const std::filesystem::path& prefix, std::uint32_t oldest,
                       std::string_view point) {
  return {ErrorCode::kGap,
          fmt::format("{} lies before {}, the oldest file that is left of its trail", point,
                      trail::TrailFilePath(prefix, oldest).native()),
          fmt::format("restore the earlier files, or start at EXTSEQNO {}", oldest)};
}

}  // namespace

TrailPosition FindPositionOfCsn(const std::filesystem::path& prefix, Csn csn,
                                const KeyLookup& keys) {
  std::optional<TrailFileHeader> first;
  for (const std::uint32_t sequence : trail::ListSequences(prefix)) {
    const TrailFileHeader header = trail::TrailFile(prefix, sequence, O_RDONLY).Header();
    const bool starts_too_late = header.source_position.csn >= csn;
    if (!first && sequence > 0 && starts_too_late) {
      throw BeforeOldestFile(prefix, sequence, fmt::format("CSN {}", csn));
    }
    // Another writer's start says nothing of where the file before it ends.
    if (first && (starts_too_late || header.writer_id != first->writer_id)) {
      break;
    }
    first = header;
  }
  return trail::BoundaryBefore(*Skimmer(prefix, keys), first ? first->sequence : 0,
                               [&](const BeginRecord& begin) { return begin.csn >= csn; });
}

TrailPosition FindPositionOfTime(const std::filesystem::path& prefix, Timestamp time,
                                 const KeyLookup& keys) {
  const std::vector<std::uint32_t> sequences = trail::ListSequences(prefix);
  for (const std::uint32_t sequence : std::views::reverse(sequences)) {
    if (sequence == 0 || trail::FirstTime(*Skimmer(prefix, keys), sequence).value_or(time) < time) {
      return trail::BoundaryBefore(*Skimmer(prefix, keys), sequence, [&](const BeginRecord& begin) {
        return begin.commit_time >= time;
      });
    }
  }
  if (!sequences.empty()) {
    throw BeforeOldestFile(prefix, sequences.front(), "that time");
  }
  return {};
}

void RequireBoundary(const std::filesystem::path& prefix, const TrailPosition& position,
                     const KeyLookup& keys) {
  if (position == TrailPosition() && !trail::LastSequence(prefix)) {
    return;
  }
  const std::filesystem::path path = trail::TrailFilePath(prefix, position.sequence);
  if (!PathExists(path)) {
    throw Error(ErrorCode::kInvalidInput, fmt::format("there is no trail file {}", path.native()),
                "give the number of a file that exists as EXTSEQNO");
  }
  try {
    OpenTrailFile(path, keys)->Seek(position.offset);
  } catch (const Error& error) {
    if (error.Code() != ErrorCode::kGap) {
      throw;
    }
    throw Error(
        ErrorCode::kInvalidInput,
        fmt::format("no transaction starts at byte {} of {}", position.offset, path.native()),
        "give EXTRBA 0, or the position that logdump shows for a transaction");
  }
}

}  // namespace trailgate
