#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "connectors/mysql/connection.h"
#include "connectors/mysql/target/forms.h"
#include "connectors/mysql/target/table.h"
#include "connectors/mysql/target/trigger_watch.h"
#include "db/write_plan.h"

namespace trailgate::mysql {

// Writes one plan. Statements travel several to a packet, and the next packet is built while the
// server works on the last.
class PlanWriter {
 public:
  PlanWriter(Connection& connection, const WritePlan& plan)
      : connection_(connection), plan_(plan) {}

  // Runs `opening` first. After a refusal, later rows may have been written too. `closing`, unless
  // empty, is one more statement, which travels with the last rows.
  [[nodiscard]] std::optional<Refusal> Write(std::span<const std::string_view> opening,
                                             std::string_view closing = {});

  // Whether that statement has run, and touched one row.
  [[nodiscard]] bool HasClosed() const { return has_closed_; }

  // Set if a table is not as it was described. What has been written must then be rolled back.
  [[nodiscard]] const std::optional<Error>& Outdated() const { return outdated_; }

 private:
  struct Expectation {
    enum class Count : std::uint8_t {
      kOpening,
      kClosing,
      // The query of a ColumnWatch.
      kWatch,
      // One of the TriggerWatch.
      kTriggers,
      kAny,
      kExactly,
      kAtMost,
      // With those of the statement before.
      kTogether,
      // Those that an upsert found.
      kDuplicates,
    };

    std::size_t step = 0;
    Count count = Count::kOpening;
    std::size_t rows = 0;
    // Set for a lax statement.
    std::optional<std::size_t> harmless_warnings;
  };

  void WriteRows(const RowStep& step, std::size_t index);
  void WriteSlice(const WriteShape& shape, Form form, std::span<const Value> values, bool is_lax,
                  Expectation expected);
  void Truncate(const TruncateStep& step, std::size_t index);
  void WatchColumns();
  void WatchTriggers();
  void MakeRoomFor(std::size_t bytes);
  void Expect(Expectation expected);
  void Refuse(Refusal refusal, std::size_t step);
  void SendPacket();
  void Collect();
  void Judge(const Expectation& expected, const Result& result);
  void JudgeColumns(const MySqlTable& table, const Result& answer);
  [[nodiscard]] Refusal Explain(std::size_t step, const Failure& failure);

  Connection& connection_;
  const WritePlan& plan_;
  TriggerWatch triggers_;
  std::string packet_;
  std::vector<Expectation> building_;
  std::vector<Expectation> sent_;
  std::uint64_t last_count_ = 0;
  bool has_closed_ = false;
  std::optional<Refusal> refusal_;
  std::optional<Error> outdated_;
};

}  // namespace trailgate::mysql
