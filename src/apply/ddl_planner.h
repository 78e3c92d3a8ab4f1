#pragma once

#include <span>
#include <string>
#include <vector>

#include "apply/load_book.h"
#include "db/schema_writer.h"
#include "mapping/ddl_fit.h"
#include "mapping/mapper.h"

namespace trailgate {

// What a schema change does to one flow.
struct DdlStep {
  TablePair pair;
  // With the target's names. The first clears the table's name of what had it before.
  std::optional<Ddl> clearing;
  std::optional<Ddl> change;
  // As in SchemaWriter::Job.
  bool empties = false;
  // The table was made at about that time, and may have the change already.
  bool may_be_there = false;
  // If another table is in the way of this creation, the loader of new tables takes it from there.
  bool may_leave_to_loader = false;
  // If set, the target cannot follow, and this says why.
  std::string why_not;

  std::vector<TablePair> ended;
  std::vector<TableLoad> saved;
  std::string warning;
};

// `has_other_rows` is as in Ddl.
[[nodiscard]] std::vector<DdlFlow> DdlFlowsOf(const ListedTable& table, Mapper& mapper,
                                              const LoadBook& book, bool has_other_rows = false);

// Whether a load would bring back all that the target holds.
[[nodiscard]] bool MayEmptyTarget(const DdlFlow& flow, const LoadBook& book);

// The record that leaves it to be loaded again, from a transaction that starts at `place`.
[[nodiscard]] TableLoad HeldLoad(const DdlFlow& flow, const LoadBook& book,
                                 const TrailPosition& place);

// Works out one schema change's steps, from the mapping and from how far each load has come.
// It asks the target only about tables that are no plain copies, so that a change which was
// committed before a crash comes to the same steps.
class DdlPlanner {
 public:
  struct Context {
    const GroupSettings& settings;
    Mapper& mapper;
    Catalog& catalog;
    const SchemaWriter& writer;
    const LoadBook& book;
  };

  // All must outlive it. `place` is where the change's transaction starts in the trail.
  DdlPlanner(const Context& context, const Ddl& ddl, Csn csn, const TrailPosition& place);

  // Under the table's old name and its new.
  [[nodiscard]] bool IsMapped() const { return !flows_.empty() || !new_flows_.empty(); }

  // Whether a loader may be at work on one of its targets.
  [[nodiscard]] bool MeetsLoad() const;

  [[nodiscard]] std::vector<DdlStep> Plan() const;

  // For a table that no MAP takes: the change under the source's own names.
  [[nodiscard]] DdlStep PlanUnmapped() const;

 private:
  [[nodiscard]] std::vector<DdlFlow> FlowsOf(const ListedTable& table) const;
  [[nodiscard]] bool HasItAlready(const DdlFlow& flow) const;
  [[nodiscard]] bool HasNoTable(const DdlFlow& flow) const;
  [[nodiscard]] bool MayEmpty(const DdlFlow& flow) const;
  [[nodiscard]] bool IsInDoubt(const DdlFlow& flow) const;
  [[nodiscard]] bool MustBeMadeAgain(const DdlFlow& flow) const;

  [[nodiscard]] DdlStep Alter(const DdlFlow& flow) const;
  [[nodiscard]] DdlStep MakeAgain(const DdlFlow& flow) const;
  void PutOffForeignKeys(const DdlFlow& flow, DdlStep& step) const;
  [[nodiscard]] TableLoad Held(const DdlFlow& flow) const;
  [[nodiscard]] TableLoad Unmade(const DdlFlow& flow) const;

  [[nodiscard]] Ddl Mapped(const DdlFlow& flow) const;
  [[nodiscard]] Ddl Bare(const TableName& target, SchemaChange::Kind kind) const;
  [[nodiscard]] TableName CopyOf(const ListedTable& other, const DdlFlow& flow) const;
  void Fit(const DdlFlow& flow, DdlStep& step) const;

  // In ddl_creations.cc.
  [[nodiscard]] DdlStep Create(const DdlFlow& flow) const;
  [[nodiscard]] bool NeedsOwnHistoryMap(const DdlFlow& flow, const DdlStep& creation) const;
  [[nodiscard]] DdlStep Drop(const DdlFlow& flow) const;
  void ClearName(const DdlFlow& flow, DdlStep& step) const;
  void Vacate(const DdlFlow& flow, DdlStep& step) const;

  // In ddl_renames.cc.
  [[nodiscard]] std::vector<DdlStep> Rename() const;
  [[nodiscard]] bool MustPart(const DdlFlow& from, const DdlFlow& to) const;
  void Part(const DdlFlow& from, const DdlFlow& to, std::vector<DdlStep>& steps) const;
  [[nodiscard]] DdlStep Move(const DdlFlow& from, const DdlFlow& to) const;
  [[nodiscard]] DdlStep Leave(const DdlFlow& flow) const;
  [[nodiscard]] DdlStep Arrive(const DdlFlow& flow) const;

  Context context_;
  const Ddl& ddl_;
  Csn csn_;
  TrailPosition place_;
  std::vector<DdlFlow> flows_;
  std::vector<DdlFlow> new_flows_;
};

}  // namespace trailgate
