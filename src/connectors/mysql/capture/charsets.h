#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "connectors/mysql/binlog/charset.h"
#include "connectors/mysql/connection.h"

namespace trailgate::mysql {

// A server's character sets, each learnt when it is first asked for. They live as long as this.
class Charsets {
 public:
  explicit Charsets(Connection& connection) : connection_(connection) {}

  [[nodiscard]] const binlog::Charset& Named(const std::string& name);
  [[nodiscard]] const binlog::Charset& OfCollation(std::uint32_t collation);

 private:
  void Define(binlog::Charset& charset);

  Connection& connection_;
  std::map<std::string, binlog::Charset> by_name_;
  std::map<std::uint32_t, const binlog::Charset*> by_collation_;
};

}  // namespace trailgate::mysql
