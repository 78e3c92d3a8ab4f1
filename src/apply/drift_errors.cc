#include "apply/drift_errors.h"

#include <fmt/format.h>

#include <vector>

namespace trailgate {
namespace {

bool ReloadMends(const DriftStop& stop, const Objection& objection) {
  return stop.flow.role == DdlFlow::Role::kMirror && objection.load_mends;
}

std::string RunReload(const DriftStop& stop) {
  return fmt::format("run RELOAD TABLE {}, REPLICAT {}", ToString(stop.flow.pair.source),
                     stop.settings.name);
}

// There is no table to alter or to verify.
Error DriftOfReaders(const DriftStop& stop, const Objection& objection) {
  const TablePair& pair = stop.flow.pair;
  return {ErrorCode::kNotSupported,
          fmt::format("{}. That makes no message, so the readers of {} may differ from it",
                      SayChanged(pair.source, stop.changes, stop.csn), ToString(pair.target)),
          fmt::format("{}if they need not learn of it, run ALTER REPLICAT {}, ACCEPTCHANGE",
                      ReloadMends(stop, objection)
                          ? RunReload(stop) + " to publish its rows as they are now; or "
                          : "",
                      stop.settings.name),
          stop.flow.rule->source.where};
}

}  // namespace

std::string SayChanged(const TableName& source, std::span<const TableChange> changes, Csn csn) {
  return fmt::format("{} has changed by CSN {}: {}", ToString(source), csn,
                     DescribeChanges(changes));
}

Error DriftError(const DriftStop& stop, const Objection& objection, bool may_be_accepted,
                 bool has_earlier_rows) {
  if (stop.is_published) {
    return DriftOfReaders(stop, objection);
  }
  const TablePair& pair = stop.flow.pair;
  const std::string& replicat = stop.settings.name;
  std::vector<std::string> ways;
  if (!objection.alteration.empty()) {
    const std::string_view first =
        has_earlier_rows && may_be_accepted
            ? "start once with MAXTRANSOPS 1, to commit that transaction's earlier rows; then "
            : "";
    ways.push_back(
        fmt::format("{}alter the target and start again: {}", first, objection.alteration));
  }
  if (ReloadMends(stop, objection)) {
    ways.push_back(RunReload(stop));
  }
  if (may_be_accepted) {
    ways.push_back(fmt::format(
        "if the target is right, or trailgate verify {0} --repair is to mend it, run ALTER "
        "REPLICAT {0}, ACCEPTCHANGE",
        replicat));
  }
  return {ErrorCode::kNotSupported,
          fmt::format("{}. Its target {} {}", SayChanged(pair.source, stop.changes, stop.csn),
                      ToString(pair.target), objection.why),
          fmt::to_string(fmt::join(ways, "; or ")), stop.flow.rule->source.where};
}

}  // namespace trailgate
