#include "admin/begin_capture.h"

#include <algorithm>

#include "copy/first_descriptions.h"
#include "copy/source_reference.h"
#include "home/group.h"
#include "home/layout.h"

namespace trailgate {
namespace {

// Before the starting position is taken, so that no row is older than they are.
void SaveFirstDescriptions(const GroupSettings& settings, CaptureSetup& setup,
                           const std::string& extract, Log& log) try {
  FirstDescriptions descriptions(extract);
  descriptions.Remove();
  if (const TableSelection selection = SelectionOf(settings); !selection.ddl) {
    descriptions.Add(setup.DescribeTables(selection), 0);
  }
} catch (const Error& error) {
  WarnOf(error, "a table that is altered before the first start may go unnoticed", log);
}

}  // namespace

SourcePosition BeginCapture(const std::string& extract, const GroupSettings* settings,
                            CaptureSetup& setup, Log& log) {
  if (settings != nullptr) {
    SaveFirstDescriptions(*settings, setup, extract, log);
  }
  SourcePosition begin = setup.Register(RegistrationName(extract));
  setup.StartNotes(GroupPath(kGroupFolder, extract, kSourceNotesExtension));
  if (settings != nullptr && setup.TakesRaisedCsns()) {
    begin.csn = std::max(begin.csn, HighestCsnWritten(*settings));
  }
  return begin;
}

}  // namespace trailgate
