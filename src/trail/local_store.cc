#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <utility>

#include "trail/block.h"
#include "trail/head_file.h"
#include "trail/recovery.h"
#include "trail/recovery_guard.h"
#include "trail/trail_store.h"

namespace trailgate::trail {
namespace {

constexpr std::uint64_t kWriteBackBytes = std::uint64_t{8} << 20U;

File LockHead(const std::filesystem::path& prefix) {
  CreateFolders(prefix.parent_path());
  File head(HeadPath(prefix), O_RDWR | O_CREAT);
  if (!head.TryLock()) {
    throw Error(ErrorCode::kInUse,
                fmt::format("trail {} is being written by another process", prefix.native()),
                "stop that process, or give each Extract a trail of its own");
  }
  return head;
}

// Writes to a removed file succeed, and the source would discard the only other copy.
void ThrowIfRemoved(const File& file) {
  struct stat status = {};
  if (fstat(file.Fd(), &status) == 0 && status.st_nlink == 0) {
    throw Error(ErrorCode::kGap,
                fmt::format("{} was removed while it was being written", file.Path().native()),
                "restore it, and stop an Extract before touching its newest files");
  }
}

class LocalStore final : public TrailStore {
 public:
  explicit LocalStore(std::filesystem::path prefix)
      : prefix_(std::move(prefix)), head_file_(LockHead(prefix_)) {}

  std::optional<StoredEnd> Recover() override {
    std::optional<StoredEnd> end;
    guard_.Recover([&] {
      large_block_.reset();
      file_.reset();
      written_ = boundary_ = 0;
      end = RecoverLastFile(prefix_);
      if (end) {
        Open(DecodeFileHeader(end->header).sequence);
      }
    });
    return end;
  }

  void StartFile(std::string_view header) override {
    guard_.Run([&] {
      const std::uint32_t sequence = CheckHeader(header);
      SyncFile();
      ReplaceFileDurably(TrailFilePath(prefix_, sequence), header);
      Open(sequence);
    });
  }

  void Append(std::string_view bytes) override {
    guard_.Run([&] {
      const bool ends_at_boundary = CheckBlock(bytes);
      file_->WriteAt(written_, bytes);
      written_ += bytes.size();
      if (ends_at_boundary) {
        boundary_ = written_;
      }
      StartWriteBack();
    });
  }

  void Sync() override {
    guard_.Run([&] { SyncFile(); });
  }

 private:
  [[nodiscard]] Error Refusal(std::string_view what) const {
    return {ErrorCode::kDamaged, fmt::format("trail {} was given {}", prefix_.native(), what),
            "start its Extract again; if this returns, check the memory and the network"};
  }

  // Returns the file's number.
  [[nodiscard]] std::uint32_t CheckHeader(std::string_view bytes) const {
    TrailFileHeader header;
    try {
      header = DecodeFileHeader(bytes);
    } catch (const Error& error) {
      throw error.Code() == ErrorCode::kDamaged ? Refusal("a malformed file header") : error;
    }
    if (written_ != boundary_) {
      throw Refusal("a new file inside a transaction");
    }
    const bool follows = file_ ? header.trail_id == file_->Header().trail_id &&
                                     header.sequence == file_->Header().sequence + 1
                               : header.sequence == 0;
    if (!follows || header.previous_file_bytes != written_) {
      throw Refusal(fmt::format("a file {} that does not follow its last", header.sequence));
    }
    return header.sequence;
  }

  // Returns whether it ends at a boundary. The first pieces of a large block are written on trust,
  // which is safe since no boundary can follow until the last has been verified.
  [[nodiscard]] bool CheckBlock(std::string_view bytes) {
    try {
      if (file_ && !large_block_ && bytes.size() > kBlockHeaderBytes) {
        const Block block = ParseBlock(*file_, written_, bytes);
        if (block.size == bytes.size()) {
          return PositionAtEndOf(block, VerifiedPayload(*file_, block, bytes)).has_value();
        }
        if (bytes.size() == kBlockBytes && !block.Has(kEndsAtBoundary)) {
          large_block_.emplace(*file_, block);
        }
      }
      if (large_block_) {
        if (large_block_->Add(bytes)) {
          large_block_.reset();
        }
        return false;
      }
    } catch (const Error& error) {
      if (error.Code() != ErrorCode::kDamaged) {
        throw;
      }
    }
    throw Refusal("a block that is malformed or out of order");
  }

  // The file is durable, and ends at a boundary.
  void Open(std::uint32_t sequence) {
    file_ = std::make_unique<TrailFile>(prefix_, sequence, O_RDWR);
    written_ = boundary_ = written_back_ = file_->Size();
    // Readers take a trail without a head for a finished copy, so this precedes the next block.
    Publish();
    head_file_.Sync();
  }

  // Only a head start for the sync that follows, which reports any failure.
  void StartWriteBack() {
    if (written_ - written_back_ >= kWriteBackBytes) {
      sync_file_range(file_->Fd(), static_cast<off_t>(written_back_),
                      static_cast<off_t>(written_ - written_back_), SYNC_FILE_RANGE_WRITE);
      written_back_ = written_;
    }
  }

  void SyncFile() {
    if (file_ && boundary_ != published_) {
      file_->Sync();
      ThrowIfRemoved(*file_);
      Publish();
    }
  }

  void Publish() {
    ThrowIfRemoved(head_file_);
    PublishHead(head_file_, {file_->Header().trail_id, {file_->Header().sequence, boundary_}});
    published_ = boundary_;
  }

  std::filesystem::path prefix_;
  File head_file_;
  RecoveryGuard guard_;
  // Null while the trail has no files.
  std::unique_ptr<TrailFile> file_;
  // Set between the first piece of a block and its last.
  std::optional<PiecewiseVerifier> large_block_;
  // Offsets in that file.
  std::uint64_t written_ = 0;
  std::uint64_t written_back_ = 0;
  std::uint64_t boundary_ = 0;
  std::uint64_t published_ = 0;
};

}  // namespace
}  // namespace trailgate::trail

namespace trailgate {

std::unique_ptr<TrailStore> OpenLocalStore(std::filesystem::path prefix) {
  return std::make_unique<trail::LocalStore>(std::move(prefix));
}

}  // namespace trailgate
