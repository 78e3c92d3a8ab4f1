#pragma once

#include <string>

namespace trailgate {

// What a connection knows of its own login. A part that the engine does not have is empty.
struct DatabaseFacts {
  std::string name;
  std::string version;
  std::string user;
  std::string server;
};

}  // namespace trailgate
