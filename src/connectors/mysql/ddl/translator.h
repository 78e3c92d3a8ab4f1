#pragma once

#include <string>
#include <vector>

#include "connectors/mysql/connection.h"
#include "connectors/sql/change_translator.h"

namespace trailgate::mysql {

// One statement makes the change, since each commits. Those before it clear the way, and all after
// it are optional. Each is safe to repeat, or else shows in the definition of its table.
class MySqlTranslator final : public sql::ChangeTranslator {
 public:
  MySqlTranslator(Connection& connection, const SchemaWriter::Job& job, bool is_native)
      : ChangeTranslator(job, Dialect::kMysql, is_native), connection_(connection) {}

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

  void Empty();
  void MakeDatabase(const std::string& name);
  sql::DdlStatement& AddChange(const sql::PresentTable& table, std::string statement);
  void AddLinks(const sql::Alteration& change);
  void DropLink(const Link& link);

  Connection& connection_;
};

}  // namespace trailgate::mysql
