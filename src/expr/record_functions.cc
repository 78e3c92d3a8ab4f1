#include <xxhash.h>

#include <utility>

#include "base/text.h"
#include "expr/functions.h"
#include "model/identifying_columns.h"

namespace trailgate {
namespace {

constexpr std::int64_t kMaxParts = 1'000'000;

// The hash decides which Replicat owns a row, across restarts and upgrades, so no part of it may
// ever change. docs/functions.md states it.
class RangeTest final : public Condition {
 public:
  struct Hashed {
    std::size_t column = 0;
    bool padded = false;
  };

  RangeTest(const Location& where, std::uint64_t part, std::uint64_t parts,
            std::vector<Hashed> columns)
      : Condition(where), part_(part), parts_(parts), columns_(std::move(columns)) {}

  Outcome<bool> Test(const ChangeContext& change) override {
    std::uint64_t hash = 0;
    for (const auto& [column, padded] : columns_) {
      const Value value = ValueAt(change.image, column);
      if (value.IsAbsent()) {
        return {State::kMissing};
      }
      const std::string_view text = padded ? WithoutTrailingSpaces(value.Text()) : value.Text();
      hash = XXH3_64bits_withSeed(text.data(), text.size(), value.IsNull() ? hash + 1 : hash);
    }
    return {.value = (hash % parts_) + 1 == part_};
  }

 private:
  std::uint64_t part_;
  std::uint64_t parts_;
  std::vector<Hashed> columns_;
};

}  // namespace

NodePtr CompileBefore(Call& call) {
  return call.Owner().ReadColumn(call.Operand(0), Image::kBefore);
}

NodePtr CompileAfter(Call& call) {
  return call.Owner().ReadColumn(call.Operand(0), Image::kAfter);
}

NodePtr CompileBeforeAfter(Call& call) {
  return call.Owner().ReadColumn(call.Operand(0), Image::kBeforeElseAfter);
}

NodePtr CompileRange(Call& call) {
  Compilation& owner = call.Owner();
  const std::int64_t parts = call.WholeNumber(1, 1, kMaxParts);
  const std::int64_t part = call.WholeNumber(0, 1, parts);
  std::vector<std::size_t> indexes;
  for (std::size_t i = 2; i < call.Count(); ++i) {
    indexes.push_back(owner.FindColumn(call.Operand(i)));
  }
  if (owner.OnlyChecking()) {
    return owner.Unknown(call.Where());
  }
  const TableSchema& table = *owner.Scope().table;
  if (indexes.empty()) {
    indexes = IdentifyingColumns(table);
  }
  std::vector<RangeTest::Hashed> columns;
  columns.reserve(indexes.size());
  for (const std::size_t index : indexes) {
    owner.NoteColumn(index, Image::kCurrent);
    columns.push_back({index, table.columns[index].type.padded});
  }
  return std::make_unique<RangeTest>(call.Where(), part, parts, std::move(columns));
}

NodePtr CompileDbFunction(Call& call) {
  const Error misplaced =
      call.Mistake("only the target can evaluate @DBFUNCTION",
                   "make it the whole value of a column in a Replicat's COLMAP");
  if (!call.Owner().IsRoot(call.Written())) {
    throw Error(misplaced);
  }
  const std::string& sql = call.Literal(0, "an SQL expression");
  if (WithoutOuterSpaces(sql).empty()) {
    throw call.Mistake("this @DBFUNCTION is empty", "write an SQL expression, such as 'now()'");
  }
  call.Owner().target_sql = sql;
  call.Owner().NoteContext(Varies::kByChange);
  const ColumnType* const target = call.Owner().Scope().target;
  return MakeReader(
      {target != nullptr ? *target : TypeOf(LogicalType::kText), call.Where()},
      [misplaced](const ChangeContext&, std::string&) -> Value { throw Error(misplaced); });
}

}  // namespace trailgate
