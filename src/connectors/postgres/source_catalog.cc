#include "connectors/postgres/source_catalog.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "connectors/postgres/catalog_resolver.h"
#include "connectors/postgres/column_numbers.h"
#include "connectors/postgres/publisher.h"
#include "connectors/postgres/table_sql.h"
#include "connectors/postgres/types.h"

namespace trailgate::postgres {
namespace {

// What pgoutput will say of the table.
Relation ExpectedRelation(Connection& connection, const SourceTable& table, bool whole_rows) {
  // From version 18, our publications include stored generated columns.
  const std::string_view is_left_out = connection.Version() >= 180000
                                           ? "a.attgenerated = 'v'"
                                           : IsGeneratedSql(connection.Version());
  const Result result = connection.ExecuteOften(
      fmt::format(R"(SELECT a.attname, a.atttypid, a.atttypmod, {} AS in_identity
                     FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid
                     WHERE c.oid = $1 AND a.attnum > 0 AND NOT a.attisdropped AND NOT ({})
                     ORDER BY a.attnum)",
                  IsInKeyIdentitySql(), is_left_out),
      {std::to_string(table.id)});
  Relation relation{.id = table.id,
                    .name = table.listed.name,
                    .logs_whole_rows = whole_rows || !table.has_key_identity};
  for (const ResultRow& row : result.Rows()) {
    relation.attributes.push_back(
        {.name = row.Text("attname"),
         .type_id = row.Id("atttypid"),
         .type_modifier = static_cast<std::int32_t>(row.Integer("atttypmod")),
         .in_identity = relation.logs_whole_rows || row.Flag("in_identity")});
  }
  return relation;
}

// The log knows only the partitions, whose keys and levels need not be their parent's.
void AdoptFromPartition(const std::vector<Column>& partition, bool is_first,
                        std::vector<Column>& columns) {
  for (Column& column : columns) {
    const auto own = std::ranges::find(partition, column.name, &Column::name);
    if (own != partition.end()) {
      column.in_key = is_first ? own->in_key : column.in_key;
      column.logs_old_value = own->logs_old_value && (is_first || column.logs_old_value);
    }
  }
}

}  // namespace

std::vector<std::shared_ptr<const TableSchema>> DescribeSourceTables(
    Connection& connection, const TableSelection& selection) {
  const TableDirectory directory(connection);
  Publisher publisher(connection, directory, {});
  ColumnDescriber columns(connection);
  const auto describe = [&](const SourceTable& table, const Placement& placement) {
    const bool whole_rows = publisher.NeedsWholeRows(table, *placement.entry);
    return columns.Describe(ExpectedRelation(connection, table, whole_rows));
  };

  struct Root {
    std::shared_ptr<TableSchema> schema;
    std::size_t partitions = 0;
  };
  const std::string strand = CatalogResolver::StrandOf(connection);
  std::map<TableName, Root> roots;
  for (const auto& [id, table] : directory.Tables()) {
    const Placement placement = directory.Place(table, selection);
    if (!placement.Selected()) {
      continue;
    }
    Root& root = roots[placement.root->listed.name];
    if (root.schema == nullptr) {
      root.schema = std::make_shared<TableSchema>();
      root.schema->table = placement.root->listed;
      root.schema->identity = placement.root->id;
      root.schema->logs_user = placement.root->logs_user;
      root.schema->columns = describe(*placement.root, placement);
      root.schema->strand = strand;
      root.schema->is_ordered = !placement.root->partitioned;
      if (!selection.ddl) {
        NumberColumns(connection, *root.schema);
      }
    }
    if (placement.root != &table && !table.partitioned) {
      AdoptFromPartition(describe(table, placement), root.partitions++ == 0, root.schema->columns);
    }
  }

  std::vector<std::shared_ptr<const TableSchema>> schemas;
  schemas.reserve(roots.size());
  for (const auto& [name, root] : roots) {
    schemas.push_back(root.schema);
  }
  return schemas;
}

}  // namespace trailgate::postgres
