#include "connectors/postgres/log_position.h"

#include <fmt/core.h>

#include <charconv>

#include "connectors/postgres/postgres.h"
#include "connectors/postgres/wire.h"

namespace trailgate::postgres {
namespace {

constexpr char kTokenKind = 'P';

Lsn ParseHalf(std::string_view digits) {
  std::uint32_t half = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), half, 16);
  return half;
}

}  // namespace

Lsn ParseLsn(std::string_view text) {
  return (ParseHalf(text) << 32U) | ParseHalf(text.substr(text.find('/') + 1));
}

std::optional<Csn> ParseCsn(const std::string& text) {
  const auto is_half = [](std::string_view digits) {
    return !digits.empty() && digits.size() <= 8 &&
           digits.find_first_not_of("0123456789ABCDEFabcdef") == std::string_view::npos;
  };
  const std::size_t slash = text.find('/');
  if (slash == std::string::npos || !is_half(text.substr(0, slash)) ||
      !is_half(text.substr(slash + 1))) {
    return std::nullopt;
  }
  return ParseLsn(text);
}

std::string FormatLsn(Lsn lsn) {
  return fmt::format("{:X}/{:X}", lsn >> 32U, lsn & UINT32_MAX);
}

void AppendToken(std::string& out, const LogPosition& position) {
  out += kTokenKind;
  AppendInteger(out, position.system_id);
  AppendInteger(out, position.timeline);
  AppendInteger(out, position.lsn);
}

LogPosition ParseToken(std::string_view token) {
  if (!token.starts_with(kTokenKind)) {
    throw Error(ErrorCode::kGap, "this Extract's position is not one in a PostgreSQL log",
                "point SOURCEDB at the database that it was added for");
  }
  MessageReader reader(token.substr(1));
  return {.system_id = reader.Integer<std::uint64_t>(),
          .timeline = reader.Integer<std::uint32_t>(),
          .lsn = reader.Integer<Lsn>()};
}

SourcePosition ToSourcePosition(const LogPosition& position) {
  SourcePosition result{.csn = position.lsn - 1};
  AppendToken(result.token, position);
  return result;
}

}  // namespace trailgate::postgres
