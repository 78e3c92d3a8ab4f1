#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

// Authenticated encryption, AES-256-GCM.
namespace trailgate {

inline constexpr std::size_t kKeyBytes = 32;
// A nonce before the text, and a tag after it.
inline constexpr std::size_t kSealBytes = 12 + 16;

[[nodiscard]] std::string RandomBytes(std::size_t count);

// A key of kKeyBytes for one purpose, from a secret of any length.
[[nodiscard]] std::string DeriveKey(std::string_view secret, std::string_view purpose);

// Only the same `context` opens the result.
[[nodiscard]] std::string Seal(std::string_view key, std::string_view context,
                               std::string_view plain);

// Empty if the key or the context is another, or a byte has changed.
[[nodiscard]] std::optional<std::string> Unseal(std::string_view key, std::string_view context,
                                                std::string_view sealed);

}  // namespace trailgate
