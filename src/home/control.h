#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "base/file.h"

// Each running group listens on dirpcs/<GROUP>.sock, which only the home's owner can reach.
// So does Manager. A connection carries one request and one reply.
namespace trailgate {

class ControlRequest {
 public:
  ControlRequest(Descriptor client, std::string text);

  [[nodiscard]] const std::string& Text() const { return text_; }

  // Never waits, however long the text. A client that has gone away is ignored.
  void Reply(std::string_view text) const;

  // Whether the client has stopped waiting.
  [[nodiscard]] bool Abandoned() const;

 private:
  Descriptor client_;
  std::string text_;
};

class ControlServer {
 public:
  // The caller holds the group's lock.
  explicit ControlServer(std::string_view group_name);

  // The requests that have arrived since the last call.
  [[nodiscard]] std::vector<ControlRequest> Poll();

  // Returns early when a request may have arrived, or `interrupt` is readable. A stop does not.
  void Wait(int interrupt, Milliseconds timeout) const;

 private:
  Descriptor listener_;
  std::vector<Descriptor> silent_clients_;
};

class ControlCall {
 public:
  // Empty if the group is not running.
  [[nodiscard]] static std::optional<ControlCall> Send(std::string_view group_name,
                                                       std::string_view request);

  // Empty while the group has not answered; an empty text if it ended without answering.
  [[nodiscard]] std::optional<std::string> PollReply();

  // The same, after waiting for the answer. Throws kStopped.
  [[nodiscard]] std::optional<std::string> AwaitReply(Milliseconds timeout);

  // The kernel's word on who listens; 0 if that process is not visible from here.
  [[nodiscard]] pid_t Listener() const;

 private:
  explicit ControlCall(Descriptor server);

  Descriptor server_;
};

}  // namespace trailgate
