#include "home/credential_store.h"

#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/cipher.h"
#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "home/keys.h"
#include "home/state_file.h"

namespace trailgate {
namespace {

constexpr const char* kStoreFile = "dircrd/credentials";
constexpr std::string_view kStorePurpose = "credential store 1";
constexpr const char* kStoreRemedy =
    "restore dircrd/ from a backup, or run DELETE CREDENTIALSTORE and add the users again";
constexpr std::size_t kFieldsOfCredential = 4;

void RequireStore() {
  if (!HasCredentialStore()) {
    throw Error(ErrorCode::kNotFound, "this home has no credential store",
                "run ALTER CREDENTIALSTORE ADD USER name PASSWORD password ALIAS alias");
  }
}

std::string StoreKey() {
  return DeriveKey(LoadLocalKey(), kStorePurpose);
}

void WriteCredentials(const std::vector<Credential>& credentials) {
  std::string plain;
  for (const Credential& entry : credentials) {
    for (const std::string& field : {entry.domain, entry.alias, entry.user, entry.password}) {
      if (field.find('\0') != std::string::npos) {
        throw Error(ErrorCode::kInvalidInput, "a login cannot hold a NUL character", "remove it");
      }
      plain += field;
      plain += '\0';
    }
  }
  WriteStateFile(kStoreFile, {{"sealed", ToHex(Seal(StoreKey(), kStorePurpose, plain))}});
}

}  // namespace

bool Credential::IsCalled(std::string_view wanted_domain, std::string_view wanted_alias) const {
  return EqualsIgnoreCase(domain, wanted_domain) && EqualsIgnoreCase(alias, wanted_alias);
}

bool HasCredentialStore() {
  return PathExists(kStoreFile);
}

std::vector<Credential> ReadCredentials() {
  RequireStore();
  const nlohmann::json sealed = ReadStateFile(kStoreFile, kStoreRemedy)["sealed"];
  const std::optional<std::string> plain =
      sealed.is_string() ? Unseal(StoreKey(), kStorePurpose, FromHex(sealed.get<std::string>()))
                         : std::nullopt;
  if (!plain) {
    throw Error(ErrorCode::kDamaged,
                fmt::format("{} was not written with this home's key, or was altered", kStoreFile),
                kStoreRemedy);
  }
  const std::vector<std::string> fields = absl::StrSplit(*plain, '\0');
  std::vector<Credential> credentials;
  credentials.reserve(fields.size() / kFieldsOfCredential);
  for (std::size_t at = 0; at + kFieldsOfCredential < fields.size(); at += kFieldsOfCredential) {
    credentials.push_back({fields[at], fields[at + 1], fields[at + 2], fields[at + 3]});
  }
  return credentials;
}

void ChangeCredentials(const std::function<void(std::vector<Credential>&)>& change) {
  // A new key could not open a store whose key has been lost, and would hide that it is.
  if (!HasCredentialStore()) {
    AddLocalKeyIfAbsent();
  }
  const File lock = LockSecrets();
  std::vector<Credential> credentials;
  if (HasCredentialStore()) {
    credentials = ReadCredentials();
  }
  change(credentials);
  WriteCredentials(credentials);
}

void DeleteCredentialStore() {
  const File lock = LockSecrets();
  RequireStore();
  RemoveFile(kStoreFile);
  SyncFolder(kCredentialFolder);
}

}  // namespace trailgate
