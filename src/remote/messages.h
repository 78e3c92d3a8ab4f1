#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"
#include "model/load_output.h"
#include "trail/trail_store.h"

// The bodies of frames. Each decoder throws kDamaged for a malformed one.
namespace trailgate::remote {

struct OpenMessage {
  std::string trail;
  std::string group;
  // Differs between a home and a copy of it, which have the same key and the same groups, and
  // between two outputs of one group.
  std::string instance;
  std::chrono::seconds timeout{0};
  // Only in kOpenLoad.
  std::optional<LoadOutput> load;
};

[[nodiscard]] std::string EncodeOpen(const OpenMessage& open);
[[nodiscard]] OpenMessage DecodeOpen(std::string_view body, bool is_load = false);

[[nodiscard]] std::string EncodeOpened(const std::optional<StoredEnd>& end);
[[nodiscard]] std::optional<StoredEnd> DecodeOpened(std::string_view body);

// A failure that waiting can cure, such as a full disk, arrives as kUnavailable.
[[nodiscard]] std::string EncodeFailure(const Error& error);
[[nodiscard]] Error DecodeFailure(std::string_view body);

}  // namespace trailgate::remote
