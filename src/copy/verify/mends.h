#pragma once

#include <memory>
#include <optional>
#include <span>

#include "copy/verify/difference.h"
#include "copy/verify/plan.h"
#include "copy/verify/spool.h"
#include "db/target.h"

namespace trailgate::verify {

// The writes that make tables equal to their sources.
class Mends {
 public:
  // `plan` is one for a repair, and must outlive it.
  explicit Mends(const Plan& plan);

  // Any thread may call it. Here and below, a subject is an index into the plan's.
  void Add(std::size_t subject, const Difference& difference);

  struct Failure {
    std::size_t subject = 0;
    Error error;
  };

  // Writes those of `subjects` into the target's transaction, in whatever order its constraints
  // accept. After a failure, roll back; it can then be called again.
  [[nodiscard]] std::optional<Failure> Write(std::span<const std::size_t> subjects,
                                             Target& target) const;

 private:
  const Plan& plan_;
  std::unique_ptr<Spool> spool_;
};

}  // namespace trailgate::verify
