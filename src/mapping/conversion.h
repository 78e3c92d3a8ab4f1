#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/storage.h"
#include "db/catalog.h"
#include "model/column_type.h"

namespace trailgate {

// Carries values from a column of one type to a column of another. It catches what a database
// would cut, round or misread without complaint, and leaves the rest for the database to refuse.
class Conversion {
 public:
  Conversion(const ColumnType& from, const ColumnType& to);
  // Also looks into the column's arrays, ranges and composites.
  Conversion(const ColumnType& from, const TargetColumn& to);

  // Every value passes as it is.
  [[nodiscard]] bool IsPlain() const { return method_ == Method::kPlain && !reads_marks_; }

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
    kCheckBytes,
    kCheckScale,
    kCheckFloat,
    kCheckSeconds,
    kCheckMidnight,
    kCheckOther,
    kCheckParts,
    kMoneyToAmount,
    kAmountToMoney,
    kImpossible,
  };

  [[nodiscard]] static Method Choose(const ColumnType& from, const ColumnType& to);
  [[nodiscard]] std::optional<std::string_view> ApplyAs(Method method, LogicalType from,
                                                        std::string_view text,
                                                        Storage& storage) const;

  void CheckParts(std::span<const InnerType> parts, bool may_be_same_type);
  [[nodiscard]] bool PartsFit(std::string_view text, Storage& storage) const;

  Method method_;
  // Some values may be of another type than their column, and the target takes only its own.
  bool reads_marks_;
  // It is a part of a type that has the same name on the source.
  bool may_be_same_type_ = false;
  LogicalType from_;
  std::int32_t from_scale_;
  LogicalType supplied_as_;
  ColumnType to_;
  // For kCheckParts, one for each of the target's.
  std::vector<Conversion> parts_;
};

}  // namespace trailgate
