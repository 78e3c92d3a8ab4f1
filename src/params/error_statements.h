#pragma once

#include <string>
#include <vector>

#include "params/draft.h"
#include "syntax/cursor.h"

// Readers, as in statements.h, for the parameters that say what follows an error.
namespace trailgate {

void ReadRepError(Cursor& statement, Draft& draft);
void ReadRetryDelay(Cursor& statement, Draft& draft);
void ReadDiscardFile(Cursor& statement, Draft& draft);

struct ErrorName {
  // As in ErrorRule.
  std::string code;
  // It was written as ORA-n.
  bool is_oracles = false;
  Location where;
};

[[nodiscard]] ErrorName TakeErrorName(Cursor& statement);

// One REPERROR, after its keyword. Its rule goes to the front of `rules`, in place of any for the
// same error; RESET empties them.
void ParseErrorRule(Cursor& statement, std::vector<ErrorRule>& rules, Draft& draft);

}  // namespace trailgate
