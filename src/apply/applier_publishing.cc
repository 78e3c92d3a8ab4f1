// What Applier does at a schema change, where the target takes messages and has no table to alter.

#include <fmt/core.h>

#include "apply/applier.h"
#include "base/text.h"

namespace trailgate {

void Applier::NoteUnpublished(const Ddl& ddl) {
  const Csn csn = tracker_.Place().transaction.csn;
  const std::vector<DdlFlow> flows = DdlFlowsOf(ddl.table, mapper_, book_);
  if (flows.empty() || ddl.from_uncaptured) {
    return;
  }
  log_.Info(fmt::format("DDL at CSN {} makes no message: {}", csn, OnOneLine(ddl.statement)));
  const bool creates = ddl.CreatesTable();
  if (ddl.rewrite == Ddl::Rewrite::kAlways || (ddl.rewrite != Ddl::Rewrite::kNone && !creates)) {
    log_.Warning(fmt::format(
        "That change may have written rows of {0} that the log does not show. To publish them, run "
        "RELOAD TABLE {0}, REPLICAT {1}.",
        ToString(ddl.table.name), setup_.key.group_name));
    return;
  }
  if (!creates || !setup_.settings->loads_new_tables) {
    return;
  }
  // The trail has all of its rows, so it needs no load.
  std::vector<TableLoad> joined;
  for (const DdlFlow& flow : flows) {
    if (book_.Find(flow.pair) == nullptr) {
      joined.push_back(TableLoad::MadeAt(flow.pair, csn, MayEmptyTarget(flow, book_)));
    }
  }
  Send(false);
  book_.Write(batch_.Writer().Connection(), {}, joined);
  mapper_.SetCutOffs(book_.Cuts());
  ForgetTarget();
}

}  // namespace trailgate
