#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "apply/key_spellings.h"
#include "apply/open_batch.h"
#include "apply/row_queue.h"
#include "mapping/cascade_mirror.h"
#include "mapping/conversion.h"

namespace trailgate {

// Makes the changes that the source's foreign keys made without logging them. Each row is read
// from a mirror, and then goes through every MAP of its table as if it had been in the trail. The
// target's own keys play no part.
class Cascades {
 public:
  using Router = std::function<void(const RowRecord&)>;

  // Both must outlive it.
  Cascades(Mapper& mapper, OpenBatch& batch) : mapper_(mapper), batch_(batch) {}

  // Throws now what a cascade that changes this table, or starts at it, would throw.
  void CheckAhead(const TableSchema& source);

  // Call after `row` has been routed. Returns whether it gave the batch other input.
  bool Follow(const RowRecord& row, Csn csn, const Router& route);

  // Call whenever the mapper forgets.
  void Forget();

 private:
  // One foreign key, from one version of its parent.
  struct Link {
    const UnloggedCascade* cascade = nullptr;
    CascadeMirror mirror;
    std::vector<std::size_t> parent_columns;
    // These index the mirror's schema.
    std::vector<std::size_t> child_columns;
    std::vector<Conversion> conversions;
    WriteShape search;
    const TableSchema* parent = nullptr;
    // Set if the key has text that the mirror may compare otherwise than the source.
    std::optional<KeySpellings> spellings;
  };

  struct Parent {
    std::shared_ptr<const TableSchema> schema;
    // Indexes into `links_`.
    std::vector<std::size_t> links;
  };

  [[nodiscard]] const std::vector<std::size_t>& LinksFrom(const TableSchema& parent);
  [[nodiscard]] static Link Bind(const TableSchema& parent, const UnloggedCascade& cascade,
                                 CascadeMirror mirror);
  void Notice(const RowRecord& row, Csn csn, int depth);
  void NoteSpellings(const RowRecord& row);
  void Queue(std::size_t link, const RowRecord& row, int depth);
  void Run(std::span<const Value> search, Csn csn, const Router& route);
  void ReadRows(const Link& link, std::span<const Value> key, const Target::RowTaker& take);
  void Find(const Link& link, std::span<const Value> key);
  void RequireOtherParent(const Link& link, std::span<const Value> key, Csn csn,
                          bool is_nulling_update);
  [[nodiscard]] bool HasParent(const Link& link, std::span<const Value> key, Csn csn);

  Mapper& mapper_;
  OpenBatch& batch_;
  std::deque<Link> links_;
  std::map<const TableSchema*, Parent> parents_;
  // Each has its link, its depth, whether an update sets NULL, the key to find, and the values to
  // set unless it deletes.
  RowQueue searches_;
  RowQueue found_;
  Storage rows_;
  std::size_t shared_bytes_ = 0;
};

}  // namespace trailgate
