#include "admin/group_arguments.h"

#include <fmt/core.h>

#include "admin/command_text.h"
#include "base/random_id.h"
#include "connectors/trails.h"
#include "syntax/names.h"

namespace trailgate {

std::string ParseGroupName(Cursor& arguments) {
  arguments.SkipCommas();
  const Location where = arguments.Peek().where;
  return CheckedGroupName(ParseName(arguments, "a group name").text, where);
}

std::filesystem::path ParseTrailPath(Cursor& arguments) {
  const Token& token = arguments.TakeValue("the trail's path");
  std::filesystem::path path = token.text;
  CheckTrailName(path, token.where);
  std::error_code missing;
  if (!path.has_filename() || std::filesystem::is_directory(path, missing)) {
    throw Error(ErrorCode::kInvalidInput, "this path names a folder, and not a trail",
                "add the start of the trail files' names, as in ./dirdat/aa", token.where);
  }
  return path;
}

Group ParseNewGroup(Cursor& arguments, GroupKind kind) {
  const std::string name = ParseGroupName(arguments);
  return {
      .kind = kind, .name = name, .id = RandomId(), .parameter_file = DefaultParameterFile(name)};
}

bool AcceptCommonOption(Cursor& arguments, Group& group) {
  if (arguments.Accept("PARAMS")) {
    group.parameter_file = arguments.TakeValue("the parameter file's path").text;
    return true;
  }
  if (arguments.Accept("DESC")) {
    group.description = arguments.TakeValue("a description in quotes").text;
    return true;
  }
  if (arguments.Accept("REPORT")) {
    group.report_file = TakeUnbrokenText(arguments, "the report's path");
    return true;
  }
  return false;
}

void RefuseOption(const Cursor& arguments, std::string_view keyword, std::string_view reason,
                  std::string_view remedy) {
  if (IsKeyword(arguments.Peek(), keyword)) {
    throw Error(ErrorCode::kNotSupported, fmt::format("{} is not supported: {}", keyword, reason),
                std::string(remedy), arguments.Peek().where);
  }
}

void RequireNameIsFree(const std::string& name) {
  if (const std::optional<Group> existing = FindGroup(name)) {
    const std::string_view kind = ToString(existing->kind);
    throw Error(ErrorCode::kInUse, fmt::format("{} {} already exists", kind, name),
                fmt::format("choose another name, or first run DELETE {} {}", kind, name));
  }
}

std::optional<Group> FindGroupOfKind(const std::string& name, GroupKind kind) {
  std::optional<Group> group = FindGroup(name);
  if (group && group->kind != kind) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("group {} was added as {}, not {}", name, ToString(group->kind),
                            ToString(kind)),
                "check the group's name");
  }
  return group;
}

Group RequireGroupOfKind(const std::string& name, std::optional<GroupKind> kind) {
  const std::optional<Group> group = kind ? FindGroupOfKind(name, *kind) : FindGroup(name);
  if (!group) {
    const std::string_view noun = kind ? ToString(*kind) : "group";
    throw Error(ErrorCode::kNotFound, fmt::format("{} {} does not exist", noun, name),
                kind ? fmt::format("check its name, or first run ADD {} {}", noun, name)
                     : "INFO ALL lists the groups");
  }
  return *group;
}

}  // namespace trailgate
