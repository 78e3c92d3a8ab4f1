#include "connectors/kafka/properties.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "base/file.h"
#include "base/text.h"

namespace trailgate::kafka {
namespace {

constexpr std::string_view kDefaultPropertiesFile = "dirprm/kafka.properties";
constexpr std::size_t kMaxPropertiesBytes = std::size_t{1} << 20;

// A Java client's file has these. The URL names the brokers, and messages are always bytes.
constexpr std::array<std::string_view, 6> kIdleProperties = {
    "bootstrap.servers", "metadata.broker.list", "key.serializer",
    "value.serializer",  "key.deserializer",     "value.deserializer"};

std::vector<Property> ReadPropertiesFile(const std::string& path) {
  const std::string text(WithoutByteOrderMark(ReadWholeFile(path, kMaxPropertiesBytes)));
  std::vector<std::string> lines = absl::StrSplit(text, '\n');
  std::vector<Property> properties;
  Location where{.file = path};
  for (std::string& line : lines) {
    ++where.line;
    absl::StripAsciiWhitespace(&line);
    if (line.empty() || line.starts_with('#') || line.starts_with('!')) {
      continue;
    }
    const std::size_t equals = line.find_first_of("=:");
    if (equals == std::string::npos) {
      throw Error(ErrorCode::kInvalidInput, "this line is not a property",
                  "write NAME=VALUE, on one line", where);
    }
    Property property{LowerCase(line.substr(0, equals)), line.substr(equals + 1), where};
    absl::StripAsciiWhitespace(&property.name);
    absl::StripAsciiWhitespace(&property.value);
    if (std::ranges::find(kIdleProperties, property.name) == kIdleProperties.end()) {
      properties.push_back(std::move(property));
    }
  }
  return properties;
}

}  // namespace

std::vector<Property> ReadClientProperties(const Url& url) {
  std::vector<Property> properties;
  if (!url.properties_file.empty()) {
    properties = ReadPropertiesFile(url.properties_file);
  } else if (PathExists(kDefaultPropertiesFile)) {
    properties = ReadPropertiesFile(std::string(kDefaultPropertiesFile));
  }
  if (!url.user.empty()) {
    properties.push_back({"sasl.username", url.user, url.where});
  }
  if (!url.password.empty()) {
    properties.push_back({"sasl.password", url.password, url.where});
  }
  return properties;
}

}  // namespace trailgate::kafka
