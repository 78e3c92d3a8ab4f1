#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "connectors/postgres/schema/prerequisite.h"

namespace trailgate::postgres {

struct ObjectId {
  // Such as "pg_type".
  std::string catalog;
  Oid id = 0;

  auto operator<=>(const ObjectId&) const = default;
};

// What a database's objects depend on. The prerequisites that it hands out are blank until
// Describe() is called.
class Dependencies {
 public:
  explicit Dependencies(Connection& connection);

  // A member of an extension stands for the extension, and an array for its element.
  [[nodiscard]] std::shared_ptr<const Prerequisite> Object(ObjectId object);

  [[nodiscard]] Needs Of(const ObjectId& object);
  [[nodiscard]] bool IsPartOfAnother(const ObjectId& object) const {
    return wholes_.contains(object);
  }

  // Fills in all that were handed out, and whatever they need.
  void Describe();

 private:
  void DescribeRound(const std::vector<ObjectId>& objects);
  void AddDomainClauses(const ResultRow& row, const ObjectId& object, Prerequisite& domain);

  Connection& connection_;
  std::multimap<ObjectId, ObjectId> edges_;
  std::map<ObjectId, ObjectId> wholes_;
  std::map<ObjectId, std::shared_ptr<Prerequisite>> objects_;
  std::vector<ObjectId> blank_;
};

}  // namespace trailgate::postgres
