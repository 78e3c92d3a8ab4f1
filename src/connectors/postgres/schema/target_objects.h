#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "connectors/postgres/schema/prerequisite.h"

namespace trailgate::postgres {

// What a target has of that which new tables need. It asks once about each.
class TargetObjects {
 public:
  explicit TargetObjects(Connection& connection) : connection_(connection) {}

  [[nodiscard]] bool Has(const Prerequisite& object) { return IdOf(object) != 0; }

  // 0 if it is missing.
  [[nodiscard]] Oid IdOf(const Prerequisite& object);

  void TakeAsMissing(const Prerequisite& object) { ids_[object.address] = 0; }

  // What it calls that the target neither has nor will be given; null if nothing.
  [[nodiscard]] const Prerequisite* Lacking(const Clause& clause);

  // Empty if the target lacks the type or has one just like it. Otherwise, the target's definition.
  [[nodiscard]] std::optional<std::string> Difference(const Prerequisite& type);

  // Without what is late, or would be left out.
  [[nodiscard]] std::string CreateSql(const Prerequisite& object);

  // Makes it unless it exists.
  void Make(const Prerequisite& object);

 private:
  Connection& connection_;
  // By address; 0 for one that is missing.
  std::map<std::vector<std::string>, Oid> ids_;
};

[[nodiscard]] std::string AlterDomainSql(const Prerequisite& domain, const Clause& clause);

}  // namespace trailgate::postgres
