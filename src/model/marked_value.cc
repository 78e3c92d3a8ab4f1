#include "model/marked_value.h"

#include <algorithm>
#include <array>

namespace trailgate {
namespace {

constexpr char kMarkByte = '\xFF';

struct TypeMark {
  LogicalType type;
  std::string_view name;
};

constexpr auto kTypeMarks = std::to_array<TypeMark>({
    {LogicalType::kInteger, "integer:"},
    {LogicalType::kFloat64, "real:"},
    {LogicalType::kText, "text:"},
    {LogicalType::kBinary, "blob:"},
});

}  // namespace

std::string Marked(const MarkedValue& value) {
  return std::string(1, kMarkByte)
      .append(std::ranges::find(kTypeMarks, value.type, &TypeMark::type)->name)
      .append(value.text);
}

std::optional<MarkedValue> ReadMark(std::string_view text) {
  if (!text.starts_with(kMarkByte)) {
    return std::nullopt;
  }
  text.remove_prefix(1);
  for (const auto& [type, name] : kTypeMarks) {
    if (text.starts_with(name)) {
      return MarkedValue{type, text.substr(name.size())};
    }
  }
  return std::nullopt;
}

}  // namespace trailgate
