#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "copy/feed.h"
#include "db/database_facts.h"

namespace trailgate {

// Gives each group of a feed a statement for the tables that it does not take yet.
class FeedEditor {
 public:
  // Changes `feed`, which must outlive it, but no file yet. Without `target`, tables keep their
  // names.
  FeedEditor(Feed& feed, const Definitions& tables, const DatabaseFacts& source,
             const std::optional<TablePattern>& target);

  // Writes the files, and has the running groups read them.
  void Apply(Log& log) const;

 private:
  struct Edit {
    std::string original;
    std::string text;
    std::vector<std::string> statements;
  };

  void Extend(Stage& stage, const Definitions& read, const std::optional<TablePattern>& target);
  void Apply(const Stage& stage, Log& log) const;

  Feed& feed_;
  std::map<std::string, Edit> edits_;
};

}  // namespace trailgate
