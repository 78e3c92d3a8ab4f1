#include "mapping/sql_calls.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "mapping/mapped_row.h"

namespace trailgate {
namespace {

constexpr std::size_t kMostParameterBytesShown = 200;

std::string DescribeCall(const Lookup& lookup, std::span<const Value> parameters) {
  std::vector<std::string> pairs;
  pairs.reserve(parameters.size());
  for (const Lookup::Parameter& parameter : lookup.parameters) {
    pairs.push_back(fmt::format(
        "{} = {}", parameter.name,
        ShowValue(parameters[pairs.size()], LogicalType::kText, kMostParameterBytesShown)));
  }
  return fmt::format("SQLEXEC {} ({})", lookup.id, fmt::join(pairs, ", "));
}

}  // namespace

SqlCalls::SqlCalls(std::function<SqlSession&()> session, Log& log)
    : session_(std::move(session)), log_(log) {}

PreparedCall& SqlCalls::Prepare(const Lookup& lookup, std::vector<SqlCall::Parameter> parameters) {
  std::unique_ptr<PreparedCall>& call = prepared_[{lookup.text, lookup.is_procedure, parameters}];
  if (call == nullptr) {
    call =
        session_().Prepare({lookup.text, lookup.is_procedure, std::move(parameters), lookup.where});
  }
  return *call;
}

std::optional<ChangeFailure> SqlCalls::Execute(const Run& run, const ChangeContext& change,
                                               std::span<Value> results, Storage& storage) {
  using enum Lookup::Frequency;
  const Lookup& lookup = run.lookup;
  if (lookup.frequency == kMap) {
    return Call(run, results, storage);
  }
  const std::tuple key(&run.call, LowerCase(lookup.id),
                       lookup.frequency == kSourceRow ? nullptr : &lookup,
                       lookup.frequency == kSourceRow && change.is_before_image);
  const std::uint64_t number = change.ordinal + change.cascaded;
  const auto still_holds = [&](const Remembered& last) {
    return lookup.frequency == kOnce ||
           (last.csn == change.transaction.csn &&
            (lookup.frequency == kTransaction || last.ordinal == number));
  };
  auto found = remembered_.find(key);
  if (found == remembered_.end() || !still_holds(found->second)) {
    Remembered fresh{change.transaction.csn, number, std::vector<Value>(results.size())};
    if (std::optional<ChangeFailure> failure = Call(run, fresh.results, fresh.storage)) {
      return failure;
    }
    found = remembered_.insert_or_assign(key, std::move(fresh)).first;
  }
  std::ranges::transform(found->second.results, results.begin(), [&](const Value& value) {
    return value.HasText() ? Value(storage.Copy(value.Text())) : value;
  });
  return std::nullopt;
}

void SqlCalls::ForgetAfter(Csn committed) {
  std::erase_if(remembered_, [&](const auto& entry) { return entry.second.csn > committed; });
  reported_.clear();
}

std::optional<ChangeFailure> SqlCalls::Call(const Run& run, std::span<Value> results,
                                            Storage& storage) {
  const Lookup& lookup = run.lookup;
  if (lookup.trace == Lookup::Trace::kAll) {
    log_.Info(DescribeCall(lookup, run.parameters));
  }
  const std::optional<SqlFailure> failure =
      run.call.Run(run.parameters, run.guarded, results, storage);
  if (!failure) {
    return std::nullopt;
  }
  const Error error(
      ErrorCode::kRowRefused,
      fmt::format("{} failed: {}", DescribeCall(lookup, run.parameters), failure->message),
      "correct the SQL or the data that it reads, or go on without it by ERROR REPORT",
      lookup.where);
  if (lookup.trace != Lookup::Trace::kNone) {
    log_.Warning(error.Cause());
  }
  const bool is_duplicate = failure->sql_state == "23505";
  return ChangeFailure(error, {FailureCode::Stage::kDatabase, failure->sql_state,
                               is_duplicate ? FailureCode::kDuplicate : 0});
}

}  // namespace trailgate
