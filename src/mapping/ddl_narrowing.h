#pragma once

#include <string>

#include "model/ddl.h"
#include "params/settings.h"

namespace trailgate {

// Which of its table's columns an Extract's TABLE statement passes on as they are.
class DdlNarrowing {
 public:
  // `rule` must outlive it.
  DdlNarrowing(const GroupSettings& settings, const TableRule& rule);

  [[nodiscard]] bool KeepsAll() const;
  [[nodiscard]] bool Keeps(const std::string& column) const;

  // The trail's table may have columns that the source's has not.
  [[nodiscard]] bool AddsColumns() const;

  // Takes all mention of the other columns out of `ddl`. Returns false if nothing is left to do.
  // Throws if it would let one of them into the trail.
  [[nodiscard]] bool Narrow(Ddl& ddl) const;

 private:
  void CheckRename(const SchemaChange& change, Ddl& ddl) const;

  // Returns false if it is left out.
  [[nodiscard]] bool Narrow(SchemaChange& change, Ddl& ddl) const;

  const TableRule& rule_;
  // TARGETDEFS, or a COLMAP without USEDEFAULTS, says what the columns are.
  bool is_fixed_;
};

}  // namespace trailgate
