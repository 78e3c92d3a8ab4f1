#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "connectors/sqlite/capture/source_table.h"

namespace trailgate::sqlite {

// A table as it was when one set of triggers was made for it. Each entry of the log names its own.
struct Shape {
  // Source files store these numbers.
  enum class State : std::uint8_t { kActive = 1, kEnded = 2, kDisabled = 3 };

  static constexpr std::int64_t kNeverVoid = INT64_MAX;

  std::int64_t id = 0;
  std::string name;
  State state = State::kActive;
  // As in TableLogging.
  std::int64_t complete_after = 0;
  // An Extract began to capture it when it already had rows, and no operator has seen to those.
  bool lacks_rows = false;
  // Its later entries cannot be trusted, and the whole table follows them in the log.
  std::int64_t void_after = kNeverVoid;
  std::vector<LoggedColumn> columns;
};

// Oldest first. Empty if capture has not been set up.
[[nodiscard]] std::vector<Shape> LoadShapes(const Database& database);

// The newest for each name.
[[nodiscard]] std::map<std::string, Shape> LatestShapes(const Database& database);

void SaveShape(const Database& database, const Shape& shape);

// Drops its triggers, and saves it in that state.
void RetireShape(const Database& database, Shape shape, Shape::State state);

}  // namespace trailgate::sqlite
