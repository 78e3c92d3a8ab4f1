#pragma once

#include <string>
#include <vector>

#include "connectors/postgres/connection.h"
#include "connectors/postgres/ddl/schema_event.h"
#include "connectors/postgres/schema/dependencies.h"
#include "connectors/postgres/schema/target_objects.h"

// Keeping a target's enums and domains like the source's. Each table that uses a type brings the
// same change, so these give only what the target has yet to do.
namespace trailgate::postgres {

// Whether something on the target uses the type of this `nspname` and `name`.
[[nodiscard]] bool IsTypeInUse(Connection& target, const ResultRow& type);

// The source may have dropped these and made them anew, while the target has kept the old ones,
// which could round or cut values. Throws if such a one is in use.
[[nodiscard]] std::vector<std::string> SetOutdatedTypesAsideSql(const Needs& types,
                                                                TargetObjects& objects,
                                                                Connection& target);

// For the enums that the change alters or needs. Another connection can reach only those that are
// as they were before the open transaction, which `committed` asks for; or else it gives the rest.
[[nodiscard]] std::vector<std::string> MissingLabelsSql(const SchemaEvent& change,
                                                        Connection& target, bool committed);

// All else, for a change that has a part of the kind "type".
[[nodiscard]] std::vector<std::string> AlterTypeSql(const SchemaEvent& change,
                                                    Dependencies& dependencies, Connection& target);

}  // namespace trailgate::postgres
