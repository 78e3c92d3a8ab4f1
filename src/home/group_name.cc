#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "base/file.h"
#include "base/random_id.h"
#include "base/text.h"
#include "home/group.h"
#include "home/layout.h"
#include "home/state_file.h"

namespace trailgate {
namespace {

constexpr std::size_t kMaxNameLength = 8;
constexpr std::string_view kNameCharacters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$";
constexpr std::array<std::string_view, 4> kReservedNames = {"ALL", "ER", "MANAGER", "MGR"};

// Empty for a good name.
std::string FaultOf(const std::string& upper_case) {
  if (upper_case.empty()) {
    return "is empty";
  }
  if (upper_case.find_first_not_of(kNameCharacters) != std::string::npos) {
    return "has a character that is not allowed";
  }
  if (upper_case.size() > kMaxNameLength) {
    return fmt::format("is longer than {} characters", kMaxNameLength);
  }
  if (upper_case.front() >= '0' && upper_case.front() <= '9') {
    return "starts with a digit";
  }
  return std::ranges::count(kReservedNames, upper_case) == 0 ? "" : "is a reserved word";
}

std::uint64_t HomeId() {
  const File lock(WithFolder(std::filesystem::path(kProcessFolder) / "home-id.lock"),
                  O_RDWR | O_CREAT);
  if (flock(lock.Fd(), LOCK_EX) != 0) {
    throw SystemError("lock", lock.Path().native());
  }
  const std::filesystem::path path = std::filesystem::path(kGroupFolder) / "home.id";
  if (!PathExists(path)) {
    WriteStateFile(path, {{"id", RandomId()}});
  }
  const nlohmann::json state = ReadStateFile(
      path, "restore it from a backup: the source knows this home's Extracts by the id in it");
  return std::stoull(state.at("id").get<std::string>(), nullptr, 16);
}

}  // namespace

bool IsGroupName(std::string_view name) {
  return FaultOf(UpperCase(name)).empty();
}

std::string CheckedGroupName(std::string_view name, const Location& where) {
  std::string upper_case = UpperCase(name);
  const std::string fault = FaultOf(upper_case);
  if (!fault.empty()) {
    throw Error(ErrorCode::kInvalidInput, fmt::format("group name \"{}\" {}", name, fault),
                "use at most 8 characters (letters, digits, _ and $), not starting with a digit, "
                "and not ALL, ER, MANAGER or MGR",
                where);
  }
  return upper_case;
}

std::filesystem::path DefaultParameterFile(std::string_view group_name) {
  const std::string wanted = LowerCase(CheckedGroupName(group_name)) + ".prm";
  std::filesystem::path usual = std::filesystem::path(kParameterFolder) / wanted;
  if (PathExists(usual)) {
    return usual;
  }
  for (const std::string& entry : ListFolder(kParameterFolder)) {
    if (EqualsIgnoreCase(entry, wanted)) {
      return usual.replace_filename(entry);
    }
  }
  return usual;
}

// A source takes no $, so each becomes _ and flips one bit of the id: A$ and A_ stay apart.
std::string RegistrationName(std::string_view group_name) {
  std::string name = LowerCase(CheckedGroupName(group_name));
  std::uint64_t id = HomeId();
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (name[i] == '$') {
      name[i] = '_';
      id ^= std::uint64_t{1} << i;
    }
  }
  return fmt::format("{}_{:016x}", name, id);
}

}  // namespace trailgate
