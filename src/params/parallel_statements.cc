#include "params/parallel_statements.h"

#include "syntax/names.h"

namespace trailgate {
namespace {

constexpr std::uint64_t kHighestThread = 500;
constexpr const char* kThreadRangeForm = "write THREADRANGE (1-4), or THREADRANGE (1-4, column)";

std::uint32_t TakeThread(Cursor& statement, std::uint32_t lowest) {
  return static_cast<std::uint32_t>(
      statement.TakeNumber("a thread's number", lowest, kHighestThread));
}

void ParseThreadRange(Cursor& statement, Threading& threading) {
  statement.ExpectSymbol('(', kThreadRangeForm);
  const std::uint32_t lowest = TakeThread(statement, 1);
  statement.ExpectSymbol('-', kThreadRangeForm);
  threading.highest = TakeThread(statement, lowest);
  threading.is_range = true;
  while (statement.AcceptSymbol(',')) {
    threading.columns.push_back(ParseColumnName(statement));
  }
  statement.ExpectSymbol(')', kThreadRangeForm);
}

}  // namespace

void ReadApplyParallelism(Cursor& statement, Draft& draft) {
  const Token& keyword = statement.Take();
  const std::uint32_t count = TakeThreadCount(statement);
  GroupSettings& group = draft.group;
  const bool is_fixed = IsKeyword(keyword, "APPLY_PARALLELISM");
  if (is_fixed ? draft.SawAny({"MIN_APPLY_PARALLELISM", "MAX_APPLY_PARALLELISM"})
               : draft.SawAny({"APPLY_PARALLELISM"})) {
    throw Error(ErrorCode::kInvalidInput,
                "APPLY_PARALLELISM excludes MIN_APPLY_PARALLELISM and MAX_APPLY_PARALLELISM",
                "keep the fixed number, or the range", keyword.where);
  }
  if (!IsKeyword(keyword, "MAX_APPLY_PARALLELISM")) {
    group.fewest_workers = count;
  }
  if (!IsKeyword(keyword, "MIN_APPLY_PARALLELISM")) {
    group.most_workers = count;
  }
  if (group.fewest_workers.value_or(1) > group.most_workers.value_or(UINT32_MAX)) {
    throw Error(ErrorCode::kInvalidInput, "MIN_APPLY_PARALLELISM is above MAX_APPLY_PARALLELISM",
                "lower the first, or raise the second", keyword.where);
  }
}

void ParseThreading(const Token& keyword, Cursor& statement, Threading& threading) {
  if (IsKeyword(keyword, "COORDINATED")) {
    threading.is_coordinated = true;
    return;
  }
  if (threading.highest != 0) {
    throw Error(ErrorCode::kInvalidInput, "THREAD and THREADRANGE exclude each other",
                "remove one of the two", keyword.where);
  }
  if (IsKeyword(keyword, "THREADRANGE")) {
    ParseThreadRange(statement, threading);
    return;
  }
  statement.ExpectSymbol('(', "write THREAD (1)");
  threading.highest = TakeThread(statement, 1);
  statement.ExpectSymbol(')', "write THREAD (1), or THREADRANGE (1-4) for several");
}

std::uint32_t TakeThreadCount(Cursor& cursor) {
  return static_cast<std::uint32_t>(
      cursor.TakeNumber("a number of connections", 1, kHighestThread));
}

}  // namespace trailgate
