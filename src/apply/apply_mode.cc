#include "apply/apply_mode.h"

namespace trailgate {

// A second unique index does not rule folding out. The target checks it at once, so a fold that
// passes a value from one row to another too early fails, and is then written again in order.
ModeChoice ChooseMode(const RowLayout& layout) {
  if (layout.table->has_live_triggers) {
    return {ApplyMode::kStrictOrder, "a trigger or rule acts on replicated rows"};
  }
  if (layout.table->has_live_foreign_keys) {
    return {ApplyMode::kLinkedOrder, "its foreign keys are checked"};
  }
  if (layout.append_only) {
    return {ApplyMode::kTableOrder, "every change becomes a row of its own"};
  }
  switch (layout.key_kind) {
    case RowLayout::KeyKind::kUnique:
      if (!layout.key_is_exact) {
        return {ApplyMode::kTableOrder, "different spellings of its key can be equal"};
      }
      if (layout.scrutiny >= Scrutiny::kExistence &&
          (layout.table->unique_keys.size() > 1 || layout.table->has_other_unique_rules)) {
        return {ApplyMode::kTableOrder, "REPERROR must see each clash on its other unique keys"};
      }
      return {ApplyMode::kFolded, "it has a unique key"};
    case RowLayout::KeyKind::kDeclared:
      return {ApplyMode::kTableOrder, "no unique index on the target backs its key"};
    case RowLayout::KeyKind::kWholeRow:
      if (layout.scrutiny != Scrutiny::kNone) {
        return {ApplyMode::kTableOrder, "it has no key, and each missing row must be seen"};
      }
      return {ApplyMode::kFolded, "it has no key, so equal rows are interchangeable"};
    default:
      return {ApplyMode::kTableOrder, "the source logs no key for it"};
  }
}

}  // namespace trailgate
