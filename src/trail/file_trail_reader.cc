#include <fcntl.h>
#include <fmt/core.h>

#include <utility>

#include "base/stop.h"
#include "trail/change_watch.h"
#include "trail/durable_end.h"
#include "trail/file_cursor.h"
#include "trail/file_trail.h"
#include "trail/precedent.h"

namespace trailgate::trail {
namespace {

class FileTrailReader final : public TrailReader {
 public:
  FileTrailReader(std::filesystem::path prefix, ReadContext context)
      : prefix_(std::move(prefix)), end_finder_(prefix_), context_(std::move(context)) {}

  std::string TrailId() override {
    if (!Exists()) {
      FindEnd();
    }
    return durable_.trail_id;
  }

  void Seek(const TrailPosition& position) override {
    position_ = position;
    positioned_ = false;
    failure_.reset();
  }

  void Expect(const Precedent& precedent) override { expected_ = precedent; }

  bool Read(RecordBatch& batch) override {
    batch.Clear();
    if (!failure_) {
      try {
        Fill(batch);
      } catch (const Error& error) {
        failure_ = error;
      }
    }
    if (failure_ && batch.records.empty()) {
      throw Error(*failure_);
    }
    return !batch.records.empty();
  }

  [[nodiscard]] TrailPosition Position() const override { return position_; }

  [[nodiscard]] std::optional<std::string> KeyName() const override {
    return cursor_ ? cursor_->KeyName() : std::nullopt;
  }

  [[nodiscard]] std::optional<FileStart> StartOfFile() const override {
    return cursor_ ? std::optional(cursor_->Start()) : std::nullopt;
  }

  TrailPosition DurableEnd() override {
    FindEnd();
    return durable_.end;
  }

  void WaitForMore(Milliseconds timeout) override {
    ThrowIfStopRequested();
    if (!watch_) {
      watch_.emplace(HeadPath(prefix_));
    }
    watch_->Arm();
    if (!failure_ && !HasMore()) {
      watch_->Wait(timeout);
    }
  }

 private:
  [[nodiscard]] bool Exists() const { return !durable_.trail_id.empty(); }

  void FindEnd() {
    std::optional<trail::DurableEnd> found = end_finder_.Find();
    if (Exists() && !found) {
      throw MissingFile(prefix_, position_.sequence);
    }
    if (Exists() && found && found->trail_id != durable_.trail_id) {
      throw Error(ErrorCode::kGap,
                  fmt::format("trail {} was replaced while it was being read", prefix_.native()),
                  "restore its files; or add the group again and reload the target");
    }
    if (found) {
      durable_ = std::move(*found);
    }
  }

  [[nodiscard]] bool HasMore() {
    if (position_ >= durable_.end) {
      FindEnd();
    }
    return position_ < durable_.end;
  }

  void Fill(RecordBatch& batch) {
    if (!positioned_ && !FindPosition()) {
      return;
    }
    while (batch.records.empty() && HasMore()) {
      const bool finished = position_.sequence < durable_.end.sequence;
      const std::uint64_t limit = finished ? cursor_->Source().Size() : durable_.end.offset;
      if (position_.offset < limit) {
        cursor_->Read(limit, batch);
      } else {
        OpenNextFile();
      }
      position_ = {cursor_->Source().Header().sequence, cursor_->Offset()};
    }
    if (batch.records.empty() && durable_.fault) {
      throw Error(*durable_.fault);
    }
  }

  // Looks in the files and not at the head, which may lag behind a checkpoint after a power cut.
  [[nodiscard]] bool FindPosition() {
    if (TrailId().empty()) {
      if (position_ != TrailPosition()) {
        throw MissingFile(prefix_, position_.sequence);
      }
      return false;
    }
    if (!cursor_ || cursor_->Source().Header().sequence != position_.sequence) {
      StepOverPurgedFile();
      cursor_ = Open(position_.sequence);
    }
    cursor_->Seek(position_.offset);
    if (expected_.csn != 0 && expected_.position == position_) {
      CheckPrecedent(expected_, *cursor_,
                     [this](std::uint32_t sequence) { return Open(sequence); });
      expected_ = {};
    }
    position_.offset = cursor_->Offset();
    positioned_ = true;
    return true;
  }

  // The very end of a file is also the start of the next, so a reader there can do without it.
  void StepOverPurgedFile() {
    const std::uint32_t next = position_.sequence + 1;
    if (!PathExists(TrailFilePath(prefix_, position_.sequence)) &&
        PathExists(TrailFilePath(prefix_, next)) &&
        TrailFile(prefix_, next, O_RDONLY).Header().previous_file_bytes == position_.offset) {
      position_ = {.sequence = next};
    }
  }

  void OpenNextFile() {
    std::unique_ptr<FileCursor> next = Open(position_.sequence + 1);
    const std::uint64_t expected_bytes = next->Source().Header().previous_file_bytes;
    if (expected_bytes != position_.offset) {
      throw cursor_->Source().CutShort(expected_bytes);
    }
    cursor_ = std::move(next);
  }

  [[nodiscard]] std::unique_ptr<FileCursor> Open(std::uint32_t sequence) {
    TrailFile file(prefix_, sequence, O_RDONLY);
    file.ExpectTrail(durable_.trail_id);
    return std::make_unique<FileCursor>(std::move(file), context_);
  }

  std::filesystem::path prefix_;
  EndFinder end_finder_;
  trail::DurableEnd durable_;
  std::optional<ChangeWatch> watch_;
  ReadContext context_;
  TrailPosition position_;
  Precedent expected_;
  // Whether `cursor_` stands at `position_`.
  bool positioned_ = false;
  std::unique_ptr<FileCursor> cursor_;
  // Held back until the records before it have been returned.
  std::optional<Error> failure_;
};

}  // namespace
}  // namespace trailgate::trail

namespace trailgate {

std::unique_ptr<TrailReader> OpenFileTrailReader(std::filesystem::path prefix, KeyLookup keys,
                                                 LeaveEncoded leave_encoded) {
  return std::make_unique<trail::FileTrailReader>(
      std::move(prefix), trail::ReadContext{std::move(keys), std::move(leave_encoded)});
}

}  // namespace trailgate
