#include "connectors/trails.h"

#include <utility>

#include "connectors/kafka/trail/kafka_trail.h"
#include "model/trail_name.h"

namespace trailgate {
namespace {

// A reader resumes from the header of its file, which retention must not have taken. So the files
// in a topic are small, and those of a quiet source do not last long.
constexpr std::uint64_t kTopicFileBytes = std::uint64_t{2} << 20U;
constexpr std::chrono::minutes kTopicFileAge{1};

kafka::Url TrailUrl(const std::filesystem::path& trail, const Location& where = {}) {
  kafka::Url url = kafka::ParseUrl({.url = trail.native(), .where = where});
  if (url.topic.empty()) {
    throw Error(ErrorCode::kInvalidInput, "this trail's URL names no topic",
                "write kafka://HOST:PORT/TOPIC", where);
  }
  kafka::CheckTopicName(url.topic, where);
  return url;
}

}  // namespace

std::unique_ptr<TrailReader> OpenTrailReader(const std::filesystem::path& trail, KeyLookup keys,
                                             LeaveEncoded leave_encoded) {
  return IsKafkaTrail(trail)
             ? kafka::OpenTopicReader(TrailUrl(trail), std::move(keys), std::move(leave_encoded))
             : OpenFileTrailReader(trail, std::move(keys), std::move(leave_encoded));
}

std::unique_ptr<TrailWriter> OpenTrailWriter(FileTrailOptions options,
                                             std::unique_ptr<TrailStore> store) {
  if (IsKafkaTrail(options.prefix)) {
    store = kafka::OpenTopicStore(TrailUrl(options.prefix), options.writer_id);
    options.file_bytes = kTopicFileBytes;
    options.file_age = kTopicFileAge;
  }
  return OpenFileTrailWriter(std::move(options), std::move(store));
}

std::optional<TrailExtent> ExtentOfTrail(const std::filesystem::path& trail) {
  return IsKafkaTrail(trail) ? kafka::FindTopicExtent(TrailUrl(trail)) : FindTrailExtent(trail);
}

std::uint32_t OldestFileOfTrail(const std::filesystem::path& trail) {
  if (IsKafkaTrail(trail)) {
    return kafka::FindOldestTopicFile(TrailUrl(trail));
  }
  const std::vector<TrailFileInfo> files = ListTrailFiles(trail);
  return files.empty() ? 0 : files.front().sequence;
}

TrailPosition FindTimeInTrail(const std::filesystem::path& trail, Timestamp time,
                              const KeyLookup& keys) {
  return IsKafkaTrail(trail) ? kafka::FindTimeInTopic(TrailUrl(trail), time, keys)
                             : FindPositionOfTime(trail, time, keys);
}

void RequireBoundaryInTrail(const std::filesystem::path& trail, const TrailPosition& position,
                            const KeyLookup& keys) {
  if (IsKafkaTrail(trail)) {
    kafka::RequireBoundaryInTopic(TrailUrl(trail), position, keys);
  } else {
    RequireBoundary(trail, position, keys);
  }
}

void CheckTrailName(const std::filesystem::path& trail, const Location& where) {
  if (IsKafkaTrail(trail)) {
    TrailUrl(trail, where);
  }
}

std::unique_ptr<Election> JoinElection(const std::filesystem::path& trail,
                                       const std::string& consumer_group) {
  return kafka::JoinConsumerGroup(TrailUrl(trail), consumer_group);
}

}  // namespace trailgate
