#pragma once

#include <iosfwd>
#include <mutex>
#include <string>

#include "admin/sync/view.h"
#include "cli/load_display.h"

namespace trailgate {

class SyncDisplay final : public SyncView {
 public:
  // With `catching_up`, the Replicat writes to the same terminal, so its state is not redrawn.
  SyncDisplay(std::ostream& out, std::ostream& errors, bool terminal, bool catching_up);

  void Info(std::string_view message) override;
  void Warning(std::string_view message) override;
  void ShowProblems(std::span<const Error> problems) override;
  void ShowNotCarried(std::span<const NotCarried> objects) override;
  void ShowLoad(std::span<const LoadProgress> tables) override;
  void ShowLoaded(std::span<const LoadProgress> tables) override;
  void ShowGroups(std::span<const GroupStatus> groups) override;

 private:
  void Write(std::ostream& stream, const std::string& text);

  std::ostream& out_;
  std::ostream& errors_;
  bool redraws_groups_;
  std::mutex mutex_;
  LoadDisplay load_;
  LiveLines groups_;
  // Elsewhere, the groups get a line when their trouble changes, and otherwise now and then.
  std::string last_trouble_;
  Deadline next_line_;
};

}  // namespace trailgate
