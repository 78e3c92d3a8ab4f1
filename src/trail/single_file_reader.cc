#include <fcntl.h>

#include <utility>

#include "trail/file_cursor.h"
#include "trail/trail_files.h"

namespace trailgate::trail {
namespace {

class SingleFileReader final : public TrailFileReader {
 public:
  SingleFileReader(const std::filesystem::path& path, KeyLookup keys)
      : context_{.keys = std::move(keys)}, cursor_(TrailFile(File(path, O_RDONLY)), context_) {}

  [[nodiscard]] const TrailFileHeader& Header() const override { return cursor_.Source().Header(); }

  [[nodiscard]] TrailPosition Start() const override {
    return {Header().sequence, cursor_.Source().FirstBlock()};
  }

  void Seek(std::uint64_t offset) override {
    cursor_.Seek(offset);
    failure_.reset();
  }

  bool Read(RecordBatch& batch) override {
    batch.Clear();
    if (!scan_) {
      scan_ = ScanFile(cursor_.Source(), cursor_.Source().FirstBlock());
    }
    try {
      while (!failure_ && batch.records.empty() && cursor_.Offset() < scan_->boundary) {
        cursor_.Read(scan_->boundary, batch);
      }
    } catch (const Error& error) {
      failure_ = error;
    }
    const std::optional<Error>& fault = failure_ ? failure_ : scan_->fault;
    if (fault && batch.records.empty()) {
      throw Error(*fault);
    }
    return !batch.records.empty();
  }

 private:
  ReadContext context_;
  FileCursor cursor_;
  std::optional<ScanResult> scan_;
  // Held back until the records before it have been returned.
  std::optional<Error> failure_;
};

}  // namespace
}  // namespace trailgate::trail

namespace trailgate {

std::unique_ptr<TrailFileReader> OpenTrailFile(const std::filesystem::path& path, KeyLookup keys) {
  return std::make_unique<trail::SingleFileReader>(path, std::move(keys));
}

}  // namespace trailgate
