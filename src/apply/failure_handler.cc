#include "apply/failure_handler.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "apply/collisions.h"
#include "apply/error_policy.h"
#include "apply/refused_write.h"
#include "apply/verdict.h"
#include "mapping/publishing.h"

namespace trailgate {
namespace {

using Response = ErrorRule::Response;

constexpr std::size_t kCleanRowsToRelax = 200'000;
constexpr std::size_t kMostCollisions = 250;
// Collisions make batches slow, and Pace then makes them small, so one alone may never have many.
constexpr std::chrono::seconds kCountingTime{1};
constexpr std::chrono::seconds kPreventionTime{10};
constexpr std::chrono::seconds kTrustTime{5};

MappedRow CopyOfRow(MappedRow row, Storage& storage) {
  const bool has_one_image = row.before.data() == row.after.data();
  row.after = storage.CopyArray(row.after);
  row.before = has_one_image ? row.after : storage.CopyArray(row.before);
  return row;
}

// Throws the verdict unless the rule's response is for this change alone.
Response ResponseOf(const ErrorRule* rule, const ChangeFailure& failure,
                    const SourceChange& change) {
  if (rule == nullptr ||
      (rule->response != Response::kDiscard && rule->response != Response::kIgnore &&
       rule->response != Response::kException)) {
    throw Verdict::For(failure, change.place.transaction.csn, rule, change.place.ordinal);
  }
  return rule->response;
}

// The standard's class of data exceptions.
bool MayFollowFromColumnType(const FailureCode& code) {
  return code.sql_state.starts_with("22");
}

ChangeFailure Extended(const ChangeFailure& failure, std::string_view more) {
  return ChangeFailure(Error(failure.Code(), fmt::format("{}; {}", failure.Cause(), more),
                             failure.Remedy(), failure.Where()),
                       failure.Why());
}

}  // namespace

FailureHandler::FailureHandler(const Target& target, Planner& planner, Tally& tally,
                               DiscardFile& discards)
    : renderer_(target), planner_(planner), tally_(tally), discards_(discards) {}

void FailureHandler::TakeCare() {
  careful_ = true;
  sifter_.Reset();
}

void FailureHandler::AfterCommit() {
  conflict_log_.Keep();
  ways_back_.clear();
  trusts_target_ = trusts_target_ && !trust_end_.Passed();
  careful_ = careful_ && sifter_.CleanRows() < kCleanRowsToRelax;
  prevents_collisions_ = prevents_collisions_ && !prevention_end_.Passed();
}

void FailureHandler::PreventCollisions() {
  prevents_collisions_ = true;
  prevention_end_ = Deadline(kPreventionTime);
  careful_ = false;
}

void FailureHandler::Plan(BoundMap& bound, const SourceChange& change, const MappedRow& row) {
  if (bound.encoder != nullptr) {
    if (const std::optional<ChangeFailure> failure = TryToPublish(bound, change, row)) {
      OnMappingFailure(bound, change, *failure);
    }
    return;
  }
  ++tally_.Of(bound, row.operation);
  if (careful_) {
    Plan({&bound, change, row, bound.handles_collisions && bound.map.LastRowIsWhole()});
  } else if (row.layout->has_conflict_rules && conflict_log_.IsOpen()) {
    PlanGuarded(*bound.map.Conflicts(), row);
  } else if (planner_.IsInOrder()) {
    // A refusal would now stop the group, and should say which change it was.
    MappedRow numbered =
        RowToPlan(bound, row, bound.handles_collisions && bound.map.LastRowIsWhole());
    numbered.origin = static_cast<std::uint32_t>(change.place.ordinal);
    planner_.Add(numbered);
  } else if (prevents_collisions_ && bound.handles_collisions) {
    planner_.Add(WithoutCollision(row, bound.map.LastRowIsWhole()));
  } else {
    planner_.Add(row);
  }
}

void FailureHandler::Plan(Entry entry) {
  MappedRow row = CopyOfRow(entry.row.value_or(MappedRow()), planner_.PlanStorage());
  entry.row = row;
  row = RowToPlan(*entry.bound, row, entry.is_whole);
  row.origin = Remember(entry);
  if (HoldsRowsBack()) {
    planner_.Touch(*row.layout);
  } else {
    planner_.Add(row);
  }
}

MappedRow FailureHandler::RowToPlan(const BoundMap& bound, const MappedRow& row,
                                    bool is_whole) const {
  return prevents_collisions_ && bound.handles_collisions ? WithoutCollision(row, is_whole) : row;
}

std::optional<ChangeFailure> FailureHandler::TryToPublish(BoundMap& bound,
                                                          const SourceChange& change,
                                                          const MappedRow& row) {
  try {
    Publish(*bound.encoder, change, &row, planner_.PlanMessages());
  } catch (const ChangeFailure& failure) {
    return failure;
  }
  ++tally_.Of(bound, row.operation);
  return std::nullopt;
}

std::uint32_t FailureHandler::Remember(const Entry& entry) {
  if (const BoundMap* const exceptions = entry.bound->exceptions.get()) {
    planner_.Touch(exceptions->map.Layout());
    must_write_at_once_ |= careful_ && entry.bound->ExceptionsMakeCalls();
  }
  journal_.push_back(entry);
  return journal_.size();
}

void FailureHandler::OnMappingFailure(BoundMap& bound, const SourceChange& change,
                                      const ChangeFailure& failure) {
  OnFailure(Remember({&bound, change}), failure);
  if (!careful_) {
    const Entry entry = std::exchange(journal_, {}).back();
    Settle(entry, failure, std::exchange(losses_, {}).back().response);
  }
}

void FailureHandler::Discard(BoundMap& bound, const SourceChange& change, const MappedRow* row,
                             const ChangeFailure* failure) {
  ++tally_.Of(bound).discards;
  std::string sql;
  if (row != nullptr && bound.encoder == nullptr) {
    const WritePlan plan = planner_.PlanApart({row, 1});
    sql = renderer_.Render(*std::get<RowStep>(plan.steps.front()).shape, plan.values);
  }
  const std::string heading = "Discarded for " + ToString(bound.map.Layout().table->name);
  discards_.Add(DiscardEntry(heading, change, failure, sql));
}

void FailureHandler::Except(BoundMap& bound, const SourceChange& change, const MappedRow* row,
                            const ChangeFailure& failure) {
  if (bound.exceptions == nullptr) {
    SettleWithoutException(bound, change, row,
                           Extended(failure, "its MAP has no MAPEXCEPTION or EXCEPTIONSONLY"));
    return;
  }
  const LastError last_error = AsLastError(failure, change);
  ChangeContext place = change.place;
  place.last_error = &last_error;
  RowRecord record = change.row;
  record.if_missing = IfMissing::kRefuse;
  std::span<const MappedRow> rows;
  try {
    rows = bound.exceptions->map.Map(record, place, planner_.PlanStorage());
  } catch (const Error& error) {
    if (error.Code() != ErrorCode::kRowRefused) {
      throw;
    }
    SettleWithoutException(bound, change, row, Extended(failure, "then " + error.Cause()));
    return;
  }
  if (rows.empty()) {
    SettleWithoutException(bound, change, row,
                           Extended(failure, "the exceptions MAP does not take it"));
    return;
  }
  if (bound.encoder != nullptr) {
    PublishExceptions(bound, change, rows, failure);
    return;
  }
  ++tally_.Of(bound).exceptions;
  for (const MappedRow& excepted : rows) {
    ++tally_.Of(*bound.exceptions, excepted.operation);
    if (careful_) {
      Plan({bound.exceptions.get(), change, excepted, false, &bound});
    } else {
      planner_.Add(excepted);
    }
  }
}

void FailureHandler::PublishExceptions(BoundMap& bound, const SourceChange& change,
                                       std::span<const MappedRow> rows,
                                       const ChangeFailure& failure) {
  for (const MappedRow& row : rows) {
    if (const std::optional<ChangeFailure> again = TryToPublish(*bound.exceptions, change, row)) {
      SettleWithoutException(bound, change, nullptr, Extended(failure, "then " + again->Cause()));
      return;
    }
  }
  ++tally_.Of(bound).exceptions;
}

void FailureHandler::WritePlanned(Target& target) {
  // Exceptions are rows too, and make a second round.
  do {
    WritePlan plan = planner_.TakePlan();
    if (recount_.Passed()) {
      collisions_ = 0;
      recount_ = Deadline(kCountingTime);
    }
    // If rows have been held back, the plan has only a truncate that comes before them.
    sifter_.Write(target, plan, [&](std::span<const std::uint32_t> origins) {
      for (const std::uint32_t origin : origins) {
        WriteAlone(target, origin, plan.storage);
      }
    });
    if (HoldsRowsBack()) {
      WriteJournal(target, plan.storage);
    }
    std::vector<Entry> journal = std::exchange(journal_, {});
    std::vector<Loss> losses = std::exchange(losses_, {});
    std::ranges::sort(losses, {}, &Loss::origin);
    for (const Loss& loss : losses) {
      Settle(journal[loss.origin - 1], loss.failure, loss.response);
    }
    if (!journal_.empty()) {
      planner_.PlanStorage().KeepAll(plan.storage);
    }
  } while (!journal_.empty());
  must_write_at_once_ = false;
}

void FailureHandler::Forget() {
  conflict_log_.Forget();
  early_changes_.Forget();
  ways_back_.clear();
  journal_.clear();
  losses_.clear();
  recount_ = {};
  must_write_at_once_ = false;
  trusts_target_ = true;
  trust_end_ = Deadline(kTrustTime);
}

void FailureHandler::WriteAlone(Target& target, std::uint32_t origin, Storage& storage) {
  const Entry& entry = journal_[origin - 1];
  const MappedRow row = entry.row.value_or(MappedRow());
  const WritePlan plan = planner_.PlanApart({&row, 1});
  const std::optional<Refusal> refusal = target.TryWrite(plan);
  if (!refusal) {
    return;
  }
  ChangeFailure failure(RefusedWrite(plan, *refusal), CodeOf(*refusal));
  const bool overrides =
      entry.bound->map.Rule().toggles.override_duplicates && row.operation == Operation::kInsert;
  const Collision collision = entry.bound->handles_collisions || overrides
                                  ? CollisionOf(row, refusal->kind, entry.is_whole, storage)
                                  : Collision();
  if (entry.bound->handles_collisions && !collision.remedies.empty() && !prevents_collisions_ &&
      ++collisions_ > kMostCollisions) {
    throw ManyCollisions();
  }
  bool may_discard = collision.or_discard;
  for (const std::vector<MappedRow>& rows : collision.remedies) {
    const WritePlan remedy = planner_.PlanApart(rows);
    const std::optional<Refusal> again = rows.empty() ? std::nullopt : target.TryWrite(remedy);
    if (!again) {
      ++tally_.Of(*entry.bound).collisions;
      return;
    }
    if (again->kind != Refusal::Kind::kRowMissing) {
      failure = ChangeFailure(RefusedWrite(remedy, *again), CodeOf(*again));
      may_discard = false;
    }
  }
  --tally_.Of(*entry.bound, row.operation);
  if (may_discard) {
    losses_.push_back({origin, Extended(failure, "the change holds too little to insert it")});
  } else {
    OnFailure(origin, failure);
  }
}

void FailureHandler::OnFailure(std::uint32_t origin, const ChangeFailure& failure) {
  const Entry& entry = journal_[origin - 1];
  const ErrorRule* const rule = entry.failed != nullptr
                                    ? FallbackRule(entry.failed->map.Rule().error_rules)
                                    : RuleFor(entry.bound->map.Rule().error_rules, failure.Why());
  const Response response = ResponseOf(rule, failure, entry.change);
  if (!trusts_target_ && MayFollowFromColumnType(failure.Why())) {
    throw TargetInDoubt();
  }
  losses_.push_back({origin, failure, response});
}

void FailureHandler::Settle(const Entry& entry, const ChangeFailure& failure, Response response) {
  const MappedRow* const row = entry.row ? &*entry.row : nullptr;
  if (response == Response::kException) {
    Except(*entry.bound, entry.change, row, failure);
  } else if (response == Response::kDiscard) {
    Discard(*entry.bound, entry.change, row, &failure);
  } else {
    ++tally_.Of(*entry.bound).ignores;
  }
}

void FailureHandler::SettleWithoutException(BoundMap& bound, const SourceChange& change,
                                            const MappedRow* row, const ChangeFailure& failure) {
  const ErrorRule* const rule = FallbackRule(bound.map.Rule().error_rules);
  if (ResponseOf(rule, failure, change) == Response::kDiscard) {
    Discard(bound, change, row, &failure);
  } else {
    ++tally_.Of(bound).ignores;
  }
}

}  // namespace trailgate
