#include "connectors/mysql/binlog/log_place.h"

#include <fmt/core.h>

#include <charconv>

#include "connectors/mysql/binlog/bytes.h"

namespace trailgate::mysql::binlog {

std::uint32_t FileNumber(std::string_view name) {
  name.remove_prefix(name.rfind('.') + 1);
  std::uint32_t number = 0;
  const auto [end, error] = std::from_chars(name.begin(), name.end(), number);
  if (error != std::errc() || end != name.end()) {
    ThrowMalformed("the name of a file that does not end in its number");
  }
  return number;
}

std::string ToString(const LogPlace& place) {
  return fmt::format("offset {} of binary log {:06}", place.offset, place.file);
}

}  // namespace trailgate::mysql::binlog
