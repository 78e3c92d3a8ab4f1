// What Applier does when a batch has failed.

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "apply/applier.h"
#include "apply/error_policy.h"
#include "apply/refused_write.h"
#include "base/stop.h"

namespace trailgate {
namespace {

bool MaySettleRefusals(const GroupSettings& settings, const ApplyMemory& memory) {
  return !memory.collision_overrides.empty() ||
         std::ranges::any_of(settings.rules, [](const TableRule& rule) {
           return rule.toggles.handle_collisions || rule.toggles.override_duplicates ||
                  !rule.error_rules.empty() || rule.conflicts;
         });
}

}  // namespace

void Applier::Retry(const Error& error) {
  const Csn last_read = tracker_.Place().transaction.csn;
  read_ = batch_.Rollback();
  // A part of the transaction may have been committed, with its records.
  if (book_.AwaitsCommit()) {
    book_.ReadAgain(batch_.Writer().Connection());
  }
  mapper_.SetCutOffs(book_.Cuts());
  const std::uint64_t failed = FailedTransactions();
  const auto* const refused_commit = dynamic_cast<const RefusedCommit*>(&error);
  if (const auto* const verdict = dynamic_cast<const Verdict*>(&error)) {
    Obey(*verdict);
  } else if (refused_commit != nullptr && IsAlone()) {
    const ChangeFailure failure(error, CodeOf(refused_commit->Why()));
    Obey(Verdict::For(failure, last_read, RuleFor(router_.LastErrorRules(), failure.Why())));
  } else if (failed == 0) {
    throw Error(error);
  } else if (!TryAnotherWay(error)) {
    if (IsAlone()) {
      throw Final(error);
    }
    caution_ = {
        .transactions_left = failed, .per_commit = (failed + 1) / 2, .in_order = failed == 1};
  }
  ForgetTarget();
  calls_.ForgetAfter(read_.csn);
  setup_.memory->effects.ForgetAfter(read_.csn, read_.changes_applied);
  tracker_.Rewind();
  open_.reset();
  transactions_ = 0;
  operations_ = 0;
  sent_.clear();
  commit_due_ = false;
  is_at_stop_ = false;
  latest_csn_ = read_.csn;
  source_time_ = read_.commit_time;
  read_.position = std::max(read_.position, start_);
  drift_.Rewind(read_);
  trail_.Seek(read_.position);
}

std::uint64_t Applier::FailedTransactions() const {
  const auto uncommitted = std::ranges::find_if(sent_, [&](const SentCommit& commit) {
    return std::tie(read_.position, read_.changes_applied) <
           std::tie(commit.end, commit.changes_applied);
  });
  return uncommitted == sent_.end() ? transactions_ : uncommitted->transactions;
}

bool Applier::TryAnotherWay(const Error& error) {
  FailureHandler& failures = batch_.Failures();
  if (dynamic_cast<const ManyCollisions*>(&error) != nullptr) {
    failures.PreventCollisions();
    return true;
  }
  if (const auto* const overtaken = dynamic_cast<const Overtaken*>(&error)) {
    failures.Heed(*overtaken);
    return true;
  }
  if (dynamic_cast<const NeedsCare*>(&error) != nullptr) {
    failures.TakeCare();
    return true;
  }
  if (dynamic_cast<const TargetInDoubt*>(&error) != nullptr) {
    return true;
  }
  const auto* const refused = dynamic_cast<const RefusedWrite*>(&error);
  if (refused == nullptr) {
    return false;
  }
  const std::optional<TableName>& table = refused->SuspectFold();
  if (table && batch_.Plans().SuspendFolding(*table)) {
    log_.Info(
        fmt::format("Table {}: a unique value may have passed between rows, so its changes "
                    "are kept in order for the next minute.",
                    ToString(*table)));
    return true;
  }
  if (failures.IsCareful() || !MaySettleRefusals(*setup_.settings, *setup_.memory)) {
    return false;
  }
  failures.TakeCare();
  return true;
}

void Applier::Obey(const Verdict& verdict) {
  using enum Verdict::Kind;
  const Verdict::Terms& terms = verdict.What();
  if (suspect_.csn != terms.csn) {
    suspect_ = {.csn = terms.csn};
  }
  if (terms.kind == kCommitEarlier) {
    return;
  }
  if (terms.kind == kAwaitLoad) {
    awaits_load_at_ = terms.csn;
  } else if (terms.kind == kIgnore) {
    suspect_.verdict = verdict;
  } else if (terms.kind != kAbort && !IsAlone()) {
    suspect_.in_order = true;
    caution_.reset();
  } else if (terms.kind == kRetry) {
    WaitToRetry(verdict);
  } else if (terms.kind == kAbort || terms.kind == kAbend || router_.Obeys(verdict)) {
    throw Final(verdict);
  } else {
    log_.Warning(fmt::format("The transaction with CSN {} goes to the {}, as {}.", terms.csn,
                             terms.kind == kDiscard ? "discard file" : "exceptions tables",
                             verdict.Cause()));
    suspect_.verdict = verdict;
  }
}

// The whole transaction has been rolled back, so that it holds no lock while it waits.
void Applier::WaitToRetry(const Verdict& verdict) {
  const ErrorRule& rule = *verdict.What().rule;
  if (suspect_.retries++ >= rule.most_retries) {
    throw Final(verdict);
  }
  const Milliseconds delay = rule.delay.value_or(setup_.settings->retry_delay);
  const std::string reason =
      fmt::format("retry {} of {} in {:g} s, as {}", suspect_.retries, rule.most_retries,
                  std::chrono::duration<double>(delay).count(), verdict.Cause());
  log_.Warning(fmt::format("Waiting for {}.", reason));
  setup_.monitor->Doing(Activity::kWaiting, reason);
  Sleep(delay);
}

std::uint64_t Applier::FailedChange(const Error& error) {
  const auto* const verdict = dynamic_cast<const Verdict*>(&error);
  if (verdict != nullptr && verdict->What().kind != Verdict::Kind::kAbort) {
    return verdict->What().failed_change;
  }
  if (const auto* const refused = dynamic_cast<const RefusedWrite*>(&error)) {
    // With care, origins are places in the journal, and only a truncate is refused in this way.
    return batch_.Failures().IsCareful() ? 0 : refused->Origin();
  }
  // A database's error amid rows may be about any of those that were being written.
  const bool may_be_earlier = error.Code() == ErrorCode::kDatabase && last_schema_ != nullptr;
  return open_ && !may_be_earlier ? tracker_.Place().ordinal : 0;
}

Error Applier::Final(const Error& error) {
  if (setup_.ledger) {
    return error;
  }
  const Csn stuck_at = tracker_.Place().transaction.csn;
  setup_.monitor->StuckAt({.csn = stuck_at,
                           .start = std::max(read_.position, start_),
                           .changes_applied = read_.changes_applied,
                           .failed_change = FailedChange(error)},
                          error);
  const std::string skip =
      fmt::format("; or put that transaction in the discard file with SKIP {}, CSN {}",
                  setup_.settings->name, stuck_at);
  const bool is_about_a_row = error.Code() == ErrorCode::kRowRefused;
  const bool can_skip = is_about_a_row && setup_.group != nullptr && !setup_.group->is_task;
  const std::string applied =
      read_.csn == 0 ? "Nothing is applied from that transaction on"
                     : fmt::format("All is applied up to CSN {}, and nothing after it", read_.csn);
  return {error.Code(),
          fmt::format("{}{}. {}", error.Cause(),
                      is_about_a_row ? drift_.Explain(error.Cause()) : "", applied),
          error.Remedy() + (can_skip ? skip : ""), error.Where()};
}

}  // namespace trailgate
