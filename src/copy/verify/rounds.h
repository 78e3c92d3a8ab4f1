#pragma once

#include <functional>
#include <vector>

#include "copy/verify/difference.h"
#include "copy/verify/views.h"

namespace trailgate::verify {

// Compares all of a plan's subjects, several at once. A failure spoils a snapshot's reader, so the
// tables that are left may take another round, with new snapshots.
class Rounds {
 public:
  // `plan` must outlive it.
  explicit Rounds(const Plan& plan);

  [[nodiscard]] bool Done() const { return waiting_.empty(); }

  // Returns the subjects that it compared to the end. Several threads call `wrong`.
  using Sink = std::function<void(std::size_t subject, const Difference&)>;
  std::vector<std::size_t> Run(Views& views, const Sink& wrong);

  // One for each subject.
  [[nodiscard]] std::vector<TableReport>& Reports() { return reports_; }

 private:
  enum class Outcome : std::uint8_t { kWaiting, kCompared, kFailed };

  void Reset(std::size_t subject);
  [[nodiscard]] Outcome Fail(std::size_t subject, const Error& error, bool may_pass);

  const Plan& plan_;
  std::vector<TableReport> reports_;
  std::vector<int> attempts_;
  std::vector<std::size_t> waiting_;
};

}  // namespace trailgate::verify
