#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/storage.h"
#include "model/column_type.h"

namespace trailgate {

// Carries values from a column of one type to a column of another. It catches what a database
// would cut, round or misread without complaint, and leaves the rest for the database to refuse.
class Conversion {
 public:
  Conversion(const ColumnType& from, const ColumnType& to);

  // Every value passes as it is.
  [[nodiscard]] bool IsPlain() const { return method_ == Method::kPlain; }

  // How the target should read the result.
  [[nodiscard]] LogicalType SuppliedAs() const { return supplied_as_; }

  // Empty if the target cannot hold the value exactly. New text is placed in `storage`.
  [[nodiscard]] std::optional<std::string_view> Apply(std::string_view text,
                                                      Storage& storage) const;

 private:
  enum class Method : std::uint8_t {
    kPlain,
    kTextToBinary,
    kBinaryToText,
    kBooleanToNumber,
    kWholeNumber,
    kCheckLength,
    kCheckScale,
    kCheckFloat,
    kCheckSeconds,
    kCheckMidnight,
    kImpossible,
  };

  [[nodiscard]] static Method Choose(const ColumnType& from, const ColumnType& to);

  Method method_;
  LogicalType from_;
  LogicalType supplied_as_;
  // The target's length or scale.
  std::int32_t limit_;
};

}  // namespace trailgate
