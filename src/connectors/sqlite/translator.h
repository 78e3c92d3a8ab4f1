#pragma once

#include <set>
#include <string>
#include <vector>

#include "connectors/sql/change_translator.h"
#include "connectors/sqlite/database.h"

namespace trailgate::sqlite {

class SqliteTranslator final : public sql::ChangeTranslator {
 public:
  SqliteTranslator(const Database& database, const SchemaWriter::Job& job)
      : ChangeTranslator(job, Dialect::kSqlite, false), database_(database) {}

  // For the one statement that has parameters. They last as long as this.
  [[nodiscard]] const std::vector<SqlValue>& Values() const { return values_; }

 private:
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

  void DropIndex(const std::string& name);
  void DropCaptureTriggers();
  void AddIndexes(const sql::Alteration& change);
  void AddIndex(const std::string& wanted, bool unique, const std::string& body);
  void RenameTable(const std::string& to);

  const Database& database_;
  std::vector<SqlValue> values_;
  // Indexes and triggers that earlier statements will have dropped.
  std::vector<std::string> gone_;
  // Indexes that they will have made, in lower case.
  std::set<std::string> claimed_;
};

}  // namespace trailgate::sqlite
