// What DdlRouter does about a schema change that reaches a target in some other way, or came from
// it.

#include "apply/ddl_router.h"
#include "apply/verdict.h"
#include "mapping/rule_queries.h"

namespace trailgate {

DdlStep DdlRouter::RecordsOfEcho(const Ddl& ddl, Csn csn) const {
  using enum SchemaChange::Kind;
  const LoadBook& book = parts_.book;
  const auto flows_of = [&](const ListedTable& table) {
    std::vector<DdlFlow> flows = DdlFlowsOf(table, parts_.mapper, book, ddl.has_other_rows);
    std::erase_if(flows, [&](const DdlFlow& flow) {
      const TableLoad* const load = book.Find(flow.pair);
      return load == nullptr ? !parts_.settings.loads_new_tables
                             : load->IsAwaited() || load->csn >= csn;
    });
    return flows;
  };
  DdlStep step;
  if (ddl.new_name || ddl.Has(kDropTable)) {
    for (const DdlFlow& flow : flows_of(ddl.table)) {
      if (!HasWildcardTarget(*flow.rule)) {
        step.saved.push_back(TableLoad::Vacated(flow.pair, MayEmptyTarget(flow, book)));
      } else if (book.Find(flow.pair) != nullptr) {
        step.ended.push_back(flow.pair);
      }
    }
  }
  if (ddl.new_name || ddl.CreatesTable()) {
    for (const DdlFlow& flow : flows_of(ddl.new_name.value_or(ddl.table))) {
      step.saved.push_back(TableLoad::MadeAt(flow.pair, csn, MayEmptyTarget(flow, book)));
    }
  }
  return step;
}

void DdlRouter::RecordEcho(const DdlStep& records, Csn csn) {
  if (!parts_.book.TryToLock()) {
    throw Verdict({Verdict::Kind::kAwaitLoad, csn});
  }
  Record(records, csn);
  parts_.mapper.SetCutOffs(parts_.book.Cuts());
}

}  // namespace trailgate
