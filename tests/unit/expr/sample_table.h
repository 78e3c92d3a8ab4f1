#pragma once

#include <vector>

#include "expr/context.h"
#include "model/schema.h"
#include "model/value.h"

namespace trailgate {

// A table with a column of each kind that expressions treat differently.
inline TableSchema SampleTable() {
  TableSchema table;
  table.table.name = {"shop", "orders"};
  table.columns = {
      {.name = "id", .type = {LogicalType::kInteger, "integer"}, .in_key = true},
      {.name = "name", .type = {LogicalType::kText, "text"}},
      {.name = "code", .type = {LogicalType::kText, "char(4)", 4, ColumnType::kUnlimited, true}},
      {.name = "paid", .type = {LogicalType::kBoolean, "boolean"}},
      {.name = "data", .type = {LogicalType::kBinary, "bytea"}},
      {.name = "at", .type = {LogicalType::kTimestampTz, "timestamptz"}},
      {.name = "ratio", .type = {LogicalType::kFloat64, "double precision"}},
  };
  table.token_names = {"TKN-SITE"};
  table.origin = {.host = "localhost", .os_user = "ogg", .group = "EXT1"};
  return table;
}

inline std::vector<LookupResults> SampleLookups() {
  return {
      {.id = "c",
       .columns = {{"tier", {LogicalType::kText, "text"}},
                   {"active", {LogicalType::kBoolean, "boolean"}},
                   {"since", {LogicalType::kDate, "date"}}}},
      {.id = "app.score",
       .columns = {{"RETURN_VALUE", {LogicalType::kInteger, "integer"}}},
       .first = 3},
  };
}

inline std::vector<Value> SampleRow() {
  return {Value("7"),       Value("2024-02-29:13:05:09.250000"), Value("ab  "),    Value("t"),
          Value("\\x00ff"), Value("2024-02-29 23:30:00.5+00"),   Value("Infinity")};
}

}  // namespace trailgate
