#include "connectors/connector.h"

#include <array>

#include "connectors/sqlite/bad_values.h"
#include "connectors/sqlite/capture/capture.h"
#include "connectors/sqlite/definition.h"
#include "connectors/sqlite/profile.h"
#include "connectors/sqlite/snapshot.h"
#include "connectors/sqlite/sqlite_target.h"
#include "connectors/sqlite/switchover.h"
#include "connectors/sqlite/table_maker.h"

namespace trailgate::sqlite {

constexpr std::array<std::string_view, 1> kSchemes = {"sqlite:"};

constexpr Connector kConnector = {
    .schemes = kSchemes,
    .read_profile = ReadProfile,
    .file_of = FileOf,
    .open_target = OpenTarget,
    .open_session = OpenSession,
    .open_capture_setup = OpenCaptureSetup,
    .open_source = OpenSource,
    .open_snapshot = OpenSnapshot,
    .open_definition_reader = OpenDefinitionReader,
    .open_table_maker = OpenTableMaker,
    .open_switchover = OpenSwitchover,
    .find_bad_values = FindBadValues,
};

const Connector& Doors() {
  return kConnector;
}

}  // namespace trailgate::sqlite
