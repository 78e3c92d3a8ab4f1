// What TableEdit does about indexes and constraints.

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "connectors/mysql/ddl/table_edit.h"

namespace trailgate::mysql::ddl {
namespace {

using ClauseKind = NativeForm::Clause::Kind;

void Respell(std::vector<std::string>& names, const std::vector<OutlineColumn>& columns) {
  for (std::string& name : names) {
    if (const OutlineColumn* const column = FindPart(columns, name)) {
      name = column->name;
    }
  }
}

bool LeadsWith(const OutlineIndex& index, const std::vector<std::string>& columns) {
  return index.is_on_whole_columns && index.columns.size() >= columns.size() &&
         std::equal(columns.begin(), columns.end(), index.columns.begin(), EqualsIgnoreCase);
}

std::string FreeIndexName(const std::string& column, const std::vector<OutlineIndex>& taken) {
  const std::string stem = column.empty() ? "functional_index" : column;
  std::string name = stem;
  for (int number = 2; FindPart(taken, name) != nullptr || IsAmong(name, "primary"); ++number) {
    name = fmt::format("{}_{}", stem, number);
  }
  return name;
}

}  // namespace

void TableEdit::AddIndex(const IndexSpec& spec) {
  const std::string name = spec.IsPrimary() ? "PRIMARY" : spec.name;
  if (spec.if_absent &&
      FindPart(before_.indexes, name.empty() ? spec.columns.front() : name) != nullptr) {
    return;
  }
  AddClause(fmt::format("{}{} {}{}{}{}", Adding(), spec.kind,
                        spec.if_absent && !table_.is_detailed ? "IF NOT EXISTS " : "",
                        spec.IsPrimary() || name.empty() ? "" : Identifier(name) + " ",
                        spec.parts_sql, spec.options_sql));
  indexes_.push_back({.index = {name, spec.columns, spec.is_on_whole_columns},
                      .unique = spec.IsPrimary() || spec.kind.starts_with("UNIQUE")});
  // It makes a NULL in the key 0 or ''.
  if (spec.IsPrimary() && !scene_.session.IsStrict()) {
    Rewrites(Ddl::Rewrite::kUnlessNative);
  }
}

void TableEdit::DropIndex(const std::string& name, bool if_needed) {
  const OutlineIndex* const index = FindPart(table_.indexes, name);
  if (if_needed && table_.is_detailed && index == nullptr) {
    return;
  }
  const NativeForm::Clause clause{ClauseKind::kOnIndex, "DROP KEY " + Identifier(name), name};
  if (IsAmong(name, "primary")) {
    AddClause("DROP PRIMARY KEY");
    change_.changes.push_back({.kind = Change::kDropPrimaryKey});
  } else if (index != nullptr && !index->is_on_whole_columns) {
    AddUnportable("index " + index->name, clause);
  } else {
    form_.clauses.push_back(clause);
    const OutlineIndex dropped = index != nullptr ? *index : OutlineIndex{name};
    change_.changes.push_back(
        {.kind = Change::kDropIndex, .name = dropped.name, .columns = dropped.columns});
  }
  if (index != nullptr) {
    table_.indexes.erase(table_.indexes.begin() + (index - table_.indexes.data()));
  }
}

void TableEdit::RenameIndex(const std::string& name, const std::string& new_name) {
  const OutlineIndex* const index = FindPart(table_.indexes, name);
  const std::string stored = index != nullptr ? index->name : name;
  form_.clauses.push_back(
      {ClauseKind::kOnIndex,
       fmt::format("RENAME KEY {} TO {}", Identifier(name), Identifier(new_name)), name});
  index_renames_.emplace_back(stored, new_name);
  if (index == nullptr || index->is_on_whole_columns) {
    change_.changes.push_back({.kind = Change::kRenameIndex, .name = stored, .new_name = new_name});
  }
}

void TableEdit::AddForeignKey(ForeignKeySpec spec) {
  if (spec.name.empty() && scene_.server.IsMariaDb()) {
    spec.name = spec.index_name;
  }
  // MariaDB looks for the index's name, or else the constraint's, or else the first column's.
  const std::string& given = spec.index_name.empty() ? spec.name : spec.index_name;
  if (spec.if_absent &&
      FindPart(before_.keys, given.empty() ? spec.columns.front() : given) != nullptr) {
    return;
  }
  const std::string index_name = spec.name.empty() ? spec.index_name : spec.name;
  const std::string index_sql =
      (index_name.empty() ? "" : Identifier(index_name) + " ") + NamesSql(spec.columns);
  if (!table_.is_innodb) {
    form_.clauses.push_back({.sql = Adding() + "KEY " + index_sql});
    indexes_.push_back({.index = {index_name, spec.columns}, .of_key = form_.clauses.size() - 1});
    return;
  }
  spec.parent = scene_.Stored(spec.parent, home_);
  const std::size_t other = change_.others.size();
  change_.others.push_back(scene_.server.Listed(spec.parent));
  keys_.push_back({NameForKey(spec), spec.columns, spec.parent, ParentColumns(spec), spec.on_delete,
                   spec.on_update});
  // It stays unnamed if it was, or its index would get another name.
  form_.clauses.push_back(
      {.kind = ClauseKind::kAddForeignKey,
       .sql = fmt::format("FOREIGN KEY {} REFERENCES ",
                          spec.name.empty() ? index_sql : NamesSql(spec.columns)),
       .name = spec.name,
       .rest = " " + NamesSql(keys_.back().parent_columns) + spec.actions_sql,
       .other = other});
  form_.clauses.push_back(
      {.kind = ClauseKind::kIndexOfKey, .sql = "KEY " + index_sql, .other = other});
  indexes_.push_back({.index = {index_name, spec.columns}, .of_key = form_.clauses.size() - 1});
}

// The numbers go on from those that the table had, whatever names the statement gives to others.
std::string TableEdit::NameForKey(const ForeignKeySpec& spec) {
  if (!spec.name.empty()) {
    return spec.name;
  }
  const bool is_bare = scene_.server.IsMariaDb() && scene_.server.Version() >= 120100;
  const std::string stem = is_bare ? "" : name_.name + "_ibfk_";
  std::uint32_t highest = 0;
  for (const OutlineKey& key : before_.keys) {
    std::uint32_t number = 0;
    if (key.name.starts_with(stem)) {
      std::from_chars(key.name.data() + stem.size(), key.name.data() + key.name.size(), number);
    }
    highest = std::max(highest, number);
  }
  ++unnamed_keys_;
  return stem + std::to_string(highest + unnamed_keys_);
}

// Left out, they are the same names to MariaDB, and the primary key to MySQL.
std::vector<std::string> TableEdit::ParentColumns(const ForeignKeySpec& spec) const {
  if (!spec.parent_columns.empty()) {
    return spec.parent_columns;
  }
  if (scene_.server.IsMariaDb()) {
    return spec.columns;
  }
  const OutlineTable* const parent = scene_.outline.Find(spec.parent);
  const OutlineIndex* const primary =
      parent != nullptr ? FindPart(parent->indexes, "PRIMARY") : nullptr;
  if (primary == nullptr) {
    throw Unparsed("a foreign key does not name its parent's columns");
  }
  return primary->columns;
}

void TableEdit::AddCheck(const std::string& name, const std::string& sql, bool if_absent) {
  AddUnportable(name.empty() ? "a check" : "check " + name,
                {if_absent ? ClauseKind::kAddCheckIfAbsent : ClauseKind::kAddCheck, sql, name});
}

void TableEdit::DropConstraint(const std::string& name, bool is_foreign_key) {
  const OutlineKey* const key = FindPart(table_.keys, name);
  if (key == nullptr && !is_foreign_key && FindPart(table_.indexes, name) != nullptr) {
    DropIndex(name, false);
    return;
  }
  NativeForm::Clause clause{.kind = ClauseKind::kDropConstraint, .name = name};
  if (key == nullptr && table_.is_detailed) {
    if (!is_foreign_key) {
      AddUnportable("check " + name, clause);
    }
    return;
  }
  SchemaChange change{.kind = Change::kDropConstraint, .name = name};
  if (key != nullptr) {
    change.name = key->name;
    change.columns = clause.columns = key->columns;
    table_.keys.erase(table_.keys.begin() + (key - table_.keys.data()));
  } else if (!is_foreign_key) {
    clause.sql = "DROP KEY " + Identifier(name);
  }
  form_.clauses.push_back(std::move(clause));
  change_.changes.push_back(std::move(change));
}

// Where the table's other indexes are not known, none is added on a guess.
bool TableEdit::IsNeedless(const NewIndex& implied, const OutlineTable& table) const {
  const std::vector<std::string>& columns = implied.index.columns;
  return !table.is_detailed || std::ranges::any_of(table.indexes, [&](const OutlineIndex& index) {
    return LeadsWith(index, columns);
  }) || std::ranges::any_of(indexes_, [&](const NewIndex& other) {
    return !other.of_key && LeadsWith(other.index, columns);
  });
}

void TableEdit::FinishIndexes(OutlineTable& table) {
  for (OutlineIndex& index : table.indexes) {
    const auto rename = std::ranges::find(index_renames_, index.name, &Renames::value_type::first);
    index.name = rename != index_renames_.end() ? rename->second : index.name;
  }
  for (const NewIndex& added : indexes_) {
    if (added.of_key && IsNeedless(added, table)) {
      form_.clauses[*added.of_key] = {};
      continue;
    }
    OutlineIndex index = added.index;
    Respell(index.columns, table.columns);
    if (index.name.empty()) {
      index.name = FreeIndexName(index.columns.front(), table.indexes);
    }
    // What is unique in its first characters is unique as a whole.
    if (index.name == "PRIMARY") {
      change_.changes.push_back({.kind = Change::kAddPrimaryKey, .columns = index.columns});
    } else if (index.is_on_whole_columns) {
      change_.changes.push_back({.kind = Change::kAddIndex,
                                 .name = index.name,
                                 .columns = index.columns,
                                 .unique = added.unique});
    } else {
      NoteUnportable("index " + index.name);
    }
    table.indexes.push_back(std::move(index));
  }
}

void TableEdit::FinishKeys(OutlineTable& table) {
  for (std::size_t other = 0; other < keys_.size(); ++other) {
    OutlineKey key = keys_[other];
    Respell(key.columns, table.columns);
    if (const OutlineTable* const parent =
            key.parent == name_ ? &table : scene_.outline.Find(key.parent)) {
      Respell(key.parent_columns, parent->columns);
    }
    change_.changes.push_back({.kind = Change::kAddForeignKey,
                               .name = key.name,
                               .columns = key.columns,
                               .other = other,
                               .other_columns = key.parent_columns,
                               .on_delete = key.on_delete,
                               .on_update = key.on_update});
    table.keys.push_back(std::move(key));
  }
}

}  // namespace trailgate::mysql::ddl
