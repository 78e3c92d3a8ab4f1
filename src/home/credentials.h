#pragma once

#include <string>
#include <string_view>

#include "db/address.h"
#include "params/settings.h"

namespace trailgate {

// Fills in what USERIDALIAS stands for, and decrypts an encrypted password. Every address passes
// through here before it is opened or compared; one that needs neither comes back as it is.
[[nodiscard]] DatabaseAddress WithCredentials(DatabaseAddress address);

// The same for a group's database, under its SETENV. A pump may never need its login, so what an
// Extract's home lacks is left for RequireDatabase() to throw.
[[nodiscard]] GroupSettings WithCredentials(GroupSettings settings);

// Text for PASSWORD ... ENCRYPTKEY. The key DEFAULT is the home's local one, made on first use.
[[nodiscard]] std::string EncryptPassword(std::string_view password, std::string_view key_name);

}  // namespace trailgate
