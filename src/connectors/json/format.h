#pragma once

#include <cstdint>
#include <string>

namespace trailgate::json {

// How changes are written as JSON.
struct Format {
  enum class Kind : std::uint8_t { kGoldenGate, kDebezium };
  // Which numbers are written as strings. Each takes in the one before.
  enum class Quote : std::uint8_t { kNothing, kDecimals, kNumbers };

  Kind kind = Kind::kGoldenGate;
  Quote quote = Quote::kNothing;
  // Each change names its transaction.
  bool transactions = false;

  // GoldenGate's.
  bool primary_keys = false;
  bool tokens = false;

  // Debezium's: schemas.enable, topic.prefix, and the source's `db`.
  bool schemas = true;
  std::string name = "trailgate";
  std::string database;
};

}  // namespace trailgate::json
