#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "home/group.h"
#include "syntax/cursor.h"

// What the commands about groups have in common.
namespace trailgate {

// In upper case.
[[nodiscard]] std::string ParseGroupName(Cursor& arguments);

[[nodiscard]] std::filesystem::path ParseTrailPath(Cursor& arguments);

// Reads the name that follows ADD EXTRACT or ADD REPLICAT, and gives the group its defaults.
[[nodiscard]] Group ParseNewGroup(Cursor& arguments, GroupKind kind);

// Reads PARAMS, REPORT or DESC, which both kinds of group take, if one comes next.
bool AcceptCommonOption(Cursor& arguments, Group& group);

// Throws kNotSupported if the next option is `keyword`.
void RefuseOption(const Cursor& arguments, std::string_view keyword, std::string_view reason,
                  std::string_view remedy);

// Throws if there is a group of that name.
void RequireNameIsFree(const std::string& name);

// Throws if the group exists and is of the other kind.
[[nodiscard]] std::optional<Group> FindGroupOfKind(const std::string& name, GroupKind kind);

// Also throws if it does not exist. Without `kind`, either will do.
[[nodiscard]] Group RequireGroupOfKind(const std::string& name, std::optional<GroupKind> kind);

}  // namespace trailgate
