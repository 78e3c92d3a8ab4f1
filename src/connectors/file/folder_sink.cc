// Lines are added to a hidden draft, and the saved state says how much of it is committed. A file
// gets its visible name only after the state has moved on to the next. So whatever a crash leaves
// can be put right: drafts before the state's are renamed, and all after its end is cut off.

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <utility>

#include "base/file.h"
#include "base/text.h"
#include "connectors/file/lines.h"
#include "connectors/file/sinks.h"

namespace trailgate::files {
namespace {

// One Replicat's files in a folder, while its state is locked.
class FileSeries {
 public:
  FileSeries(const FolderSettings& settings, publish::SavedState& state)
      : settings_(settings),
        state_(state),
        progress_(state.Reached()),
        prefix_(LowerCase(state.Key().group_name) + '-') {}

  // An earlier group of the same name may have left files, or the number of its last.
  void StartAfterOthers() {
    for (std::string name : ListFolder(settings_.path)) {
      if (name.starts_with('.') && name.ends_with(".last")) {
        name.erase(0, 1);
      }
      std::uint64_t number = 0;
      if (name.starts_with(prefix_)) {
        std::from_chars(name.data() + prefix_.size(), name.data() + name.size(), number);
      }
      progress_.file_number = std::max(progress_.file_number, number + 1);
    }
  }

  // Readers may have moved the files to where one of the same name would replace them.
  void LeaveLastNumber() const {
    const std::uint64_t last = progress_.file_number - (HasLines() ? 0 : 1);
    if (last > 0 && PathExists(settings_.path)) {
      const File mark(settings_.path / fmt::format(".{}{:09}.last", prefix_, last),
                      O_WRONLY | O_CREAT);
      SyncFolder(settings_.path);
    }
  }

  void Recover() const {
    // If a power cut took the state back, it would look for this draft under its hidden name.
    if (progress_.file_number > 0 && PathExists(DraftPath(progress_.file_number - 1))) {
      publish::SavedState::SyncEarlierSaves();
    }
    NameFinished();
    const std::uint64_t first_unused = progress_.file_number + (progress_.file_bytes > 0 ? 1 : 0);
    std::uint64_t end = first_unused;
    while (PathExists(DraftPath(end))) {
      ++end;
    }
    while (end > first_unused) {
      RemoveFile(DraftPath(--end));
    }
  }

  void Append(std::string_view lines) {
    while (!lines.empty()) {
      const std::uint64_t room =
          settings_.roll_bytes - std::min(settings_.roll_bytes - 1, progress_.file_bytes);
      const std::size_t size = std::min(lines.find('\n', room - 1), lines.size() - 1) + 1;
      Draft().WriteAt(progress_.file_bytes, lines.substr(0, size));
      lines.remove_prefix(size);
      progress_.file_bytes += size;
      if (progress_.file_bytes >= settings_.roll_bytes) {
        Finish();
      }
    }
  }

  [[nodiscard]] bool HasLines() const { return progress_.file_bytes > 0; }

  [[nodiscard]] bool IsDue() const { return Now() >= progress_.file_begun + settings_.roll_time; }

  void Finish() {
    if (HasLines()) {
      Draft().Sync();
      draft_.reset();
      ++progress_.file_number;
      progress_.file_bytes = 0;
    }
  }

  void Commit() {
    if (draft_) {
      draft_->Sync();
    }
    if (has_created_) {
      SyncFolder(settings_.path);
    }
    state_.Save();
    NameFinished();
  }

 private:
  [[nodiscard]] std::filesystem::path FinishedPath(std::uint64_t number) const {
    return settings_.path / fmt::format("{}{:09}.jsonl", prefix_, number);
  }

  // The group's id keeps two homes from writing into one file.
  [[nodiscard]] std::filesystem::path DraftPath(std::uint64_t number) const {
    return settings_.path / fmt::format(".{}{:09}.{}.part", prefix_, number, state_.Key().group_id);
  }

  const File& Draft() {
    if (!draft_) {
      draft_ = HasLines() ? ReopenDraft() : CreateDraft();
    }
    return *draft_;
  }

