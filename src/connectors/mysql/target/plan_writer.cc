#include "connectors/mysql/target/plan_writer.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "connectors/mysql/catalog.h"
#include "connectors/mysql/target/statements.h"
#include "connectors/sql/missing_rows.h"
#include "connectors/sql/refusals.h"

namespace trailgate::mysql {
namespace {

constexpr std::size_t kPacketBytes = std::size_t{128} << 10;
// What a value may come to beyond its text: its column's name, its key, and the words between.
constexpr std::size_t kBytesAroundValue = 16;

// The server tries the branches of a CASE in turn, and plans a range for each key.
std::size_t MostRows(Form form) {
  switch (form) {
    case Form::kOneRow:
      return 1;
    case Form::kUpdateByCase:
      return 100;
    case Form::kDeleteByKeys:
      return 500;
    default:
      return SIZE_MAX;
  }
}

std::size_t RoomInPacket(const Connection& connection) {
  return connection.LargestStatement() - kBytesAroundValue;
}

std::size_t BytesInStatement(const WriteShape& shape, std::span<const Value> row,
                             std::size_t key_copies) {
  std::size_t bytes = 0;
  for (std::size_t place = 0; place < row.size(); ++place) {
    const std::size_t copies = place < shape.match.size() ? key_copies : 1;
    bytes += copies * (row[place].Text().size() + kBytesAroundValue);
  }
  return bytes;
}

}  // namespace

std::optional<Refusal> PlanWriter::Write(std::span<const std::string_view> opening,
                                         std::string_view closing) {
  for (const std::string_view statement : opening) {
    packet_ += statement;
    Expect({});
  }
  for (std::size_t index = 0; index < plan_.steps.size() && !refusal_; ++index) {
    if (const auto* const rows = std::get_if<RowStep>(&plan_.steps[index])) {
      WriteRows(*rows, index);
    } else {
      Truncate(std::get<TruncateStep>(plan_.steps[index]), index);
    }
  }
  WatchColumns();
  WatchTriggers();
  if (!closing.empty() && packet_.size() + closing.size() < connection_.LargestStatement() / 2) {
    packet_ += closing;
    Expect({.count = Expectation::Count::kClosing});
  }
  SendPacket();
  Collect();
  return refusal_;
}

void PlanWriter::WriteRows(const RowStep& step, std::size_t index) {
  const WriteShape& shape = *step.shape;
  triggers_.Add(*shape.table);
  const bool is_insert = shape.operation == Operation::kInsert;
  const Form form = step.row_count == 1 && !is_insert ? Form::kOneRow : FormFor(shape);
  // Escapes can double a text, and a CASE repeats its keys.
  const std::size_t most_bytes = std::min(kPacketBytes * 2, connection_.LargestStatement() / 4);
  const std::size_t key_copies = form == Form::kUpdateByCase ? shape.assign.size() + 1 : 1;
  // A row that needs a lax statement is written by itself.
  const bool has_enums =
      std::ranges::any_of(AsMySqlTable(*shape.table).facts, &ColumnFacts::has_blank);
  const auto needs_lax = [&](std::size_t row) {
    return has_enums && HasBlankLabel(shape, plan_.Row(step, row));
  };
  for (std::size_t first = 0; first < step.row_count && !refusal_;) {
    const bool is_lax = needs_lax(first);
    const std::size_t most_rows = is_lax ? 1 : MostRows(form);
    std::size_t rows = 0;
    for (std::size_t bytes = 0; first + rows < step.row_count && rows < most_rows; ++rows) {
      bytes += BytesInStatement(shape, plan_.Row(step, first + rows), key_copies);
      if (rows > 0 && (bytes > most_bytes || needs_lax(first + rows))) {
        break;
      }
    }
    const std::span<const Value> values =
        std::span(plan_.values)
            .subspan(step.first_value + (first * shape.Width()), rows * shape.Width());
    WriteSlice(shape, rows == 1 && !is_insert ? Form::kOneRow : form, values, is_lax,
               {.step = index, .rows = rows});
    first += rows;
  }
}

void PlanWriter::WriteSlice(const WriteShape& shape, Form form, std::span<const Value> values,
                            bool is_lax, Expectation expected) {
  using enum Expectation::Count;
  const bool inserts_missing = sql::InsertsMissingRows(shape);
  expected.count = sql::IgnoresMissingRows(shape) ? kAtMost : kExactly;
  std::string sql;
  StatementWriter writer(shape, sql);
  if (is_lax) {
    writer.BeLax();
  }
  writer.Write(form, values, expected.rows);
  const std::optional<std::size_t> first_warnings = writer.HarmlessWarnings();
  const bool is_pair = form == Form::kOneRow && inserts_missing;
  if (is_pair) {
    sql += ';';
    writer.InsertIfNoneMatched(values);
    expected.count = kTogether;
  } else if (form == Form::kUpsert) {
    expected.count = inserts_missing ? kAny : kDuplicates;
  }
  expected.harmless_warnings = writer.HarmlessWarnings();
  if (const std::optional<Refusal>& refused = writer.Refused()) {
    Refuse(*refused, expected.step);
    return;
  }
  // The server would hang up, and trying again could never help.
  if (sql.size() > RoomInPacket(connection_)) {
    Refuse({.message = fmt::format("the row takes {} bytes, and max_allowed_packet is {}",
                                   sql.size(), connection_.LargestStatement()),
            .remedy = "raise it on the target with SET GLOBAL max_allowed_packet",
            .sql_state = "53400"},
           expected.step);
    return;
  }
  MakeRoomFor(sql.size());
  if (packet_.empty()) {
    packet_ = std::move(sql);
  } else {
    packet_ += sql;
  }
  if (is_pair) {
    building_.push_back({expected.step, kAtMost, 1, first_warnings});
  }
  Expect(expected);
}

// TRUNCATE would commit.
void PlanWriter::Truncate(const TruncateStep& step, std::size_t index) {
  for (const TruncateStep::Part& part : step.parts) {
    triggers_.Add(*part.table);
    std::string sql = "DELETE FROM " + Identifier(part.table->name);
    if (!part.partition.empty()) {
      SendPacket();
      Collect();
      const std::string bounds = ReadPartitionBounds(connection_, part.table->name, part.partition);
      if (bounds.empty() || bounds != part.partition_bounds) {
        Refusal refusal = sql::NoSuchPartition(index, part);
        if (part.partition_bounds == part.partition) {
          refusal.message = fmt::format(
              "the source dropped or emptied its partition {}, and no longer tells which rows of "
              "{} that held",
              part.partition, ToString(part.table->name));
        }
        refusal.remedy = "run RELOAD TABLE for it; or " + refusal.remedy;
        Refuse(std::move(refusal), index);
        return;
      }
      sql += fmt::format(" PARTITION ({})", Identifier(part.partition));
    }
    packet_ += sql;
    Expect({index, Expectation::Count::kAny});
  }
}

void PlanWriter::WatchColumns() {
  std::unordered_set<const TargetTable*> watched;
  for (std::size_t index = 0; index < plan_.steps.size() && !refusal_; ++index) {
    const auto* const rows = std::get_if<RowStep>(&plan_.steps[index]);
    if (rows != nullptr && watched.insert(rows->shape->table.get()).second) {
      const std::string& query = AsMySqlTable(*rows->shape->table).watch.Query();
      MakeRoomFor(query.size());
      packet_ += query;
      Expect({index, Expectation::Count::kWatch});
    }
  }
}

void PlanWriter::WatchTriggers() {
  for (const std::string& query : triggers_.Queries()) {
    MakeRoomFor(query.size());
    packet_ += query;
    Expect({.count = Expectation::Count::kTriggers});
  }
}

void PlanWriter::MakeRoomFor(std::size_t bytes) {
  if (packet_.size() + bytes > RoomInPacket(connection_)) {
    SendPacket();
  }
}

void PlanWriter::Expect(Expectation expected) {
  packet_ += ';';
  building_.push_back(expected);
  if (packet_.size() >= kPacketBytes) {
    SendPacket();
  }
}

// The server may yet refuse an earlier row, which then comes first.
void PlanWriter::Refuse(Refusal refusal, std::size_t step) {
  SendPacket();
  Collect();
  if (!refusal_) {
    refusal_ = std::move(refusal);
    refusal_->step = step;
  }
}

void PlanWriter::SendPacket() {
  Collect();
  if (!refusal_ && !packet_.empty()) {
    packet_.pop_back();
    connection_.Send(packet_);
    sent_ = std::move(building_);
  }
  packet_.clear();
  building_.clear();
}

void PlanWriter::Collect() {
  for (const Expectation& expected : std::exchange(sent_, {})) {
    const std::optional<Result> result = connection_.NextResult();
    if (!result) {
      break;
    }
    Judge(expected, *result);
  }
}

void PlanWriter::Judge(const Expectation& expected, const Result& result) {
  using enum Expectation::Count;
  if (result.Failed() && (result.Why().IsTransient() || expected.count == kOpening)) {
    throw result.Why().ToError();
  }
  if (refusal_) {
    return;
  }
  if (expected.count == kWatch) {
    JudgeColumns(AsMySqlTable(*std::get<RowStep>(plan_.steps[expected.step]).shape->table), result);
    return;
  }
  if (expected.count == kTriggers) {
    outdated_ = outdated_ ? outdated_ : triggers_.Judge(result);
    return;
  }
  if (expected.count == kClosing) {
    has_closed_ = !result.Failed() && result.RowsAffected() == 1;
    return;
  }
  if (result.Failed()) {
    refusal_ = Explain(expected.step, result.Why());
    return;
  }
  if (expected.harmless_warnings && result.Warnings() > *expected.harmless_warnings) {
    refusal_ = {
        .step = expected.step,
        .message =
            "the row has an ENUM with no label, and some other value that its column cannot take",
        .sql_state = "22000"};
    return;
  }
  std::uint64_t count = expected.count == kDuplicates ? result.Duplicates() : result.RowsAffected();
  count += expected.count == kTogether ? last_count_ : 0;
  last_count_ = count;
  if (expected.count == kOpening || expected.count == kAny) {
    return;
  }
  if (count > expected.rows) {
    refusal_ = {.step = expected.step, .kind = Refusal::Kind::kSeveralRows};
  } else if (count < expected.rows && expected.count != kAtMost) {
    refusal_ = {.step = expected.step, .kind = Refusal::Kind::kRowMissing};
  }
}

void PlanWriter::JudgeColumns(const MySqlTable& table, const Result& answer) {
  if (answer.Failed()) {
    // No row is to blame. The grants have changed, and a new watch will allow for that.
    outdated_.emplace(ErrorCode::kUnavailable, answer.Why().Describe(),
                      WriterGrant(connection_, table.name));
  } else if (const std::optional<std::string> column = table.watch.FindChanged(answer)) {
    outdated_ = sql::ColumnHasChanged(table.name, *column);
  }
}

Refusal PlanWriter::Explain(std::size_t step, const Failure& failure) {
  Refusal refusal{.step = step, .message = failure.Describe(), .sql_state = failure.sql_state};
  if (failure.sql_state == "23505") {
    refusal.kind = Refusal::Kind::kDuplicate;
  } else if (failure.IsDenial()) {
    const auto* const rows = std::get_if<RowStep>(&plan_.steps[step]);
    const TargetTable& table = rows != nullptr
                                   ? *rows->shape->table
                                   : *std::get<TruncateStep>(plan_.steps[step]).parts[0].table;
    refusal.remedy = WriterGrant(connection_, table.name);
  }
  return refusal;
}

}  // namespace trailgate::mysql
