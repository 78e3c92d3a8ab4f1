// What Applier does at a schema change, where the target takes messages and has no table to alter.

#include <fmt/core.h>

#include <algorithm>

#include "apply/applier.h"
#include "base/text.h"

namespace trailgate {
namespace {

// What an Extract without DDL would have told of the rows under the name that `ddl` leaves.
// `is_known`: readers have had rows under that name.
std::optional<TableSign::Kind> SignOfDdl(const Ddl& ddl, bool is_known) {
  using enum TableSign::Kind;
  if (ddl.new_name || (ddl.CreatesTable() && ddl.rewrite == Ddl::Rewrite::kAlways)) {
    return is_known ? kReplaced : kGainedRows;
  }
  if (ddl.CreatesTable()) {
    return is_known ? std::optional(kMadeAgain) : std::nullopt;
  }
  if (ddl.rewrite == Ddl::Rewrite::kNone) {
    return std::nullopt;
  }
  return ddl.only_removes_rows ? kLostRows : kRewritten;
}

}  // namespace

void Applier::NoteUnpublished(const Ddl& ddl) {
  const Csn csn = tracker_.Place().transaction.csn;
  const auto table = std::make_shared<TableSchema>();
  table->table = ddl.new_name.value_or(ddl.table);
  const std::vector<DdlFlow> flows = DdlFlowsOf(table->table, mapper_, book_);
  if (flows.empty() || (ddl.new_name ? ddl.to_uncaptured : ddl.from_uncaptured)) {
    return;
  }
  // Whether readers have had its rows is known only of those that are committed.
  if (transactions_ > 1) {
    throw Verdict::CommitBefore(csn);
  }
  log_.Info(fmt::format("DDL at CSN {} makes no message: {}", csn, OnOneLine(ddl.statement)));
  const bool is_known = std::ranges::any_of(
      flows, [&](const DdlFlow& flow) { return drift_.HasPublished(flow.pair.target); });
  if (const std::optional<TableSign::Kind> sign = SignOfDdl(ddl, is_known)) {
    Heed({table, {{*sign}}});
    return;
  }
  if (!ddl.CreatesTable() || !setup_.settings->loads_new_tables) {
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
