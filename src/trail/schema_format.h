#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "model/schema.h"

namespace trailgate::trail {

[[nodiscard]] std::string EncodeColumn(const Column& column);
[[nodiscard]] Column DecodeColumn(std::string_view encoded);

[[nodiscard]] std::string EncodeSchema(const TableSchema& schema);

// Gives each definition one address, however many files repeat it.
class SchemaPool {
 public:
  // The result lives as long as the pool.
  [[nodiscard]] const TableSchema* Intern(std::string_view encoded);

 private:
  std::map<std::string, std::shared_ptr<const TableSchema>, std::less<>> schemas_;
};

}  // namespace trailgate::trail
