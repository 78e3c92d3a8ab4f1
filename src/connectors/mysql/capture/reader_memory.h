#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/position.h"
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

  // An update or delete was sent with the foreign keys that the source had at `keys_as_of`.
  void NoteChange(Csn keys_as_of, bool sets_off_cascades);

  // Whether some change was sent with keys that already showed the DDL at `csn`.
  [[nodiscard]] bool SentChangesAheadOf(Csn csn) const { return csn <= changes_as_of_; }
  [[nodiscard]] bool SentCascadesAheadOf(Csn csn) const { return csn <= cascades_as_of_; }

  // Empty if nothing matters after `csn`.
  [[nodiscard]] std::string Save(Csn csn) const;
  void Restore(std::string_view saved);

 private:
  // Hashes, oldest first.
  std::vector<std::uint32_t> vacated_;
  Csn changes_as_of_ = 0;
  Csn cascades_as_of_ = 0;
};

}  // namespace trailgate::mysql
