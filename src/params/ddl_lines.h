#pragma once

#include <optional>
#include <vector>

#include "syntax/cursor.h"

namespace trailgate {

// Joins the lines of a DDL, DDLERROR, DDLOPTIONS or DDLSUBST statement, which need no &.
class DdlLines {
 public:
  // Each takes the line and returns true, if it starts such a statement or continues the open one.
  [[nodiscard]] bool Start(const Cursor& line);
  [[nodiscard]] bool Continue(const Cursor& line);

  // The open statement, if there is one.
  [[nodiscard]] std::optional<Cursor> Finish();

 private:
  [[nodiscard]] bool IsContinuedBy(const Cursor& line) const;
  void Add(const Cursor& line);

  std::vector<Token> tokens_;
  Location end_;
};

}  // namespace trailgate
