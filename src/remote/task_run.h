#pragma once

#include <cstdint>
#include <string>

namespace trailgate::remote {

// The run of a SPECIALRUN Replicat that a sender's RMTTASK has asked for. It lasts no longer than
// the sender's connection, and leaves no spooled file.
class TaskRun {
 public:
  // Throws unless the group is a task that takes its rows from RMTTASK, and is not running.
  explicit TaskRun(std::string replicat);
  TaskRun(const TaskRun&) = delete;
  TaskRun& operator=(const TaskRun&) = delete;
  // Call it with the spool closed.
  ~TaskRun();

  // Call it with the spool open: the Replicat waits for as long as that has a writer.
  void Start();

  // Whether the Replicat has committed the load, and ended. Throws if it ended in any other way.
  [[nodiscard]] bool HasApplied() const;

 private:
  void End() const;

  std::string replicat_;
  bool started_ = false;
};

}  // namespace trailgate::remote
