#include "connectors/postgres/pipeline.h"

#include <sys/socket.h>

namespace trailgate::postgres {
namespace {

constexpr std::size_t kMostStatements = 4096;
constexpr std::size_t kMostBytes = std::size_t{4} << 20;
constexpr int kBinaryFormat = 1;

}  // namespace

void Pipeline::Send(const std::string& sql, std::size_t step) {
  Enter();
  connection_.Check(
      PQsendQueryParams(connection_.Raw(), sql.c_str(), 0, nullptr, nullptr, nullptr, nullptr, 0));
  expected_.push_back({.step = step, .rows = SIZE_MAX, .or_fewer = true});
}

void Pipeline::Prepare(const std::string& name, const std::string& sql, std::size_t step,
                       bool& is_prepared) {
  Enter();
  connection_.Check(PQsendPrepare(connection_.Raw(), name.c_str(), sql.c_str(), 0, nullptr));
  is_prepared = true;
  expected_.push_back({.step = step, .succeeded = &is_prepared});
}

void Pipeline::Execute(const std::string& name, std::span<const Value> parameters,
                       Expectation expected) {
  Enter();
  values_.clear();
  lengths_.clear();
  formats_.resize(parameters.size(), kBinaryFormat);
  for (const Value& value : parameters) {
    values_.push_back(value.HasText() ? value.Text().data() : nullptr);
    lengths_.push_back(static_cast<int>(value.Text().size()));
    queued_bytes_ += value.Text().size();
  }
  connection_.Check(PQsendQueryPrepared(connection_.Raw(), name.c_str(),
                                        static_cast<int>(parameters.size()), values_.data(),
                                        lengths_.data(), formats_.data(), 0));
  expected_.push_back(expected);
}

bool Pipeline::IsFull() const {
  return expected_.size() >= kMostStatements || queued_bytes_ >= kMostBytes;
}

std::optional<Pipeline::Surprise> Pipeline::Collect() {
  if (expected_.empty()) {
    return std::nullopt;
  }
  std::optional<Surprise> surprise = ReadAnswers();
  Leave();
  return surprise;
}

Result Pipeline::FirstRow(const std::string& name, std::span<const char* const> parameters) {
  connection_.Check(PQsendQueryPrepared(connection_.Raw(), name.c_str(),
                                        static_cast<int>(parameters.size()), parameters.data(),
                                        nullptr, nullptr, 0));
  if (expected_.empty()) {
    connection_.Flush();
    return connection_.FinishWithFirstRow();
  }
  const std::optional<Surprise> surprise = ReadAnswers();
  Result result = connection_.FinishWithFirstRow();
  result.ThrowIfTransient();
  Leave();
  if (surprise) {
    throw surprise->result.ToError();
  }
  return result;
}

std::optional<Pipeline::Surprise> Pipeline::ReadAnswers() {
  std::optional<Surprise> surprise;
  connection_.Check(PQpipelineSync(connection_.Raw()));
  connection_.Flush();
  for (const Expectation& expected : expected_) {
    Result result = connection_.NextResult();
    // libpq leaves an earlier command's single-row mode on for the first one of a pipeline.
    while (result.Status() == PGRES_SINGLE_TUPLE) {
      result = connection_.NextResult();
    }
    result.ThrowIfTransient();
    if (expected.succeeded != nullptr) {
      *expected.succeeded = result.Status() == PGRES_COMMAND_OK;
    }
    if (!surprise && (result.Failed() || !expected.MetBy(result.RowsAffected()))) {
      if (expected.why_to_reconnect != nullptr) {
        // The transaction has not failed, and other connections may be waiting for its locks.
        shutdown(PQsocket(connection_.Raw()), SHUT_RDWR);
        throw Error(ErrorCode::kUnavailable, expected.why_to_reconnect,
                    "see the target's log for an error");
      }
      surprise = {expected, std::move(result)};
    }
    connection_.Check(connection_.NextResult().Exists() ? 0 : 1);
  }
  return surprise;
}

void Pipeline::Leave() {
  connection_.Check(connection_.NextResult().Status() == PGRES_PIPELINE_SYNC ? 1 : 0);
  connection_.Check(PQexitPipelineMode(connection_.Raw()));
  expected_.clear();
  queued_bytes_ = 0;
}

void Pipeline::Enter() {
  if (expected_.empty()) {
    connection_.Check(PQenterPipelineMode(connection_.Raw()));
  }
}

}  // namespace trailgate::postgres