  File CreateDraft() {
    CreateFolders(settings_.path);
    File draft(DraftPath(progress_.file_number), O_WRONLY | O_CREAT | O_TRUNC);
    // Whoever may look into the folder may read its files.
    struct stat folder = {};
    if (stat(settings_.path.c_str(), &folder) == 0) {
      fchmod(draft.Fd(), S_IRUSR | S_IWUSR | (folder.st_mode & (S_IRGRP | S_IROTH)));
    }
    has_created_ = true;
    progress_.file_begun = Now();
    return draft;
  }

  [[nodiscard]] File ReopenDraft() const {
    const std::filesystem::path path = DraftPath(progress_.file_number);
    if (PathExists(path)) {
      File draft(path, O_WRONLY);
      const std::uint64_t size = draft.Size();
      if (size > progress_.file_bytes) {
        draft.Truncate(progress_.file_bytes);
      }
      if (size >= progress_.file_bytes) {
        return draft;
      }
    }
    throw Error(ErrorCode::kGap,
                fmt::format("{} held {} bytes of changes, and is gone or cut short", path.native(),
                            progress_.file_bytes),
                "put it back, and let readers take only the files that end in .jsonl; or DELETE "
                "and ADD this Replicat, which publishes its trail again");
  }

  // In order, so that a reader never sees a file before an earlier one.
  void NameFinished() const {
    std::uint64_t first = progress_.file_number;
    while (first > 0 && PathExists(DraftPath(first - 1))) {
      --first;
    }
    for (std::uint64_t number = first; number < progress_.file_number; ++number) {
      const std::filesystem::path path = FinishedPath(number);
      if (PathExists(path)) {
        throw Error(ErrorCode::kInUse, fmt::format("{} exists already", path.native()),
                    "move it away, and give each Replicat of this name a folder of its own");
      }
      if (std::rename(DraftPath(number).c_str(), path.c_str()) != 0) {
        throw SystemError("create", path.native());
      }
      SyncFolder(settings_.path);
    }
  }

  const FolderSettings& settings_;
  publish::SavedState& state_;
  publish::Progress& progress_;
  std::string prefix_;
  std::optional<File> draft_;
  bool has_created_ = false;
};

class FolderSink : public publish::Sink {
 public:
  FolderSink(FolderSettings settings, json::Format format)
      : settings_(std::move(settings)), format_(std::move(format)) {}

  std::unique_ptr<ChangeEncoder> EncoderFor(const PublishedTable& table) override {
    return MakeLineEncoder(table, format_);
  }

  void Prepare(publish::SavedState& state) override {
    CreateFolders(settings_.path);
    FileSeries(settings_, state).StartAfterOthers();
  }

  void Deliver(const publish::Delivery& delivery) override {
    publish::SavedState state(delivery.key);
    delivery.record(state);
    FileSeries files(settings_, state);
    files.Recover();
    delivery.messages.ForEach([&](const publish::Contents& /*contents*/, std::string_view lines) {
      files.Append(lines);
    });
    if (files.IsDue() || (delivery.is_from_load && !delivery.messages.IsEmpty())) {
      files.Finish();
    }
    files.Commit();
  }

  void Tend(const CheckpointKey& key, bool is_ending) override {
    std::optional<publish::SavedState> state =
        is_ending ? publish::SavedState(key) : publish::SavedState::IfFree(key);
    if (!state || !state->Exists()) {
      return;
    }
    FileSeries files(settings_, *state);
    files.Recover();
    if (files.HasLines() && (is_ending || files.IsDue())) {
      files.Finish();
      files.Commit();
    }
  }

  void Retire(const CheckpointKey& key) override {
    publish::SavedState state(key);
    FileSeries(settings_, state).LeaveLastNumber();
  }

 private:
  FolderSettings settings_;
  json::Format format_;
};

}  // namespace

std::unique_ptr<publish::Sink> MakeFolderSink(FolderSettings settings, json::Format format) {
  return std::make_unique<FolderSink>(std::move(settings), std::move(format));
}

}  // namespace trailgate::files
