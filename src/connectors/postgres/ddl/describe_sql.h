#pragma once

#include <string>

// The functions by which a source describes its own tables, inside the statement that changes them.
namespace trailgate::postgres {

// Each gives rows of (owner, kind, id, fields), as in schema_event.h:
//   describe_parts(owners)   tables, enums, domains and composite types, as they are now
//   describe_needs(catalogs, ids)   the objects that these need, however far down
[[nodiscard]] std::string CreateDescribersSql(int server_version);

}  // namespace trailgate::postgres
