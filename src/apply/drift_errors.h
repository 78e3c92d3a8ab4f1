#pragma once

#include <span>

#include "apply/drift_judge.h"

// What an operator is told when Replicat stops at a changed table.
namespace trailgate {

struct DriftStop {
  const GroupSettings& settings;
  const DdlFlow& flow;
  std::span<const TableChange> changes;
  Csn csn = 0;
  // Its target takes messages.
  bool is_published = false;
};

// "public.orders has changed by CSN 7: column note was added".
[[nodiscard]] std::string SayChanged(const TableName& source, std::span<const TableChange> changes,
                                     Csn csn);

// `has_earlier_rows` is as in Drift.
[[nodiscard]] Error DriftError(const DriftStop& stop, const Objection& objection,
                               bool may_be_accepted, bool has_earlier_rows);

}  // namespace trailgate
