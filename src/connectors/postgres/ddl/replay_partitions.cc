// What Replay does about partitions.

#include <fmt/core.h>

#include <algorithm>

#include "connectors/postgres/ddl/replay.h"
#include "connectors/postgres/schema/catalog_queries.h"

namespace trailgate::postgres {

std::optional<TableName> Replay::CopyOf(std::int64_t table) {
  if (table == change_.Subject()) {
    return ddl_.table.name;
  }
  if (const auto added = added_partitions_.find(table); added != added_partitions_.end()) {
    return added->second;
  }
  const CatalogPart& partition = *tables_.at(table);
  return partition.IsAdded() ? std::nullopt : FindPartition(partition.before);
}

// Under a mapped name, it may have been named after what its table was called then.
std::optional<TableName> Replay::FindPartition(const Fields& partition) {
  if (!tree_.Exists()) {
    tree_ = QueryTrees(target_, {&ddl_.table.name, 1});
  }
  const std::string wanted = blueprint_.NameOf(NameIn(partition)).name;
  const std::string bounds = ResultRow(partition).Text("bounds");
  std::vector<TableName> alike;
  for (const ResultRow& row : tree_.Rows()) {
    TableName name{row.Text("nspname"), row.Text("relname")};
    if (row.Id("parent_id") != 0 && name.name == wanted) {
      return name;
    }
    if (row.Id("parent_id") != 0 && row.Text("bounds") == bounds) {
      alike.push_back(name);
    }
  }
  const bool is_flat = std::ranges::none_of(tree_.Rows(), [](const ResultRow& row) {
    return row.Id("parent_id") != 0 && row.Flag("partitioned");
  });
  return alike.size() == 1 && is_flat ? std::optional(alike.front()) : std::nullopt;
}

// One that is detached comes back as a table of its own, if that is mapped.
void Replay::RemovePartitions() {
  for (const CatalogPart* const partition : change_.Partitions()) {
    const std::int64_t parent_id = partition->Before().Integer("parent_id");
    if (!partition->IsRemoved() || tables_.at(parent_id)->IsRemoved()) {
      continue;
    }
    const std::optional<TableName> parent = CopyOf(parent_id);
    const std::optional<TableName> name = CopyOf(partition->owner);
    if (!parent || !name) {
      throw Error(ErrorCode::kNotSupported,
                  fmt::format("it has no partition like {}", ToString(NameIn(partition->before))),
                  "delete that partition's rows on the target");
    }
    Alter(*parent, "DETACH PARTITION " + Identifier(*name));
    statements_.push_back("DROP TABLE " + Identifier(*name));
  }
}

void Replay::AddPartitions() {
  const auto is_partitioned = [&](std::int64_t id, const TableName& copy) {
    return tables_.at(id)->IsAdded() || IsPartitioned(target_, copy);
  };
  std::vector<const CatalogPart*> left = change_.Partitions();
  std::erase_if(left, [](const CatalogPart* partition) { return !partition->IsAdded(); });
  const auto add_if_ready = [&](const CatalogPart* partition) {
    const ResultRow row = partition->After();
    const std::optional<TableName> parent = CopyOf(row.Integer("parent_id"));
    if (!parent || !is_partitioned(row.Integer("parent_id"), *parent)) {
      return false;
    }
    const TableName name = blueprint_.NameOf(NameIn(partition->after));
    added_partitions_.emplace(partition->owner, name);
    if (name.schema != ddl_.table.name.schema && !creation_.HasSchema(name.schema)) {
      statements_.push_back("CREATE SCHEMA IF NOT EXISTS " + Identifier(name.schema));
    }
    // A load may have added it.
    if (!creation_.IsTaken(name) || FindPartition(partition->after) != name) {
      statements_.push_back(fmt::format("CREATE TABLE {} PARTITION OF {} {}{}", Identifier(name),
                                        Identifier(*parent), row.Text("bounds"),
                                        row.Text("options")));
    }
    return true;
  };
  // A partition may be older than its parent.
  for (std::size_t added = 1; added > 0;) {
    added = std::erase_if(left, add_if_ready);
  }
  for (const CatalogPart* const partition : left) {
    log_.Info(fmt::format("Partition {} is not added to {}, which is not partitioned in that way.",
                          ToString(NameIn(partition->after)), ToString(ddl_.table.name)));
  }
}

void Replay::RenamePartitions() {
  const TablePair names{NameIn(table_.after), ddl_.new_name.value_or(ddl_.table).name};
  for (const CatalogPart* const partition : change_.Partitions()) {
    if (!partition->Changes("relname") && !partition->Changes("nspname")) {
      continue;
    }
    if (const std::optional<TableName> name = CopyOf(partition->owner)) {
      Rename(*name, Blueprint::Renamed(NameIn(partition->after), names));
    }
  }
}

}  // namespace trailgate::postgres
