#include "connectors/mysql/binlog/statement.h"

#include <utility>

#include "base/text.h"
#include "connectors/mysql/binlog/words.h"

namespace trailgate::mysql::binlog {
namespace {

class Classifier {
 public:
  explicit Classifier(const Query& query) : query_(query), words_(query) {}

  LoggedStatement Run() {
    if (words_.Accept({"SET"}) && !(words_.Accept({"STATEMENT"}) && words_.SkipPast({"FOR"}))) {
      return statement_;
    }
    if (words_.IsAt({"BEGIN", "COMMIT", "ROLLBACK", "SAVEPOINT", "RELEASE", "XA"})) {
      statement_.kind = kControl;
    } else if (words_.Accept({"TRUNCATE"})) {
      words_.Accept({"TABLE"});
      Set(kTruncate, TakeTable());
    } else if (words_.Accept({"ALTER"})) {
      ReadAlter();
    } else if (words_.Accept({"CREATE"})) {
      ReadCreate();
    } else if (words_.Accept({"DROP"})) {
      ReadRemoval(false);
    } else if (words_.Accept({"RENAME"})) {
      ReadRemoval(true);
    } else if (words_.Accept({"ANALYZE", "EXPLAIN", "DESCRIBE", "DESC"})) {
      // They run the statement that they measure. A table's statistics are another matter.
      if (!words_.IsAt({"TABLE", "TABLES", "LOCAL", "NO_WRITE_TO_BINLOG"})) {
        statement_.kind = kWrite;
      }
    } else if (words_.IsAt({"INSERT", "REPLACE", "UPDATE", "DELETE", "LOAD", "SELECT", "DO", "CALL",
                            "WITH", "("})) {
      ReadWrite();
    }
    return statement_;
  }

 private:
  using enum LoggedStatement::Kind;

  void Set(LoggedStatement::Kind kind, TableName table) {
    statement_.kind = kind;
    statement_.tables.push_back(std::move(table));
  }

  TableName TakeTable() {
    if (words_.Accept({"IF"})) {
      words_.SkipPast({"EXISTS"});
    }
    words_.Accept({"."});  // MariaDB takes .name for name
    std::string first = words_.Take();
    if (words_.Accept({"."})) {
      return {std::move(first), words_.Take()};
    }
    return {std::string(query_.database), std::move(first)};
  }

  void ReadAlter() {
    words_.Accept({"ONLINE"});
    const bool ignores = words_.Accept({"IGNORE"});
    words_.Accept({"ONLINE"});
    if (!words_.Accept({"TABLE"})) {
      return;
    }
    Set(kDefinition, TakeTable());
    while (!words_.AtEnd()) {
      ReadAlteration();
    }
    if (ignores && (statement_.kind == kDefinition || statement_.kind == kRemoval)) {
      statement_.kind = kThinning;
    }
  }

  void ReadAlteration() {
    if (words_.Accept({"TRUNCATE", "DROP"})) {
      ReadEmptiedPartitions();
    } else if (words_.Accept({"EXCHANGE", "CONVERT", "IMPORT", "DISCARD"})) {
      statement_.converts_values |= words_.IsAt({"TO"});
      ReadSwap();
    } else if (words_.Accept({"MODIFY", "CHANGE"})) {
      statement_.converts_values = true;
    } else if (!words_.Accept({"RENAME"})) {
      words_.Skip();
    } else if (!words_.IsAt({"COLUMN", "INDEX", "KEY"})) {
      words_.Accept({"TO", "AS", "="});
      statement_.kind = kRemoval;
      statement_.arrivals.push_back(TakeTable());
    }
  }

  void ReadEmptiedPartitions() {
    if (!words_.Accept({"PARTITION"})) {
      return;
    }
    statement_.kind = kTruncate;
    if (words_.Accept({"ALL"})) {
      return;
    }
    do {
      statement_.partitions.push_back(TakeTable().name);
    } while (words_.Accept({","}));
  }

  void ReadSwap() {
    if (words_.IsAt({"PARTITION", "TABLE", "TABLESPACE"})) {
      statement_.kind = kSwap;
      if (words_.SkipPast({"TABLE"})) {
        Set(kSwap, TakeTable());
      }
    }
  }

  // Logged as rows, CREATE TABLE ... SELECT is rewritten without its query.
  void ReadCreate() {
    const bool replaces = words_.Accept({"OR"}) && words_.Accept({"REPLACE"});
    const bool is_temporary = words_.Accept({"TEMPORARY"});
    if ((replaces && ReadWipe()) || !words_.Accept({"TABLE"})) {
      return;
    }
    TableName table = TakeTable();
    if (SkipToQuery()) {
      Set(kWrite, std::move(table));
      statement_.makes_temporary = is_temporary;
      ReadCallsAndReads();
      return;
    }
    if (is_temporary) {
      return;
    }
    statement_.arrivals.push_back(table);
    if (replaces) {
      Set(kRemoval, std::move(table));
    }
  }

