#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "base/log.h"
#include "connectors/postgres/schema/blueprint.h"
#include "connectors/postgres/schema/target_objects.h"

namespace trailgate::postgres {

// The making of some tables, from what the target held when it began.
class Creation {
 public:
  Creation(Connection& connection, std::span<const TableMaker::NewTable> tables);

  // Those that the target lacks.
  [[nodiscard]] const std::vector<Blueprint>& Missing() const { return missing_; }
  [[nodiscard]] TargetObjects& Objects() { return objects_; }

  // By a table, an index, a sequence or a view.
  [[nodiscard]] bool IsTaken(const TableName& name) const { return taken_.contains(name); }
  [[nodiscard]] bool HasSchema(const std::string& name) const { return schemas_.contains(name); }

  // Those in which something must be made for it.
  [[nodiscard]] std::set<std::string> SchemasOf(const Blueprint& table);

  // Makes the table and all that it needs, but not its partitions.
  [[nodiscard]] std::string TrialSql(const Blueprint& table);

  void Make(const Blueprint& table, Log& log);

  // The pieces of that. NeedsSql() makes the schemas, types and sequences that are missing.
  [[nodiscard]] std::string NeedsSql(const Blueprint& table);
  [[nodiscard]] std::string TableSql(const StoredTable& table, const TableName& name);
  [[nodiscard]] std::string ColumnSql(const StoredTable::Column& column);
  [[nodiscard]] std::string DefaultSql(const Clause& clause) const;
  [[nodiscard]] std::string IdentitySql(const StoredTable::Column& column) const;
  [[nodiscard]] TableName SequenceName(const Prerequisite& sequence) const;
  void WarnOfOmissions(const StoredTable& table, const TableName& name, Log& log);

 private:
  // Also notes the tables and schemas.
  std::set<TableName> ReadTaken();
  [[nodiscard]] std::string SequenceSql(const Prerequisite& sequence) const;
  void MakeNeeds(const Blueprint& table, Log& log);

  Connection& connection_;
  TargetObjects objects_;
  std::vector<Blueprint> missing_;
  std::set<TableName> taken_;
  std::set<TableName> tables_;
  std::set<std::string> schemas_;
  // A sequence follows its owner to another name or schema.
  std::map<TableName, TableName> moved_sequences_;
};

// Says that `statement` was not run for want of `lacking`.
void WarnOfOmission(Log& log, const Prerequisite& lacking, std::string_view statement);

[[nodiscard]] std::string AddConstraintSql(const TableName& table, const Clause& constraint);

}  // namespace trailgate::postgres
