#include "expr/evaluate_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <vector>

#include "base/text.h"
#include "expr/compiler.h"
#include "expr/node.h"
#include "expr/text_cursor.h"
#include "syntax/expression_parser.h"

namespace trailgate {
namespace {

// 007 and 1e3 would not come out as they went in, so they stay text.
LogicalType TypeOfValue(std::string_view text) {
  Decimal number;
  if (!number.Parse(text)) {
    return number.ParseNonFinite(text) ? LogicalType::kDecimal : LogicalType::kText;
  }
  std::string printed;
  number.Print(printed);
  if (printed != text) {
    return LogicalType::kText;
  }
  return number.Scale() == 0 ? LogicalType::kInteger : LogicalType::kDecimal;
}

void AddColumn(std::string_view assignment, TableSchema& table, std::vector<Value>& row) {
  const std::size_t equals = assignment.find('=');
  const std::string name(WithoutOuterSpaces(assignment.substr(0, equals)));
  if (equals == std::string_view::npos || name.empty()) {
    throw Error(ErrorCode::kInvalidInput, fmt::format("{} is not COLUMN=VALUE", Shown(assignment)),
                "put the expression in quotes as one argument, then each column, as in qty=5");
  }
  if (std::ranges::count(table.columns, name, &Column::name) != 0) {
    throw Error(ErrorCode::kInvalidInput, fmt::format("column {} is given twice", name),
                "remove one of them");
  }
  const std::string_view text = assignment.substr(equals + 1);
  table.columns.push_back({.name = name, .type = TypeOf(TypeOfValue(text))});
  if (text.size() > 1 && text.front() == text.back() && (text[0] == '\'' || text[0] == '"')) {
    row.emplace_back(text.substr(1, text.size() - 2));
  } else if (EqualsIgnoreCase(text, "NULL")) {
    row.push_back(Value::Null());
  } else {
    row.push_back(EqualsIgnoreCase(text, "MISSING") ? Value() : Value(text));
  }
}

}  // namespace

std::string EvaluateText(std::string_view expression, std::span<const std::string> assignments) {
  TableSchema table;
  table.table.name.name = "eval";
  std::vector<Value> row;
  for (const std::string& assignment : assignments) {
    AddColumn(assignment, table, row);
  }

  Cursor cursor = TextCursor(expression, {"expression", 1, 1});
  const Expression parsed = ParseExpression(cursor);
  if (cursor.Peek().kind != TokenKind::kEndOfText) {
    throw cursor.Unexpected("the end of the expression", "remove it, or add the missing operator");
  }
  const std::array statement = {&parsed};
  const ProcessFacts process;
  const std::unique_ptr<CompiledExpression> compiled = Compile(
      parsed, {&table, &process, SettleDoubleQuotes(statement, table, DoubleQuotes::kUnstated)});

  const ChangeContext change{.image = row,
                             .after = row,
                             .operation_name = "INSERT",
                             .transaction = {.commit_time = Now()},
                             .ordinal = 1,
                             .ends_transaction = true};
  Storage storage;
  const Value value = compiled->Evaluate(change, storage);
  if (!value.HasText()) {
    return value.IsNull() ? "NULL" : "MISSING";
  }
  return std::string(value.Text());
}

}  // namespace trailgate
