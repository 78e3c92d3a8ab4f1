#pragma once

#include <functional>
#include <memory>

#include "copy/verify/key_rows.h"
#include "copy/verify/spool.h"

namespace trailgate::verify {

// Brings together the rows of two sides that have one key, however many there are. They are sorted
// into lanes by the key's hash; a lane that does not fit in memory is sorted again by more of it.
class RowJoin {
 public:
  using MakeKeyRows = std::function<std::unique_ptr<KeyRows>()>;

  static constexpr std::size_t kDefaultMemory = std::size_t{20} << 20U;

  // `subject` must outlive it.
  explicit RowJoin(const Subject& subject, std::size_t memory = kDefaultMemory);

  // Any thread may call these three.
  void AddExpected(std::uint64_t key_hash, Row row);
  void AddFound(std::uint64_t key_hash, Row row);
  void AddInFlight(std::uint64_t key_hash);

  void Run(const MakeKeyRows& make, const DifferenceSink& take);

 private:
  struct Part {
    std::shared_ptr<Spool> spool;
    std::size_t lane = 0;
    unsigned depth = 0;
  };

  // Returns false, having judged nothing, if it does not fit.
  [[nodiscard]] bool JoinPart(const Part& part, const MakeKeyRows& make,
                              const DifferenceSink& take);

  const Subject& subject_;
  std::size_t memory_;
  std::shared_ptr<Spool> spool_;
};

}  // namespace trailgate::verify
