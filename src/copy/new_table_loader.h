#pragma once

#include <atomic>
#include <future>
#include <map>
#include <mutex>

#include "copy/feed.h"
#include "db/capture_setup.h"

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

  // After the statements have been read again.
  void Replace(const GroupSettings& settings);

 private:
  [[nodiscard]] Feed CurrentFeed();
  void KeepLooking();
  void Load(const Feed& feed, CaptureSetup& source, const std::map<TableName, Csn>& starts);

  std::mutex mutex_;
  Stage replicat_;
  std::atomic<bool> has_new_settings_ = false;
  Log& log_;
  std::shared_future<void> work_;
};

}  // namespace trailgate
