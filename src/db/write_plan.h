#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "base/error.h"
#include "base/storage.h"
#include "db/catalog.h"
#include "model/record.h"

namespace trailgate {

// A target column, and how to read the text that is supplied for it.
struct WrittenColumn {
  // Index into TargetTable::columns.
  std::size_t index = 0;
  LogicalType supplied_as = LogicalType::kOther;
  // Its values come from a column whose type has the same name, such as enum.
  bool is_of_own_type = false;

  bool operator==(const WrittenColumn&) const = default;
};

// A target column whose value is SQL from a parameter file: @DBFUNCTION.
struct ComputedColumn {
  std::size_t index = 0;
  std::string sql;

  bool operator==(const ComputedColumn&) const = default;
};

// One kind of statement. Shapes are shared and never change, so a target may key its prepared
// statements by their address for as long as it keeps a share.
struct WriteShape {
  std::shared_ptr<const TargetTable> table;
  Operation operation = Operation::kInsert;
  // Finds the row to update or delete. NULL matches NULL.
  std::vector<WrittenColumn> match;
  // `match` is a whole old row: compare values exactly, and touch just one of several equal rows.
  bool match_whole_row = false;
  // Rows whose key texts differ are different rows, and never block each other through that key.
  bool exact_key = false;
  // What to insert or set. An update that sets nothing still counts the rows that it matches.
  std::vector<WrittenColumn> assign;
  // More columns to insert or set, which take no values.
  std::vector<ComputedColumn> computed;
  // Columns that the mapping fills, and that this update must leave as they are.
  std::vector<std::size_t> unchanged;
  // With kInsert, an update inserts what it would have set, and the rest of what it matches.
  IfMissing if_missing = IfMissing::kRefuse;
  // These two mean nothing to a target. The first has the columns of the layout's key, if that is
  // unique and keeps its spelling. The second is as in RowLayout.
  std::vector<std::size_t> identity;
  std::optional<std::vector<std::size_t>> spread_by;
  // The row counts as missing unless it has exactly these values too. NULL equals NULL. Only with
  // kRefuse, and a `match` that is a unique key.
  std::vector<WrittenColumn> expect;

  [[nodiscard]] std::size_t Width() const { return match.size() + assign.size() + expect.size(); }
};

// Writes `row_count` rows, each of which must touch exactly one row of the table, or as
// `if_missing` says. Updates and deletes of one step may run in any order. Their keys are distinct
// and have no NULLs, unless they match whole rows.
struct RowStep {
  std::shared_ptr<const WriteShape> shape;
  // Where its rows start in WritePlan::values: for each, the values to match, assign and expect.
  std::size_t first_value = 0;
  std::size_t row_count = 0;
};

// Empties the tables together, and no others.
struct TruncateStep {
  struct Part {
    std::shared_ptr<const TargetTable> table;
    // As in TruncatedTable.
    std::string partition;
    std::string partition_bounds;
  };
  std::vector<Part> parts;
};

using WriteStep = std::variant<RowStep, TruncateStep>;

// In db/publisher.h.
class Messages;
class Target;

// Steps to run in order. No value is absent.
struct WritePlan {
  std::vector<WriteStep> steps;
  std::vector<Value> values;
  Storage storage;
  // For Target::Mark(), before any of its steps. Empty leaves the connection's mark as it is.
  std::string mark;
  // For a target that publishes changes, in place of steps.
  std::shared_ptr<Messages> messages;
  // For the plan that ends a transaction: run just before the commit, which it prevents by
  // throwing.
  std::function<void(Target&)> last_check;

  // For the plan's maker, and empty unless it asked: the last change that went into each row, and
  // the earlier ones that were folded into each of those.
  struct Merge {
    std::uint32_t later = 0;
    std::uint32_t earlier = 0;

    auto operator<=>(const Merge&) const = default;
  };
  std::vector<std::uint32_t> origins;
  std::vector<Merge> merges;

  [[nodiscard]] std::span<const Value> Row(const RowStep& step, std::size_t row) const {
    const std::size_t width = step.shape->Width();
    return std::span(values).subspan(step.first_value + (row * width), width);
  }
};

// Why a target did not carry out a step.
struct Refusal {
  enum class Kind : std::uint8_t { kDuplicate, kRowMissing, kSeveralRows, kOther };

  // Index into WritePlan::steps.
  std::size_t step = 0;
  Kind kind = Kind::kOther;
  // The database's own words, if it had any.
  std::string message;
  // Empty unless the connector knows a specific one, such as a missing grant.
  std::string remedy;
  // As in SqlFailure. Empty where a statement touched too few or too many rows.
  std::string sql_state;
};

// Thrown by a commit at which a deferred check fails.
class RefusedCommit : public Error {
 public:
  RefusedCommit(const Error& error, Refusal refusal) : Error(error), refusal_(std::move(refusal)) {}

  [[nodiscard]] const Refusal& Why() const { return refusal_; }

 private:
  Refusal refusal_;
};

}  // namespace trailgate
