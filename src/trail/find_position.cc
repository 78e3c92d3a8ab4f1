#include <fcntl.h>
#include <fmt/core.h>

#include <ranges>

#include "trail/file_trail.h"
#include "trail/trail_file.h"
#include "trail/trail_files.h"

namespace trailgate {
namespace {

std::unique_ptr<TrailReader> SkimFrom(const std::filesystem::path& prefix,
                                      const TrailPosition& start, const KeyLookup& keys) {
  auto reader = OpenFileTrailReader(prefix, keys, [](const TableSchema&) { return true; });
  reader->Seek(start);
  return reader;
}

TrailPosition BoundaryBefore(const std::filesystem::path& prefix, std::uint32_t first_file,
                             const KeyLookup& keys,
                             const std::function<bool(const BeginRecord&)>& is_wanted) {
  TrailPosition boundary{.sequence = first_file};
  const std::unique_ptr<TrailReader> reader = SkimFrom(prefix, boundary, keys);
  for (RecordBatch batch; reader->Read(batch);) {
    for (const Record& record : batch.records) {
      if (const auto* const commit = std::get_if<CommitRecord>(&record)) {
        boundary = commit->trail_end;
      } else if (const auto* const heartbeat = std::get_if<HeartbeatRecord>(&record)) {
        boundary = heartbeat->trail_end;
      } else if (const auto* const begin = std::get_if<BeginRecord>(&record);
                 begin != nullptr && is_wanted(*begin)) {
        return boundary;
      }
    }
  }
  return boundary;
}

// The first source time that the trail gives from the start of that file on.
std::optional<Timestamp> FirstTime(const std::filesystem::path& prefix, std::uint32_t sequence,
                                   const KeyLookup& keys) {
  const std::unique_ptr<TrailReader> reader = SkimFrom(prefix, {.sequence = sequence}, keys);
  for (RecordBatch batch; reader->Read(batch);) {
    for (const Record& record : batch.records) {
      if (const auto* const begin = std::get_if<BeginRecord>(&record)) {
        return begin->commit_time;
      }
      const auto* const heartbeat = std::get_if<HeartbeatRecord>(&record);
      if (heartbeat != nullptr && heartbeat->time != Timestamp()) {
        return heartbeat->time;
      }
    }
  }
  return std::nullopt;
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
  return BoundaryBefore(prefix, first ? first->sequence : 0, keys,
                        [&](const BeginRecord& begin) { return begin.csn >= csn; });
}

TrailPosition FindPositionOfTime(const std::filesystem::path& prefix, Timestamp time,
                                 const KeyLookup& keys) {
  const std::vector<std::uint32_t> sequences = trail::ListSequences(prefix);
  for (const std::uint32_t sequence : std::views::reverse(sequences)) {
    if (sequence == 0 || FirstTime(prefix, sequence, keys).value_or(time) < time) {
      return BoundaryBefore(prefix, sequence, keys,
                            [&](const BeginRecord& begin) { return begin.commit_time >= time; });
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
