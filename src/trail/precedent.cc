#include "trail/precedent.h"

#include <fmt/core.h>

namespace trailgate::trail {
namespace {

std::optional<Csn> LastCommitBeforeFile(std::uint32_t sequence, const OpenCursor& open) try {
  std::optional<Csn> found;
  while (!found && sequence > 0) {
    const std::unique_ptr<FileCursor> earlier = open(--sequence);
    earlier->Seek(earlier->Source().Size());
    found = earlier->LastCsn(false);
  }
  return found;
} catch (const Error&) {
  // The reader needs none of them, so they may be purged, or their key be gone.
  return std::nullopt;
}

}  // namespace

void CheckPrecedent(const Precedent& expected, FileCursor& cursor, const OpenCursor& open) {
  const TrailFileHeader& header = cursor.Source().Header();
  std::optional<Csn> found = cursor.LastCsn(expected.counts_heartbeats);
  if (!found) {
    found = expected.counts_heartbeats ? header.source_position.csn
                                       : LastCommitBeforeFile(header.sequence, open);
  }
  if (found && *found != expected.csn) {
    throw Error(
        ErrorCode::kGap,
        fmt::format("trail file {} has CSN {} before byte {}, where this group had read up to "
                    "CSN {}: the trail was restored and written again",
                    cursor.Source().Path().native(), *found, cursor.Offset(), expected.csn),
        fmt::format("ALTER the group to an EXTSEQNO that the backup held, with "
                    "NOFILTERDUPTRANSACTIONS, and START it with AFTERCSN {}",
                    expected.csn));
  }
}

}  // namespace trailgate::trail
