#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/table_name.h"

namespace trailgate::mysql {

// What a reader must know of the log behind it to judge DDL. It travels with each position, and so
// outlasts a restart.
class ReaderMemory {
 public:
  // A captured name has lost its table, whose copies are still there.
  void Vacate(const TableName& name);

  // A name has been given a table. Returns whether it had been vacated.
  bool Occupy(const TableName& name);

  // Empty if there is nothing to remember.
  [[nodiscard]] std::string Save() const;
  void Restore(std::string_view saved);

  // In the reader's OutlineFile.
  std::uint64_t outline_version = 0;
  // In place of that, at the position from which it first starts: the outline itself.
  std::string first_outline;
  // As MarkReader saves them.
  std::string awaited_marks;

 private:
  // Hashes, oldest first.
  std::vector<std::uint32_t> vacated_;
};

}  // namespace trailgate::mysql
