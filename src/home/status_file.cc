#include "home/status_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <bit>
#include <cerrno>

#include "base/error.h"
#include "base/file.h"
#include "home/layout.h"
#include "home/status_record.h"

namespace trailgate {
namespace {

// Each copy is in a page of its own. After the first comes the number of the dismissed run.
constexpr std::array<std::uint64_t, 2> kCopyOffsets = {0, 4096};
constexpr std::uint64_t kDismissalOffset = kStatusRecordBytes;
constexpr std::size_t kStatusFileBytes = kCopyOffsets[1] + kStatusRecordBytes;
// A slow reader can meet the writer in both copies.
constexpr int kStatusReadAttempts = 3;

using RunBytes = std::array<char, sizeof(std::uint32_t)>;

struct flock LockOfRun(std::uint32_t run) {
  return {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = run, .l_len = 1};
}

bool IsRunAlive(const File& file, std::uint32_t run) {
  struct flock lock = LockOfRun(run);
  if (fcntl(file.Fd(), F_OFD_GETLK, &lock) != 0) {
    throw SystemError("test the lock on", file.Path().native());
  }
  return lock.l_type != F_UNLCK;
}

Status ReadEitherCopy(const File& file) {
  std::array<char, kStatusFileBytes> buffer = {};
  for (int attempt = 0; attempt < kStatusReadAttempts; ++attempt) {
    const std::size_t size = file.ReadAt(0, buffer);
    const std::string_view bytes(buffer.data(), buffer.size());
    for (const std::uint64_t offset : kCopyOffsets) {
      std::optional<Status> status = DecodeStatus(bytes.substr(offset, kStatusRecordBytes));
      if (status && size == buffer.size()) {
        const auto run = std::bit_cast<RunBytes>(status->run);
        status->dismissed = bytes.substr(kDismissalOffset).starts_with({run.data(), run.size()});
        return *std::move(status);
      }
    }
  }
  throw Error(ErrorCode::kDamaged, fmt::format("{} is damaged", file.Path().native()));
}

Status ReadAndTest(const File& file) {
  Status status = ReadEitherCopy(file);
  while (IsAlive(status) && !IsRunAlive(file, status.run)) {
    // It may have ended properly between the reading and the test.
    const std::uint32_t ended = status.run;
    status = ReadEitherCopy(file);
    if (IsAlive(status) && status.run == ended) {
      status.state = RunState::kAbended;
      status.detail = fmt::format("process {} was killed{}", status.pid,
                                  status.dismissed ? "" : ", or crashed");
    }
  }
  return status;
}

// Returns the status, after making a whole file if there is no usable one.
Status PrepareStatus(const Group& group) {
  Status status = ReadStatus(group.name);
  if (status.group_id == group.id && !group.id.empty()) {
    return status;
  }
  // With the status unreadable, nobody knows how much of the trail is needed.
  const bool unreadable = status.group_id.empty() && status.state == RunState::kAbended;
  const TrailPosition position = unreadable ? TrailPosition() : group.first_read;
  status = {.group_id = group.id,
            .run = status.run,
            .progress = {.read = position, .needed_from = position}};
  std::string contents(kStatusFileBytes, '\0');
  for (const std::uint64_t offset : kCopyOffsets) {
    contents.replace(offset, kStatusRecordBytes, EncodeStatus(status));
  }
  ReplaceFileDurably(WithFolder(StatusPath(group.name)), contents);
  return status;
}

}  // namespace

std::filesystem::path StatusPath(std::string_view name) {
  return GroupPath(kGroupFolder, name, ".cps");
}

Status ReadStatus(std::string_view name) {
  std::filesystem::path path = StatusPath(name);
  try {
    // Asking first spares a group that has never run the cost of an exception.
    return PathExists(path) ? ReadAndTest(File(std::move(path), O_RDONLY)) : Status();
  } catch (const Error& error) {
    return {.state = RunState::kAbended,
            .detail = fmt::format("its state is unknown until it is started: {}", error.Cause()),
            .dismissed = true};
  }
}

void DismissRun(std::string_view name, std::uint32_t run) {
  if (run == 0) {
    return;
  }
  const File file(StatusPath(name), O_WRONLY);
  const auto bytes = std::bit_cast<RunBytes>(run);
  file.WriteAt(kDismissalOffset, {bytes.data(), bytes.size()});
  file.Sync();
}

void RemoveStatus(std::string_view name) {
  RemoveFile(StatusPath(name));
}

StatusWriter::StatusWriter(const Group& group)
    : found_(PrepareStatus(group)),
      file_(StatusPath(group.name), O_RDWR),
      needed_from_(found_.progress.needed_from),
      state_(found_.state) {}

Status StatusWriter::BeginRun() {
  Status status = found_;
  if (found_.started != Timestamp()) {
    status.history.insert(status.history.begin(),
                          {found_.started, found_.published, found_.progress.csn, found_.state});
  }
  ++status.run;
  status.state = RunState::kStarting;
  status.passed_start = false;
  status.pid = getpid();
  status.started = status.published = Now();
  if (status.first_started == Timestamp()) {
    status.first_started = status.started;
  }
  status.activity = Activity::kWorking;
  status.detail.clear();
  status.dismissed = false;

  struct flock lock = LockOfRun(status.run);
  if (fcntl(file_.Fd(), F_OFD_SETLK, &lock) != 0) {
    throw SystemError("lock", file_.Path().native());
  }
  Write(status);
  return status;
}

void StatusWriter::Write(const Status& status) {
  const std::string record = EncodeStatus(status);
  for (const std::uint64_t offset : kCopyOffsets) {
    file_.WriteAt(offset, record);
  }
  // Manager would undo a stop, or a start after one, that a power cut had lost.
  const bool starts_or_stops =
      (status.state == RunState::kStopped) != (state_ == RunState::kStopped);
  if (starts_or_stops || status.progress.needed_from < needed_from_) {
    file_.Sync();
  }
  needed_from_ = status.progress.needed_from;
  state_ = status.state;
}

}  // namespace trailgate
