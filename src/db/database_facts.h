#pragma once

#include <string>

namespace trailgate {

// What a connection knows of its own login. A part that the engine does not have is empty.
struct DatabaseFacts {
  std::string name;
  std::string version;
  std::string user;
  std::string server;
  // Tells this database from all others, copies of it included, so a failover changes it. See
  // model/journey.h. A SqlSession does not give it.
  std::string site;
  // The site is a server, and each of its schemas counts as a database.
  bool schemas_are_databases = false;
};

}  // namespace trailgate
