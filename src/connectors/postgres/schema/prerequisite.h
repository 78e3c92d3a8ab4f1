#pragma once

#include <memory>
#include <string>
#include <vector>

#include "connectors/postgres/connection.h"

namespace trailgate::postgres {

struct Prerequisite;
using Needs = std::vector<std::shared_ptr<const Prerequisite>>;

// A default, check or index. The data is right without it, so it is left out of a target that
// lacks a function which it calls.
struct Clause {
  // Empty for a default.
  std::string name;
  std::string sql;
  Needs needs;
  // NOT VALID: rows may break it, so it is added after them.
  bool late = false;
  // As CallsSql() lists them.
  std::vector<std::string> calls;
};

// Something that must exist before a table can: a type, an extension, a function and so on.
struct Prerequisite {
  // As pg_identify_object() gives them: "type" and "public.mood".
  std::string kind;
  std::string identity;
  // The arguments of pg_get_object_address() that find it in any database.
  std::vector<std::string> address;
  // For an extension, the schema is that of its members.
  TableName name;
  // Empty if Trailgate does not make such things. For a sequence, only its options.
  std::string sql;
  // Of a sequence.
  std::string number_type;
  // Of a domain; each follows ALTER DOMAIN and its name.
  std::vector<Clause> clauses;
  Needs needs;
  // It is the type of a table's rows.
  bool is_row_type = false;

  [[nodiscard]] bool CanBeMade() const { return !sql.empty(); }
  [[nodiscard]] bool IsSequence() const { return kind == "sequence"; }
};

// Adds what the clause needs, but for what it can be left out for.
void AddMakeableNeeds(const Clause& clause, Needs& needs);

// These and all that they need in turn, each once, and after its own needs.
[[nodiscard]] Needs InDependencyOrder(const Needs& needs);

}  // namespace trailgate::postgres
