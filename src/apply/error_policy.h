#pragma once

#include <span>

#include "db/write_plan.h"
#include "mapping/describe_change.h"
#include "params/reactions.h"

// Which REPERROR a failure falls under. Null means an abend.
namespace trailgate {

[[nodiscard]] FailureCode CodeOf(const Refusal& refusal);

// The first that names the failure, or else DEFAULT.
[[nodiscard]] const ErrorRule* RuleFor(std::span<const ErrorRule> rules, const FailureCode& code);

// DEFAULT2: for a change that no exceptions table took.
[[nodiscard]] const ErrorRule* FallbackRule(std::span<const ErrorRule> rules);

[[nodiscard]] LastError AsLastError(const ChangeFailure& failure, const SourceChange& change);

}  // namespace trailgate
