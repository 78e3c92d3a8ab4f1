#include "connectors/connector.h"

#include <array>

#include "connectors/mysql/doors.h"

namespace trailgate::mysql {

constexpr std::array<std::string_view, 2> kSchemes = {"mysql:", "mariadb:"};

constexpr Connector kConnector = {
    .schemes = kSchemes,
    .read_profile = ReadProfile,
};

}  // namespace trailgate::mysql
