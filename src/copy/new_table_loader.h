#pragma once

#include <atomic>
#include <future>
#include <map>
#include <mutex>

#include "copy/loader.h"
#include "copy/table_needs.h"

namespace trailgate {

// LOADNEWTABLES: beside a running Replicat, loads each table that it has no rows of, and again any
// whose rows the log has missed. Without that parameter, only those that a schema change has held.
class NewTableLoader {
 public:
  // `log` must outlive it, and take messages from any thread.
  NewTableLoader(Stage replicat, Log& log);
  NewTableLoader(const NewTableLoader&) = delete;
  NewTableLoader& operator=(const NewTableLoader&) = delete;
  ~NewTableLoader();

  // Goes on looking until the process ends. A failure is logged, and tried again later. Call it
  // again as the Replicat goes on, with the last transaction that it has read.
  void Watch(Csn reached);

  // The Replicat has held a table.
  void LookAgain() { has_news_ = true; }

  // Looks once. Returns false until that has ended, and then throws its failure.
  [[nodiscard]] bool HasLoadedAll();

  // Call before the Replicat passes over any change. Throws if that would be a mistake.
  void CheckOnce(Target& target);

  // For after the target has refused a row. Adds new partitions, and notes the tables that are
  // stale. Returns whether trying again can help.
  [[nodiscard]] bool ExplainRefusal();

  // If so, the Replicat may pass over its changes.
  [[nodiscard]] bool WillLoadAgain(const TableLoad& load) const;

  // After the statements have been read again.
  void Replace(const GroupSettings& settings);

 private:
  [[nodiscard]] Feed CurrentFeed();
  void KeepLooking();
  [[nodiscard]] TableNeeds NeedsOnceCaughtUp(const Feed& feed, CaptureSetup& source,
                                             const TableNeeds& earlier) const;
  void Load(const Feed& feed, CaptureSetup& source, const TableNeeds& needs);
  // These two return why a table could not be loaded.
  [[nodiscard]] std::optional<Error> LoadEach(const Feed& feed, CaptureSetup& source,
                                              std::span<const TableFlow> flows, bool again);
  [[nodiscard]] std::optional<Error> TryToLoad(const Feed& feed, CaptureSetup& source,
                                               std::span<const TableFlow> flows, bool again);

  // Only for the Replicat's own thread.
  std::map<TablePair, Csn> stale_before_;
  bool has_checked_ = false;

  std::mutex mutex_;
  Stage replicat_;
  std::atomic<bool> has_news_ = false;
  std::atomic<Csn> reached_ = 0;
  Log& log_;
  std::shared_future<void> work_;
};

}  // namespace trailgate
