#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "base/log.h"
#include "db/target.h"
#include "model/ddl.h"

namespace trailgate {

// Carries out schema changes on a Target's own connection.
class SchemaWriter {
 public:
  // Which of a Replicat's schema changes this is. They come in rising order.
  struct Place {
    Csn csn = 0;
    // Of the record in its transaction.
    std::uint64_t ordinal = 0;
    // Among those that the record has led to.
    std::uint32_t step = 0;

    auto operator<=>(const Place&) const = default;
  };

  struct Job {
    // With the target's names for all tables and columns. A table in `others` that has no copy here
    // has an empty name, and what points at it is left out.
    const Ddl& ddl;
    CheckpointKey key;
    Place place;
    // Empty the table first, firing no trigger or cascade: it is to be loaded again.
    bool empties = false;
    // Sees each SQL statement before it runs, and may change it.
    std::function<void(std::string& sql)> edit;
    // Hears of what is left out.
    Log& log;
    // The source's name for the table, where that is another. Indexes are named with its help.
    TableName source;
  };

  virtual ~SchemaWriter() = default;

  // Whether Apply() commits. If so, call it with nothing uncommitted. It then carries out each
  // place exactly once, however often it is given after a crash. If not, it is part of the open
  // transaction, which it begins if need be.
  [[nodiscard]] virtual bool Commits() const = 0;

  // Whether Apply() would follow its `native` form.
  [[nodiscard]] virtual bool Speaks(const Ddl& ddl) const = 0;

  // After a refusal the transaction goes on. What cannot be translated is refused with SQLSTATE
  // 0A000. Statements that were prepared for shapes are forgotten.
  [[nodiscard]] virtual std::optional<Refusal> Apply(const Job& job) = 0;

  // The statements that Apply() would run now.
  [[nodiscard]] virtual std::vector<std::string> Render(const Job& job) = 0;
};

}  // namespace trailgate
