#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "connectors/sqlite/database.h"

namespace trailgate::sqlite {

struct StoredTrigger {
  std::string name;
  std::string table;
  std::string sql;
  // Rises with the time of creation. SQLite fires the newest trigger first.
  std::int64_t rank = 0;
};

// The triggers of a file, and what they and its foreign keys can set off.
class SideEffects {
 public:
  explicit SideEffects(const Database& database);

  // Null if there is none of that name.
  [[nodiscard]] const StoredTrigger* FindTrigger(const std::string& name) const;

  // What the application's AFTER triggers on `table` that are newer than `rank` can do to ours.
  enum class Overtaking : std::uint8_t {
    kNone,
    kHarmless,
    kHarmful,  // change the row again, or end the statement, before its change has been logged
  };
  [[nodiscard]] Overtaking OvertakingOf(const std::string& table, std::int64_t rank) const;

  // The ways in which a change of a table can lead to others of it, before our AFTER trigger.
  struct Returns {
    // By an ON UPDATE action.
    bool cascades_back = false;
    // By a BEFORE trigger, with a statement that leaves its rivals in place.
    bool upserts_back = false;
  };
  [[nodiscard]] Returns ReturnsTo(const std::string& table) const;

 private:
  // Tables are named in lower case.
  using Names = std::set<std::string>;

  struct AfterTrigger {
    std::int64_t rank = 0;
    Names writes;
    bool cuts_short = false;
  };

  void NoteApplicationTrigger(const StoredTrigger& trigger);
  [[nodiscard]] bool Reaches(Names from, const std::string& table) const;

  std::map<std::string, StoredTrigger> triggers_;
  std::map<std::string, std::vector<AfterTrigger>> after_triggers_;
  std::map<std::string, Names> writes_;
  std::map<std::string, Names> updated_children_;
  std::map<std::string, Names> written_before_;
  // By a trigger that has an upsert or an OR IGNORE.
  Names upserted_;
};

}  // namespace trailgate::sqlite
