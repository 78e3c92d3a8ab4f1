#include "apply/collisions.h"

#include <algorithm>

namespace trailgate {
namespace {

bool HasUniqueKey(const MappedRow& row) {
  return row.layout->key_kind == RowLayout::KeyKind::kUnique;
}

// An update leaves out a large key that it did not change.
std::span<const Value> NewImageWithKey(const MappedRow& row, Storage& storage) {
  const std::span<Value> image = storage.CopyArray(row.after);
  for (const std::size_t index : row.layout->key) {
    image[index] = image[index].IsAbsent() ? row.before[index] : image[index];
  }
  return image;
}

MappedRow Overwrite(const RowLayout* layout, std::span<const Value> image) {
  return {layout, Operation::kUpdate, image, image};
}

Collision CollisionOfUpdate(const MappedRow& row, Refusal::Kind refusal, bool is_whole,
                            Storage& storage) {
  const std::span<const Value> image = NewImageWithKey(row, storage);
  const bool moves = HasUniqueKey(row) && ChangesKey(row);
  Collision collision;
  if (refusal == Refusal::Kind::kRowMissing) {
    if (is_whole) {
      collision.remedies.push_back({{.layout = row.layout, .after = image}});
    }
    if (moves) {
      collision.remedies.push_back({Overwrite(row.layout, image)});
    }
    collision.or_discard = !is_whole;
  } else if (moves && is_whole) {
    collision.remedies.push_back(
        {{row.layout, Operation::kDelete, row.before, {}, IfMissing::kIgnore},
         Overwrite(row.layout, image)});
  } else if (moves) {
    // Only the old row is sure to have the values that the change left out.
    MappedRow again = row;
    again.origin = 0;
    collision.remedies.push_back({{row.layout, Operation::kDelete, image}, again});
  }
  return collision;
}

}  // namespace

Collision CollisionOf(const MappedRow& row, Refusal::Kind refusal, bool is_whole,
                      Storage& storage) {
  if (refusal != Refusal::Kind::kDuplicate && refusal != Refusal::Kind::kRowMissing) {
    return {};
  }
  Collision collision;
  if (row.operation == Operation::kUpdate) {
    collision = CollisionOfUpdate(row, refusal, is_whole, storage);
  } else if (row.operation == Operation::kDelete && refusal == Refusal::Kind::kRowMissing) {
    collision.remedies.emplace_back();
  } else if (row.operation == Operation::kInsert && HasUniqueKey(row) && HasWholeKey(row)) {
    collision.remedies.push_back({Overwrite(row.layout, row.after)});
  }
  return collision;
}

MappedRow WithoutCollision(MappedRow row, bool is_whole) {
  if (row.operation == Operation::kDelete) {
    row.if_missing = IfMissing::kIgnore;
    return row;
  }
  if (!HasUniqueKey(row) || !HasWholeKey(row)) {
    return row;
  }
  if (row.operation == Operation::kInsert) {
    row.operation = Operation::kUpdate;
    row.before = row.after;
    row.if_missing = IfMissing::kInsert;
  } else if (is_whole && row.if_missing == IfMissing::kRefuse && !ChangesKey(row)) {
    row.if_missing = IfMissing::kInsert;
  }
  return row;
}

}  // namespace trailgate
