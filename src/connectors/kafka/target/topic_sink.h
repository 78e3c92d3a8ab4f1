#pragma once

#include <memory>

#include "connectors/kafka/target/settings.h"
#include "connectors/publish/sink.h"

namespace trailgate::kafka {

// Saves the checkpoint only after the brokers have acknowledged all before it, so a crash repeats
// messages and loses none. Returns once a broker has answered.
[[nodiscard]] std::unique_ptr<publish::Sink> MakeTopicSink(TargetSettings settings);

}  // namespace trailgate::kafka
