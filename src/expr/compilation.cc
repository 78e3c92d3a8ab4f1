#include "expr/compilation.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "expr/call.h"
#include "expr/function_table.h"
#include "expr/functions.h"
#include "model/marked_value.h"

namespace trailgate {
namespace {

using Kind = Expression::Kind;

void AddOnce(std::size_t index, std::vector<std::size_t>& indexes) {
  if (std::ranges::find(indexes, index) == indexes.end()) {
    indexes.push_back(index);
  }
}

NodePtr NumberLiteral(const Expression& literal) {
  Decimal number;
  if (!number.Parse(literal.text)) {
    throw Error(ErrorCode::kInvalidInput, "this number is too long, or its exponent too large",
                fmt::format("write at most {} digits, and an exponent of at most {}",
                            Decimal::kMaxDigits, Decimal::kMaxExponent),
                literal.where);
  }
  std::string text;
  number.Print(text);
  const bool is_bigint = number.Scale() == 0 && number.ToInteger();
  return MakeConstant(
      {TypeOf(is_bigint ? LogicalType::kInteger : LogicalType::kDecimal), literal.where},
      Value(text));
}

class ColumnNode final : public Node {
 public:
  ColumnNode(Traits known, std::size_t index, Image image)
      : Node(std::move(known)), index_(index), image_(image) {}

  Value Evaluate(const ChangeContext& change) override {
    Value value = Find(change);
    LogicalType type = Logical();
    if (const auto marked = traits.type.loose ? ReadMark(value.Text()) : std::nullopt) {
      type = marked->type;
      value = Value(marked->text);
    }
    if (type == LogicalType::kBoolean && value.HasText()) {
      return Value(value.Text() == "t" ? "1" : "0");
    }
    if (type == LogicalType::kBinary && value.HasText()) {
      bytes_ = FromHex(value.Text().substr(std::min<std::size_t>(2, value.Text().size())));
      return Value(bytes_);
    }
    return value;
  }

 private:
  [[nodiscard]] Value Find(const ChangeContext& change) const {
    if (image_ == Image::kCurrent) {
      return ValueAt(change.image, index_);
    }
    if (image_ == Image::kResults) {
      return ValueAt(change.results, index_);
    }
    const Value before = image_ == Image::kAfter ? Value() : ValueAt(change.before, index_);
    return image_ == Image::kBefore || !before.IsAbsent() ? before : ValueAt(change.after, index_);
  }

