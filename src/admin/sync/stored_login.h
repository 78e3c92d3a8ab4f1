#pragma once

#include <string>
#include <string_view>

#include "admin/sync/new_groups.h"

// A new group's password lives in the credential store, under the group's name.
namespace trailgate {

// For its parameter file. `keyword` is SOURCEDB or TARGETDB.
[[nodiscard]] std::string LoginLines(std::string_view keyword, const NewGroup& group);

// As WithCredentials(), but where the file names the group's own alias, a password that is given
// for the alias's user comes before the stored one.
[[nodiscard]] GroupSettings WithGivenLogin(GroupSettings settings, const NewGroup& group);

// Stores the given password if it is the one that `in_use` logs in with.
void StoreLogin(const NewGroup& group, const DatabaseAddress& in_use);

}  // namespace trailgate
