#include "process/parameter_info.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include "base/text.h"
#include "params/load.h"

namespace trailgate {
namespace {

std::string ListGlobals() {
  const GlobalSettings globals = LoadGlobals();
  std::string listing;
  if (globals.checkpoint_table) {
    listing += fmt::format("CHECKPOINTTABLE {}\n", ToString(*globals.checkpoint_table));
  }
  if (globals.source_database) {
    listing += fmt::format("SOURCEDB {}\n", Describe(*globals.source_database));
  }
  if (globals.target_database) {
    listing += fmt::format("TARGETDB {}\n", Describe(*globals.target_database));
  }
  return listing;
}

std::string ListDefaults(const GroupSettings& settings) {
  std::string listing;
  if (settings.kind == GroupKind::kReplicat) {
    listing += settings.fold ? "BATCHSQL\n" : "";
    listing += settings.group_operations ? "" : "GROUPTRANSOPS all that is waiting\n";
    listing += settings.most_operations ? "" : "MAXTRANSOPS unlimited\n";
  }
  return listing +
         (settings.report_every || settings.report_every_records ? "" : "REPORTCOUNT off");
}

}  // namespace

std::string ParameterSection(std::string_view heading, std::string_view listing) {
  std::string section = fmt::format("\n{}\n\n", heading);
  const std::string text(listing);
  for (const absl::string_view part : absl::StrSplit(text, '\n', absl::SkipWhitespace())) {
    const std::string line(absl::StripAsciiWhitespace(part));
    if (line.starts_with("--")) {
      continue;
    }
    const std::string name = line.substr(0, line.find_first_of(" \t,"));
    const std::size_t value = line.find_first_not_of(" \t,", name.size());
    section += fmt::format("{:<36} : {}\n", LowerCase(name),
                           value == std::string::npos ? "<enabled>" : line.substr(value));
  }
  return section;
}

std::string ParameterInfo(const Group& group, const GroupSettings& settings) {
  return ParameterSection("GLOBALS", ListGlobals()) +
         ParameterSection(group.parameter_file.native(), settings.listing) +
         ParameterSection("Default Values", ListDefaults(settings));
}

}  // namespace trailgate
