#include "connectors/mysql/capture/captured_tables.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "connectors/mysql/capture/server_log.h"
#include "connectors/mysql/catalog.h"

namespace trailgate::mysql {
namespace {

using StatementKind = binlog::LoggedStatement::Kind;

// The statement itself is not shown, as it may hold secrets.
Error LoggedAsStatement(const std::string& what) {
  return {ErrorCode::kNotSupported,
          fmt::format("{} was logged as a statement, and not as rows", what),
          "have every session use binlog_format = ROW; then load the tables that it changed anew"};
}

Error TruncateMayBeTemporary(const TableName& table) {
  return {ErrorCode::kNotSupported,
          fmt::format("a TRUNCATE of {} seems to be of a temporary table with that name",
                      ToString(table)),
          fmt::format("have every session use binlog_format = ROW, and pass over it; if it did "
                      "empty the real table, run RELOAD TABLE {}",
                      ToString(table))};
}

}  // namespace

CapturedTables::CapturedTables(Connection& connection, TableSelection selection, Log& log)
    : connection_(connection),
      selection_(std::move(selection)),
      folds_names_(ReadGlobal(connection, "lower_case_table_names") == "1"),
      catalog_(connection),
      guard_(catalog_, selection_, log),
      charsets_(connection) {}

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

std::vector<TruncatedTable> CapturedTables::Interpret(const binlog::Query& query,
                                                      Storage& storage) {
  const binlog::LoggedStatement statement = Classify(query);
  if (statement.kind == StatementKind::kTruncate) {
    const TableName& table = statement.tables.front();
    if (query.is_session_bound && catalog_.Selects(selection_, table)) {
      throw TruncateMayBeTemporary(table);
    }
    return Truncate(statement, storage);
  }
  if (statement.kind == StatementKind::kWrite) {
    RequireHarmless(statement);
  } else if (statement.kind != StatementKind::kControl) {
    guard_.Check(statement, csn_);
    ForgetDefinitions();
  }
  return {};
}

void CapturedTables::PassOver(const binlog::Query& query) {
  const StatementKind kind = binlog::Classify(query).kind;
  if (kind == StatementKind::kDefinition || kind == StatementKind::kRemoval) {
    guard_.Track(Classify(query));
  }
  if (kind != StatementKind::kControl) {
    ForgetDefinitions();
  }
}

std::optional<binlog::TableCodec> CapturedTables::Describe(const binlog::TableMapHead& head) {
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
  binlog::TableCodec codec = binlog::MakeCodec(
      table, {.listed = catalog_.Listed(table.name),
              .is_mariadb = connection_.IsMariaDb(),
              .declared_types = declared,
              .cascades = catalog_.Cascades(selection_, table.name),
              .charset_of = [this](std::uint32_t collation) -> const binlog::Charset& {
                return charsets_.OfCollation(collation);
              }});
  codec.schema = Adopt(codec.schema);
  return codec;
}

// A table that some statement left as it was keeps its version.
const std::shared_ptr<const TableSchema>& CapturedTables::Adopt(
    std::shared_ptr<const TableSchema> schema) {
  History& history = histories_[schema->table.name];
  const auto same = std::ranges::find_if(history.versions, [&](const auto& version) {
    return version->table == schema->table && version->columns == schema->columns &&
           version->cascades == schema->cascades;
  });
  history.latest =
      same != history.versions.end() ? *same : history.versions.emplace_back(std::move(schema));
  return history.latest;
}

binlog::LoggedStatement CapturedTables::Classify(binlog::Query query) {
  Storage storage;
  binlog::TextArena arena(storage);
  // It is in its client's character set. Binary strings in it may keep it from being converted.
  if (query.collation != 0 && query.text != "COMMIT") {
    query.text = charsets_.OfCollation(query.collation)
                     .Convert(query.text, arena)
                     .value_or(Value(query.text))
                     .Text();
  }
  binlog::LoggedStatement statement = binlog::Classify(query);
  if (folds_names_) {
    const auto fold = [&](TableName& table) {
      const Result folded = connection_.Execute(fmt::format(
          "SELECT LOWER({}) AS s, LOWER({}) AS t", Literal(table.schema), Literal(table.name)));
      table = {folded.First().Text("s"), folded.First().Text("t")};
    };
    std::ranges::for_each(statement.tables, fold);
    std::ranges::for_each(statement.arrivals, fold);
  }
  return statement;
}

std::vector<TruncatedTable> CapturedTables::Truncate(const binlog::LoggedStatement& statement,
                                                     Storage& storage) {
  const TableName& table = statement.tables.front();
  if (!catalog_.Selects(selection_, table)) {
    return {};
  }
  const std::shared_ptr<const TableSchema>& latest = histories_[table].latest;
  const TableSchema* const schema =
      (latest != nullptr ? latest : Adopt(catalog_.Describe(selection_, table))).get();
  if (statement.partitions.empty()) {
    return {{.schema = schema}};
  }
  std::vector<TruncatedTable> parts;
  parts.reserve(statement.partitions.size());
  for (const std::string& partition : statement.partitions) {
    const std::string_view name = storage.Copy(partition);
    // Those of one that has been dropped are gone, and its name matches no target's bounds.
    const std::string bounds = ReadPartitionBounds(connection_, table, partition);
    parts.push_back({.schema = schema,
                     .partition = name,
                     .partition_bounds = bounds.empty() ? name : storage.Copy(bounds)});
  }
  return parts;
}

// Tools write their own tables this way. Views, triggers and functions could lead anywhere.
void CapturedTables::RequireHarmless(const binlog::LoggedStatement& write) {
  if (write.tables.empty()) {
    throw LoggedAsStatement("a change that may touch captured tables");
  }
  const TableName& table = write.tables.front();
  const CatalogTable* const today = catalog_.Find(table);
  if (catalog_.Selects(selection_, table) || (today != nullptr && today->is_view)) {
    throw LoggedAsStatement("a change to " + ToString(table));
  }
  std::string calls = "''";
  for (const std::string& call : write.calls) {
    calls += ", " + Literal(call);
  }
  const Result leads = connection_.Execute(fmt::format(
      R"(SELECT 1 FROM information_schema.TRIGGERS WHERE EVENT_OBJECT_SCHEMA = {} AND EVENT_OBJECT_TABLE = {}
         UNION SELECT 1 FROM information_schema.ROUTINES
           WHERE ROUTINE_TYPE = 'FUNCTION' AND LOWER(ROUTINE_NAME) IN ({}))",
      Literal(table.schema), Literal(table.name), calls));
  if (!leads.Empty()) {
    throw LoggedAsStatement(fmt::format(
        "a change to {}, whose triggers or functions may touch captured tables,", ToString(table)));
  }
}

void CapturedTables::ForgetDefinitions() {
  catalog_.Forget();
  may_capture_.clear();
  codecs_.clear();
}

}  // namespace trailgate::mysql
