#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <string>
#include <string_view>

namespace trailgate {

// A place in text that a user wrote. Lines and columns count from 1; 0 means unknown.
struct Location {
  std::string file;
  int line = 0;
  int column = 0;
  // For text that came out of a macro: "in macro #m, called at ...". Otherwise null.
  std::shared_ptr<const std::string> expansion;
};

enum class ErrorCode : std::uint8_t {
  kInvalidInput,      // a parameter, command or argument is wrong
  kNotSupported,      // well formed, but Trailgate cannot do it
  kNotFound,          // a group, file, table or column does not exist
  kInUse,             // it exists already, or another process holds it
  kPermissionDenied,  // the remedy names the missing grant
  kLoginRefused,      // the server answered, and said no
  kUnavailable,       // a lost connection, a deadlock, a busy server: trying again can help
  kDatabase,          // any other refusal by a database
  kRowRefused,        // the target cannot take a row
  kFenced,            // another process has moved our checkpoint
  kGap,               // changes are missing between our position and what is on offer
  kDamaged,           // stored or received bytes are not what was written
  kIo,                // a system call failed
  kStopped,           // a wait was cut short because the process was asked to stop
  kNoSpace,           // a disk or a quota is full: waiting can help
};

// Every failure that is shown to a user. Its reader is an operator without the source code.
class Error : public std::exception {
 public:
  Error(ErrorCode code, std::string cause, std::string remedy = {}, Location where = {});

  [[nodiscard]] ErrorCode Code() const { return code_; }
  [[nodiscard]] const std::string& Cause() const { return cause_; }
  [[nodiscard]] const std::string& Remedy() const { return remedy_; }
  [[nodiscard]] const Location& Where() const { return where_; }
  // The same error at another place.
  [[nodiscard]] Error At(Location where) const;
  // The same, unless it names a file already.
  [[nodiscard]] Error AtIfUnplaced(Location where) const;
  // A lost connection or a stop, which says nothing about the work that it has cut short.
  [[nodiscard]] bool IsInterruption() const {
    return code_ == ErrorCode::kUnavailable || code_ == ErrorCode::kStopped;
  }

  // "file:line:column: error: cause", then any macro call and "  remedy: ..." on lines of their
  // own.
  [[nodiscard]] const char* what() const noexcept override { return text_.c_str(); }

 private:
  ErrorCode code_;
  std::string cause_;
  std::string remedy_;
  Location where_;
  std::string text_;
};

// "file:line:column", without the parts that are unknown.
[[nodiscard]] std::string ToString(const Location& where);

// Describes `errno` as "cannot <action> <object>: <reason>".
[[nodiscard]] Error SystemError(std::string_view action, std::string_view object);

}  // namespace trailgate
