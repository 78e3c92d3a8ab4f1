#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"

// The home's secret keys: named ones from the file ENCKEYS, the master key, and its local key. No
// key is ever replaced, since what it encrypted would be lost.
namespace trailgate {

inline constexpr std::string_view kCredentialFolder = "dircrd";
inline constexpr std::string_view kWalletFolder = "dirwlt";

// 32 bytes, derived from the key of that name; from the master key if `name` is empty. Throws
// kNotFound, with the command that makes or copies the key.
[[nodiscard]] std::string LoadKey(std::string_view name);

// Makes a random key of that name, or the master key. Throws kInUse if there is one.
void AddKey(std::string_view name);

// Those in ENCKEYS, in its order.
[[nodiscard]] std::vector<std::string> ListKeyNames();

// For what never leaves this home: the credential store, and ENCRYPTKEY DEFAULT.
[[nodiscard]] std::string LoadLocalKey();
void AddLocalKeyIfAbsent();

// Equal for equal keys, and safe to show.
[[nodiscard]] std::string KeyFingerprint(std::string_view key);

// Waits until nobody else is changing a key, a peer or the credential store. Throws kStopped.
[[nodiscard]] File LockSecrets();

}  // namespace trailgate
