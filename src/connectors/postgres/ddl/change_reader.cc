#include "connectors/postgres/ddl/change_reader.h"

#include <fmt/core.h>

#include <algorithm>

#include "connectors/postgres/ddl/set_up.h"
#include "connectors/postgres/ddl/store_sql.h"
#include "connectors/postgres/ddl/translate.h"
#include "connectors/postgres/names.h"

namespace trailgate::postgres {

bool ChangeReader::CarriesEvents(const Relation& relation) {
  return relation.name.name == kEventTable && relation.name.schema == kAdminSchema &&
         IsSuperusersTable(connection_, relation.id);
}

DdlResolver::Outcome ChangeReader::Read(std::string_view body, Lsn lsn,
                                        const BeginRecord& transaction) {
  if (!passed_.emplace(lsn, transaction.transaction_id).second) {
    return {};
  }
  const SchemaEvent event = SchemaEvent::Parse(body);
  if (event.Facts().Flag("is_start")) {
    const std::int64_t depth = event.Facts().Integer("depth");
    starts_.erase(starts_.upper_bound(depth), starts_.end());
    starts_[depth] = event.facts;
    return {};
  }
  const bool moves_tables = std::ranges::any_of(event.All("table"), [](const CatalogPart* table) {
    return table->IsRemoved() || table->Changes("parent_id") || table->Changes("relname") ||
           table->Changes("nspname");
  });
  directory_for_.reset();
  watch_.CatchUpWith(transaction);
  return {Translate(event, false), moves_tables};
}

std::vector<Ddl> ChangeReader::ReadCreation(const Relation& relation,
                                            const BeginRecord& transaction) {
  const Result result = connection_.Execute(
      fmt::format("SELECT * FROM ONLY {}.{} WHERE filled_table = $1 AND xid = $2", kAdminSchema,
                  kEventTable),
      {std::to_string(relation.id), std::to_string(transaction.transaction_id)});
  if (result.Empty() ||
      !passed_.emplace(ParseLsn(result.First().Text("lsn")), transaction.transaction_id).second) {
    return {};
  }
  SchemaEvent event = SchemaEvent::Parse(result.First().Text("body"));
  event.facts.merge(starts_[event.Facts().Integer("depth")]);
  return Translate(event, true);
}

// Our own tables are marked only after they are made, but in the same transaction.
std::vector<Ddl> ChangeReader::Translate(const SchemaEvent& event, bool rows_follow) {
  const TableDirectory& directory = watch_.Directory();
  for (const CatalogPart* const table : event.All("table")) {
    if (table->IsAdded() && directory.Find(static_cast<Oid>(table->owner)) == nullptr &&
        !connection_
             .Execute("SELECT WHERE obj_description($1, 'pg_class') = $2",
                      {std::to_string(table->owner), std::string(kCheckpointComment)})
             .Empty()) {
      return {};
    }
  }
  std::vector<Ddl> ddls = TranslateEvent(event, {.selection = watch_.Selection(),
                                                 .list_tables = [&] { return directory.Listed(); },
                                                 .rows_follow = rows_follow});
  const auto mark = [&](ListedTable& table) { table.shadowed = directory.IsShadowed(table.name); };
  for (Ddl& ddl : ddls) {
    mark(ddl.table);
    std::ranges::for_each(ddl.others, mark);
    if (ddl.new_name) {
      mark(*ddl.new_name);
    }
  }
  return ddls;
}

// After the directory, so that it has every change that the directory shows.
void ChangeReader::LoadFormers(const BeginRecord& transaction) {
  const Result result = connection_.Execute(fmt::format(
      R"(SELECT lsn, xid, table_id, f.* FROM ONLY {}.{},
           jsonb_to_record(fields) f(nspname text, relname text, parent_id oid, partitioned boolean)
         ORDER BY lsn DESC)",
      kAdminSchema, kFormerTable));
  formers_.clear();
  for (const ResultRow& row : result.Rows()) {
    formers_.push_back({{ParseLsn(row.Text("lsn")), row.Integer("xid")},
                        {.id = row.Id("table_id"),
                         .listed = ListedAs({row.Text("nspname"), row.Text("relname")}),
                         .parent = row.Id("parent_id"),
                         .partitioned = row.Flag("partitioned")}});
  }
  std::set<EventKey> kept;
  std::ranges::transform(formers_, std::inserter(kept, kept.end()), &Former::event);
  std::erase_if(passed_, [&](const EventKey& event) {
    return event.second != transaction.transaction_id && !kept.contains(event);
  });
  loading_ = watch_.Loadings();
  directory_for_.reset();
}

// A change locks its table, so one that was made before reading began is behind all other
// transactions that are still to be read and that write to the table.
const TableDirectory& ChangeReader::DirectoryAt(const BeginRecord& transaction) {
  if (loading_ != watch_.Loadings()) {
    LoadFormers(transaction);
  }
  if (directory_for_ != transaction.transaction_id) {
    directory_for_ = transaction.transaction_id;
    is_rearranged_ = false;
    for (const auto& [event, table] : formers_) {
      if (passed_.contains(event) ||
          (event.first < watch_.StartedAt() && event.second != transaction.transaction_id)) {
        continue;
      }
      if (!std::exchange(is_rearranged_, true)) {
        directory_ = watch_.Directory();
      }
      directory_.PutBack(table);
    }
  }
  return is_rearranged_ ? directory_ : watch_.Directory();
}

}  // namespace trailgate::postgres
