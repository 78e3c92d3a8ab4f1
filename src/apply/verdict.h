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
    // The ordinal of the change that failed, or 0.
    std::uint64_t failed_change = 0;
  };

  Verdict(const ChangeFailure& failure, const Terms& terms)
      : ChangeFailure(failure), terms_(terms) {}

  // For one that no failure led to.
  explicit Verdict(const Terms& terms)
      : Verdict(ChangeFailure(Error(ErrorCode::kRowRefused, "the transaction is passed over")),
                terms) {}

  // The transactions before this one must be committed first.
  [[nodiscard]] static Verdict CommitBefore(Csn csn) {
    return Verdict({Kind::kCommitEarlier, csn});
  }

  // An abend, unless `rule` has a response for whole transactions.
  [[nodiscard]] static Verdict For(const ChangeFailure& failure, Csn csn, const ErrorRule* rule,
                                   std::uint64_t failed_change = 0) {
    return {failure,
            {.kind = KindFor(rule), .csn = csn, .rule = rule, .failed_change = failed_change}};
  }

  [[nodiscard]] const Terms& What() const { return terms_; }

 private:
  [[nodiscard]] static Kind KindFor(const ErrorRule* rule) {
    switch (rule == nullptr ? ErrorRule::Response::kAbend : rule->response) {
      case ErrorRule::Response::kRetryOperation:
      case ErrorRule::Response::kTransactionAbort:
        return Kind::kRetry;
      case ErrorRule::Response::kTransactionDiscard:
        return Kind::kDiscard;
      case ErrorRule::Response::kTransactionException:
        return Kind::kException;
      default:
        return Kind::kAbend;
    }
  }

  Terms terms_;
};

}  // namespace trailgate
