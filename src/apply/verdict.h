#pragma once

#include <cstdint>
#include <optional>

#include "mapping/change_failure.h"
#include "model/position.h"
#include "params/reactions.h"

namespace trailgate {

// What is to become of a whole source transaction. It is thrown, since the transaction has been
// merged with others by then, and must be rolled back and read again.
class Verdict : public ChangeFailure {
 public:
  enum class Kind : std::uint8_t {
    // These follow from a failure, and hold only once that has recurred with the transaction alone.
    kAbend,
    kRetry,
    kDiscard,
    kException,
    // These follow from an event.
    kAbort,
    kIgnore,
    kCommitEarlier,
    // START ... SKIPTRANSACTION: a discard, whether or not its changes can be mapped.
    kSkip,
    // It alters a table that is being loaded.
    kAwaitLoad,
  };

  struct Terms {
    Kind kind = Kind::kAbend;
    Csn csn = 0;
    // For kRetry.
    const ErrorRule* rule = nullptr;
    // For kIgnore: the change that fired the event, and whether that one is applied.
    std::uint64_t ordinal = 0;
    bool keeps_event = false;
  };

  Verdict(const ChangeFailure& failure, const Terms& terms)
      : ChangeFailure(failure), terms_(terms) {}

  // For one that no failure led to.
  explicit Verdict(const Terms& terms)
      : Verdict(ChangeFailure(Error(ErrorCode::kRowRefused, "the transaction is passed over")),
                terms) {}

  // An abend, unless `rule` has a response for whole transactions.
  [[nodiscard]] static Verdict For(const ChangeFailure& failure, Csn csn, const ErrorRule* rule) {
    switch (rule == nullptr ? ErrorRule::Response::kAbend : rule->response) {
      case ErrorRule::Response::kRetryOperation:
      case ErrorRule::Response::kTransactionAbort:
        return {failure, {Kind::kRetry, csn, rule}};
      case ErrorRule::Response::kTransactionDiscard:
        return {failure, {Kind::kDiscard, csn}};
      case ErrorRule::Response::kTransactionException:
        return {failure, {Kind::kException, csn}};
      default:
        return {failure, {Kind::kAbend, csn}};
    }
  }

  [[nodiscard]] const Terms& What() const { return terms_; }

 private:
  Terms terms_;
};

}  // namespace trailgate
