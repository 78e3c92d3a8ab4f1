#pragma once

#include "model/record.h"

namespace trailgate {

class Cursor;

struct OperationSet {
  bool inserts = true;
  bool updates = true;
  bool deletes = true;

  bool operator==(const OperationSet&) const = default;
};

[[nodiscard]] inline bool Includes(const OperationSet& set, Operation operation) {
  if (operation == Operation::kUpdate) {
    return set.updates;
  }
  return operation == Operation::kInsert ? set.inserts : set.deletes;
}

// Takes INSERT, UPDATE or DELETE, and returns that member of `operations`.
[[nodiscard]] bool& TakeOperation(Cursor& statement, OperationSet& operations);

}  // namespace trailgate
