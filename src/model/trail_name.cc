#include "model/trail_name.h"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <vector>

namespace trailgate {
namespace {

// "host:port,host:port/topic".
std::string_view BrokersAndTopic(const std::filesystem::path& trail) {
  const std::string_view url = std::string_view(trail.native()).substr(0, trail.native().find('?'));
  const std::size_t slashes = url.find("//");
  return slashes == std::string_view::npos ? std::string_view() : url.substr(slashes + 2);
}

std::vector<std::string> BrokersOfTrail(const std::filesystem::path& trail) {
  const std::string_view place = BrokersAndTopic(trail);
  return absl::StrSplit(LowerCase(place.substr(0, place.find('/'))), ',');
}

}  // namespace

std::string TopicOfTrail(const std::filesystem::path& trail) {
  const std::string_view place = BrokersAndTopic(trail);
  const std::size_t slash = place.find('/');
  return slash == std::string_view::npos ? "" : std::string(place.substr(slash + 1));
}

bool SameKafkaTrail(const std::filesystem::path& left, const std::filesystem::path& right) {
  if (!IsKafkaTrail(left) || !IsKafkaTrail(right) || TopicOfTrail(left) != TopicOfTrail(right)) {
    return false;
  }
  const std::vector<std::string> brokers = BrokersOfTrail(left);
  return std::ranges::find_first_of(brokers, BrokersOfTrail(right)) != brokers.end();
}

}  // namespace trailgate
