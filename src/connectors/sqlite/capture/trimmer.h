#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "base/clock.h"
#include "connectors/sqlite/database.h"

namespace trailgate::sqlite {

// Records a reader's acknowledgements in the file, and removes the entries that no reader needs.
// Any write of ours can make the application wait, or fail if it will not wait. So this writes
// seldom, for a few milliseconds at a time, and if it can, while the application is quiet.
class Trimmer {
 public:
  // `database` must outlive it.
  Trimmer(const Database& database, std::string reader);

  // The application has written, and added about this much to the log.
  void NoteWrites(std::size_t bytes);

  void Acknowledge(std::int64_t id);

  // Call these outside a transaction. They give up if the file is busy.
  void TrimIfDue();
  void Finish();

 private:
  bool TryToTrim();

  const Database& database_;
  std::string reader_;
  std::int64_t acknowledged_ = 0;
  bool has_work_ = false;
  bool is_under_way_ = false;
  std::size_t bytes_ = 0;
  Deadline quiet_;
  Deadline rested_;
  Deadline overdue_;
};

}  // namespace trailgate::sqlite
