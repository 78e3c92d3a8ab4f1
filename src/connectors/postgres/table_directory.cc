#include "connectors/postgres/table_directory.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/spelling.h"
#include "base/text.h"
#include "connectors/postgres/table_sql.h"
#include "connectors/postgres/user_log.h"

namespace trailgate::postgres {

TableDirectory::TableDirectory(Connection& connection) {
  const Result now = connection.Execute(
      "SELECT CASE WHEN NOT pg_is_in_recovery() THEN pg_current_wal_flush_lsn() END AS lsn");
  taken_at_ = ParseLsn(now.First().Text("lsn"));
  const Result result = connection.Execute(fmt::format(
      R"(SELECT c.oid AS id, n.nspname, c.relname, h.inhparent, c.relkind = 'p' AS partitioned,
                h.xmin = t.xmin AS born_as_partition, c.relpersistence = 'u' AS unlogged,
                c.xmin AS altered_by, c.relreplident,
                {} AS published, {} AS has_key, {} AS forbids_whole_rows,
                c.oid IN (SELECT g.tgrelid FROM pg_trigger g
                          WHERE g.tgname = '{}' AND g.tgenabled = 'A' AND {}) AS logs_user
         FROM pg_class c
         JOIN pg_namespace n ON n.oid = c.relnamespace
         JOIN pg_type t ON t.oid = c.reltype
         LEFT JOIN pg_inherits h ON c.relispartition AND h.inhrelid = c.oid
         WHERE {})",
      IsPublishedSql(), HasKeyIdentitySql(connection.Version()),
      ForbidsWholeRowsSql(connection.Version()), kUserTrigger, IsUserTriggerSql(),
      IsUserTableSql()));

  for (const ResultRow& row : result.Rows()) {
    const TableName name{row.Text("nspname"), row.Text("relname")};
    names_.insert(name);
    tables_[row.Id("id")] = {.id = row.Id("id"),
                             .listed = ListedAs(name),
                             .parent = row.Id("inhparent"),
                             .partitioned = row.Flag("partitioned"),
                             .born_as_partition = row.Flag("born_as_partition"),
                             .unlogged = row.Flag("unlogged"),
                             .published = row.Flag("published"),
                             .identity = row.Text("relreplident").front(),
                             .has_key_identity = row.Flag("has_key"),
                             .forbids_whole_rows = row.Flag("forbids_whole_rows"),
                             .logs_user = row.Flag("logs_user"),
                             .altered_by = row.Id("altered_by")};
  }
  for (auto& [id, table] : tables_) {
    table.listed.shadowed = IsShadowed(table.listed.name);
  }
}

bool TableDirectory::IsShadowed(const TableName& name) const {
  const TableName lower_case{LowerCase(name.schema), LowerCase(name.name)};
  return lower_case != name && names_.contains(lower_case);
}

void TableDirectory::PutBack(const SourceTable& former) {
  SourceTable& table = tables_.try_emplace(former.id, former).first->second;
  table.listed = former.listed;
  table.listed.shadowed = IsShadowed(table.listed.name);
  table.parent = former.parent;
}

std::vector<ListedTable> TableDirectory::Listed() const {
  std::vector<ListedTable> listed;
  for (const auto& [id, table] : tables_) {
    if (table.parent == 0) {
      listed.push_back(table.listed);
    }
  }
  return listed;
}

const SourceTable* TableDirectory::Find(Oid id) const {
  const auto found = tables_.find(id);
  return found == tables_.end() ? nullptr : &found->second;
}

std::vector<const SourceTable*> TableDirectory::Lineage(const SourceTable& table) const {
  std::vector<const SourceTable*> lineage;
  for (const SourceTable* member = &table; member != nullptr; member = Find(member->parent)) {
    lineage.push_back(member);
  }
  return lineage;
}

Placement TableDirectory::Place(const SourceTable& table, const TableSelection& selection) const {
  Placement placement;
  for (const SourceTable* member : Lineage(table)) {
    if (selection.Excludes(member->listed)) {
      return {};
    }
    if (const TableSelection::Entry* entry = selection.Find(member->listed)) {
      placement = {member, entry};
    }
  }
  return placement;
}

std::vector<Oid> TableDirectory::Selected(const TableSelection& selection) const {
  std::vector<Oid> selected;
  for (const auto& [id, table] : tables_) {
    if (Place(table, selection).Selected()) {
      selected.push_back(id);
    }
  }
  return selected;
}

bool TableDirectory::Has(const TablePattern& pattern) const {
  return std::ranges::any_of(
      tables_, [&](const auto& entry) { return Matches(pattern, entry.second.listed); });
}

Error TableDirectory::NoSuchTable(const TablePattern& pattern) const {
  std::vector<std::string> names;
  names.reserve(tables_.size());
  for (const auto& [id, table] : tables_) {
    names.push_back(ToString(table.listed.name));
  }
  const std::vector<std::string_view> candidates(names.begin(), names.end());
  const std::optional<std::string> similar = NearestSpelling(ToString(pattern), candidates);
  return {ErrorCode::kNotFound, fmt::format("the source has no table {}", ToString(pattern)),
          similar ? fmt::format("did you mean {}?", *similar)
                  : "correct the name, or create the table; a view cannot be captured",
          pattern.where};
}

ListedTable ListedAs(TableName name) {
  const bool in_public = name.schema == "public";
  return {.name = std::move(name), .in_default_schema = in_public};
}

}  // namespace trailgate::postgres
