#include "trail/load_file.h"

#include <fcntl.h>
#include <fmt/core.h>

#include "base/file.h"
#include "base/random_id.h"
#include "trail/head_file.h"
#include "trail/trail_file.h"
#include "trail/trail_files.h"

namespace trailgate {
namespace {

constexpr std::string_view kLoadWriterPrefix = "load-";

std::filesystem::path AppliedMarkPath(const std::filesystem::path& prefix) {
  return prefix.native() + ".applied";
}

// The oldest file goes first, so that what a crash leaves cannot be read as a whole.
void RemoveLoads(const std::filesystem::path& prefix, const File& locked_head) {
  RemoveFile(AppliedMarkPath(prefix));
  locked_head.Truncate(0);
  locked_head.Sync();
  for (const std::uint32_t sequence : trail::ListSequences(prefix)) {
    RemoveFile(trail::TrailFilePath(prefix, sequence));
  }
  SyncFolder(prefix.parent_path());
}

void RequireOnlyLoads(const std::filesystem::path& prefix,
                      const std::vector<TrailFileInfo>& files) {
  for (const TrailFileInfo& file : files) {
    if (!file.header || !file.header->writer_id.starts_with(kLoadWriterPrefix)) {
      throw Error(
          ErrorCode::kInvalidInput,
          fmt::format("{} was not written by a load, and is left as it is", file.path.native()),
          fmt::format("give the load a name other than {}", prefix.native()));
    }
  }
}

// Readers judge a file by its last load, so only the same Extract may follow an unfinished one.
void RequireOwnUnfinishedLoad(const std::filesystem::path& prefix, std::string_view extract) {
  const std::string writer_id = FindTrailExtent(prefix).value_or(TrailExtent()).writer_id;
  const std::string writer = writer_id.substr(writer_id.rfind(':') + 1);
  if (writer != extract) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("the load of {} in {} is not finished", writer, prefix.native()),
                fmt::format("run {} again first, or start the file afresh with PURGE", writer));
  }
}

}  // namespace

std::string NewLoadWriterId(std::string_view extract) {
  return fmt::format("{}{}:{}", kLoadWriterPrefix, RandomId(), extract);
}

LoadFileState ExamineLoadFile(const std::filesystem::path& prefix) {
  const std::optional<std::uint32_t> last = trail::LastSequence(prefix);
  if (!last) {
    return LoadFileState::kMissing;
  }
  const trail::TrailFile file(prefix, *last, O_RDONLY);
  if (!file.Header().writer_id.starts_with(kLoadWriterPrefix)) {
    return LoadFileState::kNotALoad;
  }
  const TrailExtent extent = FindTrailExtent(prefix).value_or(TrailExtent());
  return extent.end.sequence == *last && extent.source_position.csn != 0
             ? LoadFileState::kWhole
             : LoadFileState::kUnfinished;
}

bool HasWriter(const std::filesystem::path& prefix) {
  const std::filesystem::path head = trail::HeadPath(prefix);
  return PathExists(head) && !File(head, O_RDONLY).TryLock();
}

void MakeRoomForLoad(const std::filesystem::path& prefix, LoadOutput::Existing existing,
                     std::string_view extract) {
  using enum LoadOutput::Existing;
  const std::vector<TrailFileInfo> files = ListTrailFiles(prefix);
  RequireOnlyLoads(prefix, files);
  CreateFolders(prefix.parent_path());
  const File head(trail::HeadPath(prefix), O_RDWR | O_CREAT);
  if (!head.TryLock()) {
    throw Error(ErrorCode::kInUse,
                fmt::format("{} is being written by another process", prefix.native()),
                "stop that process, or give each load a file of its own");
  }
  if (existing == kRefuse &&
      (files.size() > 1 || ExamineLoadFile(prefix) == LoadFileState::kWhole)) {
    throw Error(ErrorCode::kInvalidInput, fmt::format("{} holds a load already", prefix.native()),
                "write PURGE after its name to replace that load, or APPEND to add to it");
  }
  if (existing == kAppend && ExamineLoadFile(prefix) == LoadFileState::kUnfinished) {
    RequireOwnUnfinishedLoad(prefix, extract);
  }
  if (existing != kAppend || files.empty()) {
    RemoveLoads(prefix, head);
  }
}

void MarkSpoolApplied(const std::filesystem::path& prefix) {
  const File mark(AppliedMarkPath(prefix), O_WRONLY | O_CREAT);
}

bool IsSpoolApplied(const std::filesystem::path& prefix) {
  return PathExists(AppliedMarkPath(prefix));
}

void RemoveSpool(const std::filesystem::path& prefix) {
  if (!PathExists(trail::HeadPath(prefix))) {
    return;
  }
  const File head(trail::HeadPath(prefix), O_RDWR);
  if (head.TryLock()) {
    RemoveLoads(prefix, head);
    RemoveFile(head.Path());
  }
}

}  // namespace trailgate
