// What Replay does about columns.

#include <fmt/format.h>

#include <ranges>

#include "connectors/postgres/ddl/replay.h"
#include "connectors/postgres/schema/stored_parts.h"

namespace trailgate::postgres {
namespace {

bool IsGeneratedColumn(const Fields& column) {
  return !ResultRow(column).Text("generation").empty();
}

std::string ColumnAction(const CatalogPart& column, std::string_view action) {
  return fmt::format("ALTER COLUMN {} {}", Identifier(column.After().Text("attname")), action);
}

}  // namespace

Replay::CopyColumn Replay::FindColumn(const std::string& name) {
  const Result result = target_.Execute(R"(
    SELECT attinhcount > 0 AS is_inherited, sequence,
      attnotnull AND NOT EXISTS (
        SELECT FROM pg_constraint WHERE conrelid = attrelid AND contype = 'n'
          AND conkey[1] = attnum AND NOT convalidated) AS is_required,
      CASE WHEN has_sequence_privilege(sequence, 'SELECT')
           THEN pg_sequence_last_value(sequence::regclass) IS NULL END AS is_unused
    FROM pg_attribute, pg_get_serial_sequence(attrelid::regclass::text, attname) sequence
    WHERE attrelid = to_regclass($1) AND attname = $2 AND NOT attisdropped)",
                                        {Identifier(ddl_.table.name), name});
  if (result.Empty()) {
    return {};
  }
  const ResultRow row = result.First();
  return {true, row.Flag("is_inherited"), row.Flag("is_required"), row.Text("sequence"),
          !row.Flag("is_unused")};
}

StoredTable::Column Replay::ColumnOf(const CatalogPart& part) {
  Needs made_already;
  return ReadStoredColumn(part.After(), dependencies_, made_already);
}

// A parent's change may have done it already. Generated columns go before what they read.
void Replay::DropAndRenameColumns() {
  std::vector<const CatalogPart*> columns = change_.Own("column");
  std::ranges::stable_partition(columns,
                                [](const auto* part) { return IsGeneratedColumn(part->before); });
  for (const CatalogPart* const column : columns) {
    const std::string name = column->Before().Text("attname");
    if (column->IsRemoved()) {
      Alter(ddl_.table.name, "DROP COLUMN IF EXISTS " + Identifier(name));
    } else if (column->Changes("attname")) {
      const std::string new_name = column->After().Text("attname");
      if (FindColumn(name).exists || !FindColumn(new_name).exists) {
        Alter(ddl_.table.name,
              fmt::format("RENAME COLUMN {} TO {}", Identifier(name), Identifier(new_name)));
      }
    }
  }
}

// In one statement, so that the table is rewritten once. Where there are no rows, the source may
// have gone between types that have no cast; but all have a text.
void Replay::RetypeColumns() {
  const auto has_heirs = [&] {
    return !target_
                .Execute(
                    "SELECT FROM pg_class WHERE oid = to_regclass($1) AND relhassubclass "
                    "AND relkind = 'r'",
                    {Identifier(ddl_.table.name)})
                .Empty();
  };
  std::vector<std::string> actions;
  for (const CatalogPart* const column : change_.Own("column")) {
    const ResultRow now = column->After();
    if (!IsRetyped(*column) || FindColumn(now.Text("attname")).is_inherited) {
      continue;
    }
    std::string retype = fmt::format("TYPE {}{}", now.Text("declared_type"), now.Text("collation"));
    if (!IsGeneratedColumn(column->after)) {
      const bool is_empty = ddl_.rewrite == Ddl::Rewrite::kAlways ||
                            (!change_.Facts().Flag("has_rows") && !has_heirs());
      retype += fmt::format(" USING {}{}::{}", Identifier(now.Text("attname")),
                            is_empty ? "::text" : "", now.Text("declared_type"));
    }
    if (column->Before().Id("default_id") != 0 && !IsGeneratedColumn(column->before)) {
      actions.push_back(ColumnAction(*column, "DROP DEFAULT"));
    }
    actions.push_back(ColumnAction(*column, retype));
  }
  if (!actions.empty()) {
    Alter(ddl_.table.name, fmt::format("{}", fmt::join(actions, ", ")));
  }
}

// Unless the source was rewritten, its rows have `old_rows` or NULL, whatever the default is now.
void Replay::AddColumn(const CatalogPart& part) {
  StoredTable::Column column = ColumnOf(part);
  if (FindColumn(column.name).is_inherited) {
    SetDefault(part);
    return;
  }
  if (part.after.contains("old_rows")) {
    column.default_value = Clause{.sql = Literal(part.after.at("old_rows"))};
  } else if (column.default_value && !change_.Facts().Flag("is_rewritten")) {
    // With none at all, that of a domain would count.
    column.default_value = Clause{.sql = "NULL"};
  }
  Alter(ddl_.table.name, "ADD COLUMN " + creation_.ColumnSql(column));
  if (part.after.contains("old_rows") || part.After().Id("default_id") != 0) {
    SetDefault(part);
  }
  AlterSequence(part, {});
  AlterSettings(part);
}

