#pragma once

#include <atomic>
#include <future>
#include <map>
#include <mutex>

#include "copy/loader.h"

namespace trailgate {

// LOADNEWTABLES: beside a running Replicat, loads each table that it has no rows of, and again any
// whose rows the log has missed.
class NewTableLoader {
 public:
  // `log` must outlive it, and take messages from any thread.
  NewTableLoader(Stage replicat, Log& log);
  NewTableLoader(const NewTableLoader&) = delete;
  NewTableLoader& operator=(const NewTableLoader&) = delete;
  ~NewTableLoader();

  // Goes on looking until the process ends. A failure is logged, and tried again later.
  void Watch();

  // Looks once. Returns false until that has ended, and then throws its failure.
  [[nodiscard]] bool HasLoadedAll();

  // For after the target has refused a row. Returns whether it has added any.
  [[nodiscard]] bool AddPartitions();

  // After the statements have been read again.
  void Replace(const GroupSettings& settings);

 private:
  [[nodiscard]] Feed CurrentFeed();
  void KeepLooking();
  // Returns whether there was nothing to do.
  bool Load(const Feed& feed, CaptureSetup& source, const std::map<TableName, Csn>& starts);
  // Returns why one of them could not be loaded.
  [[nodiscard]] std::optional<Error> LoadSome(const Feed& feed, CaptureSetup& source,
                                              std::vector<TableFlow> flows,
                                              const LoadOptions& options);

  std::mutex mutex_;
  Stage replicat_;
  std::atomic<bool> has_new_settings_ = false;
  Log& log_;
  std::shared_future<void> work_;
};

}  // namespace trailgate
