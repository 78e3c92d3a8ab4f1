// What Applier does at a schema change.

#include "apply/applier.h"

namespace trailgate {

// A load's own applier reads no further than the Replicat, which has made the change or is waiting
// to.
void Applier::Take(const DdlRecord& change) {
  if (change.ddl->notice != nullptr) {
    TakeNotice(*change.ddl);
    return;
  }
  drift_.Announce(*change.ddl, tracker_.Place());
  last_schema_ = nullptr;
  if (!StartChange() || setup_.ledger) {
    return;
  }
  if (paths_.TurnsBack(*change.ddl)) {
    TakeEcho(*change.ddl);
    return;
  }
  if (!ddl_router_.Act(*change.ddl, tracker_.Place(), transactions_ == 1)) {
    return;
  }
  if (mapper_.Publishes()) {
    NoteUnpublished(*change.ddl);
  } else {
    Alter(*change.ddl);
  }
}

void Applier::TakeEcho(const Ddl& ddl) {
  if (mapper_.Publishes()) {
    return;
  }
  const Csn csn = tracker_.Place().transaction.csn;
  if (const DdlStep records = ddl_router_.RecordsOfEcho(ddl, csn);
      !records.saved.empty() || !records.ended.empty()) {
    PrepareToAlter();
    ddl_router_.RecordEcho(records, csn);
  } else {
    Send(false);
  }
  ForgetTarget();
}

void Applier::PrepareToAlter() {
  const ChangeContext& place = tracker_.Place();
  const std::uint64_t earlier = place.ordinal - 1;
  // Whatever becomes of the change, it must not take earlier transactions with it.
  if (transactions_ > 1 && earlier > 0) {
    throw Verdict::CommitBefore(place.transaction.csn);
  }
  if (transactions_ > 1 || batch_.Writer().Connection().Schemas().Commits()) {
    --transactions_;
    read_.changes_applied = earlier;
    Send(true);
    transactions_ = 1;
  } else {
    Send(false);
  }
  batch_.Writer().Wait();
}

void Applier::Alter(const Ddl& ddl) {
  PrepareToAlter();
  paths_.PrepareFor(ddl);
  DriftAdvisor* const advisor = setup_.drift.advisor;
  ddl_router_.Route(
      ddl, tracker_.Place(),
      advisor == nullptr ? WritesToSource::kNo : advisor->CompareTargetWith(ddl.made_at));
  ForgetTarget();
  // A new label of an enum, for one, cannot be used before it is committed.
  commit_due_ = true;
}

void Applier::FinishLoadRecords() {
  CommitAll();
  book_.Committed();
}

bool Applier::AwaitsLoad() const {
  return awaits_load_at_ && is_at_stop_;
}

void Applier::GoOnIfLoadHasEnded() {
  if (awaits_load_at_ && book_.TryToLock()) {
    awaits_load_at_.reset();
    is_at_stop_ = false;
  }
}

}  // namespace trailgate
