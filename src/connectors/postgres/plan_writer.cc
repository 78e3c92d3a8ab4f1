#include "connectors/postgres/plan_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "connectors/postgres/row_encoding.h"
#include "connectors/postgres/target_catalog.h"
#include "connectors/sql/missing_rows.h"
#include "connectors/sql/refusals.h"

namespace trailgate::postgres {
namespace {

// COPY costs two round trips, which a few rows do not repay.
constexpr std::size_t kFewestCopyRows = 200;
constexpr std::size_t kFewestScannedRows = 12;
constexpr std::size_t kMostStatementBytes = std::size_t{1} << 20;
constexpr std::size_t kMostPreparedStatements = 20'000;
constexpr std::size_t kClosingStep = SIZE_MAX;

// Whole rows are found as a set by one scan, which costs several times a scan for one row.
bool GoesRowByRow(const RowStep& step) {
  const WriteShape& shape = *step.shape;
  const auto& table = dynamic_cast<const PostgresTable&>(*shape.table);
  const auto is_indexed = [&](const WrittenColumn& column) {
    return !table.column_sql[column.index].indexed_equality.empty();
  };
  return shape.Width() == 0 || (shape.match_whole_row && sql::InsertsMissingRows(shape)) ||
         (shape.match_whole_row &&
          (step.row_count < kFewestScannedRows || std::ranges::any_of(shape.match, is_indexed)));
}

// As many of the step's rows, from `first` on, as suit one statement. A huge row goes alone.
RowStep NextSlice(const WritePlan& plan, const RowStep& step, std::size_t first, bool one_row) {
  std::size_t end = first;
  std::size_t bytes = 0;
  while (end < step.row_count) {
    for (const Value& value : plan.Row(step, end)) {
      bytes += sizeof(std::uint32_t) + value.Text().size();
    }
    if (end > first && (bytes > kMostStatementBytes || one_row)) {
      break;
    }
    ++end;
  }
  return {step.shape, step.first_value + (first * step.shape->Width()), end - first};
}

const PostgresTable& TableOf(const WriteStep& step) {
  const RowStep* const rows = std::get_if<RowStep>(&step);
  return dynamic_cast<const PostgresTable&>(
      rows != nullptr ? *rows->shape->table : *std::get<TruncateStep>(step).parts.front().table);
}

bool SetsAlwaysIdentity(const WriteStep& step) {
  const RowStep* const rows = std::get_if<RowStep>(&step);
  return rows != nullptr && std::ranges::any_of(rows->shape->assign, [&](const auto& column) {
           return TableOf(step).column_sql[column.index].always_identity;
         });
}

// TRUNCATE refuses a table that another points at, even while foreign keys are off. DELETE does
// not.
Result EmptyTables(Connection& connection, const std::vector<std::string>& tables,
                   bool replica_role) {
  // A table cannot be truncated while it has checks pending.
  Result truncated = connection.Try(
      fmt::format("SAVEPOINT trailgate_truncate; SET CONSTRAINTS ALL IMMEDIATE; TRUNCATE {}; "
                  "SET CONSTRAINTS ALL DEFERRED; RELEASE trailgate_truncate",
                  fmt::join(tables, ", ")));
  if (!replica_role || !truncated.Failed() ||
      truncated.SqlState() != sql_state::kFeatureNotSupported) {
    return truncated;
  }
  return connection.Try(
      fmt::format("ROLLBACK TO trailgate_truncate; RELEASE trailgate_truncate; DELETE FROM {}",
                  fmt::join(tables, "; DELETE FROM ")));
}

}  // namespace

std::optional<Refusal> PlanWriter::Write(const WritePlan& plan, const Closing* closing) {
  for (std::size_t index = 0; index < plan.steps.size(); ++index) {
    const RowStep* const rows = std::get_if<RowStep>(&plan.steps[index]);
    if (const Surprise surprise =
            rows != nullptr ? WriteRows(plan, *rows, index) : pipeline_.Collect()) {
      return Explain(plan, *surprise);
    }
    if (rows == nullptr) {
      if (auto refusal = Truncate(std::get<TruncateStep>(plan.steps[index]), index)) {
        return refusal;
      }
    }
  }
  types_.Send(plan, pipeline_);
  bool is_prepared = false;
  if (closing != nullptr) {
    pipeline_.Prepare("", closing->sql, kClosingStep, is_prepared);
    pipeline_.Execute("", {}, {kClosingStep, 1});
  }
  const Surprise surprise = pipeline_.Collect();
  if (surprise && closing != nullptr && surprise->expected.step == kClosingStep) {
    closing->check(surprise->result);
  }
  return surprise ? std::optional(Explain(plan, *surprise)) : std::nullopt;
}

bool PlanWriter::HoldsTooManyStatements() const {
  return statements_.size() > kMostPreparedStatements;
}

// By name, since the session's own statements must stay.
void PlanWriter::ForgetStatements() {
  std::string sql;
  for (const auto& [key, statement] : statements_) {
    sql += statement.is_prepared ? fmt::format("DEALLOCATE {};", statement.name) : "";
  }
  if (!sql.empty()) {
    connection_.Execute(sql);
  }
  statements_.clear();
}

PlanWriter::Surprise PlanWriter::WriteRows(const WritePlan& plan, const RowStep& step,
                                           std::size_t index) {
  if (step.shape->operation == Operation::kInsert && step.row_count >= kFewestCopyRows &&
      step.shape->Width() > 0 && step.shape->computed.empty()) {
    return Copy(plan, step, index);
  }
  const bool one_row = step.row_count == 1 || GoesRowByRow(step);
  for (std::size_t sent = 0; sent < step.row_count;) {
    const RowStep slice = NextSlice(plan, step, sent, one_row);
    SendRows(plan, slice, index);
    sent += slice.row_count;
    if (pipeline_.IsFull()) {
      if (Surprise surprise = pipeline_.Collect()) {
        return surprise;
      }
    }
  }
  return std::nullopt;
}

PlanWriter::Surprise PlanWriter::Copy(const WritePlan& plan, const RowStep& step,
                                      std::size_t index) {
  if (Surprise earlier = pipeline_.Collect()) {
    return earlier;
  }
  CopyFormat format = BestCopyFormat(*step.shape);
  for (RowStep rest = step; rest.row_count > 0; format = CopyFormat::kText) {
    std::size_t sent = 0;
    Result result = connection_.Try(CopySql(*step.shape, format));
    if (!result.Failed()) {
      sent = SendCopyRows(connection_, plan, rest, format);
      result = connection_.FinishCommand();
    }
    result.ThrowIfTransient();
    if (result.Failed() || result.RowsAffected() != sent) {
      return Pipeline::Surprise{{index, sent}, std::move(result)};
    }
    rest.first_value += sent * step.shape->Width();
    rest.row_count -= sent;
  }
  return std::nullopt;
}

void PlanWriter::SendRows(const WritePlan& plan, const RowStep& rows, std::size_t index) {
  const Pipeline::Expectation expected{index, rows.row_count, sql::IgnoresMissingRows(*rows.shape)};
  if (rows.row_count == 1) {
    pipeline_.Execute(Prepared(rows, Parameters::kOneRow, index), plan.Row(rows, 0), expected);
    return;
  }
  std::vector<std::string> arrays;
  const std::string& statement = Prepared(rows, EncodeArrays(plan, rows, arrays), index);
  const std::vector<Value> parameters(arrays.begin(), arrays.end());
  // With no index to use, nested loops would compare every row with every other.
  if (rows.shape->match_whole_row) {
    pipeline_.Send("SET LOCAL enable_hashjoin = on", index);
    pipeline_.Send("SET LOCAL enable_nestloop = off", index);
  }
  pipeline_.Execute(statement, parameters, expected);
  if (rows.shape->match_whole_row) {
    pipeline_.Send("SET LOCAL enable_hashjoin = off", index);
    pipeline_.Send("SET LOCAL enable_nestloop = on", index);
  }
}

std::optional<Refusal> PlanWriter::Truncate(const TruncateStep& step, std::size_t index) {
  std::vector<std::string> tables;
  std::vector<std::string> grants;
  for (const TruncateStep::Part& part : step.parts) {
    const auto& table = dynamic_cast<const PostgresTable&>(*part.table);
    if (!table.missing_grants.empty()) {
      grants.push_back(table.missing_grants);
    }
    if (part.partition.empty()) {
      tables.push_back(table.OnlySql());
    } else if (const std::optional<TableName> partition =
                   FindPartition(connection_, table.name, part.partition, part.partition_bounds)) {
      tables.push_back(Identifier(*partition));
    } else {
      return sql::NoSuchPartition(index, part);
    }
  }
  const Result result = EmptyTables(connection_, tables, replica_role_);
  if (!result.Failed()) {
    return std::nullopt;
  }
  if (result.IsTransient()) {
    throw result.ToError();
  }
  const bool denied = result.SqlState() == sql_state::kInsufficientPrivilege;
  return Refusal{.step = index,
                 .message = result.Message(),
                 .remedy = denied ? fmt::format("{}", fmt::join(grants, "; ")) : "",
                 .sql_state = std::string(result.SqlState())};
}

const std::string& PlanWriter::Prepared(const RowStep& rows, Parameters parameters,
                                        std::size_t index) {
  Statement& statement = statements_[{rows.shape, parameters}];
  if (statement.name.empty()) {
    statement.name = fmt::format("s{}", statements_.size());
  }
  if (!statement.is_prepared) {
    pipeline_.Prepare(statement.name, WritingSql(*rows.shape, parameters), index,
                      statement.is_prepared);
  }
  return statement.name;
}

Refusal PlanWriter::Explain(const WritePlan& plan, const Pipeline::Surprise& surprise) const {
  const Result& result = surprise.result;
  Refusal refusal{.step = surprise.expected.step};
  if (plan.steps.empty()) {
    throw result.ToError();
  }
  const WriteStep& step = plan.steps.at(refusal.step);
  if (!result.Failed()) {
    const bool too_few = result.RowsAffected() < surprise.expected.rows;
    refusal.kind = too_few ? Refusal::Kind::kRowMissing : Refusal::Kind::kSeveralRows;
    if (too_few && SetsAlwaysIdentity(step)) {
      refusal.remedy =
          "restore the row on the target; or, if the source changed its identity column, alter "
          "that column on the target with SET GENERATED BY DEFAULT";
    }
    return refusal;
  }
  refusal = RefusalOf(connection_, result);
  refusal.step = surprise.expected.step;
  if (result.SqlState() == sql_state::kInsufficientPrivilege) {
    refusal.remedy = TableOf(step).missing_grants;
  }
  return refusal;
}

Refusal RefusalOf(const Connection& connection, const Result& failure) {
  const std::string_view state = failure.SqlState();
  Refusal refusal{.message = failure.Message(), .sql_state = std::string(state)};
  if (state == sql_state::kUniqueViolation || state == sql_state::kExclusionViolation) {
    refusal.kind = Refusal::Kind::kDuplicate;
  } else if (state == sql_state::kForeignKeyViolation) {
    refusal.remedy = "correct the related table, or leave foreign keys to the source with " +
                     ReplicaRoleGrant(connection);
  }
  return refusal;
}

}  // namespace trailgate::postgres
