#include "trail/trail_files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <set>

#include "trail/durable_end.h"
#include "trail/recovery.h"

namespace trailgate {
namespace {

std::optional<TrailFileHeader> HeaderIfReadable(const std::filesystem::path& prefix,
                                                std::uint32_t sequence) {
  try {
    return trail::TrailFile(prefix, sequence, O_RDONLY).Header();
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

std::vector<std::filesystem::path> ListTrails(const std::filesystem::path& folder) {
  std::set<std::filesystem::path> prefixes;
  for (const std::string& name : ListFolder(folder)) {
    if (const std::optional<trail::FileName> parts = trail::SplitFileName(name)) {
      prefixes.insert(folder / parts->stem);
    }
  }
  return {prefixes.begin(), prefixes.end()};
}

std::vector<TrailFileInfo> ListTrailFiles(const std::filesystem::path& prefix) {
  std::vector<TrailFileInfo> files;
  for (const std::uint32_t sequence : trail::ListSequences(prefix)) {
    const std::filesystem::path path = trail::TrailFilePath(prefix, sequence);
    struct stat status = {};
    if (stat(path.c_str(), &status) == 0) {
      const auto modified = std::chrono::seconds(status.st_mtim.tv_sec) +
                            std::chrono::microseconds(status.st_mtim.tv_nsec / 1000);
      files.push_back({.sequence = sequence,
                       .path = path,
                       .bytes = static_cast<std::uint64_t>(status.st_size),
                       .modified = Timestamp(modified),
                       .header = HeaderIfReadable(prefix, sequence)});
    } else if (errno != ENOENT) {
      throw SystemError("examine", path.native());
    }
  }
  return files;
}

std::optional<TrailExtent> FindTrailExtent(const std::filesystem::path& prefix) {
  const std::optional<trail::DurableEnd> durable = trail::EndFinder(prefix).Find();
  if (!durable) {
    return std::nullopt;
  }
  const trail::TrailFile file(prefix, durable->end.sequence, O_RDONLY);
  trail::BlockWalker walker(file, file.FirstBlock());
  std::optional<trail::Block> last;
  while ((last ? last->End() : file.FirstBlock()) < durable->end.offset) {
    last = walker.Next();
    if (!last) {
      throw file.CutShort(durable->end.offset);
    }
  }
  return TrailExtent{.trail_id = durable->trail_id,
                     .writer_id = file.Header().writer_id,
                     .end = durable->end,
                     .source_position = trail::PositionAfter(file, last)};
}

std::vector<std::filesystem::path> RemoveTrailFilesBefore(const std::filesystem::path& prefix,
                                                          std::uint32_t sequence) {
  std::vector<std::filesystem::path> removed;
  const std::optional<trail::DurableEnd> durable = trail::EndFinder(prefix).Find();
  for (const std::uint32_t oldest : trail::ListSequences(prefix)) {
    if (!durable || oldest >= sequence || oldest >= durable->end.sequence) {
      break;
    }
    const std::filesystem::path path = trail::TrailFilePath(prefix, oldest);
    if (unlink(path.c_str()) == 0) {
      removed.push_back(path);
    } else if (errno != ENOENT) {
      throw SystemError("remove", path.native());
    }
  }
  return removed;
}

// The new file keeps the last one's writer and key, so that writer continues in it.
std::optional<std::uint32_t> RollOverTrail(const std::filesystem::path& prefix) {
  if (!trail::LastSequence(prefix)) {
    return std::nullopt;
  }
  const std::unique_ptr<TrailStore> store = OpenLocalStore(prefix);
  const std::optional<StoredEnd> end = store->Recover();
  if (!end) {
    return std::nullopt;
  }
  TrailFileHeader next = DecodeFileHeader(end->header);
  ++next.sequence;
  next.previous_file_bytes = end->file_bytes;
  next.source_position = end->source_position;
  store->StartFile(EncodeFileHeader(next));
  return next.sequence;
}

}  // namespace trailgate
