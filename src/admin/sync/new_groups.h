#pragma once

#include <string>

#include "copy/feed.h"

// An Extract and the Replicat that reads its trail, with parameter files written for them.
namespace trailgate {

struct NewGroup {
  // In upper case. It is also the alias under which a password is stored.
  std::string name;
  // Its password, if it has one, goes to the credential store.
  DatabaseAddress database;
  // What follows the login and the trail in its file: TABLE or MAP statements, and their toggles.
  std::string statements;
};

struct NewGroups {
  NewGroup extract;
  NewGroup replicat;
  // As after DESC.
  std::string description;
};

// The feed as AddGroups() would leave it: a group or a parameter file that exists counts as it is.
// A new Extract gets the first trail that is free. Changes nothing.
[[nodiscard]] Feed ForeseeFeed(const NewGroups& groups);

// Stores the passwords, writes the files that are missing, has the source log the Extract's tables,
// and adds the groups that are missing, from the source's present position. Starts nothing. After
// an interruption the same call finishes the job.
Feed AddGroups(const NewGroups& groups, Log& log);

// The Extract's tables, with whole rows wherever its file needs them.
[[nodiscard]] TableSelection TablesToLog(const GroupSettings& extract);

}  // namespace trailgate
