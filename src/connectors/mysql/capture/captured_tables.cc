#include "connectors/mysql/capture/captured_tables.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "connectors/mysql/capture/logged_writes.h"
#include "connectors/mysql/capture/statement_signs.h"
#include "connectors/mysql/capture/unlogged_cascades.h"
#include "connectors/mysql/catalog.h"
#include "connectors/sql/type_table.h"
#include "model/notice_record.h"

namespace trailgate::mysql {
namespace {

using StatementKind = binlog::LoggedStatement::Kind;

Error TruncateMayBeTemporary(const TableName& table) {
  return {ErrorCode::kNotSupported,
          fmt::format("a TRUNCATE of {} seems to be of a temporary table with that name",
                      ToString(table)),
          fmt::format("have every session use binlog_format = ROW, and pass over it; if it did "
                      "empty the real table, run RELOAD TABLE {}",
                      ToString(table))};
}

// pt-online-schema-change leaves children pointing at the old table for a moment. Nothing writes to
// it then, so they need no parent that is captured.
bool IsSwappedOut(const TableName& table) {
  return table.name.starts_with('_') && table.name.ends_with("_old");
}

Error KeyIsLost(const LostKey& key, Csn csn) {
  return {ErrorCode::kGap,
          fmt::format("the change at CSN {} may have cascaded to {}, by a foreign key that was "
                      "dropped at CSN {}, before this Extract had seen it",
                      csn, ToString(key.child), key.until),
          fmt::format("START EXTRACT with AFTERCSN {} passes over all up to there; then run RELOAD "
                      "TABLE *.*",
                      key.until)};
}

Error KeyMayBeDead(const UnloggedCascade& cascade) {
  return {ErrorCode::kNotSupported,
          fmt::format("one statement both renamed and altered {}, after which MySQL may no longer "
                      "cascade to {}",
                      ToString(cascade.parent), ToString(cascade.child)),
          "on the source, drop the foreign keys to that table and add them again; pass over the "
          "statement, and run RELOAD TABLE for that table and its children"};
}

}  // namespace

CapturedTables::CapturedTables(Connection& connection, TableSelection selection,
                               const std::string& notes_file, Log& log)
    : connection_(connection),
      selection_(std::move(selection)),
      logs_cascades_(LogsCascades(connection)),
      catalog_(connection),
      guard_(catalog_, selection_, log),
      charsets_(connection),
      server_(connection, catalog_, charsets_, selection_),
      tracker_(connection, server_, guard_.Memory(), notes_file, log) {}

void CapturedTables::Start(const binlog::LogPosition& position, std::string_view notes) {
  guard_.Memory().Restore(notes);
  tracker_.Start(position, catalog_.SchemasFor(selection_));
}

void CapturedTables::Enter(Csn csn, const binlog::EventGroup& group) {
  csn_ = csn;
  is_in_transaction_ = group.count > 1;
}

void CapturedTables::Refresh(const binlog::LogPosition& position, bool is_drained) {
  if (tracker_.Refresh(position, is_drained)) {
    ForgetDefinitions();
  }
}

std::string CapturedTables::Notes() {
  tracker_.Save();
  return guard_.Memory().Save();
}

void CapturedTables::RequireKnownKeys() {
  for (const LostKey& key : tracker_.LostKeys()) {
    if (csn_ < key.until && !logs_cascades_ && catalog_.Selects(selection_, key.child)) {
      throw KeyIsLost(key, csn_);
    }
  }
}

bool CapturedTables::MayCapture(std::string_view schema, std::string_view table) {
  name_.assign(schema).append(1, '\0').append(table);
  const auto [entry, is_new] = may_capture_.try_emplace(name_);
  if (is_new) {
    entry->second = catalog_.Selects(selection_, {std::string(schema), std::string(table)});
  }
  return entry->second;
}

const binlog::TableCodec* CapturedTables::Resolve(const binlog::TableMapHead& table) {
  auto found = codecs_.find(absl::string_view(table.description.data(), table.description.size()));
  if (found == codecs_.end()) {
    found = codecs_.emplace(std::string(table.description), Describe(table)).first;
  }
  const std::optional<binlog::TableCodec>& codec = found->second;
  return codec ? &*codec : nullptr;
}

std::vector<Record> CapturedTables::Interpret(const binlog::Query& query, Storage& storage) {
  Storage text;
  const binlog::Query readable = server_.Readable(query, is_in_transaction_, text);
  binlog::LoggedStatement statement = Classify(readable);
  if (statement.kind == StatementKind::kControl) {
    return {};
  }
  if (statement.kind == StatementKind::kWrite) {
    RequireHarmless(statement, connection_, catalog_, selection_);
    if (!statement.makes_temporary) {
      return {};
    }
    statement = {};  // the outline must learn of the table
  }
  std::vector<Record> changes = Redefine(readable, statement, storage);
  if (statement.kind != StatementKind::kTruncate || !changes.empty()) {
    ForgetDefinitions();
    return changes;
  }
  const TableName& table = statement.tables.front();
  if (query.is_session_bound && catalog_.Selects(selection_, table)) {
    throw TruncateMayBeTemporary(table);
  }
  return Truncate(statement, storage);
}

std::vector<Record> CapturedTables::Redefine(const binlog::Query& query,
                                             const binlog::LoggedStatement& statement,
                                             Storage& storage) {
  const bool drops_unknown_tables = statement.kind == StatementKind::kWipe &&
                                    !tracker_.KnowsTablesOf(statement.tables.front().schema, csn_);
  std::vector<TableName> reused;
  if (statement.kind != StatementKind::kTruncate && (!selection_.ddl || drops_unknown_tables)) {
    reused = guard_.Check(statement);
  }
  std::vector<Ddl> changes = tracker_.Follow(query);
  RequireLiveKeys(query, changes);
  if (!selection_.ddl) {
    return statement.kind == StatementKind::kTruncate ? std::vector<Record>()
                                                      : Notices(changes, reused, storage);
  }
  std::vector<Record> records;
  records.reserve(changes.size());
  for (Ddl& change : changes) {
    if (const auto history = histories_.find(change.table.name); history != histories_.end()) {
      history->second.latest.reset();
    }
    const std::size_t bytes = change.statement.size() + change.native.size() +
                              (change.changes.size() * sizeof(SchemaChange));
    const auto kept = std::make_shared<const Ddl>(std::move(change));
    storage.Keep(kept, sizeof(Ddl) + bytes);
    records.emplace_back(DdlRecord{kept.get()});
  }
  return records;
}

// After MySQL has renamed and copied a parent at once, its catalog shows keys that no longer act.
// The log does not say whether it copied, which takes a second clause.
void CapturedTables::RequireLiveKeys(const binlog::Query& query, std::span<const Ddl> changes) {
  if (connection_.IsMariaDb() || changes.empty() || changes.back().operation != "ALTER" ||
      query.text.find(',') == std::string_view::npos) {
    return;
  }
  const std::optional<ListedTable>& parent = changes.back().new_name;
  if (!parent) {
    return;
  }
  ForgetDefinitions();
  for (const UnloggedCascade& cascade : Cascades(parent->name)) {
    if (cascade.parent == parent->name) {
      throw KeyMayBeDead(cascade);
    }
  }
}

std::vector<Record> CapturedTables::Notices(std::span<const Ddl> changes,
                                            std::span<const TableName> reused, Storage& storage) {
  std::map<TableName, std::vector<TableSign>> signs;
  for (const Ddl& change : changes) {
    if (catalog_.Selects(selection_, change.table.name)) {
      std::ranges::move(SignsOfStatement(change), std::back_inserter(signs[change.table.name]));
    } else if (change.new_name && catalog_.Selects(selection_, change.new_name->name)) {
      signs[change.new_name->name] = {{TableSign::Kind::kGainedRows}, {TableSign::Kind::kUntold}};
    }
  }
  for (const TableName& table : reused) {
    const bool is_made = std::ranges::any_of(changes, [&](const Ddl& change) {
      return change.operation == "CREATE" && change.table.name == table;
    });
    signs[table] = {{is_made ? TableSign::Kind::kMadeAgain : TableSign::Kind::kReplaced},
                    {TableSign::Kind::kUntold}};
  }
  ForgetDefinitions();
  std::vector<Record> records;
  for (auto& [name, of_table] : signs) {
    if (of_table.empty()) {
      continue;
    }
    histories_[name].latest.reset();
    auto table = std::make_shared<TableSchema>(*PresentSchema(name));
    // Only the outline can show that the catalog is not ahead.
    const ddl::OutlineTable* const then = tracker_.Outline().Find(name);
    table->is_ordered = table->is_ordered && then != nullptr && then->is_detailed;
    histories_[name].latest.reset();
    records.emplace_back(NoticeAsRecord({std::move(table), std::move(of_table)}, storage));
  }
  return records;
}

void CapturedTables::PassOver(const binlog::Query& query) {
  Storage text;
  const binlog::Query readable = server_.Readable(query, is_in_transaction_, text);
  const binlog::LoggedStatement statement = Classify(readable);
  if (statement.kind == StatementKind::kControl || statement.kind == StatementKind::kWrite) {
    return;
  }
  if (statement.kind == StatementKind::kDefinition || statement.kind == StatementKind::kRemoval) {
    guard_.Track(statement);
  }
  std::ignore = tracker_.Follow(readable);
  ForgetDefinitions();
}

// Any user may make a table with such a name, and that must not stop the Extract.
std::optional<binlog::TableCodec> CapturedTables::DescribeMarks(
    const binlog::TableMapHead& head) try {
  if (!binlog::IsNamedAsMarkTable(head.schema, head.table)) {
    return std::nullopt;
  }
  const binlog::LoggedTable table = binlog::ReadTableMap(head, connection_.IsMariaDb());
  binlog::TableCodec codec = binlog::MakeCodec(
      table, {.listed = {table.name},
              .is_mariadb = connection_.IsMariaDb(),
              .charset_of = [this](std::uint32_t collation) -> const binlog::Charset& {
                return charsets_.OfCollation(collation);
              }});
  return binlog::IsMarkTable(*codec.schema) ? std::optional(std::move(codec)) : std::nullopt;
} catch (const Error& error) {
  if (error.Code() != ErrorCode::kNotSupported) {
    throw;
  }
  return std::nullopt;
}

std::optional<binlog::TableCodec> CapturedTables::Describe(const binlog::TableMapHead& head) {
  if (std::optional<binlog::TableCodec> marks = DescribeMarks(head)) {
    return marks;
  }
  if (!MayCapture(head.schema, head.table)) {
    return std::nullopt;
  }
  const binlog::LoggedTable table = binlog::ReadTableMap(head, connection_.IsMariaDb());
  if (const CatalogTable* const today = catalog_.Find(table.name);
      today != nullptr && today->is_versioned) {
    throw IsVersioned(table.name);
  }
  std::map<std::string, std::string>& declared = histories_[table.name].declared_types;
  for (const SourceColumn& column : catalog_.Columns(table.name)) {
    declared[column.name] = column.type;
  }
  if (const ddl::OutlineTable* const then = tracker_.Outline().Find(table.name);
      then != nullptr && then->is_detailed) {
    for (const ddl::OutlineColumn& column : then->columns) {
      declared[column.name] = column.type;
    }
  }
  binlog::TableCodec codec = binlog::MakeCodec(
      table, {.listed = catalog_.Listed(table.name),
              .is_mariadb = connection_.IsMariaDb(),
              .declared_types = declared,
              .cascades = Cascades(table.name),
              .charset_of = [this](std::uint32_t collation) -> const binlog::Charset& {
                return charsets_.OfCollation(collation);
              }});
  codec.schema = Adopt(codec.schema);
  tracker_.Learn(*codec.schema);
  return codec;
}

// A table that some statement left as it was keeps its version.
const std::shared_ptr<const TableSchema>& CapturedTables::Adopt(
    std::shared_ptr<const TableSchema> schema) {
  History& history = histories_[schema->table.name];
  const auto same = std::ranges::find_if(history.versions, [&](const auto& version) {
    return version->table == schema->table && version->columns == schema->columns &&
           version->cascades == schema->cascades && version->is_ordered == schema->is_ordered;
  });
  history.latest =
      same != history.versions.end() ? *same : history.versions.emplace_back(std::move(schema));
  return history.latest;
}

std::vector<UnloggedCascade> CapturedTables::Cascades(const TableName& table) {
  if (cascades_ || logs_cascades_) {
    return cascades_ ? CascadesAround(table, *cascades_) : std::vector<UnloggedCascade>();
  }
  std::vector<UnloggedCascade> all;
  for (const auto& [schema, database] : tracker_.Outline().Databases()) {
    for (const auto& [name, child] : database.tables) {
      if (!child.keys.empty() && catalog_.Selects(selection_, {schema, name})) {
        AddCascadesOf(connection_, {schema, name}, child, all);
      }
    }
  }
  std::erase_if(all, [&](const UnloggedCascade& cascade) {
    return IsSwappedOut(cascade.parent) && !catalog_.Selects(selection_, cascade.parent);
  });
  return CascadesAround(table, cascades_.emplace(std::move(all)));
}

binlog::LoggedStatement CapturedTables::Classify(const binlog::Query& query) {
  binlog::LoggedStatement statement = binlog::Classify(query);
  const auto fold = [&](TableName& table) {
    table = {server_.Stored(table.schema), server_.Stored(table.name)};
  };
  std::ranges::for_each(statement.tables, fold);
  std::ranges::for_each(statement.arrivals, fold);
  return statement;
}

std::vector<Record> CapturedTables::Truncate(const binlog::LoggedStatement& statement,
                                             Storage& storage) {
  const TableName& table = statement.tables.front();
  if (!catalog_.Selects(selection_, table)) {
    return {};
  }
  const std::span<TruncatedTable> parts =
      storage.AllocateArray<TruncatedTable>(std::max<std::size_t>(statement.partitions.size(), 1));
  std::ranges::fill(parts, TruncatedTable{.schema = PresentSchema(table)});
  for (std::size_t index = 0; index < statement.partitions.size(); ++index) {
    const std::string_view name = storage.Copy(statement.partitions[index]);
    // Those of one that has been dropped are gone, and its name matches no target's bounds.
    const std::string bounds = ReadPartitionBounds(connection_, table, name);
    parts[index].partition = name;
    parts[index].partition_bounds = bounds.empty() ? name : storage.Copy(bounds);
  }
  return {TruncateRecord{parts}};
}

// For a table that may have had no rows in the log. A copy that follows DDL is as the outline is.
const TableSchema* CapturedTables::PresentSchema(const TableName& table) {
  if (const std::shared_ptr<const TableSchema>& latest = histories_[table].latest) {
    return latest.get();
  }
  auto schema = std::make_shared<TableSchema>(*catalog_.Describe(selection_, table));
  schema->cascades = Cascades(table);
  const ddl::OutlineTable* const then = tracker_.Outline().Find(table);
  const auto is_unaltered = [](const ddl::OutlineColumn& logged, const Column& today) {
    return logged.name == today.name && sql::ReadMysqlType(logged.type) == today.type;
  };
  // Without DDL, today's columns would show a later change ahead of its place.
  if (then != nullptr && then->is_detailed &&
      (selection_.ddl || !std::ranges::equal(then->columns, schema->columns, is_unaltered))) {
    const ddl::OutlineIndex* const primary = ddl::FindPart(then->indexes, "PRIMARY");
    schema->is_ordered = false;
    schema->columns.clear();
    for (const ddl::OutlineColumn& column : then->columns) {
      const bool in_key =
          primary != nullptr && std::ranges::count(primary->columns, column.name) != 0;
      schema->columns.push_back({column.name, sql::ReadMysqlType(column.type), in_key, true});
    }
  }
  return Adopt(std::move(schema)).get();
}

void CapturedTables::ForgetDefinitions() {
  catalog_.Forget();
  may_capture_.clear();
  codecs_.clear();
  cascades_.reset();
  ++generation_;
}

}  // namespace trailgate::mysql
