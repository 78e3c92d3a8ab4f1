#pragma once

#include <string>

#include "connectors/postgres/pipeline.h"
#include "db/target.h"

namespace trailgate::postgres {

// Puts a target's marks into its transactions, at no cost in round trips. A database that nothing
// captures gets none; each transaction then asks whether that is still so.
class MarkWriter {
 public:
  // Between transactions. It may be repeated.
  const Marking& Start(Connection& connection, const DatabaseAddress& address);

  // For another connection of the same login. Reads only what Start() has set.
  void StartLike(const MarkWriter& other, Connection& connection);

  void Use(const std::string& mark);

  // Empty unless it shows.
  [[nodiscard]] const std::string& InUse() const { return mark_; }

  // Whether the open transaction lacks what Send() would queue.
  [[nodiscard]] bool IsDue() const { return is_due_ && marking_; }
  void Send(Pipeline& pipeline);

  void NoteTransactionEnd() { is_due_ = true; }

 private:
  std::optional<Marking> marking_;
  std::string preparation_;
  bool shows_ = false;
  std::string mark_;
  bool is_due_ = true;
};

}  // namespace trailgate::postgres
