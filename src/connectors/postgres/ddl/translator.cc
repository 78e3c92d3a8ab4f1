#include "connectors/postgres/ddl/translator.h"

#include <fmt/format.h>

#include <algorithm>

#include "connectors/postgres/ddl/native.h"
#include "connectors/postgres/ddl/present_reader.h"
#include "connectors/postgres/schema/blueprint.h"
#include "connectors/postgres/schema/catalog_queries.h"
#include "connectors/postgres/schema/finishing.h"
#include "connectors/sql/link_moves.h"
#include "connectors/sql/links.h"
#include "connectors/sql/object_names.h"

namespace trailgate::postgres {

std::optional<sql::PresentTable> Translator::Read(const TableName& table) {
  return ReadPresentTable(connection_, table);
}

bool Translator::HasRow(const std::string& condition) {
  const std::string sql =
      fmt::format("SELECT FROM {} WHERE {} LIMIT 1", Identifier(Name()), condition);
  return !connection_.Execute(sql).Empty();
}

bool Translator::CanBeNamed(const std::string& name) const {
  return name.size() <= sql::kLongestName;
}

void Translator::Create(const sql::Alteration& change) {
  const StoredTable made = Made(change);
  std::vector<std::string> columns(made.columns.size());
  std::ranges::transform(made.columns, columns.begin(), ColumnSql);
  MakeSchema(Name().schema);
  Add(fmt::format("CREATE TABLE {} ({})", Identifier(Name()), fmt::join(columns, ", ")));
  for (const StoredTable::Column& column : made.columns) {
    if (column.sequence != nullptr) {
      NumberBySequence(column.name);
    }
  }
  AddKeys(change, made);
}

// LIKE would give the indexes names of its own, and share the model's sequences.
void Translator::CreateLike(const sql::PresentTable& model) {
  MakeSchema(Name().schema);
  Add(fmt::format("CREATE TABLE {} (LIKE {} INCLUDING ALL EXCLUDING INDEXES)", Identifier(Name()),
                  Identifier(model.name)));
  for (const sql::PresentTable::Column& column : model.columns) {
    if (column.numbered && !column.default_sql.empty()) {
      NumberBySequence(column.name);
    }
  }
  for (const sql::PresentTable::Part& part : model.parts) {
    if (part.kind != sql::PresentTable::Part::Kind::kCheck) {
      AddIndex({.clause = {sql::PartName(part.name, model.name.name, Name().name), part.sql},
                .is_constraint = part.is_constraint,
                .unique = part.unique});
    }
  }
}

// CASCADE would take the target's own views too.
void Translator::Drop(const sql::PresentTable& table) {
  for (const Link& link : table.links) {
    if (link.table != table.name) {
      DropLink(link);
    }
  }
  Add("DROP TABLE " + Identifier(table.name));
}

void Translator::Alter(const sql::PresentTable& table, const sql::Alteration& change) {
  const std::vector<Link> links = ClearTheWay(table, change, !replica_role_);
  for (const sql::PresentTable::Part* const part : change.dropped_parts) {
    freed_.insert(part->name);
    if (part->is_constraint) {
      AlterTable("DROP CONSTRAINT " + Identifier(part->name));
    } else {
      Add("DROP INDEX " + Identifier(TableName{Name().schema, part->name}));
    }
  }
  for (const std::string& column : change.dropped_columns) {
    AlterTable("DROP COLUMN " + Identifier(column));
  }
  for (const auto& [from, to] : sql::OneByOne(change.RenamedColumns())) {
    AlterTable(fmt::format("RENAME COLUMN {} TO {}", Identifier(from), Identifier(to)));
  }
  const StoredTable made = Made(change);
  for (std::size_t place = 0; place < change.columns.size(); ++place) {
    if (change.columns[place].was == nullptr) {
      AddColumn(change, place, made.columns[place]);
    } else {
      AlterColumn(change, place, made.columns[place]);
    }
  }
  AddKeys(change, made);
  if (change.new_name) {
    RenameTable(*change.new_name);
  }
  for (const Link& link : links) {
    AddLink(link);
  }
}

void Translator::FollowNative(const std::optional<sql::PresentTable>& table) {
  const SchemaWriter::Job& job = Given();
  std::vector<Link> links;
  if (table && job.empties) {
    sql::Alteration change = sql::PlanAlteration(job, {}, *table, Dialect::kPostgres);
    if (job.ddl.new_name) {
      change.new_name = job.ddl.new_name->name;
    }
    // A retype checks the keys that point at the table, whose parents are gone.
    links = ClearTheWay(*table, change,
                        !replica_role_ || job.ddl.Has(SchemaChange::Kind::kRetypeColumn));
  }
  for (std::string& statement : RenderNative(job.ddl, connection_, job.log)) {
    Add(std::move(statement));
  }
  for (const Link& link : links) {
    AddLink(link);
  }
}

StoredTable Translator::Made(const sql::Alteration& change) const {
  const Blueprint blueprint({std::make_shared<TableDefinition>(change.after), Name()});
  return blueprint.definition->stored.front();
}

std::vector<Translator::Link> Translator::ClearTheWay(const sql::PresentTable& table,
                                                      const sql::Alteration& change,
                                                      bool frees_table) {
  const bool empties = Given().empties;
  const sql::LinkMoves moves =
      sql::MoveLinks(table, change, Dialect::kPostgres, empties && frees_table);
  for (const Link& link : moves.removed) {
    DropLink(link);
  }
  if (empties) {
    // TRUNCATE refuses a table that another points at, even while foreign keys are off.
    const auto is_inbound = [&](const Link& link) { return link.table != table.name; };
    const bool is_free = std::ranges::count_if(table.links, is_inbound) ==
                         std::ranges::count_if(moves.removed, is_inbound);
    Add((is_free ? "TRUNCATE " : "DELETE FROM ") + OwnRowsSql(connection_, table.name));
  }
  return moves.restored;
}

void Translator::AddKeys(const sql::Alteration& change, const StoredTable& made) {
  std::vector<sql::Alteration::Rename> renames;
  renames.reserve(change.renamed_indexes.size());
  for (const auto& [index, new_name] : change.renamed_indexes) {
    freed_.insert(index->name);
    renames.push_back({index->name, sql::PartName(new_name, change.after.name.name, Name().name)});
  }
  for (sql::Alteration::Rename& rename : renames) {
    rename.to = ClaimName(rename.to);
  }
  std::erase_if(renames, [](const auto& rename) { return rename.from == rename.to; });
  for (const auto& [from, to] : sql::OneByOne(renames)) {
    Add(fmt::format("ALTER INDEX {} RENAME TO {}", Identifier(TableName{Name().schema, from}),
                    Identifier(to)));
  }
  for (const TableDefinition::Index& index : change.remade_indexes) {
    AddIndex({.clause = {index.name,
                         fmt::format("({})", sql::QuotedColumns(change.after, index.columns))},
              .unique = index.unique});
  }
  for (const StoredTable::Index& index : made.indexes) {
    if (!index.is_constraint || change.adds_primary_key) {
      AddIndex(index);
    }
  }
  for (std::size_t place = 0; place < made.foreign_keys.size(); ++place) {
    const TableDefinition::ForeignKey& key = change.after.foreign_keys[place];
    Link link{.table = Name(),
              .name = made.foreign_keys[place].name,
              .parent = key.parent,
              .parent_columns = key.parent_columns,
              .rules = sql::ActionsSql(key)};
    for (const std::size_t column : key.columns) {
      link.columns.push_back(change.after.columns[column].name);
    }
    // The numbers of unnamed keys start again with each change.
    if (key.name.empty()) {
      link.name = sql::SpareName(link.name, sql::QuotedColumns(link.columns));
    }
    AddLink(link);
  }
}

void Translator::AddIndex(const StoredTable::Index& index) {
  const std::string name = Identifier(ClaimName(index.clause.name));
  if (index.is_constraint) {
    AlterTable(fmt::format("ADD CONSTRAINT {} {}", name, index.clause.sql));
  } else {
    Add(fmt::format("CREATE {}INDEX {} ON {} {}", index.unique ? "UNIQUE " : "", name,
                    Identifier(Name()), index.clause.sql));
  }
}

// A table that is being loaded may lack the parents. A partitioned table takes no unchecked key.
void Translator::AddLink(const Link& link) {
  const auto list = [&](const std::vector<std::string>& columns) {
    std::string names = sql::QuotedColumns(columns);
    if (link.has_period) {
      names.insert(names.size() - Identifier(columns.back()).size(), "PERIOD ");
    }
    return columns.empty() ? "" : " (" + names + ")";
  };
  const std::string unchecked =
      IsPartitioned(connection_, link.table) || link.rules.ends_with(" NOT ENFORCED")
          ? ""
          : " NOT VALID; " + TryToValidateSql(Identifier(link.table), link.name);
  AddOptional(fmt::format("ALTER TABLE {} ADD CONSTRAINT {} FOREIGN KEY{} REFERENCES {}{}{}{}",
                          Identifier(link.table), Identifier(link.name), list(link.columns),
                          Identifier(link.parent), list(link.parent_columns), link.rules,
                          unchecked));
}

void Translator::DropLink(const Link& link) {
  Add(fmt::format("ALTER TABLE {} DROP CONSTRAINT {}", Identifier(link.table),
                  Identifier(link.name)));
}

void Translator::RenameTable(const TableName& to) {
  TableName now = Name();
  const auto rename = [&](const std::string& name) {
    if (name != now.name) {
      Add(fmt::format("ALTER TABLE {} RENAME TO {}", Identifier(now), Identifier(name)));
      now.name = name;
    }
  };
  if (to.schema != now.schema) {
    // Each of its two names may be taken in the other schema.
    rename(to.name == now.name ? now.name : sql::SpareName("trailgate", now.name));
    MakeSchema(to.schema);
    Add(fmt::format("ALTER TABLE {} SET SCHEMA {}", Identifier(now), Identifier(to.schema)));
    now.schema = to.schema;
  }
  rename(to.name);
}

// Even IF NOT EXISTS takes the right to make one.
void Translator::MakeSchema(const std::string& name) {
  if (!HasSchema(connection_, name)) {
    Add("CREATE SCHEMA " + Identifier(name));
  }
}

void Translator::AlterTable(const std::string& action) {
  Add(fmt::format("ALTER TABLE {} {}", Identifier(Name()), action));
}

std::string Translator::ClaimName(const std::string& wanted) {
  const auto is_taken = [&](const std::string& name) {
    const Result found = connection_.Execute("SELECT WHERE to_regclass($1) IS NOT NULL",
                                             {Identifier(TableName{Name().schema, name})});
    return claimed_.contains(name) || (!found.Empty() && !freed_.contains(name));
  };
  return *claimed_.insert(sql::FreeName(wanted, Name().name, is_taken)).first;
}

}  // namespace trailgate::postgres
