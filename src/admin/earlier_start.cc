#include "admin/earlier_start.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "admin/group_arguments.h"
#include "admin/group_database.h"
#include "base/file.h"
#include "base/text.h"
#include "home/group_lock.h"
#include "home/layout.h"
#include "home/settings_of_group.h"
#include "home/state_file.h"
#include "home/status_file.h"

namespace trailgate {
namespace {

std::filesystem::path RegistrationPath(const std::string& name) {
  return GroupPath(kGroupFolder, name, ".reg");
}

void RequireLoggedBy(Csn csn, const Request& request, const Group& group) {
  const TableSelection selection = SelectionOf(LoadSettingsOf(group));
  const GroupDatabase database(request, group);
  const std::unique_ptr<CaptureSetup> source = database.OpenCaptureSetup();
  for (const TableSelection::Entry& entry : selection.entries) {
    for (const TableLogging& logging : source->ListLogging(entry.pattern)) {
      const bool is_late = logging.level.empty() || logging.complete_after > csn;
      if (is_late && !selection.Excludes({logging.table, true})) {
        throw Error(ErrorCode::kGap,
                    fmt::format("{} was not being logged at CSN {}, so {} would miss changes",
                                ToString(logging.table), csn, group.name),
                    "run ADD TRANDATA, copy the rows again, and give the CSN of that copy");
      }
    }
  }
}

}  // namespace

void RememberRegistration(const std::string& name, const SourcePosition& position) {
  WriteStateFile(RegistrationPath(name), {{"csn", position.csn}, {"token", ToHex(position.token)}});
}

void ForgetRegistration(const std::string& name) {
  RemoveFile(RegistrationPath(name));
}

bool BeginAtRegistration(const Request& request, const std::string& name, Csn csn) {
  if (!PathExists(RegistrationPath(name))) {
    return false;
  }
  const GroupLock lock(name);
  const nlohmann::json state = ReadStateFile(RegistrationPath(name), "remove it");
  const SourcePosition registered{state.at("csn").get<Csn>(),
                                  FromHex(state.at("token").get<std::string>())};
  if (csn < registered.csn || ReadStatus(name).progress.csn != 0) {
    return false;
  }
  Group group = RequireGroupOfKind(name, GroupKind::kExtract);
  RequireLoggedBy(csn, request, group);
  group.begin = registered;
  // Together, so that no start finds the earlier beginning without the skip.
  group.skip_through = csn;
  SaveGroup(group);
  return true;
}

}  // namespace trailgate
