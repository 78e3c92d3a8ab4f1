#include "connectors/publish/saved_state.h"

#include <fcntl.h>

#include <nlohmann/json.hpp>
#include <ranges>
#include <thread>
#include <utility>

#include "base/file.h"
#include "connectors/publish/patience.h"
#include "connectors/sql/load_table.h"
#include "home/layout.h"
#include "home/state_file.h"

namespace trailgate::publish {
namespace {

constexpr std::string_view kStateRemedy =
    "restore it from a backup; or DELETE and ADD this Replicat, which publishes its trail again";

std::filesystem::path HeadPath(const CheckpointKey& key) {
  return GroupPath(kGroupFolder, key.group_name, ".sent");
}

std::filesystem::path BookPath(const CheckpointKey& key, std::uint64_t edition) {
  return GroupPath(kGroupFolder, key.group_name, edition % 2 == 0 ? ".sent-a" : ".sent-b");
}

File OpenStateLock(const CheckpointKey& key) {
  return {WithFolder(GroupPath(kProcessFolder, key.group_name, ".sending")), O_RDWR | O_CREAT};
}

File WaitForStateLock(const CheckpointKey& key) {
  File lock = OpenStateLock(key);
  const Patience patience;
  while (!lock.TryLock()) {
    patience.ThrowIfStuckAtStop();
    std::this_thread::sleep_for(Milliseconds(1));
  }
  return lock;
}

Timestamp InstantOf(const nlohmann::json& micros) {
  return Timestamp(std::chrono::microseconds(micros.get<std::int64_t>()));
}

Progress ProgressOf(const nlohmann::json& head) {
  return {.checkpoint = {.trail_id = head.at("trail_id"),
                         .position = {head.at("sequence"), head.at("offset")},
                         .csn = head.at("csn"),
                         .commit_time = InstantOf(head.at("commit_time")),
                         .changes_applied = head.at("changes_applied")},
          .file_number = head.at("file_number"),
          .file_bytes = head.at("file_bytes"),
          .file_begun = InstantOf(head.at("file_begun"))};
}

nlohmann::json HeadOf(const Progress& progress) {
  const Checkpoint& checkpoint = progress.checkpoint;
  return {{"trail_id", checkpoint.trail_id},
          {"sequence", checkpoint.position.sequence},
          {"offset", checkpoint.position.offset},
          {"csn", checkpoint.csn},
          {"commit_time", checkpoint.commit_time.time_since_epoch().count()},
          {"changes_applied", checkpoint.changes_applied},
          {"file_number", progress.file_number},
          {"file_bytes", progress.file_bytes},
          {"file_begun", progress.file_begun.time_since_epoch().count()}};
}

Book BookOf(const CheckpointKey& key, const nlohmann::json& stored) {
  Book book{.partitions = stored.at("partitions")};
  const std::vector<sql::LoadRow> rows = stored.at("loads");
  for (const TableLoad& load : sql::FromLoadRows(key, rows)) {
    book.loads[load.pair] = load;
  }
  for (const nlohmann::json& table : stored.at("tables")) {
    book.tables.insert({table.at(0), table.at(1)});
  }
  return book;
}

nlohmann::json StoredBook(const CheckpointKey& key, const Book& book) {
  nlohmann::json loads = nlohmann::json::array();
  for (const TableLoad& load : std::views::values(book.loads)) {
    loads.push_back(sql::ToLoadRow(key, load));
  }
  nlohmann::json tables = nlohmann::json::array();
  for (const TableName& table : book.tables) {
    tables.push_back(nlohmann::json::array({table.schema, table.name}));
  }
  return {{"loads", loads}, {"tables", tables}, {"partitions", book.partitions}};
}

}  // namespace

SavedState::SavedState(const CheckpointKey& key) : SavedState(key, WaitForStateLock(key)) {}

SavedState::SavedState(const CheckpointKey& key, File lock) : key_(key), lock_(std::move(lock)) {
  if (!PathExists(HeadPath(key_))) {
    return;
  }
  const nlohmann::json head = ReadStateFile(HeadPath(key_), kStateRemedy);
  exists_ = head.at("group_id") == key.group_id;
  if (exists_) {
    progress_ = ProgressOf(head);
    edition_ = head.at("edition");
  }
}

std::optional<SavedState> SavedState::IfFree(const CheckpointKey& key) {
  File lock = OpenStateLock(key);
  return lock.TryLock() ? std::optional(SavedState(key, std::move(lock))) : std::nullopt;
}

Book& SavedState::ChangeBook() {
  book_has_changed_ = true;
  return LoadedBook();
}

void SavedState::NoteTables(std::span<const TableName> tables) {
  for (const TableName& table : tables) {
    if (!ReadBook().tables.contains(table)) {
      ChangeBook().tables.insert(table);
    }
  }
}

void SavedState::Save() {
  if (std::exchange(book_has_changed_, false)) {
    const nlohmann::json book = StoredBook(key_, LoadedBook());
    WriteStateFile(BookPath(key_, ++edition_), book);
  }
  nlohmann::json head = HeadOf(progress_);
  head["group_id"] = key_.group_id;
  head["edition"] = edition_;
  WriteStateFile(HeadPath(key_), std::move(head));
  exists_ = true;
}

void SavedState::SyncEarlierSaves() {
  SyncFolder(kGroupFolder);
}

void SavedState::Remove(const CheckpointKey& key) {
  const File lock = WaitForStateLock(key);
  RemoveFile(HeadPath(key));
  RemoveFile(BookPath(key, 0));
  RemoveFile(BookPath(key, 1));
}

Book& SavedState::LoadedBook() {
  if (!book_) {
    book_ = edition_ == 0 ? Book()
                          : BookOf(key_, ReadStateFile(BookPath(key_, edition_), kStateRemedy));
  }
  return *book_;
}

}  // namespace trailgate::publish
