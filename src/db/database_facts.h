#pragma once

#include <string>

namespace trailgate {

// What a connection knows of its own login. A part that the engine does not have is empty.
struct DatabaseFacts {
  std::string name;
  std::string version;
  std::string user;
  std::string server;
  // Tells this database from all others, copies of it included, so a failover changes it. Only a
  // Target and a CaptureSetup give it.
  std::string site;
};

}  // namespace trailgate
