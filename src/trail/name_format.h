#pragma once

#include <string>
#include <vector>

#include "model/table_name.h"
#include "trail/encoding.h"

// The names that both schema and DDL records hold.
namespace trailgate::trail {

void PutNames(auto& out, const std::vector<std::string>& names) {
  out.Varint(names.size());
  for (const std::string& name : names) {
    PutString(out, name);
  }
}

[[nodiscard]] inline std::vector<std::string> ReadNames(ByteReader& in) {
  std::vector<std::string> names(in.Count());
  for (std::string& name : names) {
    name = in.String();
  }
  return names;
}

void PutTable(auto& out, const ListedTable& table) {
  PutString(out, table.name.schema);
  PutString(out, table.name.name);
  out.Varint(table.in_default_schema ? 1 : 0);
  out.Varint(table.shadowed ? 1 : 0);
}

[[nodiscard]] inline ListedTable ReadTable(ByteReader& in) {
  return {.name = {std::string(in.String()), std::string(in.String())},
          .in_default_schema = ReadBoolean(in),
          .shadowed = ReadBoolean(in)};
}

}  // namespace trailgate::trail
