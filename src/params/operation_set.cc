#include "params/operation_set.h"

#include "syntax/cursor.h"

namespace trailgate {

bool& TakeOperation(Cursor& statement, OperationSet& operations) {
  if (statement.Accept("INSERT")) {
    return operations.inserts;
  }
  if (statement.Accept("UPDATE")) {
    return operations.updates;
  }
  statement.Expect("DELETE", "write INSERT, UPDATE or DELETE");
  return operations.deletes;
}

}  // namespace trailgate
