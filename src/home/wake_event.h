#pragma once

#include <sys/eventfd.h>

#include "base/error.h"
#include "base/file.h"

namespace trailgate {

// Lets one thread end another's wait for a descriptor.
class WakeEvent {
 public:
  WakeEvent() : event_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
    if (event_.Get() < 0) {
      throw SystemError("create", "an event");
    }
  }

  // Readable from Set() until Clear().
  [[nodiscard]] int Fd() const { return event_.Get(); }

  void Set() const { eventfd_write(event_.Get(), 1); }
  void Clear() const {
    eventfd_t count = 0;
    eventfd_read(event_.Get(), &count);
  }

 private:
  Descriptor event_;
};

}  // namespace trailgate
