#include "base/error.h"

#include <fmt/core.h>

#include <cerrno>
#include <system_error>
#include <utility>

namespace trailgate {
namespace {

ErrorCode CodeFor(int error_number) {
  if (error_number == ENOSPC || error_number == EDQUOT) {
    return ErrorCode::kNoSpace;
  }
  return error_number == ENOENT ? ErrorCode::kNotFound : ErrorCode::kIo;
}

std::string RemedyFor(int error_number) {
  switch (error_number) {
    case ENOSPC:
    case EDQUOT:
      return "free some disk space";
    case EFBIG:
      return "free some disk space, then try again";
    case EACCES:
    case EPERM:
    case EROFS:
      return "run as the user that owns the home folder, or correct its permissions";
    case ENOENT:
    case ENOTDIR:
    case EISDIR:
      return "check the path; a relative one starts at the home folder";
    default:
      return "check the disk and the system log, then try again";
  }
}

}  // namespace

Error::Error(ErrorCode code, std::string cause, std::string remedy, Location where)
    : code_(code), cause_(std::move(cause)), remedy_(std::move(remedy)), where_(std::move(where)) {
  if (!where_.file.empty()) {
    text_ = ToString(where_) + ": ";
  }
  text_ += "error: " + cause_;
  if (where_.expansion) {
    text_ += "\n  " + *where_.expansion;
  }
  if (!remedy_.empty()) {
    text_ += "\n  remedy: " + remedy_;
  }
}

std::string ToString(const Location& where) {
  if (where.line == 0) {
    return where.file;
  }
  if (where.column == 0) {
    return fmt::format("{}:{}", where.file, where.line);
  }
  return fmt::format("{}:{}:{}", where.file, where.line, where.column);
}

Error Error::At(Location where) const {
  return {code_, cause_, remedy_, std::move(where)};
}

Error Error::AtIfUnplaced(Location where) const {
  return where_.file.empty() ? At(std::move(where)) : *this;
}

Error SystemError(std::string_view action, std::string_view object) {
  const int error_number = errno;
  const std::string reason = std::generic_category().message(error_number);
  return {CodeFor(error_number), fmt::format("cannot {} {}: {}", action, object, reason),
          RemedyFor(error_number)};
}

}  // namespace trailgate