  // Returns false if there is none. A partition has VALUES too, and any word may follow a dot.
  bool SkipToQuery() {
    while (!words_.AtEnd() && !words_.IsAt({"SELECT", "TABLE"})) {
      if (words_.Accept({"VALUES"})) {
        if (words_.IsAt({"ROW", "("})) {
          return true;
        }
      } else {
        words_.Accept({"."});
        words_.Skip();
      }
    }
    return !words_.AtEnd();
  }

  bool ReadWipe() {
    if (!words_.Accept({"DATABASE", "SCHEMA"})) {
      return false;
    }
    Set(kWipe, {TakeTable().name, ""});
    return true;
  }

  void ReadRemoval(bool renames) {
    if (ReadWipe() || !words_.Accept({"TABLE", "TABLES"})) {
      return;
    }
    do {
      Set(kRemoval, TakeTable());
      if (renames && words_.SkipPast({"TO"})) {
        statement_.arrivals.push_back(TakeTable());
      }
    } while (words_.SkipPast({","}));
  }

  void ReadWrite() {
    statement_.kind = kWrite;
    if (words_.Accept({"LOAD"})) {
      words_.SkipPast({"TABLE"});
      Set(kWrite, TakeTable());
    } else if (words_.Accept({"INSERT", "REPLACE"})) {
      SkipModifiers();
      words_.Accept({"INTO"});
      Set(kWrite, TakeTable());
    } else if (words_.Accept({"UPDATE", "DELETE"})) {
      SkipModifiers();
      words_.Accept({"FROM"});
      TableName table = TakeTable();
      // Anything else may bring in more tables.
      if (words_.AtEnd() || words_.IsAt({"SET", "WHERE", "ORDER", "LIMIT"})) {
        Set(kWrite, std::move(table));
      }
    }
    ReadCallsAndReads();
  }

  // What stands between one pair of brackets.
  struct Level {
    // If not, a FROM belongs to a function such as TRIM.
    bool is_query = false;
    bool lists_tables = false;
  };

  void ReadCallsAndReads() {
    std::vector<Level> levels(1);
    bool table_is_next = false;
    std::string_view previous;
    while (!words_.AtEnd()) {
      const std::string_view word = words_.Raw();
      const bool is_table = std::exchange(table_is_next, false);
      if (words_.IsAt({"("})) {
        levels.push_back({.is_query = is_table, .lists_tables = is_table});
        table_is_next = is_table;
      } else if (words_.IsAt({")"}) && levels.size() > 1) {
        levels.pop_back();
      } else if (is_table && !words_.IsAt({"SELECT", "DUAL", "LATERAL"})) {
        statement_.reads.insert(TakeTable());
        previous = word;
        continue;
      } else if (previous != "." && previous != "@" && !EqualsIgnoreCase(previous, "FOR")) {
        table_is_next = FollowClause(levels.back());
      }
      words_.Skip();
      const bool is_name = IsInWord(word.front()) || word.front() == '`' || word.front() == '"';
      if (is_name && words_.IsAt({"("}) && !EqualsIgnoreCase(previous, "AS")) {
        statement_.calls.insert((previous == "." ? "." : "") + LowerCase(word));
      }
      previous = word;
    }
  }

  // Returns whether a table follows the next word.
  bool FollowClause(Level& level) {
    if (words_.IsAt({"SELECT", "WHERE", "GROUP", "HAVING", "ORDER", "LIMIT", "UPDATE"})) {
      level = {.is_query = level.is_query || words_.IsAt({"SELECT"})};
    } else if (level.is_query && words_.IsAt({"FROM"})) {
      level.lists_tables = true;
      return true;
    }
    return words_.IsAt({"TABLE"}) ||
           (level.lists_tables && words_.IsAt({",", "JOIN", "STRAIGHT_JOIN"}));
  }

  void SkipModifiers() {
    while (words_.IsAt({"LOW_PRIORITY", "HIGH_PRIORITY", "DELAYED", "QUICK", "IGNORE"})) {
      words_.Skip();
    }
  }

  const Query& query_;
  Words words_;
  LoggedStatement statement_;
};

}  // namespace

LoggedStatement Classify(const Query& query) {
  return Classifier(query).Run();
}

}  // namespace trailgate::mysql::binlog
