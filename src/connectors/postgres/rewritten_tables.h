#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <span>
#include <string>

#include "connectors/postgres/connection.h"

namespace trailgate::postgres {

// Without DDL, the log shows nothing of a statement that gives a table's rows other values and
// leaves its columns as they were. This finds those by comparing the catalog with an earlier look.
class RewriteWatch {
 public:
  struct Findings {
    // By ALTER COLUMN ... TYPE ... USING, or by an enum whose labels have changed places.
    std::set<Oid> rewritten;
    // They use an enum that has a label under a new name.
    std::set<Oid> relabelled;
  };

  // The last look is kept in `file`.
  RewriteWatch(Connection& connection, std::filesystem::path file);

  // Finds the same again, even after a restart, until Settle() is called.
  [[nodiscard]] Findings Look(std::span<const Oid> tables);
  void Settle();

 private:
  // A JSON text for each table and enum.
  using Marks = std::map<Oid, std::string>;

  Connection& connection_;
  std::filesystem::path file_;
  Marks tables_;
  Marks enums_;
  Marks next_tables_;
  Marks next_enums_;
  // The look has seen the work of all transactions before this one.
  std::string horizon_;
  std::string next_horizon_;
};

}  // namespace trailgate::postgres
