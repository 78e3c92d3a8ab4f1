#include "remote/throttled_log.h"

#include "base/error.h"

namespace trailgate::remote {

void ThrottledLog::Pass(void (Log::*write)(std::string_view), std::string_view message) {
  const std::scoped_lock lock(mutex_);
  if (minute_.Passed()) {
    minute_ = Deadline(std::chrono::minutes(1));
    written_ = 0;
  }
  if (written_ == lines_a_minute_) {
    return;
  }
  try {
    (log_.*write)(message);
    if (++written_ == lines_a_minute_) {
      log_.Warning("Further messages of this kind are left out for up to a minute.");
    }
  } catch (const Error&) {
    written_ = lines_a_minute_;
  }
}

}  // namespace trailgate::remote
