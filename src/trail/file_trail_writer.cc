#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <stdexcept>
#include <utility>

#include "base/random_id.h"
#include "trail/file_trail.h"
#include "trail/head_file.h"
#include "trail/record_encoder.h"
#include "trail/recovery.h"

namespace trailgate::trail {
namespace {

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

struct OpenFile {
  explicit OpenFile(TrailFile file) : blocks(std::move(file)) {}

  BlockWriter blocks;
  RecordEncoder records{blocks};
};

class FileTrailWriter final : public TrailWriter {
 public:
  explicit FileTrailWriter(FileTrailOptions options)
      : options_(std::move(options)), head_file_(LockHead(options_.prefix)) {}

  std::optional<TrailEnd> Recover() override {
    usable_ = false;
    in_transaction_ = false;
    file_.reset();
    const std::optional<LastFile> last = RecoverLastFile(options_.prefix);
    next_ = {.trail_id = last ? last->header.trail_id : RandomId(),
             .writer_id = options_.writer_id,
             .source_position = options_.first_position};
    if (last) {
      Publish({last->header.sequence, last->bytes});
      ContinueAfter(*last);
    }
    usable_ = true;
    return last ? std::optional(TrailEnd{last->header.writer_id, last->end_position})
                : std::nullopt;
  }

  void Append(const Record& record) override {
    Guarded([&] { std::visit([this](const auto& typed) { Add(typed); }, record); });
  }

  [[nodiscard]] TrailPosition Position() const override {
    if (!file_ || FileIsFull()) {
      return {.sequence = next_.sequence};
    }
    return {file_->blocks.Destination().Header().sequence, file_->blocks.LastBoundary()};
  }

  void Sync() override {
    Guarded([&] { SyncFile(); });
  }

 private:
  // A sync that follows a failed one may succeed without writing anything.
  void Guarded(const auto& action) {
    if (!std::exchange(usable_, false)) {
      throw Error(ErrorCode::kIo,
                  fmt::format("trail {} must be recovered first", options_.prefix.native()),
                  "start the Extract again");
    }
    action();
    usable_ = true;
  }

  template <typename Typed>
  void Add(const Typed& record) {
    constexpr bool kIsHeartbeat = std::is_same_v<Typed, HeartbeatRecord>;
    constexpr bool kStarts = kIsHeartbeat || std::is_same_v<Typed, BeginRecord>;
    constexpr bool kEnds = kIsHeartbeat || std::is_same_v<Typed, CommitRecord>;
    if (kStarts == in_transaction_) {
      throw std::logic_error("a record is out of place in its transaction");
    }
    if (kStarts && (!file_ || FileIsFull())) {
      StartFile();
    }
    file_->records.Add(record);
    in_transaction_ = !kEnds;
    if constexpr (kEnds) {
      next_.source_position.csn = record.csn;
      next_.source_position.token = record.resume_token;
    }
  }

  [[nodiscard]] bool FileIsFull() const {
    const BlockWriter& blocks = file_->blocks;
    return blocks.Size() >= options_.file_bytes &&
           blocks.Size() > blocks.Destination().FirstBlock();
  }

  // A file that holds records is never reopened, so that its schema ids need not be learnt again.
  // One that holds none is, so that a crash loop leaves no pile of them.
  void ContinueAfter(const LastFile& last) {
    next_.sequence = last.header.sequence + 1;
    if (last.header.writer_id != options_.writer_id) {
      return;
    }
    next_.source_position = last.end_position;
    if (!last.has_blocks) {
      Open(last.header.sequence);
    }
  }

  void StartFile() {
    SyncFile();
    next_.previous_file_bytes = next_.sequence == 0 ? 0 : published_.offset;
    CreateTrailFile(options_.prefix, next_);
    const std::uint32_t sequence = next_.sequence++;
    Open(sequence);
    // Readers take a trail without a head for a finished copy, so this precedes the first block.
    Publish({sequence, file_->blocks.Size()});
    head_file_.Sync();
  }

  void Open(std::uint32_t sequence) {
    file_ = std::make_unique<OpenFile>(TrailFile(options_.prefix, sequence, O_RDWR));
  }

  void SyncFile() {
    if (!file_) {
      return;
    }
    const TrailFile& file = file_->blocks.Destination();
    const TrailPosition end{file.Header().sequence, file_->blocks.FlushToBoundary()};
    if (end != published_) {
      file.Sync();
      ThrowIfRemoved(file);
      Publish(end);
    }
  }

  void Publish(const TrailPosition& end) {
    ThrowIfRemoved(head_file_);
    PublishHead(head_file_, {next_.trail_id, end});
    published_ = end;
  }

  FileTrailOptions options_;
  File head_file_;
  TrailPosition published_;
  // Null from Recover() until there is something to write.
  std::unique_ptr<OpenFile> file_;
  // The header of the next file, were it started now.
  FileHeader next_;
  bool in_transaction_ = false;
  bool usable_ = false;
};

}  // namespace
}  // namespace trailgate::trail

namespace trailgate {

std::unique_ptr<TrailWriter> OpenFileTrailWriter(FileTrailOptions options) {
  return std::make_unique<trail::FileTrailWriter>(std::move(options));
}

}  // namespace trailgate
