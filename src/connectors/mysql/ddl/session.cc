#include "connectors/mysql/ddl/session.h"

#include <absl/time/time.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>

namespace trailgate::mysql::ddl {
namespace {

constexpr const char* kUtc = "+00:00";
constexpr const char* kTimeFormat = "%Y-%m-%d %H:%M:%S";

constexpr auto kCarriedModes = std::to_array<std::pair<unsigned, std::string_view>>({
    {1, "PIPES_AS_CONCAT"},
    {6, "NO_UNSIGNED_SUBTRACTION"},
    {19, "NO_AUTO_VALUE_ON_ZERO"},
    {21, "STRICT_TRANS_TABLES"},
    {22, "STRICT_ALL_TABLES"},
    {23, "NO_ZERO_IN_DATE"},
    {24, "NO_ZERO_DATE"},
    {25, "ALLOW_INVALID_DATES"},
    {26, "ERROR_FOR_DIVISION_BY_ZERO"},
    {29, "HIGH_NOT_PRECEDENCE"},
    {31, "PAD_CHAR_TO_FULL_LENGTH"},
});

bool IsSet(std::uint64_t bits, unsigned bit) {
  return ((bits >> bit) & 1U) != 0;
}

}  // namespace

bool Session::IsStrict() const {
  return IsSet(query_.sql_mode, 21) || IsSet(query_.sql_mode, 22);
}

bool Session::TakesRealAsFloat() const {
  return IsSet(query_.sql_mode, 0);
}

bool Session::PadsChars() const {
  return IsSet(query_.sql_mode, 31);
}

bool Session::ImitatesOracle() const {
  constexpr unsigned kOracle = 9;
  constexpr unsigned kEmptyStringIsNull = 32;
  return server_.IsMariaDb() &&
         (IsSet(query_.sql_mode, kOracle) || IsSet(query_.sql_mode, kEmptyStringIsNull));
}

bool Session::HasExplicitTimestamps() const {
  return server_.IsMariaDb() ? IsSet(query_.options, 24) : query_.explicit_timestamps;
}

std::string Session::CollationOfCharset(const std::string& charset) const {
  return charset == "utf8mb4" && query_.utf8mb4_collation != 0
             ? server_.CollationNumbered(query_.utf8mb4_collation)
             : server_.CollationOfCharset(charset);
}

std::string Session::Modes() const {
  std::string modes = "NO_ENGINE_SUBSTITUTION";
  for (const auto& [bit, name] : kCarriedModes) {
    if (IsSet(query_.sql_mode, bit)) {
      modes.append(",").append(name);
    }
  }
  if (IsSet(query_.sql_mode, server_.IsMariaDb() ? 34 : 32)) {
    modes += server_.IsMariaDb() ? ",TIME_ROUND_FRACTIONAL" : ",TIME_TRUNCATE_FRACTIONAL";
  }
  return modes;
}

// The server reads it as a double. A quarter keeps it from falling short, or being rounded up.
std::string Session::Seconds() const {
  return fmt::format("{}.{:06}25", query_.seconds, query_.microseconds);
}

std::string Session::Start(int digits) const {
  const std::string fraction = fmt::format(".{:06}", query_.microseconds);
  return absl::FormatTime(kTimeFormat, absl::FromUnixSeconds(query_.seconds), absl::UTCTimeZone()) +
         fraction.substr(0, digits > 0 ? digits + 1 : 0);
}

std::string Session::ToUtc(const std::string& local) const {
  return Convert(local, Zone(), kUtc);
}

std::string Session::ToLocal(const std::string& utc) const {
  return Convert(utc, kUtc, Zone());
}

std::string Session::Offset() const {
  absl::Time local;
  if (!absl::ParseTime(kTimeFormat, ToLocal(Start(0)), &local, nullptr)) {
    return kUtc;
  }
  const std::int64_t minutes = (absl::ToUnixSeconds(local) - query_.seconds) / 60;
  return fmt::format("{}{:02}:{:02}", minutes < 0 ? '-' : '+', std::abs(minutes) / 60,
                     std::abs(minutes) % 60);
}

std::string Session::AtOffset(const std::string& local) const {
  return OffsetIsWholeZone() ? local : Convert(local, Zone(), Offset());
}

// A server's own zone has no name here, but is mostly UTC.
bool Session::OffsetIsWholeZone() const {
  if (Zone().starts_with('+') || Zone().starts_with('-')) {
    return true;
  }
  const auto is_utc = [&](const std::string& time) { return ToLocal(time) == time; };
  return is_utc(Start(0)) && is_utc("1971-01-15 12:00:00") && is_utc("2010-07-15 12:00:00");
}

std::string Session::Zone() const {
  return query_.time_zone.empty() ? kUtc : std::string(query_.time_zone);
}

// What is no time, such as a zero date, stays as it is.
std::string Session::Convert(const std::string& time, const std::string& from,
                             const std::string& to) const {
  const std::string converted = from == to ? "" : server_.ConvertTime(time, from, to);
  return converted.empty() ? time : converted;
}

}  // namespace trailgate::mysql::ddl
