#pragma once

#include <map>
#include <memory>
#include <span>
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

  // From rows that were read elsewhere. Each of `objects` is one of ObjectsQuery(), with the
  // `catalog` and `id` that it describes. What these hand out is complete.
  Dependencies(std::span<const ResultRow> edges, std::span<const ResultRow> objects);

  // A member of an extension stands for the extension, and an array for its element.
  [[nodiscard]] std::shared_ptr<const Prerequisite> Object(ObjectId object);

  [[nodiscard]] Needs Of(const ObjectId& object);
  [[nodiscard]] bool IsPartOfAnother(const ObjectId& object) const {
    return wholes_.contains(object);
  }

  // Fills in all that were handed out, and whatever they need.
  void Describe(Connection& connection);

 private:
  void AddEdges(std::span<const ResultRow> rows);
  void Fill(const ResultRow& row, const ObjectId& id);
  void AddDomainClauses(const ResultRow& row, const ObjectId& object, Prerequisite& domain);

  std::multimap<ObjectId, ObjectId> edges_;
  std::map<ObjectId, ObjectId> wholes_;
  std::map<ObjectId, std::shared_ptr<Prerequisite>> objects_;
  std::vector<ObjectId> blank_;
};

// Tests whether pg_depend `d` says what an object needs, or what it is a part of.
inline constexpr std::string_view kIsNeedSql = R"((
  d.deptype = 'e'
  OR d.deptype = 'i' AND d.classid = 'pg_type'::regclass AND d.refclassid = d.classid
  OR d.deptype = 'n'
     AND d.classid IN ('pg_class'::regclass, 'pg_type'::regclass, 'pg_attrdef'::regclass,
                       'pg_constraint'::regclass, 'pg_extension'::regclass)
     AND d.refclassid NOT IN ('pg_namespace'::regclass, 'pg_constraint'::regclass)
     AND (d.refclassid <> 'pg_class'::regclass
          OR (SELECT true FROM pg_sequence WHERE seqrelid = d.refobjid))))";

}  // namespace trailgate::postgres