  std::size_t index_;
  Image image_;
  std::string bytes_;
};

}  // namespace

Compilation::Compilation(const Expression& root, const CompileScope& scope)
    : root_(root), scope_(scope) {
  if (scope.table != nullptr) {
    column_names_ = NamesOf(scope.table->columns);
  }
}

NodePtr Compilation::CompileRoot() {
  return Compile(root_, {.is_result = true});
}

NodePtr Compilation::Compile(const Expression& expression, Usage usage) {
  const Varies outside = std::exchange(varies_, Varies::kNever);
  const bool guarded_outside = std::exchange(guarded_, guarded_ || usage.guarded);
  NodePtr node =
      OnlyChecking() ? TranslateOrCollect(expression, usage) : Translate(expression, usage);
  guarded_ = guarded_outside;
  varies_ = std::max(varies_, outside);
  return node;
}

NodePtr Compilation::TranslateOrCollect(const Expression& expression, Usage usage) {
  checked_.insert(&expression);
  try {
    return Translate(expression, usage);
  } catch (const Error& error) {
    errors.push_back(error);
  }
  const Function* const function = FindFunction(expression.text);
  for (std::size_t i = 0; i < expression.operands.size(); ++i) {
    const Expression& operand = expression.operands[i];
    const bool is_value =
        !IsStateTest(operand) && (function == nullptr || TakesAnyValue(*function, i));
    if (is_value && !checked_.contains(&operand)) {
      static_cast<void>(Compile(operand, {}));
    }
  }
  return Unknown(expression.where);
}

NodePtr Compilation::Translate(const Expression& expression, Usage usage) {
  Call call(*this, expression, usage.is_result);
  NodePtr node;
  if (expression.kind == Kind::kCall) {
    node = RequireFunction(expression).compile(call);
  } else if (expression.kind == Kind::kOperator) {
    node = CompileOperator(call);
  } else if (expression.kind == Kind::kNumber) {
    node = NumberLiteral(expression);
  } else if (expression.kind == Kind::kDoubleQuoted && usage.is_name) {
    node = ReadColumn(expression, Image::kCurrent);
  } else {
    node = TranslateWord(expression);
  }
  if (const ColumnType* const target = call.TimeTarget(); target != nullptr && !target_sql) {
    // A date column on its own is converted as it would be without a COLMAP.
    const bool copied = node->traits.column && IsTemporal(node->Logical()) && IsRoot(expression);
    if (!copied && !node->traits.suits_target) {
      node = ForTimeTarget(std::move(node), *target);
    }
  }
  return Fold(std::move(node), IsRoot(expression));
}

NodePtr Compilation::TranslateWord(const Expression& word) {
  const Traits text{TypeOf(LogicalType::kText), word.where};
  if (word.kind == Kind::kText ||
      (word.kind == Kind::kDoubleQuoted && scope_.double_quotes == DoubleQuotes::kText)) {
    return MakeConstant(text, Value(word.text));
  }
  if (word.kind == Kind::kName && EqualsIgnoreCase(word.text, "NULL") &&
      !FindName({word.text}, column_names_)) {
    return MakeConstant(text, Value::Null());
  }
  return ReadColumn(word, Image::kCurrent);
}

NodePtr Compilation::Fold(NodePtr node, bool is_root) const {
  if (varies_ == Varies::kByTransaction) {
    return CachePerTransaction(std::move(node));
  }
  if (varies_ == Varies::kByChange || node->Constant()) {
    return node;
  }
  try {
    return MakeConstant(node->traits, node->Evaluate({}));
  } catch (const Error& invalid) {
    if (is_root) {
      throw AsMistake(invalid);
    }
    // It may lie in a branch that is never taken.
    return node;
  }
}

NodePtr Compilation::ReadColumn(const Expression& name, Image image) {
  const std::size_t index = FindColumn(name);
  if (OnlyChecking()) {
    return Unknown(name.where);
  }
  NoteColumn(index, image);
  Traits traits{scope_.table->columns[index].type, name.where};
  if (image == Image::kCurrent) {
    traits.column = index;
  }
  return std::make_unique<ColumnNode>(std::move(traits), index, image);
}

std::size_t Compilation::FindColumn(const Expression& name) const {
  if (name.kind != Kind::kName && name.kind != Kind::kDoubleQuoted) {
    throw Error(ErrorCode::kInvalidInput, "a column is needed here",
                "write a source column's name, without single quotes", name.where);
  }
  if (OnlyChecking()) {
    return 0;
  }
  return RequireColumn({name.text, name.kind == Kind::kDoubleQuoted}, column_names_,
                       scope_.table->table.name, name.where);
}

void Compilation::NoteColumn(std::size_t index, Image image) {
  varies_ = Varies::kByChange;
  needs.row_only = needs.row_only && image == Image::kCurrent;
  if (image != Image::kBefore) {
    AddOnce(index, needs.columns);
  }
  if (image == Image::kBefore || image == Image::kBeforeElseAfter) {
    AddOnce(index, needs.before_columns);
  }
  if (guarded_) {
    AddOnce(index, needs.guarded_columns);
  }
}

NodePtr Compilation::ReadResult(std::size_t lookup, std::size_t column, const Location& where) {
  varies_ = Varies::kByChange;
  AddOnce(lookup, needs.lookups);
  const LookupResults& results = scope_.lookups[lookup];
  return std::make_unique<ColumnNode>(Traits{results.columns[column].type, where},
                                      results.first + column, Image::kResults);
}

void Compilation::NoteContext(Varies varies) {
  varies_ = std::max(varies_, varies);
  needs.row_only = false;
}

NodePtr Compilation::Unknown(const Location& where) {
  varies_ = Varies::kByChange;
  return MakeReader({TypeOf(LogicalType::kOther), where},
                    [](const ChangeContext&, std::string&) { return Value(); });
}

}  // namespace trailgate
