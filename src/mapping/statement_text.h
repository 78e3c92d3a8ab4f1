#pragma once

#include <string>

#include "model/ddl.h"
#include "params/ddl_settings.h"

namespace trailgate {

// A schema change's statement, for the tests of DDL clauses. They ignore letter case and spacing.
class StatementText {
 public:
  explicit StatementText(const Ddl& ddl);

  [[nodiscard]] bool Passes(const DdlClause::TextTest& test) const;

 private:
  // All but the comments.
  std::string code_;
  // The same without quoted texts, which are data and not words of the statement.
  std::string words_;
  std::string comments_;
};

}  // namespace trailgate
