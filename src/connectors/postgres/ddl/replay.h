#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/log.h"
#include "connectors/postgres/ddl/table_change.h"
#include "connectors/postgres/schema/creation.h"
#include "connectors/postgres/schema/dependencies.h"
#include "model/ddl.h"

namespace trailgate::postgres {

// Writes the statements that take a plain copy through a TableChange. It makes and names things as
// Creation does. It reads the target as it is before any of them has run.
class Replay {
 public:
  Replay(const Ddl& ddl, const TableChange& change, Dependencies& dependencies, Connection& target,
         Log& log);

  [[nodiscard]] std::vector<std::string> Statements();

 private:
  // Only what is new, with all that this needs.
  [[nodiscard]] TableMaker::NewTable Additions();
  void MakeNeeds();
  void Rename(const TableName& from, const TableName& to);
  void Alter(const TableName& table, std::string_view action);
  // Says so in the log if it is.
  [[nodiscard]] bool IsLeftOut(const Clause& clause, std::string_view statement);

  // In replay_columns.cc.
  struct CopyColumn {
    bool exists = false;
    // Its parent's change reaches it.
    bool is_inherited = false;
    bool is_required = false;
    std::string sequence;
    bool is_sequence_used = false;
  };
  [[nodiscard]] CopyColumn FindColumn(const std::string& name);
  [[nodiscard]] StoredTable::Column ColumnOf(const CatalogPart& part);
  void DropAndRenameColumns();
  void RetypeColumns();
  void AddColumn(const CatalogPart& part);
  void AlterColumn(const CatalogPart& part);
  void AlterSequence(const CatalogPart& part, const CopyColumn& copy);
  void AlterNotNull(const CatalogPart& part);
  void SetNotNull(const CatalogPart& part);
  // Keeps a statement from the table's heirs, but not from its partitions.
  [[nodiscard]] std::string_view Only() const;
  void SetDefault(const CatalogPart& part);
  void AlterSettings(const CatalogPart& part);

  // In replay_partitions.cc. The name is empty if the copy has no such partition.
  [[nodiscard]] std::optional<TableName> CopyOf(std::int64_t table);
  [[nodiscard]] std::optional<TableName> FindPartition(const Fields& partition);
  void RemovePartitions();
  void AddPartitions();
  void RenamePartitions();

  // In replay_indexes.cc.
  [[nodiscard]] std::optional<TableName> FindIndex(const TableName& table, const Fields& index);
  [[nodiscard]] std::string FreeIndexName(const TableName& table, const CatalogPart& index) const;
  [[nodiscard]] const CatalogPart* ParentIndex(const CatalogPart& index) const;
  void DropIndex(const CatalogPart& part, const TableName& table);
  void AddIndex(const CatalogPart& part, const TableName& table);
  void AlterIndex(const CatalogPart& part, const TableName& table);
  void AttachIndex(const CatalogPart& part, const TableName& index);

  // In replay_constraints.cc. These take checks, foreign keys and parents.
  // Empty if there is none; or else whether it is inherited.
  [[nodiscard]] std::optional<bool> FindConstraint(const TableName& table, const std::string& name);
  void DropConstraint(const CatalogPart& part, const TableName& table);
  void AddCheck(const CatalogPart& part, const TableName& table);
  void AddKey(const CatalogPart& part, const TableName& table);
  void AlterConstraint(const CatalogPart& part, const TableName& table);
  void ChangeParent(const CatalogPart& part, const TableName& table);

  // Calls `step` for each such part of a table that the copy has, or is given.
  void ForEach(std::string_view kind, bool (CatalogPart::*test)() const,
               void (Replay::*step)(const CatalogPart&, const TableName&));

  const Ddl& ddl_;
  const TableChange& change_;
  Dependencies& dependencies_;
  Connection& target_;
  Log& log_;
  const CatalogPart& table_;
  std::map<std::int64_t, const CatalogPart*> tables_;
  TableMaker::NewTable additions_;
  Blueprint blueprint_;
  Creation creation_;
  // The copy and its partitions, once asked for.
  Result tree_;
  std::map<std::int64_t, TableName> added_partitions_;
  std::set<TableName> dropped_indexes_;
  std::vector<std::string> statements_;
};

}  // namespace trailgate::postgres
