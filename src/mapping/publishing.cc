#include "mapping/publishing.h"

#include <fmt/core.h>

#include "mapping/capture_rules.h"

namespace trailgate {

std::shared_ptr<const TargetTable> TableToPublish(const TableRule& rule, const TableSchema& source,
                                                  const TableName& name) {
  TableSchema logged;
  logged.table = source.table;
  logged.columns = source.columns;
  std::erase_if(logged.columns, [](const Column& column) { return column.never_logged; });
  const auto table = std::make_shared<TargetTable>(*TableOfRule(rule, logged, name));
  table->is_published = true;
  return table;
}

PublishedTable DescribePublished(const TableMap& map) {
  const RowLayout& layout = map.Layout();
  if (!layout.computed.empty()) {
    throw Error(ErrorCode::kNotSupported, "@DBFUNCTION needs a database as the target",
                "compute the value with Trailgate's own functions", map.Rule().source.where);
  }
  PublishedTable table{.name = layout.table->name,
                       .source = map.Source().table.name,
                       .token_names = map.Source().token_names};
  for (const ColumnSource& source : map.Columns().sources) {
    table.columns.push_back({layout.ColumnAt(table.columns.size()).name, source.type});
  }
  if (layout.key_kind != RowLayout::KeyKind::kWholeRow) {
    table.key = layout.key;
  }
  return table;
}

void Publish(ChangeEncoder& encoder, const SourceChange& change, const MappedRow* row,
             std::shared_ptr<Messages>& messages) try {
  const ChangeContext& place = change.place;
  PublishedChange published{.tokens = change.row.tokens,
                            .transaction = place.transaction,
                            .trail_position = place.trail_position,
                            .ordinal = place.ordinal,
                            .is_loaded = place.transaction.is_snapshot ||
                                         change.row.schema->load != TableSchema::Load::kNone};
  if (row != nullptr) {
    // A table would show whether it has the row. A message could carry one that is filtered out.
    if (row->operation == Operation::kUpdate && row->if_missing == IfMissing::kIgnore) {
      throw RefusedChange("its log record does not show whether the row passes the filter",
                          fmt::format("run ADD TRANDATA {} ALLCOLS for later changes",
                                      ToString(change.row.schema->table.name)),
                          "55000");
    }
    published.operation = row->operation;
    published.after = row->after;
    if (row->before.data() != row->after.data()) {
      published.before = row->before;
    }
  }
  encoder.Encode(published, messages);
} catch (const RefusedChange& refusal) {
  throw ChangeFailure(
      Error(ErrorCode::kRowRefused,
            fmt::format("the {} cannot be published: {}", NameChange(change), refusal.Cause()),
            refusal.Remedy()),
      {.stage = FailureCode::Stage::kDatabase, .sql_state = refusal.SqlState()});
}

}  // namespace trailgate
