#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace trailgate {

// How a database names its tables.
struct DatabaseProfile {
  // Equal for two logins exactly if a table's full name means the same table to both, however their
  // URLs are spelt. Only for comparing, and only for as long as the server stays up.
  std::string identity;
  // The database holds several schemas. Otherwise it has none, or is itself the default one.
  bool has_schemas = false;
  // Of a table, in bytes.
  std::size_t longest_name = std::string::npos;
  // The readers for which this very database keeps its log, if it knows them. They outlast a
  // restart, but a copy of its disk has them too.
  std::vector<std::string> registrations;
};

}  // namespace trailgate
