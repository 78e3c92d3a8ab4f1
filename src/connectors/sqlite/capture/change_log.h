#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/clock.h"
#include "connectors/sqlite/database.h"
#include "model/position.h"

// SQLite shows no log to another process, so triggers write one, inside the application's
// transactions. There is one writer at a time, and so the ids of its entries rise in commit order.
// An id serves as a CSN. Triggers cannot see a commit; but the last id that a reader sees is always
// the end of a transaction.
namespace trailgate::sqlite {

// What an entry holds. Source files store these numbers.
enum class Entry : std::uint8_t {
  kMark = 0,  // no change: it moves the CSN on, and may say where the next have been
  kInsert = 1,
  kOldImage = 2,  // of an update, whose new image is the next entry
  kNewImage = 3,
  kDelete = 4,
  kTruncate = 5,
};

// SQL for the time of an entry, in days. It stands still while a statement runs.
inline constexpr std::string_view kNowSql = "julianday('now')";

// How long we go on writing to a source, and then leave it to the application. That is long enough
// for SQLite's usual busy handler to try again.
inline constexpr Milliseconds kLongestWrite{10};
inline constexpr Milliseconds kRestBetweenWrites{30};

// An entry, with its time to tell it from one that a restored file gave the same id.
struct LogPoint {
  std::int64_t id = 0;
  double time = 0;

  bool operator==(const LogPoint&) const = default;
};

[[nodiscard]] SourcePosition ToPosition(const LogPoint& point);
[[nodiscard]] LogPoint ToLogPoint(const SourcePosition& position);

// "v1, v2": the columns of the log that hold an image of this many values.
[[nodiscard]] std::string ImageColumns(std::size_t count);

// Whether it is one of the tables that capture keeps in a source.
[[nodiscard]] bool IsCaptureTable(std::string_view name);

[[nodiscard]] bool IsCaptureTrigger(std::string_view name);

// Each call works within the caller's transaction.
class ChangeLog {
 public:
  explicit ChangeLog(const Database& database) : database_(database) {}

  // Throws if a later release made it.
  [[nodiscard]] bool Exists() const;
  // Creates or widens it, for images of this many values.
  void MakeRoomFor(std::size_t width) const;
  void Drop() const;

  [[nodiscard]] LogPoint End() const;
  [[nodiscard]] std::optional<LogPoint> Find(std::int64_t id) const;
  // With a mark of model/journey.h, which holds for the entries up to the next kMark.
  void AddMark(const std::string& mark = {}) const;

  // No transaction that a reader makes up may reach across a fence.
  void AddFence(std::int64_t id) const;
  [[nodiscard]] std::optional<std::int64_t> FirstFenceAfter(std::int64_t id) const;

  // A new reader starts at the end. Triggers log nothing while there is none.
  void AddReader(const std::string& name) const;
  [[nodiscard]] bool RemoveReader(const std::string& name) const;
  void Acknowledge(const std::string& name, std::int64_t id) const;
  [[nodiscard]] std::optional<std::int64_t> Acknowledged(const std::string& name) const;
  // Empty if there is no reader.
  [[nodiscard]] std::optional<std::int64_t> AcknowledgedByAll() const;

  // Removes a few milliseconds' worth of the entries that no reader needs. Returns whether more
  // are left.
  [[nodiscard]] bool TrimSome() const;

 private:
  [[nodiscard]] std::optional<std::int64_t> QueryId(const std::string& sql, SqlValue value) const;

  const Database& database_;
};

}  // namespace trailgate::sqlite