void Replay::AlterColumn(const CatalogPart& part) {
  const ResultRow was = part.Before();
  const ResultRow now = part.After();
  const auto alter = [&](std::string_view action) {
    Alter(ddl_.table.name, ColumnAction(part, action));
  };
  if (part.Changes("identity") && now.Text("identity").empty()) {
    alter("DROP IDENTITY IF EXISTS");
  }
  if (part.Changes("generation")) {
    alter("DROP EXPRESSION IF EXISTS");
  }
  // Before version 17, only a new type can have changed how the expression reads.
  if (IsGeneratedColumn(part.after) && HasNewDefault(part) &&
      change_.Facts().Integer("version") >= 170000) {
    alter(fmt::format("SET EXPRESSION AS ({})", now.Text("expression")));
  } else if (HasNewDefault(part) || (IsRetyped(part) && now.Id("default_id") != 0)) {
    SetDefault(part);
  }
  AlterNotNull(part);
  if (part.Changes("identity") && !now.Text("identity").empty()) {
    alter(was.Text("identity").empty() ? "ADD" + creation_.IdentitySql(ColumnOf(part))
                                       : "SET GENERATED " + now.Text("identity"));
  }
  if (was.Id("sequence_id") != 0 || now.Id("sequence_id") != 0) {
    AlterSequence(part, FindColumn(was.Text("attname")));
  }
  AlterSettings(part);
}

// From version 18 it is a constraint, with a name, and heirs have it unless it says otherwise.
void Replay::AlterNotNull(const CatalogPart& part) {
  const TableName& table = ddl_.table.name;
  const ResultRow now = part.After();
  const std::string old_name = part.Before().Text("not_null_name");
  const std::string name = now.Text("not_null_name");
  if (RedefinesNotNull(part) && target_.Version() >= 180000 &&
      FindConstraint(table, old_name) == false) {
    if (part.Changes("not_null_alone")) {
      Alter(table, fmt::format("ALTER CONSTRAINT {} {}INHERIT", Identifier(old_name),
                               now.Flag("not_null_alone") ? "NO " : ""));
    }
    if (name != old_name) {
      Alter(table,
            fmt::format("RENAME CONSTRAINT {} TO {}", Identifier(old_name), Identifier(name)));
    }
  } else if (part.Changes("not_null") && now.Flag("not_null")) {
    SetNotNull(part);
  } else if (part.Changes("not_null")) {
    statements_.push_back(fmt::format("ALTER TABLE {}{} {}", Only(), Identifier(table),
                                      ColumnAction(part, "DROP NOT NULL")));
  }
}

// Between older servers, only the heirs' own changes tell whether they have it.
void Replay::SetNotNull(const CatalogPart& part) {
  const TableName& table = ddl_.table.name;
  const ResultRow now = part.After();
  const std::string name = now.Text("not_null_name");
  const bool is_constraint = target_.Version() >= 180000;
  const bool is_alone = now.Flag("not_null_alone");
  // Its parent's change may have reached it.
  if (FindColumn(part.Before().Text("attname")).is_required) {
    return;
  }
  // One that was NOT VALID has counted as a check, and has just been dropped.
  const bool is_name_free =
      name == part.Before().Text("not_null_name") || !FindConstraint(table, name).has_value();
  if (is_constraint && !name.empty() && is_name_free) {
    Alter(table, fmt::format("ADD CONSTRAINT {} NOT NULL {}{}", Identifier(name),
                             Identifier(now.Text("attname")), is_alone ? " NO INHERIT" : ""));
  } else {
    statements_.push_back(fmt::format("ALTER TABLE {}{} {}",
                                      is_alone || (name.empty() && !is_constraint) ? Only() : "",
                                      Identifier(table), ColumnAction(part, "SET NOT NULL")));
  }
}

std::string_view Replay::Only() const {
  return table_.After().Flag("partitioned") ? "" : "ONLY ";
}

// Each heir has a change of its own.
void Replay::SetDefault(const CatalogPart& part) {
  if (IsGeneratedColumn(part.after)) {
    return;
  }
  const auto statement = [&](std::string_view action) {
    return fmt::format("ALTER TABLE {}{} {}", Only(), Identifier(ddl_.table.name),
                       ColumnAction(part, action));
  };
  const std::optional<Clause> clause = ColumnOf(part).default_value;
  const std::string sql = clause ? statement("SET " + creation_.DefaultSql(*clause)) : "";
  if (clause && !IsLeftOut(*clause, sql)) {
    statements_.push_back(sql);
  } else if (part.After().Text("identity").empty()) {
    statements_.push_back(statement("DROP DEFAULT"));
  }
}

void Replay::AlterSequence(const CatalogPart& part, const CopyColumn& copy) {
  const ResultRow now = part.After();
  const auto alter = [&](const std::string& sequence, std::string_view action) {
    if (!sequence.empty()) {
      statements_.push_back(fmt::format("ALTER SEQUENCE {} {}", sequence, action));
    }
  };
  if (part.IsAdded() || part.Changes("sequence_id")) {
    alter(part.Before().Text("identity").empty() ? copy.sequence : "", "OWNED BY NONE");
    const StoredTable::Column column = ColumnOf(part);
    if (column.sequence != nullptr && column.identity.empty()) {
      alter(Identifier(creation_.SequenceName(*column.sequence)),
            fmt::format("OWNED BY {}.{}", Identifier(ddl_.table.name), Identifier(column.name)));
    }
    return;
  }
  if (part.Changes("sequence_type") || part.Changes("sequence_options")) {
    const std::string options = now.Text("sequence_options");
    alter(copy.sequence, fmt::format("AS {} {}{}{}", now.Text("sequence_type"), options,
                                     options.ends_with("CYCLE") ? "" : " NO CYCLE",
                                     copy.is_sequence_used ? "" : " RESTART"));
  }
  if (part.Changes("sequence_name")) {
    const TableName name{blueprint_.definition->name.schema, now.Text("sequence_name")};
    alter(copy.sequence, "RENAME TO " + Identifier(blueprint_.NameOf(name).name));
  }
}

void Replay::AlterSettings(const CatalogPart& part) {
  for (const char* const setting : {"storage", "compression", "statistics", "options"}) {
    const std::string action = part.After().Text(setting);
    if (!action.empty() && action != part.Before().Text(setting)) {
      Alter(ddl_.table.name, ColumnAction(part, action));
    }
  }
}

}  // namespace trailgate::postgres
