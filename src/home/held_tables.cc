#include "home/held_tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "base/error.h"
#include "base/file.h"
#include "home/layout.h"

namespace trailgate {
namespace {

constexpr std::size_t kMostHeldTablesNamed = 3;
constexpr std::size_t kMostHeldLineBytes = 64 << 10;

std::filesystem::path HeldTablesPath(std::string_view replicat) {
  return GroupPath(kGroupFolder, replicat, ".held");
}

}  // namespace

std::filesystem::path LoadLockPath(std::string_view replicat) {
  return GroupPath(kProcessFolder, replicat, ".load");
}

void WriteHeldTables(std::string_view replicat, const TableLoads& loads) {
  std::vector<std::string> tables;
  for (const auto& [pair, load] : loads) {
    if (load.IsAwaited()) {
      tables.push_back(ToString(pair.target));
    }
  }
  const std::filesystem::path path = HeldTablesPath(replicat);
  if (tables.empty()) {
    std::error_code missing;
    std::filesystem::remove(path, missing);
    return;
  }
  const std::span named = std::span(tables).first(std::min(tables.size(), kMostHeldTablesNamed));
  const std::size_t more = tables.size() - named.size();
  ReplaceFileDurably(
      WithFolder(path),
      fmt::format("Not up to date until a load or repair has ended: {}{}", fmt::join(named, ", "),
                  more == 0 ? "" : fmt::format(" and {} more", more)));
}

std::string DescribeHeldTables(std::string_view replicat) {
  try {
    const std::filesystem::path path = HeldTablesPath(replicat);
    return PathExists(path) ? ReadWholeFile(path, kMostHeldLineBytes) : "";
  } catch (const Error&) {
    return "";  // the load has ended meanwhile
  }
}

}  // namespace trailgate
