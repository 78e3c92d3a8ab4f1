#include <fmt/core.h>

#include "connectors/postgres/schema/finishing.h"
#include "connectors/postgres/schema/harmful_calls.h"
#include "connectors/postgres/schema/target_objects.h"
#include "connectors/sql/links.h"
#include "connectors/sql/refusals.h"

namespace trailgate::postgres {
namespace {

constexpr std::string_view kDuplicateObject = "42710";

class Linker {
 public:
  Linker(Connection& connection, std::span<const TablePair> copies, Log& log)
      : connection_(connection), objects_(connection), copies_(copies), log_(log) {}

  void Link(const TableMaker::NewTable& table) {
    const Blueprint blueprint(table);
    for (const StoredTable& stored : blueprint.definition->stored) {
      const TableName name = blueprint.NameOf(stored.name);
      for (const TableName& parent : stored.inherits) {
        Inherit(name, parent, copies_.Of(parent, table));
      }
      for (const StoredTable::ForeignKey& key : stored.foreign_keys) {
        if (const std::optional<TableName> parent = ParentOf(key, table)) {
          AddKey(name, key, *parent, stored.partitioned);
        } else {
          sql::WarnOfUncopiedParent(log_, name, key.parent);
        }
      }
    }
    for (const auto& domain : blueprint.definition->AllNeeds()) {
      for (const Clause& check : domain->clauses) {
        if (check.late && objects_.Lacking(check) == nullptr) {
          AddDomainCheck(AlterDomainSql(*domain, check), check);
        }
      }
    }
  }

  [[nodiscard]] std::vector<std::string> TakeValidations() { return std::move(validations_); }

 private:
  [[nodiscard]] std::optional<TableName> ParentOf(const StoredTable::ForeignKey& key,
                                                  const TableMaker::NewTable& table) const {
    if (const std::optional<TableName> root = copies_.Of(key.parent_root, table)) {
      return Blueprint::Renamed(key.parent, {key.parent_root, *root});
    }
    return copies_.Of(key.parent, table);
  }

  bool Attempt(const std::string& sql) { return AttemptLink(connection_, sql, log_); }

  // It may be newer than the load, so that nobody has asked for it.
  void AddDomainCheck(const std::string& sql, const Clause& check) {
    if (const std::optional<std::string> harm = FindHarm(connection_, check.calls, false)) {
      sql::WarnOfRefusedPart(log_, sql, "it " + *harm);
    } else {
      Attempt(sql);
    }
  }

  void Inherit(const TableName& table, const TableName& parent,
               const std::optional<TableName>& copy) {
    if (!copy) {
      sql::WarnOfUncopiedParent(log_, table, parent);
    } else if (!Inherits(connection_, table, *copy)) {
      Attempt(fmt::format("ALTER TABLE {} INHERIT {}", Identifier(table), Identifier(*copy)));
    }
  }

  // In two steps, a key that some row breaks is still there for new rows. A partitioned table
  // takes only the one.
  void AddKey(const TableName& table, const StoredTable::ForeignKey& key, const TableName& parent,
              bool partitioned) {
    const bool validates_later = key.validated && !partitioned;
    const bool added =
        Attempt(AddForeignKeySql(table, key, parent) + (validates_later ? " NOT VALID" : ""));
    if (added && validates_later) {
      validations_.push_back(fmt::format("ALTER TABLE {} VALIDATE CONSTRAINT {}", Identifier(table),
                                         Identifier(key.name)));
    }
  }

  Connection& connection_;
  TargetObjects objects_;
  sql::Copies copies_;
  Log& log_;
  std::vector<std::string> validations_;
};

}  // namespace

std::string AddForeignKeySql(const TableName& table, const StoredTable::ForeignKey& key,
                             const TableName& parent) {
  return fmt::format("ALTER TABLE {} ADD CONSTRAINT {} {} REFERENCES {}{}", Identifier(table),
                     Identifier(key.name), key.head, Identifier(parent), key.tail);
}

std::string TryToValidateSql(std::string_view table, const std::string& constraint) {
  return "DO " + Literal(fmt::format("BEGIN ALTER TABLE {} VALIDATE CONSTRAINT {}; "
                                     "EXCEPTION WHEN integrity_constraint_violation THEN END",
                                     table, Identifier(constraint)));
}

bool Inherits(Connection& connection, const TableName& table, const TableName& parent) {
  return !connection
              .Execute(
                  "SELECT FROM pg_inherits WHERE inhrelid = to_regclass($1) "
                  "AND inhparent = to_regclass($2)",
                  {Identifier(table), Identifier(parent)})
              .Empty();
}

bool AttemptLink(Connection& connection, const std::string& sql, Log& log) {
  const Result result = connection.Try(sql);
  if (!result.Failed() || result.SqlState() == kDuplicateObject) {
    return true;
  }
  if (result.IsTransient()) {
    throw result.ToError();
  }
  sql::WarnOfRefusedPart(log, sql, result.Message());
  return false;
}

std::vector<std::string> AddLinks(Connection& connection,
                                  std::span<const TableMaker::NewTable> tables,
                                  std::span<const TablePair> copies, Log& log) {
  Linker linker(connection, copies, log);
  for (const TableMaker::NewTable& table : tables) {
    linker.Link(table);
  }
  return linker.TakeValidations();
}

}  // namespace trailgate::postgres
