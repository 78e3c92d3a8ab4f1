#include "expr/fact_nodes.h"

#include <fmt/format.h>

#include <utility>

namespace trailgate {

NodePtr CountFact(const Call& call, Varies varies, std::function<std::uint64_t(Change)> read) {
  call.Owner().NoteContext(varies);
  return MakeReader(call.Returning(LogicalType::kInteger),
                    [read = std::move(read)](Change change, std::string& text) {
                      const fmt::format_int digits(read(change));
                      return Value(text.assign(digits.data(), digits.size()));
                    });
}

NodePtr WordFact(const Call& call, std::string_view (*read)(Change)) {
  call.Owner().NoteContext(Varies::kByChange);
  return MakeReader(call.Returning(LogicalType::kText), [read](Change change, std::string&) {
    const std::string_view word = read(change);
    return word.empty() ? Value::Null() : Value(word);
  });
}

Error UnavailableFact(const Call& call, std::string_view reason) {
  return call.Unsupported(
      fmt::format("{} has no value: {}", call.Written().operands.back().text, reason),
      "remove it, or write the value as a literal");
}

NodePtr FixedFact(const Call& call, std::string_view value, std::string_view reason_if_empty) {
  if (value.empty()) {
    throw UnavailableFact(call, reason_if_empty);
  }
  call.Owner().NoteContext(Varies::kNever);
  return MakeConstant(call.Returning(LogicalType::kText), Value(value));
}

const ProcessFacts& ProcessOf(const Call& call) {
  return *call.Owner().Scope().process;
}

const TableSchema& TableOf(const Call& call) {
  return *call.Owner().Scope().table;
}

}  // namespace trailgate
