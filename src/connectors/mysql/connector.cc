#include "connectors/connector.h"

#include <array>

#include "connectors/mysql/bad_values.h"
#include "connectors/mysql/doors.h"

namespace trailgate::mysql {

constexpr std::array<std::string_view, 2> kSchemes = {"mysql:", "mariadb:"};

constexpr Connector kConnector = {
    .schemes = kSchemes,
    .read_profile = ReadProfile,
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

}  // namespace trailgate::mysql
