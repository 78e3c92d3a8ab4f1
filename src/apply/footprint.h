#pragma once

#include <memory>

#include "db/write_plan.h"

namespace trailgate {

// The rows that a plan touches, as far as a later plan could depend on them.
class Footprint {
 public:
  explicit Footprint(const WritePlan& plan);
  Footprint(Footprint&& other) noexcept;
  Footprint& operator=(Footprint&& other) noexcept;
  ~Footprint();

  // Takes out of `later` the writes that neither depend on this footprint's plan nor wait for its
  // locks, and returns them. They may run first, while that plan is still uncommitted. The result
  // borrows the storage of `later`.
  [[nodiscard]] WritePlan TakeIndependent(WritePlan& later) const;

 private:
  struct Touched;

  std::unique_ptr<Touched> touched_;
};

}  // namespace trailgate
