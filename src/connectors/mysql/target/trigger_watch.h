#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "connectors/mysql/connection.h"
#include "db/catalog.h"

namespace trailgate::mysql {

// Tells whether the tables of one plan have gained a trigger that their descriptions do not allow
// for. It would repeat the source's work, or see only the last version of a folded row.
class TriggerWatch {
 public:
  void Add(const TargetTable& table) { tables_.emplace(table.name, &table); }

  // To run after the writes, whose locks keep CREATE TRIGGER out until the transaction ends.
  [[nodiscard]] std::set<std::string> Queries() const;

  [[nodiscard]] std::optional<Error> Judge(const Result& answer) const;

 private:
  std::map<TableName, const TargetTable*> tables_;
};

}  // namespace trailgate::mysql
