#pragma once

#include <set>
#include <string>
#include <vector>

#include "connectors/postgres/schema/definition.h"
#include "connectors/sql/change_translator.h"

namespace trailgate::postgres {

// Needs a search path of pg_catalog alone.
class Translator final : public sql::ChangeTranslator {
 public:
  // `replica_role`: the session has session_replication_role = replica.
  Translator(Connection& connection, const SchemaWriter::Job& job, bool is_native,
             bool replica_role)
      : ChangeTranslator(job, Dialect::kPostgres, is_native),
        connection_(connection),
        replica_role_(replica_role) {}

 private:
  using Link = sql::PresentTable::Link;

  std::optional<sql::PresentTable> Read(const TableName& table) override;
  bool HasRow(const std::string& condition) override;
  [[nodiscard]] bool CanBeNamed(const std::string& name) const override;
  void ChooseTypes(const sql::PresentTable& table, sql::Alteration& change) override;
  [[nodiscard]] std::string LossSql(const sql::Alteration& change,
                                    std::size_t column) const override;
  void Create(const sql::Alteration& change) override;
  void CreateLike(const sql::PresentTable& model) override;
  void Drop(const sql::PresentTable& table) override;
  void Alter(const sql::PresentTable& table, const sql::Alteration& change) override;
  void FollowNative(const std::optional<sql::PresentTable>& table) override;

  // In translate_columns.cc.
  void AddColumn(const sql::Alteration& change, std::size_t place, const StoredTable::Column& made);
  void AlterColumn(const sql::Alteration& change, std::size_t place,
                   const StoredTable::Column& made);
  void Number(const StoredTable::Column& column);
  void NumberBySequence(const std::string& column);
  [[nodiscard]] static std::string ColumnSql(const StoredTable::Column& column);

  [[nodiscard]] StoredTable Made(const sql::Alteration& change) const;
  // Returns the foreign keys that are to be made again afterwards.
  [[nodiscard]] std::vector<Link> ClearTheWay(const sql::PresentTable& table,
                                              const sql::Alteration& change, bool frees_table);
  void AddKeys(const sql::Alteration& change, const StoredTable& made);
  void AddIndex(const StoredTable::Index& index);
  void AddLink(const Link& link);
  void DropLink(const Link& link);
  void RenameTable(const TableName& to);
  void MakeSchema(const std::string& name);
  void AlterTable(const std::string& action);
  // For an index or a sequence of the table.
  [[nodiscard]] std::string ClaimName(const std::string& wanted);

  Connection& connection_;
  bool replica_role_;
  // Names in the table's schema that earlier statements will have given up, or taken.
  std::set<std::string> freed_;
  std::set<std::string> claimed_;
};

}  // namespace trailgate::postgres
