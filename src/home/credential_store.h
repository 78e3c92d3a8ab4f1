#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

// Logins by alias, encrypted with the home's local key. docs/secrets.md has the format.
namespace trailgate {

inline constexpr std::string_view kDefaultDomain = "OracleGoldenGate";

struct Credential {
  std::string domain;
  std::string alias;
  // name[@database], as after USERID.
  std::string user;
  std::string password;

  // In any letter case.
  [[nodiscard]] bool IsCalled(std::string_view wanted_domain, std::string_view wanted_alias) const;
};

[[nodiscard]] bool HasCredentialStore();

// Throws kNotFound if there is no store.
[[nodiscard]] std::vector<Credential> ReadCredentials();

// Creates the store if need be. No other change runs meanwhile, and if `change` throws, the store
// stays as it was.
void ChangeCredentials(const std::function<void(std::vector<Credential>&)>& change);

// Keeps the local key, which also opens encrypted passwords. Throws kNotFound if there is no store.
void DeleteCredentialStore();

}  // namespace trailgate
