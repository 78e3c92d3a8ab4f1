#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "model/column_type.h"

namespace trailgate {

// Says which texts are one value in a target column: 1.5 comes back as 1.50 from a decimal with two
// places, and t as 1 from an engine with no booleans. It never rounds or cuts.
class ValueLikeness {
 public:
  // Only the same text is the same value.
  ValueLikeness() = default;

  // `copied`: a source column of type `from` gave the text, and no expression has touched it.
  ValueLikeness(const ColumnType& from, const ColumnType& to, bool copied);

  // Appends bytes that are the same for all spellings of one value, and for no other value.
  void Append(std::string_view text, std::string& out) const;

  bool operator==(const ValueLikeness&) const = default;

 private:
  enum class Method : std::uint8_t {
    kExact,
    kUnpadded,
    kBoolean,
    kNumber,
    kFloat32,
    kFloat64,
    kMoment,
    kTimeOfDay,
    kUuid,
    kJson,
  };

  [[nodiscard]] static Method Choose(const ColumnType& type, bool same_type);
  // Returns false, having appended nothing, for text that is no value of the type.
  [[nodiscard]] bool AppendParsed(std::string_view text, std::string& out) const;

  Method method_ = Method::kExact;
  // Not every engine stores the sign of a zero.
  bool signs_zero_ = false;
};

}  // namespace trailgate
