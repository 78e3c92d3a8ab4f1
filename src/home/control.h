#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"

// Each running group listens on dirpcs/<GROUP>.sock, which only the home's owner can reach.
// A connection carries one request line and one reply line. Nothing here blocks.
namespace trailgate {

class ControlRequest {
 public:
  ControlRequest(Descriptor client, std::string text);

  [[nodiscard]] const std::string& Text() const { return text_; }

  // A client that has gone away is ignored.
  void Reply(std::string_view text) const;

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

 private:
  explicit ControlCall(Descriptor server);

  Descriptor server_;
};

}  // namespace trailgate
