#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "model/ddl.h"
#include "params/settings.h"
#include "process/input_order.h"
#include "trail/trail.h"

namespace trailgate {

// A transaction boundary in an Extract's input.
struct InputMark {
  SourcePosition position;
  // The source had committed nothing more by then. Zero if that is not known.
  Timestamp time;
};

// One of an Extract's trails. It takes only transactions that have something for it, and none that
// it already holds, as it may after a crash between the syncs of two trails.
class TrailOutlet {
 public:
  // `position` is where the recovered trail ends. `trail` and `line` must outlive it.
  TrailOutlet(TrailWriter& trail, const GroupSettings::Trail& line, InputOrder order,
              SourcePosition position);

  [[nodiscard]] const std::string& Name() const { return line_->path; }

  // What was read encrypted is written so too, unless the parameter file says otherwise.
  void InheritKey(const std::optional<std::string>& key_name);
  void RollOver() { trail_->RollOver(); }

  // The transaction follows `previous` in the input.
  void Begin(const BeginRecord& begin, const SourcePosition& previous);

  // Whether the open transaction is new to this trail.
  [[nodiscard]] bool Wants() const { return wants_; }
  [[nodiscard]] const TrailPosition& TransactionStart() const { return start_; }

  // A row, a truncate or a schema change.
  void Append(const auto& change) {
    if (!std::exchange(in_transaction_, true)) {
      trail_->Append(begin_);
    }
    trail_->Append(change);
  }
  // A notice is about an earlier change than the transaction that carries it, so it stays whatever
  // becomes of that one's own changes.
  void AppendNotice(const Ddl& notice);
  void Commit(const CommitRecord& commit);

  // For the open transaction: removes what it has of it, and wants no more of it.
  void TakeBack();
  void TakeNoMore() { wants_ = false; }
  // It lies before the start, so it wants not even its notices.
  void PassOver() { wants_ = wants_notices_ = false; }

  [[nodiscard]] bool IsBehind(const SourcePosition& position) const {
    return order_.Precedes(appended_.position, position);
  }

  // Records that the input has got this far, unless a transaction is open or the trail is ahead.
  void AppendHeartbeat(const InputMark& reached);

  [[nodiscard]] bool NeedsSync() const { return needs_sync_; }
  void Sync();
  [[nodiscard]] const InputMark& Durable() const { return durable_; }

 private:
  TrailWriter* trail_;
  const GroupSettings::Trail* line_;
  InputOrder order_;
  InputMark appended_;
  InputMark durable_;
  BeginRecord begin_;
  TrailPosition start_;
  // Of the open transaction.
  std::vector<Ddl> notices_;
  bool wants_notices_ = false;
  bool wants_ = false;
  bool in_transaction_ = false;
  bool needs_sync_ = false;
};

}  // namespace trailgate
