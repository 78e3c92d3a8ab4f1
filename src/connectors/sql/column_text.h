#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "connectors/sql/present_table.h"
#include "connectors/sql/tokens.h"

namespace trailgate::sql {

// What follows a column's name in the CREATE TABLE that MySQL or SQLite shows. Parts of it can be
// replaced, and the rest keeps its spelling.
class ColumnText {
 public:
  ColumnText(std::string_view sql, SqlSyntax syntax);

  // A clause goes by its first word in lower case, such as "default", or "not" for NOT NULL.
  [[nodiscard]] bool Has(std::string_view keyword) const;
  // Without its first word. Empty if there is none.
  [[nodiscard]] std::string Argument(std::string_view keyword) const;
  void Remove(std::initializer_list<std::string_view> keywords);

  // These take SQL that is empty or starts with a blank, and so does Sql().
  void SetType(std::string sql) { type_ = std::move(sql); }
  // After the type, the collation and NOT NULL.
  void Insert(const std::string& keyword, const std::string& sql);
  [[nodiscard]] std::string Sql() const;

 private:
  struct Clause {
    std::string keyword;
    // What stands before it, if that has comments, some of which MySQL runs.
    std::string comments;
    std::string sql;
  };

  std::string type_;
  std::vector<Clause> clauses_;
  std::string last_comments_;
};

// Whether two defaults differ only in how engines print them. Empty and NULL stand for none.
[[nodiscard]] bool IsSameDefault(std::string_view left, std::string_view right, SqlSyntax syntax);

// The table's columns that an expression or a list names, in its order.
[[nodiscard]] std::vector<std::string> NamedColumns(std::span<const SqlToken> tokens,
                                                    const PresentTable& table);

}  // namespace trailgate::sql
