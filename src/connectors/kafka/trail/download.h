#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "connectors/kafka/trail/partition.h"
#include "connectors/kafka/trail/replay.h"
#include "trail/file_cursor.h"

namespace trailgate::kafka {

// Copies a topic's files, one at a time, into scratch files that have no name. A transaction waits
// there for its commit, however large it is. After a failure, make a new one.
class Download {
 public:
  // `context` must outlive it.
  Download(const Url& url, trail::ReadContext& context);

  // Goes to the start of that file; false if the trail does not reach it yet. Throws kGap.
  [[nodiscard]] bool Open(std::uint32_t sequence);

  // Null before the first file.
  [[nodiscard]] trail::FileCursor* Cursor() const { return cursor_.get(); }

  // How far the cursor's file holds whole transactions.
  [[nodiscard]] std::uint64_t Limit() const { return limit_; }

  // Moves Limit() on, or returns false at the end of the file or of the topic. It waits only for
  // messages that are known to exist.
  bool Extend();

  // After Extend() has returned false: moves the cursor to the next file, if that has begun.
  bool EnterNextFile();

  [[nodiscard]] Partition& Source() { return partition_; }

 private:
  void TakeMessage(Replay& replay);

  trail::ReadContext& context_;
  Partition partition_;
  std::optional<Replay> replay_;
  std::unique_ptr<trail::FileCursor> cursor_;
  std::uint64_t limit_ = 0;
  // The replay has passed the header of a file that the cursor is not in.
  bool has_next_file_ = false;
  // Held back until what came before it has been read.
  std::optional<Error> failure_;
};

}  // namespace trailgate::kafka
