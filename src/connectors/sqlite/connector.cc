#include "connectors/connector.h"

#include <array>

#include "connectors/sqlite/snapshot.h"
#include "connectors/sqlite/sqlite_target.h"

namespace trailgate::sqlite {

constexpr std::array<std::string_view, 1> kSchemes = {"sqlite:"};

constexpr Connector kConnector = {
    .schemes = kSchemes,
    .open_target = OpenTarget,
    .open_session = OpenSession,
    .open_snapshot = OpenSnapshot,
};

}  // namespace trailgate::sqlite
