#include "admin/accept_change.h"

#include <fmt/core.h>

#include "apply/known_tables.h"

namespace trailgate {

void AcceptChange(const Group& replicat, Log& reply) {
  const std::optional<Csn> csn = KnownTables(replicat, KnownTables::Use::kReplicat).AcceptStop();
  if (!csn) {
    throw Error(ErrorCode::kNotFound,
                fmt::format("{} has not stopped at a change that can be accepted", replicat.name),
                "follow the remedy in its report");
  }
  reply.Info(fmt::format("{} will go on past the changed table at CSN {}.", replicat.name, *csn));
}

void AcceptAllChanges(const Group& replicat, Log& reply) {
  ForgetTableDescriptions(replicat);
  reply.Info(fmt::format("{} will take each table as it next finds it.", replicat.name));
}

}  // namespace trailgate
