#pragma once

#include <string>
#include <vector>

#include "mapping/routing.h"
#include "model/ddl.h"

namespace trailgate {

// What an Extract's or a pump's TABLE statements make of one schema change.
class DdlCapture {
 public:
  struct Output {
    // Index into GroupSettings::trails.
    std::size_t trail = 0;
    Ddl ddl;
  };

  // Both must outlive it.
  DdlCapture(const GroupSettings& settings, const Ddl& ddl);

  // Under the table's old name or its new.
  [[nodiscard]] bool IsMapped() const { return !routes_.empty() || !new_routes_.empty(); }

  // With the names and columns that its table has in each trail. One that is not mapped is for all.
  [[nodiscard]] std::vector<Output> Outputs(Log& log) const;

 private:
  [[nodiscard]] std::vector<Route> RoutesOf(const ListedTable& table) const;
  [[nodiscard]] std::vector<Output> Unmapped() const;
  // Whether rows that went by one route are just those that the other would have given.
  [[nodiscard]] bool AreAlike(const Route& from, const Route& to) const;
  // One of the two may be null: the routes of the table's old name and of its new.
  void Add(const Route* from, const Route* to, std::vector<Output>& outputs, Log& log) const;
  void NameOthers(const Route& route, Ddl& written) const;
  [[nodiscard]] bool HasOtherRows(const Route& route, const ListedTable& source) const;

  const GroupSettings& settings_;
  const Ddl& ddl_;
  std::vector<Route> routes_;
  std::vector<Route> new_routes_;
};

// No Extract upstream has captured its table, under either name.
[[nodiscard]] bool IsOfUncapturedTable(const Ddl& ddl);

}  // namespace trailgate
