#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

#include "base/file.h"
#include "home/group.h"
#include "home/status.h"

// dirchk/<NAME>.cps holds two copies of the status, rewritten in place one after the other, so a
// torn write spoils only one and a full disk neither. A run locks the byte that has its number.
// Readers test that lock without taking it: a run that claims to be alive without it was killed.
namespace trailgate {

[[nodiscard]] std::filesystem::path StatusPath(std::string_view name);

// Never throws for the file's sake: an unreadable status is an abend that says so.
[[nodiscard]] Status ReadStatus(std::string_view name);

// Records that this run is ended on purpose. Any process may call it.
void DismissRun(std::string_view name, std::uint32_t run);

// For a group that is deleted, or added anew.
void RemoveStatus(std::string_view name);

// The one writer of a status. The caller holds the group's lock.
class StatusWriter {
 public:
  explicit StatusWriter(const Group& group);

  // As it stood before; for a new group, at its first position.
  [[nodiscard]] const Status& Found() const { return found_; }

  // Publishes and returns the status of a new run, which is alive for as long as this object.
  [[nodiscard]] Status BeginRun();

  // Syncs if the group now needs more of its trail: an older record must then never come back.
  void Write(const Status& status);

 private:
  Status found_;
  File file_;
  TrailPosition needed_from_;
  RunState state_;
};

}  // namespace trailgate
