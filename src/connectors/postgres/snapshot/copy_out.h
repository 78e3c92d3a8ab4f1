#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>

#include "connectors/postgres/connection.h"
#include "model/value.h"

namespace trailgate::postgres {

// The rows of one COPY ... TO STDOUT.
class CopyOut {
 public:
  struct Row {
    struct Free {
      void operator()(char* bytes) const { PQfreemem(bytes); }
    };

    std::unique_ptr<char, Free> memory;
    std::size_t size = 0;

    [[nodiscard]] std::span<char> Bytes() const { return {memory.get(), size}; }
  };

  // `sql` is one statement.
  CopyOut(Connection& connection, const std::string& sql);

  // Waits for the next. Empty at the end, or after a failure.
  [[nodiscard]] Row Next();

  // How it ended.
  [[nodiscard]] const Result& Outcome() const { return outcome_; }

 private:
  void Receive(int attempt);

  Connection& connection_;
  Result outcome_;
  std::size_t received_bytes_ = 0;
};

// Takes the next value off a row in COPY's text form, which it unescapes in place.
[[nodiscard]] Value TakeCopyValue(std::span<char>& row);

}  // namespace trailgate::postgres
