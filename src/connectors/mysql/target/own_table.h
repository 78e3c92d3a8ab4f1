#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "connectors/mysql/connection.h"
#include "db/target.h"

namespace trailgate::mysql {

// A table of Trailgate's, whose rows belong to groups.
class OwnTable {
 public:
  // It is known by having all the columns of `marks`, a list of literals in parentheses.
  OwnTable(Connection& connection, TableName name, std::string_view marks)
      : connection_(connection), name_(std::move(name)), marks_(marks) {}

  [[nodiscard]] const TableName& Name() const { return name_; }
  [[nodiscard]] std::string Sql() const { return Identifier(name_); }

  // Empty if there is no table of this name.
  [[nodiscard]] std::optional<bool> IsOurs() const;

  // Not if another table has its name.
  [[nodiscard]] bool Exists() const { return IsOurs().value_or(false); }
  // Creates it unless it exists. Returns false if another table has its name.
  [[nodiscard]] bool Provide(std::string_view body) const;
  // With its database, unless they exist. This commits.
  void Create(std::string_view body) const;

  [[nodiscard]] bool HasRows() const;
  void Drop() const;
  void DropIfEmpty() const;
  void DeleteRows(const CheckpointKey& key) const;

  // FROM the table WHERE a row is this group's.
  [[nodiscard]] std::string FromRowsSql(const CheckpointKey& key) const;

  // Throws a failure, with the grant that it may lack.
  Result Run(const std::string& sql) const;  // NOLINT(modernize-use-nodiscard)

 private:
  Connection& connection_;
  TableName name_;
  std::string_view marks_;
};

[[nodiscard]] std::string IsGroupSql(const CheckpointKey& key);

}  // namespace trailgate::mysql
