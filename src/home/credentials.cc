#include "home/credentials.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/cipher.h"
#include "base/text.h"
#include "home/credential_store.h"
#include "home/keys.h"
#include "params/login.h"

namespace trailgate {
namespace {

constexpr std::string_view kPasswordFormat = "TG1";
constexpr std::string_view kPasswordPurpose = "password 1";
// Passwords are padded with NULs, so that the text does not give their length away.
constexpr std::size_t kPasswordBlockBytes = 32;

std::string PasswordKey(std::string_view name) {
  return DeriveKey(EqualsIgnoreCase(name, kDefaultKey) ? LoadLocalKey() : LoadKey(name),
                   kPasswordPurpose);
}

std::string DecryptPassword(const std::string& encrypted, std::string_view key_name) {
  const std::string text = UpperCase(encrypted);
  const std::string remedy =
      fmt::format("replace it with the result of ENCRYPT PASSWORD ... ENCRYPTKEY {}", key_name);
  if (!text.starts_with(kPasswordFormat)) {
    throw Error(ErrorCode::kInvalidInput, "this password was not encrypted by Trailgate", remedy);
  }
  const std::string digits = text.substr(kPasswordFormat.size());
  const std::optional<std::string> padded =
      std::ranges::all_of(digits, absl::ascii_isxdigit) && digits.size() % 2 == 0
          ? Unseal(PasswordKey(key_name), kPasswordPurpose, FromHex(digits))
          : std::nullopt;
  if (!padded) {
    throw Error(
        ErrorCode::kInvalidInput,
        fmt::format("this password was not encrypted with this home's key {}, or was altered",
                    key_name),
        remedy);
  }
  return padded->substr(0, padded->find('\0'));
}

Credential RequireCredential(const DatabaseAddress& address) {
  const std::string_view domain =
      address.alias_domain.empty() ? kDefaultDomain : address.alias_domain;
  for (const Credential& credential : ReadCredentials()) {
    if (credential.IsCalled(domain, address.alias)) {
      return credential;
    }
  }
  throw Error(
      ErrorCode::kNotFound,
      fmt::format("the credential store has no alias {} in domain {}", address.alias, domain),
      "add it with ALTER CREDENTIALSTORE ADD USER; INFO CREDENTIALSTORE lists the aliases");
}

DatabaseAddress Completed(DatabaseAddress address, const Variables& variables) {
  const Location where = address.where;
  try {
    if (!address.password_key.empty()) {
      address.password = DecryptPassword(address.password, std::exchange(address.password_key, ""));
    }
    if (!address.alias.empty()) {
      const Credential credential = RequireCredential(address);
      address = WithStoredUser(address, credential.user, variables);
      address.password = address.password.empty() ? credential.password : address.password;
    }
  } catch (const Error& error) {
    throw error.AtIfUnplaced(where);
  }
  return address;
}

}  // namespace

DatabaseAddress WithCredentials(DatabaseAddress address) {
  return Completed(std::move(address), Variables());
}

GroupSettings WithCredentials(GroupSettings settings) {
  Variables variables;
  for (const auto& [name, value] : settings.environment) {
    variables.Set(name, value);
  }
  try {
    settings.database = Completed(settings.database, variables);
  } catch (const Error& error) {
    if (settings.kind != GroupKind::kExtract || error.Code() != ErrorCode::kNotFound) {
      throw;
    }
    settings.database = {};
    settings.no_database = error;
  }
  return settings;
}

std::string EncryptPassword(std::string_view password, std::string_view key_name) {
  if (EqualsIgnoreCase(key_name, kDefaultKey)) {
    AddLocalKeyIfAbsent();
  }
  std::string padded(password);
  padded.resize(((password.size() / kPasswordBlockBytes) + 1) * kPasswordBlockBytes);
  return std::string(kPasswordFormat) +
         UpperCase(ToHex(Seal(PasswordKey(key_name), kPasswordPurpose, padded)));
}

}  // namespace trailgate
