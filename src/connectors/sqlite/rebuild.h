#pragma once

#include <optional>
#include <string>
#include <vector>

#include "connectors/sql/alteration.h"
#include "connectors/sqlite/database.h"

namespace trailgate::sqlite {

// ALTER TABLE can only add, drop and rename columns. For all else a table is made anew, and its
// rows are copied. That leaves dropping and renaming to ALTER TABLE, which also sees to the views
// and triggers that name a column. Must not outlive what it is given.
class Rebuild {
 public:
  Rebuild(const Database& database, const sql::PresentTable& table, const sql::Alteration& change);

  // Those that give the table its new columns and constraints, by a rebuild if need be. The
  // indexes and triggers in `gone` have been dropped.
  [[nodiscard]] std::vector<std::string> Statements(const std::vector<std::string>& gone) const;

  // What the statements' parameters stand for. They view the alteration.
  [[nodiscard]] const std::vector<SqlValue>& Values() const { return values_; }

  // After the statements and the drops, these give the columns their new names.
  [[nodiscard]] std::vector<sql::Alteration::Rename> Renames() const;

 private:
  [[nodiscard]] bool CanBeAdded(std::size_t column) const;
  [[nodiscard]] std::optional<std::string> Redefined(const sql::PresentTable::Column& was) const;
  [[nodiscard]] bool DropsPrimaryKey() const;
  [[nodiscard]] bool IsNeeded() const;
  [[nodiscard]] std::string CreateSql() const;
  [[nodiscard]] std::string CopySql(const std::string& from) const;

  const Database& database_;
  const sql::PresentTable& table_;
  const sql::Alteration& change_;
  // The table as it is to be, but with the names that its columns have until they are renamed.
  TableDefinition interim_;
  std::vector<SqlValue> values_;
};

// Renaming a table then leaves alone what other tables and views say of it.
inline constexpr std::string_view kLegacyRenamesSql = "PRAGMA legacy_alter_table = ON";
inline constexpr std::string_view kUsualRenamesSql = "PRAGMA legacy_alter_table = OFF";

}  // namespace trailgate::sqlite
