#include "trail/durable_end.h"

#include <fcntl.h>

#include "trail/block.h"

namespace trailgate::trail {

std::optional<DurableEnd> EndFinder::Find() {
  std::optional<Head> head = ReadHead(prefix_);
  if (!head) {
    std::optional<DurableEnd> scanned = Scan();
    // A writer that started meanwhile may have let the scan see commits that are not durable.
    head = ReadHead(prefix_);
    if (!head) {
      return scanned;
    }
  }
  return DurableEnd{std::move(*head)};
}

std::optional<DurableEnd> EndFinder::Scan() {
  const std::optional<std::uint32_t> sequence = LastSequence(prefix_);
  if (!sequence) {
    return std::nullopt;
  }
  const TrailFile file(prefix_, *sequence, O_RDONLY);
  const std::string& trail_id = file.Header().trail_id;
  const std::uint64_t bytes = file.Size();
  const bool same_file = scanned_.trail_id == trail_id && scanned_.end.sequence == *sequence;
  if (!same_file || bytes != scanned_bytes_ || scanned_.fault) {
    const ScanResult scan = ScanFile(file, same_file ? scanned_.end.offset : file.FirstBlock());
    scanned_ = {{trail_id, {*sequence, scan.boundary}}, scan.fault};
    scanned_bytes_ = bytes;
  }
  return scanned_;
}

}  // namespace trailgate::trail
