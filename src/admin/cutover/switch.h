#pragma once

#include "admin/cutover/readiness.h"
#include "home/cutover_record.h"

// The steps of a cut-over. Each records in the home what a later run would have to undo or finish.
namespace trailgate {

// Takes a cut-over from kBegun to kSwitched.
void SwitchOver(const Feed& feed, const CutoverPlan& plan, bool block_writes, CutoverRecord& record,
                Log& log);

// From kSwitched to kDone.
void FinishSwitch(const Feed& feed, CutoverRecord& record, Log& log);

// Takes away the reverse groups of one that is still at kBegun.
void ForgetReverse(const Feed& feed, CutoverRecord& record);

// Puts everything back as it was before kBegun.
void UndoSwitch(const Feed& feed, CutoverRecord& record, Log& log);

}  // namespace trailgate
