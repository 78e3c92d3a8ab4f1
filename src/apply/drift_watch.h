#pragma once

#include <absl/container/flat_hash_map.h>

#include <functional>
#include <vector>

#include "apply/ddl_planner.h"
#include "apply/drift_judge.h"
#include "apply/known_tables.h"
#include "apply/open_batch.h"

namespace trailgate {

// Compares each description in the trail with the one that its targets were last written with, and
// so notices the schema changes that no DdlRecord has announced.
class DriftWatch {
 public:
  // Nothing is watched without the first two, which must outlive it.
  struct Means {
    KnownTables* known = nullptr;
    DriftAdvisor* advisor = nullptr;
    // For an applier that keeps no records of loads. It stops after calling this.
    std::function<void(const TablePair&)> load_again;
  };

  // All must outlive it.
  struct Parts {
    const Means& means;
    RuleContext context;
    const CheckpointKey& key;
    Mapper& mapper;
    OpenBatch& batch;
    LoadBook& book;
  };

  struct Step {
    DdlFlow flow;
    DriftRuling ruling;
  };

  explicit DriftWatch(const Parts& parts);

  // Whether Accept() has settled it for that transaction, which is noted to use it.
  [[nodiscard]] bool Knows(const TableSchema& source, Csn csn) {
    const auto found = met_.find(&source);
    if (found == met_.end() || csn >= found->second.known_before) {
      return false;
    }
    found->second.used_by = csn;
    return true;
  }

  [[nodiscard]] bool HasDrifted(const TableSchema& source, Csn csn);
  // The same for a table as its source has it now.
  [[nodiscard]] bool WillDrift(const TableSchema& source);

  // What must be done before its rows go on. Throws a Verdict if they must not. `empties`: the
  // change is a TRUNCATE of the whole table.
  [[nodiscard]] std::vector<Step> Judge(const TableSchema& source, const ChangeContext& place,
                                        bool empties);

  // The mirrors that must be loaded again when a partition of `source` is emptied, having none.
  [[nodiscard]] std::vector<Step> JudgeEmptiedPartition(const TableSchema& source, Csn csn);

  // Under the same conditions as DdlRouter::Route().
  void Follow(std::span<const Step> steps, const ChangeContext& place);

  // Its targets go on with this description.
  void Accept(const TableSchema& source, const ChangeContext& place);

  // The same three for a notice.
  [[nodiscard]] bool HasDrifted(const TableNotice& notice, Csn csn);
  [[nodiscard]] std::vector<Step> Judge(const TableNotice& notice, const ChangeContext& place);
  void Accept(const TableNotice& notice, const ChangeContext& place);

  void Announce(const Ddl& ddl, const ChangeContext& place);

  // For a target of messages: whether it has had any about that table.
  [[nodiscard]] bool HasPublished(const TableName& target);

  // Knows() nothing afterwards.
  void Forget();
  void Rewind(const Checkpoint& checkpoint);
  void Save();

  // A sentence on the last change of a table whose target `failure` names. May be empty.
  [[nodiscard]] std::string Explain(std::string_view failure) const;

 private:
  struct Met {
    std::shared_ptr<const TableSchema> source;
    Csn known_before = 0;
    Csn used_by = 0;
  };

  struct Comparison {
    DdlFlow flow;
    // Empty if there is nothing to compare it with.
    std::optional<KnownTable> known;
    std::vector<TableChange> changes;
    const TableNotice* notice = nullptr;
    // Of a notice: `changes` has those that its description shows.
    bool judges_description = false;
    // Of a notice that brings rows.
    bool lacks_target = false;
  };

  [[nodiscard]] static bool IsComparable(const TableSchema& source);
  [[nodiscard]] std::vector<TableChange> CompareWithKnown(const KnownTable& known,
                                                          const TableSchema& source) const;

  // For each target that takes its rows in that transaction.
  [[nodiscard]] std::vector<Comparison> Compare(const TableSchema& source, Csn csn);
  [[nodiscard]] std::vector<TableChange> CompareWithTarget(const TableSchema& source,
                                                           const DdlFlow& flow);
  [[nodiscard]] std::vector<Step> JudgeAll(const TableSchema& source,
                                           std::span<const Comparison> comparisons,
                                           const ChangeContext& place, bool empties);
  [[nodiscard]] DriftRuling JudgeOne(const TableSchema& source, const Comparison& comparison,
                                     const ChangeContext& place, bool empties);
  [[nodiscard]] DriftRuling StopUnlessAccepted(Objection objection,
                                               const ChangeContext& place) const;
  void Record(const TableSchema& source, const Comparison& one, const ChangeContext& place);
  [[nodiscard]] bool HasEarlierRows(const TableSchema& source, Csn csn) const;
  void AddColumns(const Step& step, const SchemaWriter::Place& place);
  [[nodiscard]] std::shared_ptr<const TargetTable> TargetOf(const DdlFlow& flow);

  // In drift_watch_notices.cc.
  [[nodiscard]] std::vector<Comparison> Compare(const TableNotice& notice, Csn csn);
  [[nodiscard]] Comparison CompareOne(const TableNotice& notice, const DdlFlow& flow);
  void AcceptFirstDescription(const TableNotice& notice, const Comparison& comparison,
                              const ChangeContext& place);

  Parts parts_;
  KnownTables* known_;
  absl::flat_hash_map<const TableSchema*, Met> met_;
  // For Explain(), by the target's name.
  std::map<std::string, std::string> last_changes_;
};

}  // namespace trailgate
