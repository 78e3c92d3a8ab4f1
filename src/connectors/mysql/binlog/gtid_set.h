#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "connectors/mysql/binlog/bytes.h"

namespace trailgate::mysql::binlog {

// A set of transactions. Each has a number, and an origin that gave it: in MySQL the 16 bytes of a
// UUID and then any tag, in MariaDB what MariaOrigin() returns.
class GtidSet {
 public:
  // As MySQL prints one: "uuid:1-10:12:tag:1-3,uuid:5".
  [[nodiscard]] static GtidSet ParseMysql(std::string_view text);

  void Add(std::string_view origin, std::uint64_t first, std::uint64_t last);
  void Add(const GtidSet& other);

  [[nodiscard]] std::uint64_t Count() const { return count_; }
  [[nodiscard]] bool Contains(const GtidSet& other) const;

  // 0 if it has none of that origin.
  [[nodiscard]] std::uint64_t Highest(std::string_view origin) const;

  // The form in which MySQL is told what a reader has.
  [[nodiscard]] std::string ForMysqlRequest() const;

  void AppendTo(std::string& token) const;
  [[nodiscard]] static GtidSet ReadFrom(Bytes& token);

 private:
  struct Range {
    std::uint64_t first = 0;
    std::uint64_t last = 0;
  };

  // In order, with a hole between any two.
  std::map<std::string, std::vector<Range>, std::less<>> ranges_;
  std::uint64_t count_ = 0;
};

inline constexpr std::size_t kUuidBytes = 16;

struct MariaGtid {
  std::uint32_t domain = 0;
  std::uint32_t server = 0;
  std::uint64_t sequence = 0;

  bool operator==(const MariaGtid&) const = default;
};

[[nodiscard]] std::string MariaOrigin(std::uint32_t domain, std::uint32_t server);

// "0-1-100,1-2-7".
[[nodiscard]] std::vector<MariaGtid> ParseMariaGtids(std::string_view text);

}  // namespace trailgate::mysql::binlog
