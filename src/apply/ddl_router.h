#pragma once

#include <map>

#include "apply/change_router.h"
#include "apply/ddl_planner.h"
#include "apply/drift_advisor.h"
#include "apply/open_batch.h"
#include "mapping/ddl_rules.h"

namespace trailgate {

// Takes each schema change to the targets of its table, under the DDL parameters.
class DdlRouter {
 public:
  struct Parts {
    const GroupSettings& settings;
    const CheckpointKey& key;
    Mapper& mapper;
    OpenBatch& batch;
    LoadBook& book;
    Monitor& monitor;
    Log& log;
    ChangeRouter& changes;
    const ProcessFacts& process;
    PathGuard& paths;
  };

  // All must outlive it.
  explicit DdlRouter(const Parts& parts) : parts_(parts) {}

  // All earlier changes must have been sent, and committed too if the target's schema changes
  // commit. What is known of the target's tables is wrong afterwards. Throws a Verdict if the
  // change fails, or must wait for a load.
  void Route(const Ddl& ddl, const ChangeContext& place,
             WritesToSource writes_to_source = WritesToSource::kNo);

  // Call it first: fires the change's events, and obeys any verdict on its transaction. Returns
  // whether the change goes on. `starts_batch` is as for ChangeRouter.
  [[nodiscard]] bool Act(const Ddl& ddl, const ChangeContext& place, bool starts_batch);

  // In ddl_router_echoes.cc. A change that is turned back has still made, renamed or dropped its
  // targets, so their records of loads must follow. Record them as Route() would make a change.
  [[nodiscard]] DdlStep RecordsOfEcho(const Ddl& ddl, Csn csn) const;
  void RecordEcho(const DdlStep& records, Csn csn);

 private:
  // In file order, each with a flow that it has matched.
  [[nodiscard]] std::map<const EventActions*, TablePair> Fired(const Ddl& ddl) const;
  // Puts it in the discard file.
  void Discard(const Ddl& ddl, const ChangeContext& place, std::string_view why);
  // Returns false if it has left the table to the loader of new tables.
  [[nodiscard]] bool Perform(const DdlStep& step, const DdlSubject& subject,
                             const ChangeContext& place, std::uint32_t number);
  void Record(const DdlStep& step, Csn csn);
  [[nodiscard]] std::optional<Refusal> Try(const DdlStep& step, const DdlSubject& subject,
                                           const SchemaWriter::Place& first);
  [[nodiscard]] std::optional<Refusal> Apply(const Ddl& change, const DdlStep& step,
                                             const DdlSubject& subject,
                                             const SchemaWriter::Place& place);

  Parts parts_;
};

}  // namespace trailgate
