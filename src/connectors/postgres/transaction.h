#pragma once

#include <cstdint>

#include "connectors/postgres/mark_writer.h"
#include "connectors/postgres/pipeline.h"

namespace trailgate::postgres {

// A target's transaction, shared by its writes and its lookups. A guarded piece of work runs under
// the one savepoint. Releasing that, or rolling back to it, is left to travel with whatever is sent
// next, so neither success nor failure costs a round trip.
class Transaction {
 public:
  // The writer's settings force plans that find rows by key, which would ruin a user's join.
  enum class Settings : std::uint8_t { kWriter, kUser };

  explicit Transaction(Connection& connection);

  // Queues what must come before a piece of work in the pipeline, from BEGIN on.
  void Enter(bool guarded, Settings settings);

  // Says how that piece ended. Nothing need be said after a success that wrote nothing.
  void Keep();
  void Undo();

  // For use outside the pipeline: nothing that was undone is still there.
  [[nodiscard]] Connection& Settled();

  // Runs `sql`, which is not part of any transaction, under the user's settings.
  [[nodiscard]] Result RunAlone(const std::string& sql);

  void Rollback();

  [[nodiscard]] Pipeline& Queue() { return pipeline_; }
  [[nodiscard]] MarkWriter& Marks() { return marks_; }
  [[nodiscard]] const MarkWriter& Marks() const { return marks_; }

 private:
  // What has happened since the savepoint.
  enum class Guard : std::uint8_t { kNone, kNothing, kKept, kUndone };

  void ForgetEnded();

  Connection& connection_;
  Pipeline pipeline_;
  MarkWriter marks_;
  Guard guard_ = Guard::kNone;
  Settings settings_ = Settings::kWriter;
  bool has_writes_ = false;
};

}  // namespace trailgate::postgres
