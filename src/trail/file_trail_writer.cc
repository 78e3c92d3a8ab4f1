#include <stdexcept>
#include <utility>

#include "base/random_id.h"
#include "trail/file_trail.h"
#include "trail/record_encoder.h"
#include "trail/recovery_guard.h"

namespace trailgate::trail {
namespace {

class FileTrailWriter final : public TrailWriter {
 public:
  FileTrailWriter(FileTrailOptions options, std::unique_ptr<TrailStore> store)
      : options_(std::move(options)), store_(std::move(store)) {}

  std::optional<TrailEnd> Recover() override {
    std::optional<TrailEnd> end;
    guard_.Recover([&] {
      in_transaction_ = false;
      file_.reset();
      next_ = {.trail_id = RandomId(),
               .writer_id = options_.writer_id,
               .source_position = options_.first_position};
      if (const std::optional<StoredEnd> stored = store_->Recover()) {
        end = ContinueAfter(*stored);
      }
    });
    return end;
  }

  void Append(const Record& record) override {
    guard_.Run([&] { std::visit([this](const auto& typed) { Add(typed); }, record); });
  }

  void Append(const RowRecord& row) override {
    guard_.Run([&] { Add(row); });
  }

  [[nodiscard]] TrailPosition Position() const override {
    if (NeedsNewFile()) {
      return {.sequence = next_.sequence};
    }
    return {next_.sequence - 1, file_->blocks.LastBoundary()};
  }

  void Sync() override {
    guard_.Run([&] {
      if (file_) {
        file_->blocks.FlushToBoundary();
        store_->Sync();
        rolls_over_ = rolls_over_ || (too_old_ && too_old_->Passed());
      }
    });
  }

  void RollOver() override { rolls_over_ = true; }

  void UseKey(const std::optional<std::string>& key_name) override {
    if (key_name == key_name_) {
      return;
    }
    secret_ = key_name ? options_.keys(*key_name) : std::string();
    key_name_ = key_name;
    rolls_over_ = rolls_over_ || file_ != nullptr;
  }

 private:
  struct OpenFile {
    explicit OpenFile(BlockWriter writer) : blocks(std::move(writer)) {}

    BlockWriter blocks;
    RecordEncoder records{blocks};
  };

  template <typename Typed>
  void Add(const Typed& record) {
    constexpr bool kIsHeartbeat = std::is_same_v<Typed, HeartbeatRecord>;
    constexpr bool kStarts = kIsHeartbeat || std::is_same_v<Typed, BeginRecord>;
    constexpr bool kEnds = kIsHeartbeat || std::is_same_v<Typed, CommitRecord>;
    if (kStarts == in_transaction_) {
      throw std::logic_error("a record is out of place in its transaction");
    }
    if (kStarts && NeedsNewFile()) {
      StartFile();
    }
    file_->records.Add(record);
    in_transaction_ = !kEnds;
    if constexpr (kEnds) {
      next_.source_position.csn = record.csn;
      next_.source_position.token = record.resume_token;
    }
  }

  [[nodiscard]] bool NeedsNewFile() const {
    return !file_ || rolls_over_ ||
           (file_->blocks.HasRecords() && file_->blocks.Size() >= options_.file_bytes);
  }

  // A file that describes tables is never continued, so that its schema ids need not be learnt
  // again. Any other is, so that a crash loop leaves no pile of files.
  TrailEnd ContinueAfter(const StoredEnd& stored) {
    const TrailFileHeader last = DecodeFileHeader(stored.header);
    next_.trail_id = last.trail_id;
    next_.sequence = last.sequence + 1;
    next_.previous_file_bytes = stored.file_bytes;
    const bool is_ours = last.writer_id == options_.writer_id;
    if (is_ours || (options_.takes_over && options_.takes_over(stored.source_position))) {
      next_.source_position = stored.source_position;
    }
    if (is_ours && !stored.describes_tables && HasOurKey(last)) {
      Open(stored.header, stored.file_bytes);
    }
    return {last.writer_id, stored.source_position};
  }

  [[nodiscard]] bool HasOurKey(const TrailFileHeader& header) const {
    if (!header.encryption) {
      return !key_name_;
    }
    return header.encryption->key_name == key_name_ && Fits(*header.encryption, secret_);
  }

  void StartFile() {
    if (file_) {
      next_.previous_file_bytes = file_->blocks.FlushToBoundary();
    }
    next_.encryption = key_name_ ? std::optional(NewEncryption(*key_name_, secret_)) : std::nullopt;
    const std::string header = EncodeFileHeader(next_);
    store_->StartFile(header);
    ++next_.sequence;
    rolls_over_ = false;
    Open(header, header.size());
  }

  void Open(std::string_view header, std::uint64_t file_bytes) {
    file_ = std::make_unique<OpenFile>(BlockWriter(*store_, header, file_bytes, secret_));
    if (options_.file_age) {
      too_old_.emplace(*options_.file_age);
    }
  }

  FileTrailOptions options_;
  std::unique_ptr<TrailStore> store_;
  RecoveryGuard guard_;
  std::optional<std::string> key_name_;
  std::string secret_;
  // Null from Recover() until there is something to write.
  std::unique_ptr<OpenFile> file_;
  // The header of the next file, were it started now.
  TrailFileHeader next_;
  std::optional<Deadline> too_old_;
  bool in_transaction_ = false;
  bool rolls_over_ = false;
};

}  // namespace
}  // namespace trailgate::trail

namespace trailgate {

std::unique_ptr<TrailWriter> OpenFileTrailWriter(FileTrailOptions options,
                                                 std::unique_ptr<TrailStore> store) {
  if (!store) {
    store = OpenLocalStore(options.prefix);
  }
  return std::make_unique<trail::FileTrailWriter>(std::move(options), std::move(store));
}

}  // namespace trailgate
