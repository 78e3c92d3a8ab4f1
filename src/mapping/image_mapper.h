#pragma once

#include <optional>
#include <set>
#include <span>
#include <vector>

#include "mapping/lookups.h"
#include "mapping/pairing.h"
#include "mapping/text_rules.h"

namespace trailgate {

// Turns the images of a source row into those of its target. Each result is valid until the next
// call for the same image; its text lies in the source row's storage or in `storage`.
class ImageMapper {
 public:
  // All must outlive it.
  ImageMapper(const RuleScope& scope, const Pairing& pairing, Lookups& lookups,
              TextRules& text_rules);

  // Whether the target has the source's columns, in their order, and takes each as it is.
  [[nodiscard]] bool CopiesWholeRow() const;

  // Every column of `change.image`, as the row to write.
  [[nodiscard]] std::span<Value> MapNew(const ChangeContext& change, Storage& storage);

  // The same, as a second row beside that one.
  [[nodiscard]] std::span<Value> MapOld(const ChangeContext& change, Storage& storage);

  // What a trail keeps of the old row, or what a target needs to find it.
  [[nodiscard]] std::span<const Value> MapOldKey(const ChangeContext& change, Storage& storage);

  // Call after MapNew() for an update.
  void LeaveUnchangedValuesAlone(const ChangeContext& change);

  // A source column that the new row is made from, and that the change left out.
  [[nodiscard]] std::optional<std::size_t> AbsentInput(const ChangeContext& change) const;

  // Throws unless these old values can find the row.
  void CheckOldKey(std::span<const Value> before) const;

 private:
  // Indexes into the layout's columns.
  struct Columns {
    struct Copy {
      std::size_t from = 0;
      std::size_t to = 0;
    };

    void Add(std::size_t index, const ColumnSource& source);

    // Most are taken as they are.
    std::vector<Copy> copied;
    std::vector<std::size_t> made;
  };

  void Fill(const ChangeContext& change, const Columns& columns, std::vector<Value>& mapped,
            Storage& storage);
  [[nodiscard]] ChangeFailure Misfit(std::size_t index, std::span<const Value> mapped) const;

  const RuleScope& scope_;
  const Pairing& pairing_;
  const RowLayout& layout_;
  Lookups& lookups_;
  TextRules& text_rules_;
  Columns all_columns_;
  // Those of MapOldKey().
  Columns old_columns_;
  // The calls that the old key is made from.
  std::set<std::size_t> key_lookups_;
  std::vector<Value> before_;
  std::vector<Value> after_;
};

}  // namespace trailgate
