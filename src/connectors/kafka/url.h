#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "db/address.h"

namespace trailgate::kafka {

// kafka://HOST:PORT[,HOST:PORT...][/TOPIC][?properties=FILE]
struct Url {
  // "host:port,host:port". Each has both parts, so that the library's defaults never apply.
  std::string brokers;
  // Empty if there is none. It is not checked, since it may be a template.
  std::string topic;
  // Empty for the home's dirprm/kafka.properties, if there is one.
  std::string properties_file;
  // The other options, by their names in lower case.
  std::map<std::string, std::string, std::less<>> options;
  // For SASL. Never show the password.
  std::string user;
  std::string password;
  Location where;
};

// Refuses any option but `properties` and `known_options`. Throws kInvalidInput.
[[nodiscard]] Url ParseUrl(const DatabaseAddress& address,
                           std::span<const std::string_view> known_options = {});

// Throws kInvalidInput unless Kafka allows a topic of that name.
void CheckTopicName(std::string_view topic, const Location& where = {});

}  // namespace trailgate::kafka
