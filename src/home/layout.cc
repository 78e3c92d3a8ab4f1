#include "home/layout.h"

#include <string>

#include "base/file.h"
#include "home/group.h"

namespace trailgate {

std::filesystem::path GroupPath(std::string_view folder, std::string_view group_name,
                                std::string_view extension) {
  std::string name =
      group_name == kManagerName ? std::string(kManagerName) : CheckedGroupName(group_name);
  return std::filesystem::path(folder) / name.append(extension);
}

std::filesystem::path GroupFilePath(GroupKind kind, std::string_view group_name) {
  return GroupPath(kGroupFolder, group_name, kind == GroupKind::kExtract ? ".cpe" : ".cpr");
}

std::filesystem::path WithFolder(std::filesystem::path path) {
  CreateFolders(path.parent_path());
  return path;
}

}  // namespace trailgate
