#pragma once

#include <optional>

#include "copy/verify/expected_rows.h"
#include "copy/verify/history.h"
#include "copy/verify/row_join.h"
#include "copy/verify/views.h"

namespace trailgate::verify {

// Compares tables, one at a time, reading both sides at once. It sums the hashes of their rows in
// buckets, on the servers if it can, and then looks at the rows of the buckets that differ. After
// a failure it is of no more use.
class TableComparer {
 public:
  // Takes that reader of each snapshot. All must outlive it.
  TableComparer(const Plan& plan, Views& views, std::size_t reader);

  // `wrong` gets the differences that are beyond doubt.
  void Compare(std::size_t subject_index, TableReport& report, const DifferenceSink& wrong);

 private:
  // What the sums have left to look at.
  struct Suspects {
    // As the servers choose them, or else as we do.
    std::optional<Buckets> of_source;
    std::optional<Buckets> of_target;
    std::vector<bool> ours;
    bool any = true;
  };

  [[nodiscard]] std::optional<Suspects> SumOnServers(const Subject& subject, TableReport& report);
  [[nodiscard]] Suspects SumHere(const Subject& subject, TableReport& report);
  // Returns the subject's caveats, and any that its rows give rise to.
  [[nodiscard]] Caveats Gather(const Subject& subject, const Suspects& suspects,
                               std::optional<History>& history, RowJoin& join, TableReport& report);
  std::uint64_t ReadTarget(const Subject& subject, const std::optional<Buckets>& buckets,
                           const std::function<void(Row)>& take);
  [[nodiscard]] ExpectedRows& Expected();

  const Plan& plan_;
  Views& views_;
  SnapshotReader& source_;
  SnapshotReader& target_;
  // It connects, so it is made only when sums on the servers do not suffice.
  std::optional<ExpectedRows> expected_;
};

}  // namespace trailgate::verify
