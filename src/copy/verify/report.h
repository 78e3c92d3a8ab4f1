#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "model/table_name.h"

// What `trailgate verify` found.
namespace trailgate::verify {

// Of several, the greatest stands for all.
enum class Finding : std::uint8_t { kEqual, kRepaired, kUnknown, kDifferent };

enum class DifferenceKind : std::uint8_t { kMissing, kExtra, kChanged };

// One row that differs, in words.
struct Example {
  struct Cell {
    std::string column;
    std::string source;
    std::string target;
  };

  DifferenceKind kind = DifferenceKind::kChanged;
  // Such as "id = 7".
  std::string key;
  // Equal rows with no key are listed once.
  std::uint64_t copies = 1;
  std::vector<Cell> cells;
  // The parameters may account for it.
  bool doubtful = false;
};

struct TableReport {
  struct ChangedColumn {
    std::string name;
    std::uint64_t rows = 0;
  };
  struct LeftOut {
    std::string column;
    std::string reason;
  };

  TableName target;
  std::vector<TableName> sources;
  // The source's rows that the mapping takes there.
  std::uint64_t rows = 0;
  // Of both sides: the rows that checksums on the servers did not settle.
  std::uint64_t rows_fetched = 0;

  std::uint64_t missing = 0;
  std::uint64_t extra = 0;
  std::uint64_t changed = 0;
  // Rows that differ, but have changes waiting in the trail.
  std::uint64_t in_flight = 0;
  // Rows that differ, but perhaps by design.
  std::uint64_t doubtful = 0;
  // Target rows that the source's rows are not meant to account for.
  std::uint64_t not_judged = 0;
  bool repaired = false;

  std::vector<ChangedColumn> changed_columns;
  std::vector<Example> examples;
  std::vector<LeftOut> left_out;
  // The reasons for doubts, for rows that are not judged, and for a repair that was not made.
  std::vector<std::string> notes;
  // Why it was not compared, or why its repair failed.
  std::optional<Error> error;

  [[nodiscard]] std::uint64_t Differences() const { return missing + extra + changed; }
};

struct ReplicatReport {
  std::string name;
  // In order of name.
  std::vector<TableReport> tables;
  // What cut the work short.
  std::optional<Error> error;
};

[[nodiscard]] Finding FindingOf(const TableReport& table);
[[nodiscard]] Finding FindingOf(const ReplicatReport& replicat);

}  // namespace trailgate::verify
