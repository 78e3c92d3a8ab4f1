#include <fmt/core.h>

#include <utility>

#include "base/stop.h"
#include "connectors/kafka/trail/download.h"
#include "connectors/kafka/trail/kafka_trail.h"
#include "trail/precedent.h"

namespace trailgate::kafka {
namespace {

class TopicReader final : public TrailReader {
 public:
  TopicReader(Url url, trail::ReadContext context)
      : url_(std::move(url)), context_(std::move(context)) {}

  // Once it is reading, the first file to arrive will tell.
  std::string TrailId() override {
    if (trail_id_.empty() && !positioned_) {
      FindEnd();
    }
    return trail_id_;
  }

  void Seek(const TrailPosition& position) override {
    position_ = position;
    positioned_ = false;
    failure_.reset();
  }

  void Expect(const Precedent& precedent) override { expected_ = precedent; }

  bool Read(RecordBatch& batch) override {
    batch.Clear();
    Attempt([&] { Fill(batch); });
    if (failure_ && batch.records.empty()) {
      throw Error(*failure_);
    }
    return !batch.records.empty();
  }

  [[nodiscard]] TrailPosition Position() const override { return position_; }

  [[nodiscard]] std::optional<std::string> KeyName() const override {
    return Cursor() != nullptr ? Cursor()->KeyName() : std::nullopt;
  }

  [[nodiscard]] std::optional<FileStart> StartOfFile() const override {
    return Cursor() != nullptr ? std::optional(Cursor()->Start()) : std::nullopt;
  }

  TrailPosition DurableEnd() override {
    const TrailPosition end = FindEnd();
    // From now on, Read() must not say that the trail ends before this.
    if (download_) {
      download_->Source().Offsets();
    }
    return end;
  }

  void WaitForMore(Milliseconds timeout) override {
    ThrowIfStopRequested();
    if (positioned_ && is_drained_) {
      Attempt([&] { download_->Source().Wait(timeout); });
    }
  }

 private:
  [[nodiscard]] trail::FileCursor* Cursor() const {
    return download_ ? download_->Cursor() : nullptr;
  }

  // A failure is for Read() to throw, until the next Seek().
  void Attempt(const auto& work) {
    try {
      if (!failure_) {
        work();
      }
    } catch (const Error& error) {
      failure_ = error;
      is_broken_ = true;
    }
  }

  TrailPosition FindEnd() {
    const TrailExtent extent = FindTopicExtent(url_).value_or(TrailExtent());
    NoteTrail(extent.trail_id);
    return extent.end;
  }

  void NoteTrail(const std::string& trail_id) {
    if (!trail_id_.empty() && trail_id != trail_id_) {
      throw TopicGap(url_, "was made anew while it was being read");
    }
    trail_id_ = trail_id;
  }

  void Fill(RecordBatch& batch) {
    if (!positioned_) {
      FindPosition();
    }
    is_drained_ = false;
    while (batch.records.empty() && !is_drained_) {
      if (Cursor() != nullptr && Cursor()->Offset() < download_->Limit()) {
        Cursor()->Read(download_->Limit(), batch);
      } else {
        is_drained_ = !download_->Extend() && !download_->EnterNextFile();
      }
      NotePosition();
    }
  }

  void NotePosition() {
    if (const trail::FileCursor* const cursor = Cursor()) {
      NoteTrail(cursor->Source().Header().trail_id);
      position_ = {cursor->Source().Header().sequence, cursor->Offset()};
    }
  }

  void FindPosition() {
    if (std::exchange(is_broken_, false) || !download_) {
      download_.reset();
      download_ = std::make_unique<Download>(url_, context_);
    }
    if (Cursor() == nullptr || Cursor()->Source().Header().sequence != position_.sequence) {
      OpenFile();
    }
    if (trail::FileCursor* const cursor = Cursor()) {
      NoteTrail(cursor->Source().Header().trail_id);
      while (download_->Limit() < position_.offset) {
        if (!download_->Extend()) {
          throw Unreached();
        }
      }
      cursor->Seek(position_.offset);
      CheckPrecedent(*cursor);
    }
    positioned_ = true;
  }

  void OpenFile() {
    try {
      if (!download_->Open(position_.sequence) && position_ != TrailPosition()) {
        throw Unreached();
      }
    } catch (const Error& error) {
      if (error.Code() != ErrorCode::kGap || !StepOverLostFile()) {
        throw;
      }
    }
  }

  // The very end of a file is also the start of the next, so a reader there can do without it.
  bool StepOverLostFile() try {
    const std::uint32_t next = position_.sequence + 1;
    if (!download_->Open(next) ||
        Cursor()->Source().Header().previous_file_bytes != position_.offset) {
      return false;
    }
    position_ = {.sequence = next};
    return true;
  } catch (const Error& error) {
    if (error.Code() != ErrorCode::kGap) {
      throw;
    }
    return false;
  }

  // Earlier files are not fetched for this.
  void CheckPrecedent(trail::FileCursor& cursor) {
    if (expected_.csn != 0 && expected_.position == position_) {
      trail::CheckPrecedent(
          expected_, cursor,
          [this](std::uint32_t) -> std::unique_ptr<trail::FileCursor> { throw Unreached(); });
      expected_ = {};
    }
  }

  [[nodiscard]] Error Unreached() const {
    return TopicGap(url_, fmt::format("has nothing at file {}, RBA {}: it was made anew, or has "
                                      "lost its last messages",
                                      position_.sequence, position_.offset));
  }

  Url url_;
  trail::ReadContext context_;
  std::unique_ptr<Download> download_;
  std::string trail_id_;
  TrailPosition position_;
  Precedent expected_;
  // Whether the cursor stands at `position_`, or waits there for the first file.
  bool positioned_ = false;
  bool is_drained_ = false;
  // `download_` has failed, and must be replaced.
  bool is_broken_ = false;
  std::optional<Error> failure_;
};

}  // namespace

std::unique_ptr<TrailReader> OpenTopicReader(Url url, KeyLookup keys, LeaveEncoded leave_encoded) {
  return std::make_unique<TopicReader>(
      std::move(url), trail::ReadContext{std::move(keys), std::move(leave_encoded)});
}

}  // namespace trailgate::kafka
