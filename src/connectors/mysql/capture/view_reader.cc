#include "connectors/mysql/capture/view_reader.h"

#include <fmt/format.h>
#include <mysqld_error.h>

#include <algorithm>

#include "connectors/mysql/binlog/words.h"
#include "connectors/sql/type_table.h"

namespace trailgate::mysql {
namespace {

constexpr std::size_t kViewBatchBytes = std::size_t{1} << 20;

void RequireOneStatement(const TableRead& read) {
  if (binlog::Words({.text = read.predicate}).SkipPast({";"})) {
    throw Error(ErrorCode::kInvalidInput, "SQLPREDICATE holds a semicolon",
                "write only what follows the table's name in one query", read.predicate_where);
  }
}

}  // namespace

ViewReader::ViewReader(const DatabaseAddress& address)
    : connection_(address),
      catalog_(connection_),
      charsets_(connection_),
      right_of_way_(connection_) {
  // The server would put ? for a character that it cannot convert.
  connection_.Execute(
      "SET character_set_results = NULL; SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ");
}

void ViewReader::StartOpening() {
  connection_.Send("START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY; SAVEPOINT unlocked");
}

void ViewReader::FinishOpening() {
  while (const std::optional<Result> result = connection_.NextResult()) {
    result->ThrowIfFailed();
  }
}

SnapshotReader::Size ViewReader::Estimate(const TableName& table) {
  Abandon();
  const Result result = connection_.Execute(
      fmt::format("SELECT TABLE_ROWS, DATA_LENGTH FROM information_schema.TABLES WHERE "
                  "TABLE_SCHEMA = {} AND TABLE_NAME = {}",
                  Literal(table.schema), Literal(table.name)));
  Unlock();
  if (result.Empty()) {
    return {};
  }
  return {static_cast<std::uint64_t>(result.First().Integer("TABLE_ROWS")),
          static_cast<std::uint64_t>(result.First().Integer("DATA_LENGTH"))};
}

// The server finds each bound and does all the comparing, in the key's own collation.
std::vector<std::string> ViewReader::Split(const TableName& table, std::size_t count) {
  const std::uint64_t step = Estimate(table).rows / std::max<std::size_t>(count, 1);
  const std::vector<const SourceColumn*> key = KeyOf(table);
  if (count < 2 || step == 0 || key.empty() ||
      !HasExactLiterals(sql::ReadMysqlType(key.front()->type))) {
    return {""};
  }
  const SelectedColumn selected = Select(*key.front());
  const std::string column = Identifier(key.front()->name);
  Storage storage;
  binlog::TextArena arena(storage);
  std::vector<std::string> parts;
  std::string rest = "TRUE";
  while (parts.size() + 1 < count) {
    const Result next =
        connection_.Try(fmt::format("SELECT {} FROM {} WHERE {} ORDER BY {} LIMIT 1 OFFSET {}",
                                    selected.Sql(), Identifier(table), rest, column, step - 1));
    if (next.Failed()) {
      Explain(next.Why(), table);
      throw next.Why().ToError();
    }
    if (next.Empty()) {
      break;
    }
    const std::string bound =
        KeyLiteral(sql::ReadMysqlType(key.front()->type),
                   selected.Canonical(next.First().At(0), table, arena).Text());
    parts.push_back(fmt::format("{} AND {} <= {}", rest, column, bound));
    rest = fmt::format("{} > {}", column, bound);
  }
  Unlock();
  parts.push_back(rest);
  return parts;
}

void ViewReader::Start(const TableRead& read) {
  Abandon();
  RequireOneStatement(read);
  read_ = read;
  const TableName& table = read.table->table.name;
  const std::vector<SourceColumn>& known = RequireColumns(table);
  columns_.clear();
  std::vector<std::string> selected;
  for (const Column& column : read.table->columns) {
    columns_.push_back(
        Select(known[RequireColumn({column.name, true}, NamesOf(known), table, {})]));
    selected.push_back(columns_.back().Sql());
  }
  const std::string query =
      fmt::format("SELECT {} FROM {}", fmt::join(selected, ", "), FromClause(read));
  try {
    connection_.StartRows(query);
  } catch (const Error&) {
    Explain(LastFailure(connection_.Raw()), table);
    throw;
  }
  is_reading_ = true;
  right_of_way_.StartWatching(table);
}

bool ViewReader::Read(RecordBatch& batch) {
  const TableName& table = read_.table->table.name;
  binlog::TextArena arena(batch.storage);
  const std::size_t enough = batch.storage.Bytes() + kViewBatchBytes;
  while (is_reading_ && batch.storage.Bytes() < enough) {
    const std::span<const Value> sent = NextRow();
    if (sent.empty()) {
      Finish();
      break;
    }
    const std::span<Value> image = batch.storage.AllocateArray<Value>(columns_.size());
    for (std::size_t index = 0; index < image.size(); ++index) {
      image[index] = columns_[index].Canonical(sent[index], table, arena);
    }
    batch.records.emplace_back(RowRecord{.schema = read_.table.get(), .after = image});
  }
  return is_reading_;
}

std::span<const Value> ViewReader::NextRow() try {
  return connection_.NextRow();
} catch (const Error&) {
  is_reading_ = false;
  right_of_way_.StopWatching();
  right_of_way_.ExplainEnd();
  Explain(LastFailure(connection_.Raw()), read_.table->table.name);
  throw;
}

void ViewReader::Finish() {
  is_reading_ = false;
  Unlock();
  const TableName& table = read_.table->table.name;
  if (const CatalogTable* const found = check_ ? catalog_.Find(table) : nullptr;
      found != nullptr && !found->is_transactional) {
    check_(table);
  }
}

const std::vector<SourceColumn>& ViewReader::RequireColumns(const TableName& table) {
  const std::vector<SourceColumn>& columns = catalog_.Columns(table);
  if (columns.empty()) {
    throw Error(ErrorCode::kNotFound, fmt::format("table {} does not exist", ToString(table)),
                "check the name, and that the login has SELECT on it");
  }
  return columns;
}

std::vector<const SourceColumn*> ViewReader::KeyOf(const TableName& table) {
  std::vector<const SourceColumn*> key;
  for (const SourceColumn& column : RequireColumns(table)) {
    if (column.key_place != 0) {
      key.push_back(&column);
    }
  }
  std::ranges::sort(key, {}, &SourceColumn::key_place);
  return key;
}

// Without a covering index to choose, the server reads rows in the order in which it stores them.
std::string ViewReader::FromClause(const TableRead& read) {
  const TableName& table = read.table->table.name;
  if (read.part.empty()) {
    return Identifier(table) + (read.predicate.empty() ? " USE INDEX ()" : ' ' + read.predicate);
  }
  std::vector<std::string> names;
  if (read.predicate.empty()) {
    for (const SourceColumn* const column : KeyOf(table)) {
      names.push_back(fmt::format("{}.{}", Identifier(table), Identifier(column->name)));
    }
    return fmt::format("{} WHERE {} ORDER BY {}", Identifier(table), read.part,
                       fmt::join(names, ", "));
  }
  for (const SourceColumn& column : RequireColumns(table)) {
    names.push_back(Identifier(column.name));
  }
  return fmt::format("(SELECT {} FROM {} WHERE {}) AS {} {}", fmt::join(names, ", "),
                     Identifier(table), read.part, Identifier(table.name), read.predicate);
}

SelectedColumn ViewReader::Select(const SourceColumn& column) {
  return {column.name, column.type,
          column.charset.empty() ? nullptr : &charsets_.Named(column.charset)};
}

// Throws a better error than the server's, if there is one.
void ViewReader::Explain(const Failure& failure, const TableName& table) const {
  if (failure.number == ER_TABLE_DEF_CHANGED) {
    throw SnapshotTooOld(
        fmt::format("table {} was emptied or rebuilt after the snapshot began", ToString(table)));
  }
  if (!read_.predicate.empty() && failure.sql_state.starts_with("42") && !failure.IsDenial()) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("the server refuses the SQLPREDICATE of {}: {}", ToString(table),
                            failure.Describe()),
                "write it as it would follow the table's name in a SELECT", read_.predicate_where);
  }
}

// The protocol has no way to say that the other rows are not wanted.
void ViewReader::Abandon() {
  if (!std::exchange(is_reading_, false)) {
    return;
  }
  right_of_way_.StopWatching();
  right_of_way_.ExplainEnd();
  Connection(connection_.Address())
      .Execute(fmt::format("KILL QUERY {}", mysql_thread_id(connection_.Raw())));
  try {
    while (!connection_.NextRow().empty()) {
    }
  } catch (const Error&) {
    if (LastFailure(connection_.Raw()).number != ER_QUERY_INTERRUPTED) {
      throw;
    }
  }
  Unlock();
}

// Frees the metadata locks, behind which an ALTER TABLE would wait, and all others behind that.
void ViewReader::Unlock() {
  right_of_way_.StopWatching();
  right_of_way_.ExplainEnd();
  connection_.Execute("ROLLBACK TO SAVEPOINT unlocked");
}

}  // namespace trailgate::mysql
