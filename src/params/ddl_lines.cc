#include "params/ddl_lines.h"

#include <utility>

#include "params/ddl_clauses.h"
#include "params/ddl_statements.h"
#include "params/parameter.h"

namespace trailgate {

bool DdlLines::Start(const Cursor& line) {
  if (!IsOneOf(line.Peek(), "DDL DDLERROR DDLOPTIONS DDLSUBST")) {
    return false;
  }
  Add(line);
  return true;
}

bool DdlLines::Continue(const Cursor& line) {
  if (tokens_.empty() || !IsContinuedBy(line)) {
    return false;
  }
  Add(line);
  return true;
}

std::optional<Cursor> DdlLines::Finish() {
  if (tokens_.empty()) {
    return std::nullopt;
  }
  return Cursor(std::exchange(tokens_, {}), end_);
}

// A word that is also a parameter is an option only after a comma.
bool DdlLines::IsContinuedBy(const Cursor& line) const {
  const Token& first = line.Peek();
  if (IsQuoted(first) || IsSymbol(first, ',') || IsSymbol(first, '(')) {
    return true;
  }
  const bool may_be_option = FindParameter(first) == nullptr || IsSymbol(tokens_.back(), ',');
  if (IsKeyword(tokens_.front(), "DDLOPTIONS")) {
    return may_be_option && IsDdlOption(first);
  }
  if (IsKeyword(first, "INCLUDE")) {
    const Token& next = line.Peek(IsSymbol(line.Peek(1), ',') ? 2 : 1);
    return next.kind == TokenKind::kEndOfText || IsOneOf(next, kDdlConditions);
  }
  return may_be_option && (IsOneOf(first, kDdlConditions) || IsOneOf(first, kDdlErrorOptions) ||
                           IsOneOf(first, "EXCLUDE WITH"));
}

void DdlLines::Add(const Cursor& line) {
  std::size_t next = 0;
  for (; line.Peek(next).kind != TokenKind::kEndOfText; ++next) {
    tokens_.push_back(line.Peek(next));
  }
  end_ = line.Peek(next).where;
}

}  // namespace trailgate
