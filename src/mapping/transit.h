#pragma once

#include <cstdint>
#include <string>

#include "model/table_name.h"

namespace trailgate {

// What one MAP does with the changes of one table that have come one way.
struct Transit {
  // As in RowRecord.
  std::string via;
  bool is_open = false;
  TableName target;

  // Texts of their journey once they are written: as a run of several tables has it, as their own
  // table has it, and as it may be where other tables' changes go to the same target. All are empty
  // if they need no mark.
  std::string of_run;
  std::string of_table;
  std::string of_merge;
  // `of_run` says all that `of_table` does.
  bool is_usual = true;

  // The last run that they joined, and whether the target knows that they come this way.
  std::uint64_t run = 0;
  bool is_claimed = false;
};

}  // namespace trailgate
