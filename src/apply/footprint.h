#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "apply/shape_reach.h"
#include "base/log.h"
#include "db/write_plan.h"

namespace trailgate {

// Batches are numbered from 1, in the order of their commits.
using BatchNumber = std::uint64_t;

// The steps of a plan, by the batch that must have committed before they are written.
using Stages = std::map<BatchNumber, std::vector<WriteStep>>;

// What the batches under way touch, as far as a later one could depend on them.
class Footprints {
 public:
  // Tells `log`, once for each table, why its rows cannot be told apart.
  explicit Footprints(Log& log);
  Footprints(const Footprints&) = delete;
  Footprints& operator=(const Footprints&) = delete;
  ~Footprints();

  struct Batch {
    BatchNumber number = 0;
    // All up to this one will have committed by the time that it starts.
    BatchNumber starts_after = 0;
    Daring daring;
  };

  // Notes the next batch, and sorts its rows into stages. Writes that meet keep their order. The
  // plan's own steps stay as they are; it gains the values of those that are divided.
  [[nodiscard]] Stages Add(WritePlan& plan, const Batch& batch);

 private:
  class Claims;

  std::unique_ptr<Claims> claims_;
};

}  // namespace trailgate
