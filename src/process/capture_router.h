#pragma once

#include <absl/container/node_hash_map.h>

#include <functional>
#include <span>
#include <vector>

#include "copy/capture_mapping.h"
#include "home/discard_file.h"
#include "home/flow_sheet.h"
#include "mapping/ddl_capture.h"
#include "mapping/event_effects.h"
#include "mapping/origin_filter.h"
#include "process/trail_outlet.h"

namespace trailgate {

// Takes each change of an Extract's input through the statements that fire for it, to their trails.
class CaptureRouter {
 public:
  struct Parts {
    const GroupSettings& settings;
    CaptureMapping& mapping;
    EventEffects& effects;
    Monitor& monitor;
  };

  // There is an outlet for each of the settings' trails. `make_durable` is called inside a
  // transaction, for those before it. All must outlive it.
  CaptureRouter(const Parts& parts, bool is_pump, std::span<TrailOutlet> outlets,
                DiscardFile& discards, std::function<void()> make_durable, Log& log);

  void Route(const RowRecord& row);
  void Route(const TruncateRecord& truncate);
  void Route(const DdlRecord& record);
  void Commit();

  // Call it when all that was committed is durable.
  void PublishCounts();

 private:
  // One statement's way from a table to a trail.
  struct Branch {
    CaptureRules::Output* output = nullptr;
    std::size_t trail = 0;
    // Unset for a statement that only fires events.
    std::size_t flow = 0;
  };

  [[nodiscard]] const std::vector<Branch>& BranchesOf(const TableSchema& table);
  [[nodiscard]] bool IsExcluded(std::string_view user) const;
  [[nodiscard]] bool Takes(const Branch& branch, std::string_view via) {
    return origins_.Takes(branch.output->map.Rule().toggles, via);
  }
  void LeaveOutIfFiltered(const TableSchema& table);
  void StartChange();
  // False if the branch's trail does not take this change.
  [[nodiscard]] bool Enter(const Branch& branch);
  void MapRow(const Branch& branch, const RowRecord& row);
  void Withhold(const Branch& branch, const RowRecord& row);
  void Write(const Branch& branch, const RowRecord& row);
  void MapTruncate(const Branch& branch, const TruncatedTable& table,
                   std::vector<TruncatedTable>& of_trail);
  void Act(const Branch& branch, const Event& event, const SourceChange& change);
  // The actions that concern no trail, and those that concern a whole one.
  void Perform(const Event& event, const SourceChange& change);
  void ActOnTrail(std::size_t trail, const EventActions& actions);
  void FinishChange(const SourceChange& change);

  // In capture_router_ddl.cc. Returns whether the change goes on.
  [[nodiscard]] bool ActOnDdl(std::span<const EventActions* const> fired,
                              std::span<const DdlCapture::Output> outputs,
                              const SourceChange& change);
  [[nodiscard]] FlowCounts& CountsOf(const DdlCapture::Output& output, const Ddl& source);

  Parts parts_;
  OriginFilter origins_{parts_.settings};
  bool is_pump_;
  std::span<TrailOutlet> outlets_;
  DiscardFile& discards_;
  std::function<void()> make_durable_;
  Log& log_;
  // The rules keep these schemas alive.
  absl::node_hash_map<const TableSchema*, std::vector<Branch>> branches_;
  // For each trail, the open transaction's counts; then those of committed ones.
  std::vector<FlowSheet> open_counts_;
  FlowSheet committed_counts_;

  // For what expressions and calls make. A trail has copied it by the next change.
  Storage text_;
  // Of the current change: its events, the trails that they keep it from, and the trails that take
  // nothing more of the transaction after it.
  std::size_t events_ = 0;
  std::vector<std::size_t> closed_now_;
  std::vector<std::size_t> closed_after_;
};

}  // namespace trailgate
