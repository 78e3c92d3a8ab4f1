#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "apply/conflict_judge.h"

namespace trailgate {

// One call of JudgeConflict(), shared by the conflict_judge*.cc files.
class ConflictJudge {
 public:
  ConflictJudge(const ConflictCase& given, Storage& storage)
      : given_(given),
        rules_(given.rules),
        row_(given.row),
        layout_(*given.row.layout),
        found_(given.found),
        storage_(storage) {}

  Judgement Judge() &&;

 private:
  using Group = ConflictRules::Group;
  using Method = Resolution::Method;
  using Outcome = Judgement::Outcome;
  using Trend = ConflictRules::Trend;

  // The standard's "integrity constraint violation".
  static constexpr std::string_view kCannotConvergeState = "23000";

  // What the change meets. In conflict_judge.cc.
  void JudgeInsert();
  void JudgeMissingRow();
  void JudgeFoundRow();
  [[nodiscard]] bool ChangesNothing() const;
  // Returns whether there is a rule for it.
  bool Meets(Conflict conflict);
  // Returns whether the change wins.
  bool SettleRow(Conflict conflict);
  [[nodiscard]] bool Overwrites(Conflict conflict) const;
  void InsertNewImage();
  // The target may spell the key in another way, and the winner's spelling holds.
  std::span<const Value> KeyOfFoundRow();
  std::span<Value> NewImage();
  std::span<const Value> OfferedImage();

  // Which side's value each column gets. In conflict_judge_columns.cc.
  void SettleColumns(Conflict conflict);
  [[nodiscard]] bool MayHaveOvertakenFall() const;
  void SettleGroup(const Group& group, bool is_whole_row);
  [[nodiscard]] bool IsSettledBySide(const Group& group, bool is_whole_row) const;
  // Whether the target has other values than the change started from, or than an insert brings.
  [[nodiscard]] bool IsContested(const Group& group) const;
  bool WinsByRank(const Group& group);
  void Award(const Group& group, bool change_wins);
  void AddDifferences(const Group& group);

  // What follows from earlier conflicts, and is kept for later ones. In conflict_judge_echoes.cc.
  void JudgeHazard(Hazard hazard);
  void JudgeLostVersion();
  void CheckLosingTwice();
  void FailForVersionUsedAgain();
  [[nodiscard]] bool HoldsLostVersion() const;
  void Restore();
  // Where deletes win, a loser is heard of again only if its key has been inserted anew. A delete
  // may then have removed the new row on one side, and the old one on the other.
  void JudgeEchoWhereDeletesWin();
  // A delete that the winning site has taken late may have undone a change that overwrote it here.
  void JudgeEchoWhereTargetYields();
  void Remember();
  void RememberConflict();
  [[nodiscard]] bool OnlyAdds() const;
  void RememberLostVersion();
  void RememberParts();
  void RememberFalls();
  // The first time, it also writes the row as it is, so that its mark reaches the other side.
  void RememberAndShow(std::uint64_t memory);

  // Rules that cannot make two sides agree. In conflict_judge_agreement.cc.
  void CheckOrder(std::string_view what, std::string remedy);
  void CheckRaceWithDelete();
  void TakeSide(Conflict conflict);
  [[nodiscard]] bool SidesWouldSwap() const;
  // What the loser's side has merged in since its insert would count on one side only.
  void CheckCommonStart();
  void CheckTrend(const Group& group);

  // What a refused change is told. In conflict_judge_failures.cc.
  [[nodiscard]] std::string Situation() const;
  [[nodiscard]] FailureCode CodeOfSituation() const;
  void Discard();
  void Fail(const std::string& cause, std::string remedy,
            FailureCode code = {.sql_state = std::string(kCannotConvergeState)});
  // Where nothing has come back yet, this only puts the change in doubt.
  void FailInPair(const std::string& cause, std::string remedy);
  // For a link that cannot follow.
  void FailForOrder(std::string_view what, std::string remedy);
  // The first failure stands.
  void End(Outcome outcome, const std::string& cause, std::string remedy, FailureCode code);
  [[nodiscard]] const std::string& NameOf(std::size_t column) const;
  [[nodiscard]] std::string Show(std::size_t column, const Value& value) const;

  const ConflictCase& given_;
  const ConflictRules& rules_;
  const MappedRow& row_;
  const RowLayout& layout_;
  std::span<const Value> found_;
  Storage& storage_;
  Judgement result_;
  // The first compared column that is not as the change expects.
  std::optional<std::size_t> differing_;
  // What the groups have settled on. Absent where the target's value stays.
  std::span<Value> after_;
  bool keeps_some_ = false;
  // OVERWRITE, IGNORE or DISCARD has chosen between two rows that differ.
  bool takes_side_ = false;
  // It would have failed in a mesh.
  bool needs_order_ = false;
};

}  // namespace trailgate
