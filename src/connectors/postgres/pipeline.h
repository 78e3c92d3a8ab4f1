#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "connectors/postgres/connection.h"
#include "model/value.h"

namespace trailgate::postgres {

// Sends statements without waiting for each one's answer, inside an open transaction.
class Pipeline {
 public:
  // What a statement was for, and how many rows it must touch.
  struct Expectation {
    std::size_t step = 0;
    std::size_t rows = 0;
    bool or_fewer = false;
    // If not null, cleared unless the statement succeeds.
    bool* succeeded = nullptr;
    // If not null, a surprise is thrown as kUnavailable with this cause.
    const char* why_to_reconnect = nullptr;

    [[nodiscard]] bool MetBy(std::size_t touched) const {
      return or_fewer ? touched <= rows : touched == rows;
    }
  };

  // The first statement that failed, or touched another number of rows.
  struct Surprise {
    Expectation expected;
    Result result;
  };

  explicit Pipeline(Connection& connection) : connection_(connection) {}

  // It may touch any number of rows.
  void Send(const std::string& sql, std::size_t step);

  // Sets `is_prepared`. Collect() clears it again if this or an earlier statement has failed.
  void Prepare(const std::string& name, const std::string& sql, std::size_t step,
               bool& is_prepared);

  // Each parameter is in the binary format of its type, which for text is the text itself.
  void Execute(const std::string& name, std::span<const Value> parameters, Expectation expected);

  // Enough is queued that it is time to collect the answers.
  [[nodiscard]] bool IsFull() const;

  // Waits for every answer, which frees the connection for other uses.
  [[nodiscard]] std::optional<Surprise> Collect();

  // Runs a prepared statement after those queued, none of which may fail, and waits for them all.
  // Parameters are texts, or null.
  [[nodiscard]] Result FirstRow(const std::string& name, std::span<const char* const> parameters);

 private:
  void Enter();
  [[nodiscard]] std::optional<Surprise> ReadAnswers();
  void Leave();

  Connection& connection_;
  std::vector<Expectation> expected_;
  std::size_t queued_bytes_ = 0;
  std::vector<const char*> values_;
  std::vector<int> lengths_;
  std::vector<int> formats_;
};

}  // namespace trailgate::postgres
