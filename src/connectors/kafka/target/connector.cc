#include "connectors/connector.h"

#include <array>

#include "connectors/kafka/target/topic_sink.h"
#include "connectors/publish/no_tables.h"

namespace trailgate::kafka {
namespace {

constexpr std::array<std::string_view, 1> kSchemes = {"kafka://"};

std::unique_ptr<Target> OpenTopics(const DatabaseAddress& address) {
  return publish::MakeTarget(MakeTopicSink(ReadTargetSettings(address)), Describe(address));
}

constexpr Connector kConnector = {
    .schemes = kSchemes,
    .read_profile = publish::ReadProfile,
    .open_target = OpenTopics,
    .open_table_maker = publish::OpenTableMaker,
    .takes_messages = true,
};

}  // namespace

const Connector& Doors() {
  return kConnector;
}

}  // namespace trailgate::kafka
