#pragma once

#include <functional>

#include "base/clock.h"

// The client library blocks, but lets us do its waiting for it.
namespace trailgate::mysql {

// Says how the library's calls on this thread wait, for as long as it lives. A wait that gives up
// makes the call fail as if the link had been lost.
class Waiting {
 public:
  struct Rules {
    Milliseconds patience;
    // Asked each time that patience runs out. Without it, the wait gives up.
    std::function<bool()> is_worth_more;
    bool obeys_stop = true;
    // Over TLS, the library asks for input even when it is room that it lacks. This tells.
    std::function<bool()> lacks_room;
  };

  explicit Waiting(Rules rules);
  Waiting(const Waiting&) = delete;
  Waiting& operator=(const Waiting&) = delete;
  ~Waiting();

  [[nodiscard]] bool RanOutOfPatience() const { return ran_out_; }

  // For MARIADB_OPT_IO_WAIT. Returns 1 once `fd` is ready.
  static int Wait(int fd, char for_input, int library_timeout) noexcept;

 private:
  [[nodiscard]] bool WaitOnce(int fd, bool for_input) const;

  Rules rules_;
  Waiting* outer_;
  bool ran_out_ = false;
};

}  // namespace trailgate::mysql
