#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.h"
#include "model/pattern.h"
#include "params/operation_set.h"
#include "syntax/expression.h"

// SQLEXEC, EVENTACTIONS and REPERROR, as they were written.
namespace trailgate {

// SQLEXEC inside a TABLE or MAP.
struct Lookup {
  struct Parameter {
    std::string name;
    Expression value;
    // If its value is MISSING the call is skipped. Otherwise it is bound as NULL.
    bool required = true;
  };

  // RAISE lets the statement's other calls run first; FINAL does not.
  enum class OnError : std::uint8_t { kFinal, kRaise, kIgnore, kReport, kFatal };
  enum class Frequency : std::uint8_t { kMap, kOnce, kTransaction, kSourceRow };
  enum class Trace : std::uint8_t { kNone, kErrors, kAll };

  // ID, or else the procedure's name.
  std::string id;
  // QUERY or SPNAME.
  std::string text;
  bool is_procedure = false;
  std::vector<Parameter> parameters;
  // ON INSERT and so on. For the others, its results are MISSING.
  OperationSet operations;
  // BEFOREFILTER; also set if a filter needs its results, at first or second hand.
  bool before_filter = false;
  OnError on_error = OnError::kFinal;
  Frequency frequency = Frequency::kMap;
  Trace trace = Trace::kNone;
  Location where;
};

// SQLEXEC as a statement of its own. With neither option, it runs once, at the start.
struct StandaloneSql {
  std::string text;
  std::optional<std::chrono::seconds> every;
  bool on_exit = false;
  Location where;
};

struct EventActions {
  enum class Ending : std::uint8_t { kNone, kStop, kForceStop, kAbort };
  enum class Skip : std::uint8_t { kNone, kRecord, kTransaction, kRestOfTransaction };
  enum class LogLevel : std::uint8_t { kNone, kInfo, kWarning };

  struct Shell {
    struct Variable {
      // Without its $. Letters, digits and underscores.
      std::string name;
      Expression value;
    };
    std::string command;
    std::vector<Variable> variables;
  };

  struct Trace {
    std::string file;
    bool one_transaction = false;
    bool purge = false;
  };

  Ending ending = Ending::kNone;
  // kRestOfTransaction is IGNORE TRANSACTION INCLUDEVENT: all of it but the event's own record.
  Skip skip = Skip::kNone;
  // The record goes to the discard file. It is then skipped too.
  bool discard = false;
  LogLevel log = LogLevel::kNone;
  bool suspend = false;
  bool report = false;
  bool rollover = false;
  // SYNC sets the first.
  bool checkpoint_before = false;
  bool checkpoint_after = false;
  std::vector<Shell> shells;
  std::optional<Trace> trace;
  Location where;
};

// One REPERROR.
struct ErrorRule {
  enum class Response : std::uint8_t {
    kAbend,
    kDiscard,
    kIgnore,
    kException,
    kRetryOperation,
    kTransactionAbort,
    kTransactionDiscard,
    kTransactionException,
  };

  // DEFAULT, DEFAULT2, a SQLSTATE, or a number; in upper case, and without a sign.
  std::string error;
  Response response = Response::kAbend;
  std::uint32_t most_retries = 10;
  // DELAYSECS or DELAYCSECS. Without them, RETRYDELAY holds.
  std::optional<Milliseconds> delay;
  Location where;
};

// DISCARDFILE.
struct DiscardSettings {
  // False after NODISCARDFILE.
  bool enabled = true;
  // Empty for dirrpt/<GROUP>.dsc.
  std::string path;
  // PURGE: each run starts a new file, and ages the one before.
  bool new_at_start = false;
  // It is written by a load, while the group may be writing its own.
  bool is_beside_group = false;
  // A fuller file is aged.
  std::uint64_t most_bytes = std::uint64_t{50} << 20U;
};

}  // namespace trailgate
