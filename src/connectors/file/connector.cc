#include "connectors/connector.h"

#include <array>

#include "connectors/file/sinks.h"
#include "connectors/publish/no_tables.h"
#include "connectors/publish/options.h"

namespace trailgate::files {
namespace {

using Unit = publish::Options::Unit;

constexpr std::array<std::string_view, 1> kSchemes = {"file:"};
constexpr std::string_view kStandardOutput = "-";

constexpr auto kSizeUnits =
    std::to_array<Unit>({{"KB", 1'000}, {"MB", 1'000'000}, {"GB", 1'000'000'000}});
constexpr auto kTimeUnits = std::to_array<Unit>({{"s", 1}, {"m", 60}, {"h", 3600}});
constexpr std::uint64_t kDefaultRollBytes = 100'000'000;
constexpr std::uint64_t kDefaultRollSeconds = 60;
constexpr std::uint64_t kLongestRollSeconds = UINT32_MAX;

std::string PathOf(const DatabaseAddress& address) {
  std::string path = address.url.substr(0, address.url.find('?')).substr(kSchemes.front().size());
  if (path.starts_with("///")) {
    path.erase(0, 2);
  }
  if (path.empty() || path.starts_with("//")) {
    throw Error(ErrorCode::kInvalidInput, "this URL names no folder of this machine",
                "write file:FOLDER, or file:- for standard output", address.where);
  }
  return path;
}

std::unique_ptr<Target> OpenFiles(const DatabaseAddress& address) {
  const std::string path = PathOf(address);
  const std::size_t mark = address.url.find('?');
  std::vector<std::string_view> own;
  if (path != kStandardOutput) {
    own = {"roll_size", "roll_time"};
  }
  const publish::Options options(
      publish::Options::Parse(mark == std::string::npos ? "" : address.url.substr(mark + 1),
                              publish::Options::Names(own), address.where),
      address.where);
  if (path == kStandardOutput) {
    return publish::MakeTarget(MakeStandardOutputSink(options.ReadFormat()), "standard output");
  }
  const std::uint64_t seconds =
      options.Amount("roll_time", kTimeUnits, "30s, 5m or 1h").value_or(kDefaultRollSeconds);
  FolderSettings folder{
      .path = path,
      .roll_bytes =
          options.Amount("roll_size", kSizeUnits, "500KB, 64MB or 1GB").value_or(kDefaultRollBytes),
      .roll_time = std::chrono::seconds(std::min(seconds, kLongestRollSeconds))};
  return publish::MakeTarget(MakeFolderSink(std::move(folder), options.ReadFormat()),
                             "file:" + path);
}

// Such a load runs in a process of its own, whose output is not the Replicat's.
std::unique_ptr<TableMaker> OpenForLoad(const DatabaseAddress& address, Log& log) {
  if (PathOf(address) == kStandardOutput) {
    throw Error(ErrorCode::kNotSupported, "standard output takes no load but that of a load task",
                "name a folder; or load with SOURCEISTABLE and SPECIALRUN", address.where);
  }
  return publish::OpenTableMaker(address, log);
}

constexpr Connector kConnector = {
    .schemes = kSchemes,
    .read_profile = publish::ReadProfile,
    .open_target = OpenFiles,
    .open_table_maker = OpenForLoad,
    .takes_messages = true,
};

}  // namespace

const Connector& Doors() {
  return kConnector;
}

}  // namespace trailgate::files
