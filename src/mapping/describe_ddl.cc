#include "mapping/describe_ddl.h"

#include <fmt/format.h>

#include <vector>

namespace trailgate {
namespace {

// In quotes, unless it is a plain word.
std::string ShownName(const std::string& name) {
  return ToString(TableName{.name = name});
}

std::string ShownNames(const std::vector<std::string>& names) {
  std::vector<std::string> shown(names.size());
  std::ranges::transform(names, shown.begin(), ShownName);
  return fmt::format("({})", fmt::join(shown, ", "));
}

std::string ShownOther(const Ddl& ddl, const SchemaChange& change) {
  const TableName& other = ddl.others.at(change.other).name;
  return other.name.empty() ? "an uncaptured table" : ToString(other);
}

std::string DescribeSchemaChange(const Ddl& ddl, const SchemaChange& change) {
  using enum SchemaChange::Kind;
  const std::string name = ShownName(change.name);
  const std::string column = ShownName(change.column.name);
  switch (change.kind) {
    case kCreateTable:
      return "CREATE TABLE";
    case kCreateLike:
      return "CREATE TABLE LIKE " + ShownOther(ddl, change);
    case kDropTable:
      return "DROP TABLE";
    case kRenameTable:
      return "RENAME TO " + ToString(ddl.new_name.value_or(ddl.table).name);
    case kAddColumn:
      return fmt::format("ADD COLUMN {} {}", column, change.column.type.native);
    case kDropColumn:
      return "DROP COLUMN " + name;
    case kRenameColumn:
      return fmt::format("RENAME COLUMN {} TO {}", name, ShownName(change.new_name));
    case kRetypeColumn:
      return fmt::format("ALTER COLUMN {} TYPE {}", column, change.column.type.native);
    case kSetDefault:
      return fmt::format("ALTER COLUMN {} SET DEFAULT", column);
    case kSetNullable:
      return fmt::format("ALTER COLUMN {} {} NOT NULL", column,
                         change.column.nullable ? "DROP" : "SET");
    case kAddPrimaryKey:
      return "ADD PRIMARY KEY " + ShownNames(change.columns);
    case kDropPrimaryKey:
      return "DROP PRIMARY KEY";
    case kAddIndex:
      return fmt::format("ADD {}INDEX {} {}", change.unique ? "UNIQUE " : "", name,
                         ShownNames(change.columns));
    case kDropIndex:
      return "DROP INDEX " + name;
    case kRenameIndex:
      return fmt::format("RENAME INDEX {} TO {}", name, ShownName(change.new_name));
    case kAddForeignKey:
      return fmt::format("ADD CONSTRAINT {} FOREIGN KEY {} REFERENCES {}", name,
                         ShownNames(change.columns), ShownOther(ddl, change));
    case kDropConstraint:
      return "DROP CONSTRAINT " + name;
    default:
      return change.name;
  }
}

}  // namespace

std::vector<std::string> DescribeSchemaChanges(const Ddl& ddl) {
  std::vector<std::string> changes;
  changes.reserve(ddl.changes.size());
  for (const SchemaChange& change : ddl.changes) {
    changes.push_back(DescribeSchemaChange(ddl, change));
  }
  return changes;
}

std::string RestateDdl(const Ddl& ddl) {
  return fmt::format("{} {} {}: {}", ddl.operation, ddl.object_type,
                     ToString(ddl.object.name.empty() ? ddl.table.name : ddl.object),
                     fmt::join(DescribeSchemaChanges(ddl), ", "));
}

}  // namespace trailgate
