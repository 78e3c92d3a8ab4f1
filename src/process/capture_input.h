#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "db/database_facts.h"
#include "db/source.h"
#include "process/running_group.h"

namespace trailgate {

// What an Extract reads: a database's log, or in a pump a trail. After a failure, open a new one.
class CaptureInput {
 public:
  // Empty until the answer is known.
  using EndQuery = std::function<std::optional<SourcePosition>()>;

  virtual ~CaptureInput() = default;

  // Throws kGap unless every transaction after `position` can still be read.
  virtual void Start(const SourcePosition& position) = 0;

  // Once started: refuses what can be foreseen to fail, while nothing is lost yet. `ends` are those
  // of the group's trails. Returns what expressions may ask about the database.
  [[nodiscard]] virtual DatabaseFacts Check(std::span<const SourcePosition> ends) = 0;

  // As in Source.
  virtual ReadState Read(RecordBatch& batch, Milliseconds patience) = 0;
  virtual void Acknowledge(const SourcePosition& /*position*/) {}
  virtual void Close() {}

  // The key with which the last batch was encrypted, if it was.
  [[nodiscard]] virtual std::optional<std::string> KeyName() const { return std::nullopt; }

  // Asks for a position past all that the source has committed so far. Read() reaches it even if
  // all is idle. The query must not outlive this input.
  [[nodiscard]] virtual EndQuery AskForEnd() = 0;
};

// Both arguments must outlive the result.
[[nodiscard]] std::unique_ptr<CaptureInput> OpenDatabaseInput(RunningGroup& running, Log& log);
[[nodiscard]] std::unique_ptr<CaptureInput> OpenPumpInput(RunningGroup& running, Log& log);

}  // namespace trailgate
