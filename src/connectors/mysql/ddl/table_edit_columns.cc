// What TableEdit does about columns.

#include <fmt/core.h>

#include <algorithm>

#include "connectors/mysql/ddl/table_edit.h"
#include "connectors/mysql/ddl/type_name.h"
#include "connectors/mysql/ddl/values.h"
#include "connectors/mysql/schema/definition.h"
#include "connectors/sql/type_table.h"

namespace trailgate::mysql::ddl {

void TableEdit::AddColumn(const ColumnSpec& spec, const std::string& place, bool if_needed) {
  const std::string& name = spec.facts.name;
  if (if_needed &&
      (FindPart(before_.columns, name) != nullptr || FindPart(defined_, name) != nullptr)) {
    AddKeysWithoutColumn(spec);
    return;
  }
  const bool may_be_there = if_needed && !table_.is_detailed;
  SchemaChange change{.kind = Change::kAddColumn};
  const std::string sql = Define(spec, change);
  AddClause(fmt::format("{}{}{}{}", Creates() ? "" : "ADD COLUMN ",
                        may_be_there ? "IF NOT EXISTS " : "", sql, place));
  if (spec.facts.auto_increment || (spec.default_value && spec.default_value->is_volatile)) {
    Rewrites(Ddl::Rewrite::kAlways);
  }
  change_.changes.push_back(std::move(change));
  AddKeysOf(spec);
}

void TableEdit::RedefineColumn(const std::string& name, const ColumnSpec& spec,
                               const std::string& place, bool if_needed) {
  if (if_needed && LacksColumn(name)) {
    return;
  }
  const OutlineColumn* const old = FindPart(table_.columns, name);
  SchemaChange change{.kind = Change::kRetypeColumn};
  const std::string sql = Define(spec, change);
  AddClause(
      fmt::format("CHANGE COLUMN {}{} {}{}", IfExists(if_needed), Identifier(name), sql, place));
  change.old_rows.reset();
  if (const std::string old_name = OldSpelling(name); old_name != spec.facts.name) {
    renames_.emplace_back(old_name, spec.facts.name);
  }
  if (spec.facts.auto_increment && (old == nullptr || !old->auto_increment)) {
    Rewrites(Ddl::Rewrite::kAlways);
  } else if (!KeepsRows(old, spec.facts.generated, change.column.type)) {
    const bool reads_zone = change.column.type.logical == LogicalType::kTimestampTz ||
                            old == nullptr || old->type.starts_with("timestamp");
    // NULL becomes the present time.
    form_.timestamp = reads_zone ? scene_.session.Seconds() : form_.timestamp;
    Rewrites(reads_zone && !scene_.session.OffsetIsWholeZone() ? Ddl::Rewrite::kAlways
                                                               : Ddl::Rewrite::kUnlessNative);
  }
  if (old == nullptr || old->type != change.column.type.native) {
    change_.changes.push_back(change);
  }
  for (const Change kind : {Change::kSetDefault, Change::kSetNullable}) {
    change.kind = kind;
    change_.changes.push_back(change);
  }
  AddKeysOf(spec);
}

// A lax session stores the nearest value for one that does not fit, even for NULL.
bool TableEdit::KeepsRows(const OutlineColumn* old, bool is_generated,
                          const ColumnType& type) const {
  if (old == nullptr || is_generated ||
      (scene_.session.PadsChars() && old->type.starts_with("char"))) {
    return false;
  }
  const bool refuses_null = old->nullable && !defined_.back().nullable;
  if (scene_.session.IsStrict()) {
    const bool fills_in_now = refuses_null && type.logical == LogicalType::kTimestampTz;
    return KeepsValues(sql::ReadMysqlType(old->type), type) && !fills_in_now;
  }
  return old->type == type.native && old->collation == defined_.back().collation && !refuses_null;
}

void TableEdit::DropColumn(const std::string& name, bool if_needed) {
  if (if_needed && LacksColumn(name)) {
    return;
  }
  AddClause("DROP COLUMN " + IfExists(if_needed) + Identifier(name));
  const std::string stored = OldSpelling(name);
  change_.changes.push_back({.kind = Change::kDropColumn, .name = stored});
  std::erase_if(table_.columns, [&](const OutlineColumn& column) { return column.name == stored; });
  for (OutlineIndex& index : table_.indexes) {
    std::erase(index.columns, stored);
  }
  std::erase_if(table_.indexes, [](const OutlineIndex& index) { return index.columns.empty(); });
}

void TableEdit::RenameColumn(const std::string& name, const std::string& new_name, bool if_needed) {
  if (if_needed && LacksColumn(name)) {
    return;
  }
  AddClause(fmt::format("RENAME COLUMN {}{} TO {}", IfExists(if_needed), Identifier(name),
                        Identifier(new_name)));
  if (const std::string old_name = OldSpelling(name); old_name != new_name) {
    renames_.emplace_back(old_name, new_name);
  }
}

void TableEdit::SetDefault(const std::string& name, const std::optional<Expression>& value,
                           bool if_needed) {
  if (if_needed && LacksColumn(name)) {
    return;
  }
  const OutlineColumn* old = FindPart(defined_, name);
  old = old != nullptr ? old : FindPart(table_.columns, name);
  CatalogColumn column{.name = old != nullptr ? old->name : name,
                       .type = sql::ReadMysqlType(old != nullptr ? old->type : "longtext"),
                       .nullable = old == nullptr || old->nullable,
                       .auto_increment = old != nullptr && old->auto_increment};
  const std::string sql =
      value ? "SET DEFAULT " + SettleDefault(*value, scene_.session, column).sql : "DROP DEFAULT";
  AddClause(fmt::format("ALTER COLUMN {}{} {}", IfExists(if_needed), Identifier(name), sql));
  TableDefinition portable;
  DefineColumn(column, portable);
  change_.changes.push_back({.kind = Change::kSetDefault, .column = portable.columns.front()});
  for (std::string& what : portable.unportable) {
    NoteUnportable(std::move(what));
  }
  // A column that this statement adds is filled with it.
  if (FindPart(defined_, name) != nullptr) {
    Rewrites(Ddl::Rewrite::kAlways);
  }
}

std::string TableEdit::Define(const ColumnSpec& spec, SchemaChange& change) {
  CatalogColumn column = WithImpliedRules(spec);
  const std::string collation =
      converted_to_.empty() ? FullCollation(spec.collating) : converted_to_;
  column.type = sql::ReadMysqlType(SizedFor(column.type.native, spec.characters, collation));
  DefaultValue value = ImplicitValue(column);
  if (spec.default_value) {
    value = SettleDefault(*spec.default_value, scene_.session, column);
  }
  const bool is_implied_time = !spec.default_value && column.default_text;
  if (change.kind == Change::kAddColumn && !Creates()) {
    change.old_rows = value.old_rows;
    if (is_implied_time || (spec.default_value && spec.default_value->reads_clock)) {
      form_.timestamp = scene_.session.Seconds();
    }
    if (!value.is_known || is_implied_time || column.generated) {
      change.old_rows.reset();
      // A copy is sent UTF-8, which may not be the bytes that the source was sent.
      const bool is_repeatable = scene_.session.OffsetIsWholeZone() && IsAsciiText(value.sql);
      Rewrites(is_repeatable ? Ddl::Rewrite::kUnlessNative : Ddl::Rewrite::kAlways);
    }
  }
  TableDefinition portable;
  DefineColumn(column, portable);
  change.column = portable.columns.front();
  for (std::string& what : portable.unportable) {
    NoteUnportable(std::move(what));
  }
  defined_.push_back({column.name, column.type.native,
                      column.type.logical == LogicalType::kText ? collation : "", column.nullable,
                      column.auto_increment});
  return fmt::format("{} {}{}{}{}", Identifier(column.name), spec.type_sql,
                     spec.default_value ? " DEFAULT " : "", value.sql, spec.attributes_sql);
}

// Without explicit_defaults_for_timestamp, a TIMESTAMP is NOT NULL and the first follows the clock.
CatalogColumn TableEdit::WithImpliedRules(const ColumnSpec& spec) {
  CatalogColumn column = spec.facts;
  column.nullable &= !spec.is_primary;
  if (column.type.logical != LogicalType::kTimestampTz || column.generated) {
    return column;
  }
  const bool is_explicit = scene_.session.HasExplicitTimestamps();
  form_.explicit_timestamps = is_explicit ? "1" : "0";
  const bool may_be_first = !std::exchange(has_timestamp_, true);
  if (!is_explicit && !spec.says_null) {
    column.nullable = false;
    if (may_be_first && !spec.default_value && !column.follows_clock) {
      column.default_text = "current_timestamp";
      column.default_is_sql = column.follows_clock = true;
    }
  }
  return column;
}

void TableEdit::AddKeysOf(const ColumnSpec& spec) {
  const std::string& name = spec.facts.name;
  if (spec.is_primary) {
    indexes_.push_back({.index = {"PRIMARY", {name}}, .unique = true});
  }
  if (spec.is_unique) {
    indexes_.push_back({.index = {"", {name}}, .unique = true});
  }
  for (const std::string& check : spec.checks) {
    NoteUnportable("check " + (check.empty() ? name : check));
  }
  if (spec.link) {
    AddForeignKey(*spec.link);
  }
}

// MariaDB leaves out a column that is there already, but not the keys that its definition has.
void TableEdit::AddKeysWithoutColumn(const ColumnSpec& spec) {
  const std::vector<std::string> columns = {spec.facts.name};
  const auto add = [&](const char* kind) {
    AddIndex({.kind = kind, .if_absent = true, .columns = columns, .parts_sql = NamesSql(columns)});
  };
  if (spec.is_primary) {
    add("PRIMARY KEY");
  }
  if (spec.is_unique) {
    add("UNIQUE KEY");
  }
  if (spec.link) {
    AddForeignKey(*spec.link);
  }
}

bool TableEdit::LacksColumn(const std::string& name) const {
  return table_.is_detailed && FindPart(table_.columns, name) == nullptr;
}

std::string TableEdit::IfExists(bool if_needed) const {
  return if_needed && !table_.is_detailed ? "IF EXISTS " : "";
}

std::string TableEdit::OldSpelling(const std::string& name) const {
  const OutlineColumn* const column = FindPart(table_.columns, name);
  return column != nullptr ? column->name : name;
}

void TableEdit::FinishColumns(OutlineTable& table) {
  for (const auto& [name, new_name] : renames_) {
    change_.changes.push_back({.kind = Change::kRenameColumn, .name = name, .new_name = new_name});
  }
  for (const OutlineColumn& column : defined_) {
    OutlineColumn* const old = FindPart(table.columns, column.name);
    (old != nullptr ? *old : table.columns.emplace_back()) = column;
  }
}

// A column of the primary key is NOT NULL, whatever its definition says.
void TableEdit::FinishNullability(OutlineTable& table) {
  const OutlineIndex* const primary = FindPart(table.indexes, "PRIMARY");
  if (primary == nullptr) {
    return;
  }
  for (const std::string& name : primary->columns) {
    if (OutlineColumn* const column = FindPart(table.columns, name)) {
      column->nullable = false;
    }
    for (SchemaChange& change : change_.changes) {
      if (!EqualsIgnoreCase(change.column.name, name) || !change.column.nullable) {
        continue;
      }
      change.column.nullable = false;
      if (change.kind == Change::kAddColumn && !change.old_rows) {
        Rewrites(Ddl::Rewrite::kUnlessNative);
      }
    }
  }
}

}  // namespace trailgate::mysql::ddl
