#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/pattern.h"
#include "params/reactions.h"

// DDL, DDLERROR, DDLSUBST and DDLOPTIONS, as they were written.
namespace trailgate {

// One INCLUDE or EXCLUDE. It matches a change that meets all its conditions.
struct DdlClause {
  enum class Scope : std::uint8_t { kAll, kMapped, kUnmapped, kOther };

  struct TextTest {
    // INSTR or INSTRCOMMENTS; or one word or phrase of INSTRWORDS or INSTRCOMMENTSWORDS.
    std::string text;
    bool in_comments = false;
    bool whole_words = false;
  };

  bool includes = true;
  Scope scope = Scope::kAll;
  // OPTYPE and OBJTYPE, in upper case. Empty for any.
  std::string operation;
  std::string object_type;
  // OBJNAME.
  std::optional<TablePattern> table;
  std::vector<TextTest> texts;
  std::optional<EventActions> events;
  Location where;
};

using DdlFilter = std::vector<DdlClause>;

// One DDLERROR.
struct DdlErrorRule {
  enum class Action : std::uint8_t { kAbend, kDiscard, kIgnore };

  bool is_default = false;
  // The SQLSTATEs that its error stands for.
  std::vector<std::string> states;
  Action action = Action::kAbend;
  std::uint32_t retries = 0;
  // Always set once the file has been read.
  std::optional<std::chrono::seconds> retry_delay;
  DdlFilter filter;
  Location where;
};

// One DDLSUBST.
struct DdlSubstitution {
  std::string sought;
  std::string replacement;
  DdlFilter filter;
  Location where;
};

struct DdlSettings {
  // Empty without the DDL parameter. With it, there is an INCLUDE.
  DdlFilter filter;
  // Both in file order.
  std::vector<DdlErrorRule> errors;
  std::vector<DdlSubstitution> substitutions;
  // DDLOPTIONS REPORT.
  bool reports = false;
  // DDLOPTIONS GETREPLICATES or IGNOREREPLICATES, and GETAPPLOPS or IGNOREAPPLOPS. Without them, a
  // table's schema changes go as its rows do.
  std::optional<bool> get_replicates;
  std::optional<bool> get_application;
  // False after DDLOPTIONS NOTAG.
  bool is_tagged = true;
};

}  // namespace trailgate
