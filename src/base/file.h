#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace trailgate {

// Owns a file descriptor of any kind.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int fd) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor();

  [[nodiscard]] int Get() const { return fd_; }

 private:
  int fd_ = -1;
};

// An open file. Failures are thrown as kIo, kNoSpace, or kNotFound for a missing path.
class File {
 public:
  // `flags` are those of open(2). A file that this creates is private to its owner.
  File(std::filesystem::path path, int flags);

  [[nodiscard]] const std::filesystem::path& Path() const { return path_; }
  [[nodiscard]] int Fd() const { return descriptor_.Get(); }
  [[nodiscard]] std::uint64_t Size() const;

  // Returns the bytes read, which are fewer than asked for only at the end of the file.
  [[nodiscard]] std::size_t ReadAt(std::uint64_t offset, std::span<char> into) const;

  void WriteAt(std::uint64_t offset, std::string_view bytes) const;
  void Write(std::string_view bytes) const;
  void Truncate(std::uint64_t size) const;

  // After a failure the unsynced bytes may be gone, even if a later call succeeds.
  void Sync() const;

  // Takes an exclusive lock that ends with this object or the process; false if another has it.
  [[nodiscard]] bool TryLock() const;

 private:
  std::filesystem::path path_;
  Descriptor descriptor_;
};

// Throws if that cannot be told, as in a folder that may not be searched.
[[nodiscard]] bool PathExists(const std::filesystem::path& path);

// The names of the folder's entries, sorted; none if it does not exist.
[[nodiscard]] std::vector<std::string> ListFolder(const std::filesystem::path& path);

// Refuses a file longer than `max_bytes` with kInvalidInput.
[[nodiscard]] std::string ReadWholeFile(const std::filesystem::path& path, std::size_t max_bytes);

// After a crash the path holds the old contents or the new, never a mixture.
void ReplaceFileDurably(const std::filesystem::path& path, std::string_view contents);

// Does nothing if it does not exist.
void RemoveFile(const std::filesystem::path& path);

// Creates the folder and its missing parents, durably and private to their owner.
void CreateFolders(const std::filesystem::path& path);

// Makes the creation, renaming or removal of the folder's entries durable.
void SyncFolder(const std::filesystem::path& path);

}  // namespace trailgate
