#include "connectors/kafka/url.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

#include "base/text.h"
#include "connectors/publish/options.h"

namespace trailgate::kafka {
namespace {

constexpr std::string_view kUrlScheme = "kafka://";
constexpr std::size_t kLongestTopicName = 249;

Error BadUrl(const DatabaseAddress& address, std::string_view fault) {
  return {ErrorCode::kInvalidInput, fmt::format("{} {}", Describe(address), fault),
          "write kafka://HOST:PORT[,HOST:PORT...][/TOPIC][?properties=FILE]", address.where};
}

bool IsNameCharacter(char letter) {
  return absl::ascii_isalnum(static_cast<unsigned char>(letter)) || letter == '.' ||
         letter == '_' || letter == '-';
}

bool IsHostAndPort(std::string_view broker) {
  const std::size_t colon = broker.rfind(':');
  if (colon == std::string_view::npos) {
    return false;
  }
  std::string_view host = broker.substr(0, colon);
  const bool is_ipv6 = host.starts_with('[') && host.ends_with(']');
  if (is_ipv6) {
    host = host.substr(1, host.size() - 2);
  }
  const auto fits = [&](char letter) {
    return IsNameCharacter(letter) || (is_ipv6 && letter == ':');
  };
  const std::string digits(broker.substr(colon + 1));
  int port = 0;
  return !host.empty() && std::ranges::all_of(host, fits) &&
         std::ranges::all_of(digits, absl::ascii_isdigit) && absl::SimpleAtoi(digits, &port) &&
         port > 0 && port <= std::numeric_limits<std::uint16_t>::max();
}

void ReadUrlOptions(const std::string& text, const DatabaseAddress& address,
                    std::span<const std::string_view> known_options, Url& url) {
  std::vector<std::string_view> names(known_options.begin(), known_options.end());
  names.emplace_back("properties");
  url.options = publish::Options::Parse(text, names, address.where);
  if (const auto file = url.options.extract("properties")) {
    url.properties_file = file.mapped();
  }
}

}  // namespace

Url ParseUrl(const DatabaseAddress& address, std::span<const std::string_view> known_options) {
  std::string_view rest = address.url;
  if (!EqualsIgnoreCase(rest.substr(0, kUrlScheme.size()), kUrlScheme)) {
    throw BadUrl(address, "is not a Kafka URL");
  }
  rest.remove_prefix(kUrlScheme.size());
  if (rest.find('@') != std::string_view::npos) {
    throw Error(ErrorCode::kInvalidInput, fmt::format("{} holds a login", Describe(address)),
                "put sasl.username and sasl.password into dirprm/kafka.properties", address.where);
  }
  Url url{.user = address.user, .password = address.password, .where = address.where};
  if (const std::size_t mark = rest.find('?'); mark != std::string_view::npos) {
    ReadUrlOptions(std::string(rest.substr(mark + 1)), address, known_options, url);
    rest = rest.substr(0, mark);
  }
  if (const std::size_t slash = rest.find('/'); slash != std::string_view::npos) {
    url.topic = rest.substr(slash + 1);
    rest = rest.substr(0, slash);
  }
  url.brokers = rest;
  const std::vector<std::string> brokers = absl::StrSplit(url.brokers, ',');
  if (!std::ranges::all_of(brokers, IsHostAndPort)) {
    throw BadUrl(address, "needs a host and a port for each broker");
  }
  return url;
}

void CheckTopicName(std::string_view topic, const Location& where) {
  if (topic.empty() || topic == "." || topic == ".." || topic.size() > kLongestTopicName ||
      !std::ranges::all_of(topic, IsNameCharacter)) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("\"{}\" cannot name a Kafka topic", OnOneLine(std::string(topic))),
                fmt::format("use 1 to {} ASCII letters, digits, dots, hyphens and underscores",
                            kLongestTopicName),
                where);
  }
}

}  // namespace trailgate::kafka
