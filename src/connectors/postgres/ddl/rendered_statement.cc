#include "connectors/postgres/ddl/rendered_statement.h"

#include <fmt/format.h>

#include <vector>

namespace trailgate::postgres {
namespace {

// Empty for what the statement's first words say.
std::string RenderedAction(const SchemaChange& change, const Ddl& ddl) {
  using enum SchemaChange::Kind;
  const std::string& column = change.column.name;
  const std::string columns = fmt::format("({})", fmt::join(change.columns, ", "));
  const std::string_view add = ddl.Has(kCreateTable) ? "" : "ADD ";
  switch (change.kind) {
    case kRenameTable:
      return "RENAME TO " + ToString(ddl.new_name.value_or(ddl.table).name);
    case kAddColumn:
      return fmt::format("{}{} {}", add.empty() ? "" : "ADD COLUMN ", column,
                         change.column.type.native);
    case kDropColumn:
      return "DROP COLUMN " + change.name;
    case kRenameColumn:
      return fmt::format("RENAME COLUMN {} TO {}", change.name, change.new_name);
    case kRetypeColumn:
      return fmt::format("ALTER COLUMN {} TYPE {}", column, change.column.type.native);
    case kSetDefault:
      return fmt::format("ALTER COLUMN {} SET DEFAULT", column);
    case kSetNullable:
      return fmt::format("ALTER COLUMN {} {} NOT NULL", column,
                         change.column.nullable ? "DROP" : "SET");
    case kAddPrimaryKey:
      return fmt::format("{}PRIMARY KEY {}", add, columns);
    case kDropPrimaryKey:
    case kDropConstraint:
      return "DROP CONSTRAINT " + change.name;
    case kAddIndex:
      return fmt::format("{}{}INDEX {} {}", add, change.unique ? "UNIQUE " : "", change.name,
                         columns);
    case kDropIndex:
      return "DROP INDEX " + change.name;
    case kRenameIndex:
      return fmt::format("RENAME INDEX {} TO {}", change.name, change.new_name);
    case kAddForeignKey:
      return fmt::format("{}CONSTRAINT {} FOREIGN KEY {} REFERENCES {}", add, change.name, columns,
                         ToString(ddl.others.at(change.other).name));
    default:
      return change.name;
  }
}

}  // namespace

std::string RenderedStatement(const Ddl& ddl) {
  const std::string table = ToString(ddl.table.name);
  if (!ddl.object.name.empty()) {
    return fmt::format("{} {} {}{}", ddl.operation, ddl.object_type, ToString(ddl.object),
                       ddl.object_type == "INDEX" ? " ON " + table : "");
  }
  std::vector<std::string> actions;
  for (const SchemaChange& change : ddl.changes) {
    if (std::string action = RenderedAction(change, ddl); !action.empty()) {
      actions.push_back(std::move(action));
    }
  }
  if (ddl.Has(SchemaChange::Kind::kCreateTable)) {
    return fmt::format("CREATE TABLE {} ({})", table, fmt::join(actions, ", "));
  }
  return fmt::format("{} TABLE {}{}{}", ddl.Has(SchemaChange::Kind::kDropTable) ? "DROP" : "ALTER",
                     table, actions.empty() ? "" : " ", fmt::join(actions, ", "));
}

}  // namespace trailgate::postgres
