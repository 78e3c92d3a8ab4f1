#include "apply/drift_proof.h"

#include <algorithm>

#include "mapping/table_signs.h"

namespace trailgate {
namespace {

bool HasChangeOf(const Drift& drift, TableChange::Kind kind) {
  return std::ranges::count(drift.changes, kind, &TableChange::kind) != 0;
}

bool ChangesColumn(const Drift& drift, const std::string& name) {
  return std::ranges::any_of(drift.changes, [&](const TableChange& change) {
    return change.after.name == name || change.before.name == name;
  });
}

// A rewrite gives every row its transaction, so those are the rows that nothing has written since.
WrittenBy WriterOfOldRows(const DriftCase& facts) {
  if (facts.notice == nullptr) {
    return {std::max<std::uint64_t>(facts.transaction_id, 1) - 1, true};
  }
  const bool only_rewrites = std::ranges::all_of(facts.notice->signs, [](const TableSign& sign) {
    return sign.kind == TableSign::Kind::kRetyped || sign.kind == TableSign::Kind::kRewritten;
  });
  return {facts.notice->transaction_id, !only_rewrites};
}

RowQuestion QuestionOn(const DriftCase& facts) {
  using enum TableChange::Kind;
  const Drift& drift = facts.drift;
  RowQuestion question{
      .source = drift.source, .target = drift.target, .has_published = facts.has_published};
  // Only an empty target is like a table that has just been made.
  if (HasChangeOf(drift, kMadeAgain)) {
    return question;
  }
  const bool changes_all = std::ranges::any_of(drift.changes, [](const TableChange& change) {
    return change.kind == kReplaced || change.kind == kMissedChanges ||
           (change.kind == kRewritten && change.after.name.empty());
  });
  question.writer = WriterOfOldRows(facts);
  question.needs_rows = changes_all || HasChangeOf(drift, kGainedRows);
  question.may_lack_rows = !question.needs_rows;
  // A table that was left out for a while may have lost rows too.
  const bool is_back =
      facts.notice != nullptr && facts.notice->taken_after != 0 && facts.has_precedent;
  question.may_have_others = !changes_all && !is_back && !HasChangeOf(drift, kLostRows);
  const auto is_lost_key = [&](const Column& column) {
    return column.in_key && !drift.use.partners.contains(column.name);
  };
  const bool has_key = std::ranges::any_of(drift.source.columns, &Column::in_key) &&
                       std::ranges::none_of(drift.source.columns, is_lost_key);
  for (Column column : drift.source.columns) {
    const auto partner = drift.use.partners.find(column.name);
    const bool is_changed = ChangesColumn(drift, column.name);
    column.in_key = column.in_key && has_key;
    if (partner != drift.use.partners.end() && !column.never_logged &&
        (is_changed || column.in_key || !has_key || question.needs_rows)) {
      question.may_lack_rows = question.may_lack_rows && !(is_changed && column.in_key);
      question.columns.emplace_back(column, partner->second);
    } else if (is_changed && partner == drift.use.partners.end() &&
               ComputesFromColumn(drift.rule, column.name)) {
      return {drift.source, drift.target, {}, {}, true};
    }
  }
  return question;
}

bool IsDisproved(const Objection& objection, RowEvidence evidence) {
  using enum Objection::Proof;
  if (objection.proof == kNoDifference) {
    return evidence != RowEvidence::kDifferent;
  }
  return evidence == RowEvidence::kEqual ||
         (evidence == RowEvidence::kEqualInPart && objection.proof == kSomeRows);
}

}  // namespace

void DropDisproved(const DriftCase& facts, DriftAdvisor& advisor,
                   std::vector<Objection>& objections) {
  RowEvidence evidence = RowEvidence::kUnknown;
  // Rows of the open transaction cannot be read.
  if (!facts.drift.has_earlier_rows && std::ranges::all_of(objections, &Objection::RowsMaySettle)) {
    evidence = advisor.CompareRows(QuestionOn(facts));
  }
  // The source's rows then show writes of this transaction that the target has yet to get.
  const bool is_amid_change = facts.notice != nullptr && facts.transaction_id != 0 &&
                              facts.notice->transaction_id == facts.transaction_id;
  if (is_amid_change && evidence == RowEvidence::kDifferent) {
    evidence = RowEvidence::kUnknown;
  }
  std::erase_if(objections, [&](const Objection& one) { return IsDisproved(one, evidence); });
}

}  // namespace trailgate
