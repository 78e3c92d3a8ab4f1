#pragma once

#include <span>

#include "base/log.h"
#include "copy/loader.h"
#include "home/status.h"
#include "model/table_definition.h"

namespace trailgate {

// Where `trailgate sync` shows what it is doing. Any thread may write to its log.
class SyncView : public Log {
 public:
  virtual void ShowProblems(std::span<const Error> problems) = 0;
  virtual void ShowNotCarried(std::span<const NotCarried> objects) = 0;

  // As for a LoadWatcher; and then what was loaded.
  virtual void ShowLoad(std::span<const LoadProgress> tables) = 0;
  virtual void ShowLoaded(std::span<const LoadProgress> tables) = 0;

  // Several times a second, while they follow the source.
  virtual void ShowGroups(std::span<const GroupStatus> groups) = 0;
};

}  // namespace trailgate
