#pragma once

#include <set>
#include <string>

#include "db/address.h"

// The runs of each server that this home has read changes from, as sites of model/journey.h. By
// them a Replicat tells its target before a restart from a copy, which has another address.
namespace trailgate {

void NoteSourceSite(const DatabaseAddress& source, const std::string& site);

[[nodiscard]] std::set<std::string> SourceSitesAt(const DatabaseAddress& address);

}  // namespace trailgate
