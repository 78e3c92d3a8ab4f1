#include "expr/compiler.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "expr/compilation.h"
#include "expr/function_table.h"

namespace trailgate {
namespace {

using Kind = Expression::Kind;

class NodeTree final : public CompiledExpression {
 public:
  explicit NodeTree(Compilation& compilation)
      : root_(compilation.CompileRoot()),
        needs_(std::move(compilation.needs)),
        target_sql_(std::move(compilation.target_sql)),
        is_constant_(root_->Constant().has_value()) {}

  Value Evaluate(const ChangeContext& change, Storage& storage) override {
    if (const std::optional<std::size_t> column = root_->traits.column) {
      return ValueAt(change.image, *column);
    }
    const Value value = root_->Evaluate(change);
    if (!value.HasText()) {
      return value;
    }
    if (root_->Logical() == LogicalType::kBoolean) {
      return Value(value.Text() == "1" ? "t" : "f");
    }
    if (root_->Logical() == LogicalType::kBinary) {
      return Value(storage.Copy("\\x" + ToHex(value.Text())));
    }
    return is_constant_ ? value : Value(storage.Copy(value.Text()));
  }

  std::optional<bool> Test(const ChangeContext& change) override {
    const Outcome<bool> truth = root_->Test(change);
    if (truth.state == State::kMissing) {
      return std::nullopt;
    }
    return truth.state == State::kPresent && truth.value;
  }

  [[nodiscard]] const ColumnType& Type() const override { return root_->traits.type; }
  [[nodiscard]] const Dependencies& Needs() const override { return needs_; }
  [[nodiscard]] std::optional<std::size_t> AsColumn() const override {
    return root_->traits.column;
  }
  [[nodiscard]] std::optional<std::string> AsTargetSql() const override { return target_sql_; }

 private:
  NodePtr root_;
  Dependencies needs_;
  std::optional<std::string> target_sql_;
  bool is_constant_;
};

// Finds the words in double quotes that could be either text or a column.
void FindOpenWords(const Expression& expression, std::vector<const Expression*>& words) {
  if (expression.kind == Kind::kDoubleQuoted) {
    words.push_back(&expression);
  }
  const Function* const function =
      expression.kind == Kind::kCall ? FindFunction(expression.text) : nullptr;
  const bool names_only =
      expression.kind == Kind::kOperator &&
      (expression.text == "." || std::ranges::any_of(expression.operands, IsStateTest));
  for (std::size_t i = 0; i < expression.operands.size(); ++i) {
    const Expression& operand = expression.operands[i];
    const bool settled = names_only || (function != nullptr && !TakesAnyValue(*function, i));
    if (!settled || operand.kind != Kind::kDoubleQuoted) {
      FindOpenWords(operand, words);
    }
  }
}

}  // namespace

std::unique_ptr<CompiledExpression> Compile(const Expression& expression,
                                            const CompileScope& scope) {
  Compilation compilation(expression, scope);
  return std::make_unique<NodeTree>(compilation);
}

DoubleQuotes SettleDoubleQuotes(std::span<const Expression* const> statement,
                                const TableSchema& table, DoubleQuotes stated) {
  if (stated != DoubleQuotes::kUnstated) {
    return stated;
  }
  std::vector<const Expression*> words;
  for (const Expression* const expression : statement) {
    FindOpenWords(*expression, words);
  }
  const std::vector<std::string_view> columns = NamesOf(table.columns);
  const auto is_column = [&](const Expression* word) {
    return FindName({word->text, true}, columns).has_value();
  };
  const auto text = std::ranges::find_if_not(words, is_column);
  if (text == words.end()) {
    return DoubleQuotes::kNames;
  }
  const auto name = std::ranges::find_if(words, is_column);
  if (name == words.end()) {
    return DoubleQuotes::kText;
  }
  throw Error(ErrorCode::kInvalidInput,
              fmt::format("{} is a column of {} but {} is not, so double quotes could mean names "
                          "or text in this statement",
                          Quoted((*name)->text, '"'), ToString(table.table.name),
                          Quoted((*text)->text, '"')),
              "put text in single quotes, or write USEANSISQLQUOTES or NOUSEANSISQLQUOTES",
              (*text)->where);
}

std::vector<Error> CheckExpression(const Expression& expression) {
  Compilation compilation(expression, {});
  static_cast<void>(compilation.CompileRoot());
  return std::move(compilation.errors);
}

}  // namespace trailgate
