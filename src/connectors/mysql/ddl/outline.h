#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/text.h"
#include "model/table_definition.h"

namespace trailgate::mysql::ddl {

struct OutlineColumn {
  std::string name;
  // As COLUMN_TYPE spells it.
  std::string type;
  // Empty if it has none, or it is not known.
  std::string collation;
  bool nullable = true;
  bool auto_increment = false;

  bool operator==(const OutlineColumn&) const = default;
};

struct OutlineIndex {
  std::string name;
  std::vector<std::string> columns;
  bool is_on_whole_columns = true;

  bool operator==(const OutlineIndex&) const = default;
};

struct OutlineKey {
  std::string name;
  std::vector<std::string> columns;
  TableName parent;
  std::vector<std::string> parent_columns;
  TableDefinition::ForeignKey::Action on_delete{};
  TableDefinition::ForeignKey::Action on_update{};

  bool operator==(const OutlineKey&) const = default;
};

struct OutlineTable {
  // Not a view, a sequence or one of Trailgate's own.
  bool holds_data = true;
  // Other engines read foreign keys, and forget them.
  bool is_innodb = true;
  // If not, `columns` and `indexes` have at most what the log last said of its rows.
  bool is_detailed = false;
  std::string collation;
  // In no order.
  std::vector<OutlineColumn> columns;
  std::vector<OutlineIndex> indexes;
  std::vector<OutlineKey> keys;
  // The sessions that have a temporary table of this name.
  std::set<std::uint32_t> hidden_from;

  void ForgetDetails();
  bool operator==(const OutlineTable&) const = default;
};

struct OutlineDatabase {
  // Empty if it has been dropped, or this is not known.
  std::string collation;
  // If not, it may lack some tables, and have some that are yet to be made.
  bool is_exact = true;
  // Before this CSN it may have foreign keys that are not here.
  std::uint64_t lacks_keys_until = 0;
  std::map<std::string, OutlineTable> tables;
};

// Old and new names of columns.
using Renames = std::vector<std::pair<std::string, std::string>>;

// The tables of some databases at one point in the log: what a statement or a row leaves unsaid,
// and today's catalog may no longer show. Changes to other databases are not kept.
class Outline {
 public:
  [[nodiscard]] const std::map<std::string, OutlineDatabase>& Databases() const {
    return databases_;
  }
  // Both give null if there is none.
  [[nodiscard]] const OutlineDatabase* FindDatabase(const std::string& name) const;
  [[nodiscard]] const OutlineTable* Find(const TableName& name) const;
  [[nodiscard]] bool SurelyHas(const TableName& name) const;
  [[nodiscard]] bool SurelyLacks(const TableName& name) const;

  void PutDatabase(const std::string& name, OutlineDatabase database);
  void EraseDatabase(const std::string& name);
  void Put(const TableName& name, OutlineTable table);
  void Erase(const TableName& name);
  // In both, the foreign keys of other tables follow.
  void Rename(const TableName& from, const TableName& to);
  void RenameColumns(const TableName& name, const Renames& renames);

  // The tables that have changed since the last call. A database itself has an empty table name.
  [[nodiscard]] std::set<TableName> TakeChanged() { return std::exchange(changed_, {}); }

 private:
  std::map<std::string, OutlineDatabase> databases_;
  std::set<TableName> changed_;
};

// Columns, indexes and constraints are named in any letter case. Null if there is none.
template <typename Parts>
[[nodiscard]] auto* FindPart(Parts& parts, std::string_view name) {
  decltype(parts.data()) found = nullptr;
  for (auto& part : parts) {
    if (part.name == name || (found == nullptr && EqualsIgnoreCase(part.name, name))) {
      found = &part;
    }
  }
  return found;
}

[[nodiscard]] bool AreSameNames(const std::vector<std::string>& left,
                                const std::vector<std::string>& right);

}  // namespace trailgate::mysql::ddl
