#include "connectors/mysql/binlog/gtid_set.h"

#include <algorithm>
#include <charconv>

#include "base/text.h"
#include "connectors/mysql/scanning.h"

namespace trailgate::mysql::binlog {
namespace {

std::uint64_t LeadingNumber(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \n"), text.size()));
  std::uint64_t number = 0;
  if (std::from_chars(text.begin(), text.end(), number).ec != std::errc()) {
    ThrowMalformed("a GTID that cannot be read");
  }
  return number;
}

}  // namespace

GtidSet GtidSet::ParseMysql(std::string_view text) {
  GtidSet set;
  while (!text.empty()) {
    std::string_view member = TakeUntil(text, ',');
    std::string digits(TakeUntil(member, ':'));
    std::erase_if(digits, [](char c) { return c == '-' || c == '\n' || c == ' '; });
    const std::string uuid = FromHex(digits);
    std::string origin = uuid;
    while (!member.empty()) {
      const std::string_view part = TakeUntil(member, ':');
      if (part.find_first_of("0123456789") != 0) {
        origin = uuid + std::string(part);
      } else {
        set.Add(origin, LeadingNumber(part), LeadingNumber(part.substr(part.find('-') + 1)));
      }
    }
  }
  return set;
}

void GtidSet::Add(std::string_view origin, std::uint64_t first, std::uint64_t last) {
  if (first > last) {
    return;
  }
  auto found = ranges_.find(origin);
  if (found == ranges_.end()) {
    found = ranges_.emplace(origin, std::vector<Range>()).first;
  }
  std::vector<Range>& ranges = found->second;
  const auto from = std::ranges::partition_point(
      ranges, [&](const Range& range) { return range.last < first && range.last + 1 < first; });
  auto to = from;
  for (; to != ranges.end() && (to->first <= last || to->first - 1 == last); ++to) {
    first = std::min(first, to->first);
    last = std::max(last, to->last);
    count_ -= to->last - to->first + 1;
  }
  ranges.insert(ranges.erase(from, to), {first, last});
  count_ += last - first + 1;
}

void GtidSet::Add(const GtidSet& other) {
  for (const auto& [origin, ranges] : other.ranges_) {
    for (const Range& range : ranges) {
      Add(origin, range.first, range.last);
    }
  }
}

bool GtidSet::Contains(const GtidSet& other) const {
  GtidSet both = *this;
  both.Add(other);
  return both.count_ == count_;
}

std::uint64_t GtidSet::Highest(std::string_view origin) const {
  const auto found = ranges_.find(origin);
  return found == ranges_.end() ? 0 : found->second.back().last;
}

std::string GtidSet::ForMysqlRequest() const {
  // Servers before 8.3 know no tags, and no other form than the one without them.
  const bool has_tags = std::ranges::any_of(
      ranges_, [](const auto& entry) { return entry.first.size() > kUuidBytes; });
  constexpr std::uint64_t kTaggedForm = (std::uint64_t{1} << 56U) | 1U;
  std::string out;
  AppendLittle(out, has_tags ? (ranges_.size() << 8U) | kTaggedForm : ranges_.size(), 8);
  for (const auto& [origin, ranges] : ranges_) {
    out.append(origin, 0, kUuidBytes);
    if (has_tags) {
      out += static_cast<char>((origin.size() - kUuidBytes) << 1U);
      out.append(origin, kUuidBytes);
    }
    AppendLittle(out, ranges.size(), 8);
    for (const Range& range : ranges) {
      AppendLittle(out, range.first, 8);
      AppendLittle(out, range.last + 1, 8);
    }
  }
  return out;
}

void GtidSet::AppendTo(std::string& token) const {
  AppendPacked(token, ranges_.size());
  for (const auto& [origin, ranges] : ranges_) {
    AppendPackedString(token, origin);
    AppendPacked(token, ranges.size());
    for (const Range& range : ranges) {
      AppendPacked(token, range.first);
      AppendPacked(token, range.last);
    }
  }
}

GtidSet GtidSet::ReadFrom(Bytes& token) {
  GtidSet set;
  for (std::uint64_t origins = token.Packed(); origins > 0; --origins) {
    const std::string_view origin = token.PackedString();
    for (std::uint64_t ranges = token.Packed(); ranges > 0; --ranges) {
      const std::uint64_t first = token.Packed();
      set.Add(origin, first, token.Packed());
    }
  }
  return set;
}

std::string MariaOrigin(std::uint32_t domain, std::uint32_t server) {
  std::string origin;
  AppendLittle(origin, (std::uint64_t{server} << 32U) | domain, 8);
  return origin;
}

std::vector<MariaGtid> ParseMariaGtids(std::string_view text) {
  std::vector<MariaGtid> gtids;
  while (!text.empty()) {
    std::string_view gtid = TakeUntil(text, ',');
    gtids.push_back({.domain = static_cast<std::uint32_t>(LeadingNumber(TakeUntil(gtid, '-'))),
                     .server = static_cast<std::uint32_t>(LeadingNumber(TakeUntil(gtid, '-'))),
                     .sequence = LeadingNumber(gtid)});
  }
  return gtids;
}

}  // namespace trailgate::mysql::binlog
