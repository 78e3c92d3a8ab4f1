#include "home/keys.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/cipher.h"
#include "base/error.h"
#include "base/stop.h"
#include "base/text.h"
#include "home/keys_file.h"
#include "home/state_file.h"

namespace trailgate {
namespace {

constexpr std::string_view kMasterKeyFile = "dirwlt/master.key";
constexpr std::string_view kLocalKeyFile = "dircrd/local.key";
constexpr std::size_t kLeastSecretBytes = 16;

std::string KeyFromSecret(std::string_view secret) {
  return DeriveKey(secret, "trailgate key");
}

void WriteRandomKey(std::string_view path) {
  WriteStateFile(path, {{"key", ToHex(RandomBytes(kKeyBytes))}});
}

std::string ReadKey(std::string_view path) {
  const nlohmann::json state =
      ReadStateFile(path, "restore it from a backup; nothing else opens what it encrypted");
  if (!state.contains("key") || !state.at("key").is_string()) {
    throw Error(ErrorCode::kDamaged, fmt::format("{} holds no key", path), "restore it");
  }
  return KeyFromSecret(FromHex(state.at("key").get<std::string>()));
}

std::string LoadNamedKey(std::string_view name) {
  const std::optional<NamedKey> key = FindNamedKey(name);
  if (!key) {
    throw Error(ErrorCode::kNotFound, fmt::format("{} has no key {}", kKeysFile, name),
                fmt::format("copy its line from the home that has it, or make a new key with "
                            "ADD ENCKEY {}",
                            name));
  }
  if (key->secret.size() < kLeastSecretBytes) {
    throw Error(ErrorCode::kInvalidInput, fmt::format("key {} is too short to be safe", name),
                "give it at least 32 hexadecimal digits, or make another with ADD ENCKEY",
                key->where);
  }
  return KeyFromSecret(key->secret);
}

}  // namespace

std::string LoadKey(std::string_view name) {
  if (!name.empty()) {
    return LoadNamedKey(name);
  }
  if (!PathExists(kMasterKeyFile)) {
    throw Error(ErrorCode::kNotFound, "this home has no master key",
                fmt::format("copy {} from the home that has it, or make a new key with "
                            "ADD MASTERKEY",
                            kMasterKeyFile));
  }
  return ReadKey(kMasterKeyFile);
}

void AddKey(std::string_view name) {
  const File lock = LockSecrets();
  if (name.empty() ? PathExists(kMasterKeyFile) : FindNamedKey(name).has_value()) {
    throw Error(
        ErrorCode::kInUse,
        name.empty() ? "this home has a master key already"
                     : fmt::format("{} has a key {} already", kKeysFile, name),
        "keep it, since it opens what it encrypted; ADD ENCKEY makes a key of another name");
  }
  if (name.empty()) {
    WriteRandomKey(kMasterKeyFile);
  } else {
    AppendNamedKey(name, RandomBytes(kKeyBytes));
  }
}

std::vector<std::string> ListKeyNames() {
  const std::vector<NamedKey> keys = ReadNamedKeys();
  std::vector<std::string> names(keys.size());
  std::ranges::transform(keys, names.begin(), &NamedKey::name);
  return names;
}

std::string LoadLocalKey() {
  if (!PathExists(kLocalKeyFile)) {
    throw Error(ErrorCode::kNotFound,
                fmt::format("there is no {}, which opens this home's passwords", kLocalKeyFile),
                "restore it from a backup, or store or encrypt the passwords again in this home");
  }
  return ReadKey(kLocalKeyFile);
}

void AddLocalKeyIfAbsent() {
  const File lock = LockSecrets();
  if (!PathExists(kLocalKeyFile)) {
    WriteRandomKey(kLocalKeyFile);
  }
}

std::string KeyFingerprint(std::string_view key) {
  return ToHex(DeriveKey(key, "fingerprint").substr(0, 8));
}

File LockSecrets() {
  CreateFolders(kCredentialFolder);
  File folder(kCredentialFolder, O_RDONLY | O_DIRECTORY);
  while (!folder.TryLock()) {
    Sleep(Milliseconds(10));
  }
  return folder;
}

}  // namespace trailgate
