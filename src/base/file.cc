#include "base/file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <ranges>
#include <vector>

#include "base/error.h"

namespace trailgate {

Descriptor::~Descriptor() {
  if (fd_ >= 0) {
    close(fd_);
  }
}

File::File(std::filesystem::path path, int flags)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), flags | O_CLOEXEC, 0600)) {
  if (Fd() < 0) {
    throw SystemError("open", path_.native());
  }
}

std::uint64_t File::Size() const {
  struct stat status = {};
  if (fstat(Fd(), &status) != 0) {
    throw SystemError("examine", path_.native());
  }
  return static_cast<std::uint64_t>(status.st_size);
}

std::size_t File::ReadAt(std::uint64_t offset, std::span<char> into) const {
  std::size_t total = 0;
  while (total < into.size()) {
    const ssize_t count =
        pread(Fd(), into.data() + total, into.size() - total, static_cast<off_t>(offset + total));
    if (count < 0) {
      throw SystemError("read", path_.native());
    }
    if (count == 0) {
      break;
    }
    total += static_cast<std::size_t>(count);
  }
  return total;
}

void File::WriteAt(std::uint64_t offset, std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = pwrite(Fd(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count < 0) {
      throw SystemError("write", path_.native());
    }
    bytes.remove_prefix(static_cast<std::size_t>(count));
    offset += static_cast<std::uint64_t>(count);
  }
}

void File::Write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = write(Fd(), bytes.data(), bytes.size());
    if (count < 0) {
      throw SystemError("write", path_.native());
    }
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

void File::Truncate(std::uint64_t size) const {
  if (ftruncate(Fd(), static_cast<off_t>(size)) != 0) {
    throw SystemError("truncate", path_.native());
  }
}

void File::Sync() const {
  if (fdatasync(Fd()) != 0) {
    throw SystemError("sync", path_.native());
  }
}

bool File::TryLock() const {
  if (flock(Fd(), LOCK_EX | LOCK_NB) == 0) {
    return true;
  }
  if (errno != EWOULDBLOCK) {
    throw SystemError("lock", path_.native());
  }
  return false;
}

bool PathExists(const std::filesystem::path& path) {
  if (access(path.c_str(), F_OK) == 0) {
    return true;
  }
  if (errno != ENOENT) {
    throw SystemError("examine", path.native());
  }
  return false;
}

std::vector<std::string> ListFolder(const std::filesystem::path& path) {
  std::vector<std::string> names;
  std::error_code failure;
  for (std::filesystem::directory_iterator entry(path.empty() ? "." : path, failure);
       !failure && entry != std::filesystem::directory_iterator(); entry.increment(failure)) {
    names.push_back(entry->path().filename());
  }
  if (failure && failure != std::errc::no_such_file_or_directory) {
    errno = failure.value();
    throw SystemError("list", path.native());
  }
  std::ranges::sort(names);
  return names;
}

std::string ReadWholeFile(const std::filesystem::path& path, std::size_t max_bytes) {
  const File file(path, O_RDONLY);
  const std::uint64_t size = file.Size();
  if (size > max_bytes) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("{} has {} bytes; the limit is {}", path.native(), size, max_bytes),
                "check that this is the right file");
  }
  std::string contents(size, '\0');
  contents.resize(file.ReadAt(0, contents));
  return contents;
}

void ReplaceFileDurably(const std::filesystem::path& path, std::string_view contents) {
  const File draft(path.native() + ".new", O_WRONLY | O_CREAT | O_TRUNC);
  draft.Write(contents);
  draft.Sync();
  if (std::rename(draft.Path().c_str(), path.c_str()) != 0) {
    throw SystemError("replace", path.native());
  }
  SyncFolder(path.parent_path());
}

void RemoveFile(const std::filesystem::path& path) {
  if (unlink(path.c_str()) != 0 && errno != ENOENT) {
    throw SystemError("remove", path.native());
  }
}

void CreateFolders(const std::filesystem::path& path) {
  std::vector<std::filesystem::path> missing;
  std::filesystem::path found = path;
  for (; !found.empty() && access(found.c_str(), F_OK) != 0; found = found.parent_path()) {
    missing.push_back(found);
  }
  // Whoever made it may have died before the sync, and then has put nothing in it.
  std::error_code unreadable;
  if (std::filesystem::is_empty(found, unreadable) && access((found / "..").c_str(), R_OK) == 0) {
    SyncFolder(found / "..");
  }
  for (const std::filesystem::path& folder : std::views::reverse(missing)) {
    if (mkdir(folder.c_str(), 0700) != 0 && errno != EEXIST) {
      throw SystemError("create", folder.native());
    }
    SyncFolder(folder.parent_path());
  }
}

void SyncFolder(const std::filesystem::path& path) {
  const File folder(path.empty() ? "." : path, O_RDONLY | O_DIRECTORY);
  if (fsync(folder.Fd()) != 0) {
    throw SystemError("sync", path.native());
  }
}

}  // namespace trailgate
