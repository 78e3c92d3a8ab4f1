#pragma once

#include <string>
#include <vector>

#include "connectors/kafka/url.h"

namespace trailgate::kafka {

// One of librdkafka's settings. Never show the value of one that a user wrote.
struct Property {
  std::string name;
  std::string value;
  Location where;
};

// The NAME=VALUE lines of the URL's properties file, and then its login.
[[nodiscard]] std::vector<Property> ReadClientProperties(const Url& url);

}  // namespace trailgate::kafka
