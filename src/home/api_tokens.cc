#include "home/api_tokens.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>
#include <openssl/crypto.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/cipher.h"
#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "home/keys.h"
#include "home/layout.h"
#include "home/state_file.h"

namespace trailgate {
namespace {

constexpr std::string_view kTokenFolder = "dircrd/tokens";
constexpr std::string_view kTokenExtension = ".token";
constexpr std::size_t kLongestTokenName = 64;

bool IsTokenName(std::string_view name) {
  const auto allowed = [](char letter) {
    return absl::ascii_isalnum(letter) || letter == '_' || letter == '-';
  };
  return !name.empty() && name.size() <= kLongestTokenName && std::ranges::all_of(name, allowed);
}

std::filesystem::path TokenPath(std::string_view name) {
  if (!IsTokenName(name)) {
    throw Error(ErrorCode::kInvalidInput, "that cannot be the name of a token",
                fmt::format("use up to {} letters, digits, _ and -", kLongestTokenName));
  }
  return std::filesystem::path(kTokenFolder) / UpperCase(name).append(kTokenExtension);
}

nlohmann::json ReadTokenFile(std::string_view name) {
  return ReadStateFile(TokenPath(name),
                       fmt::format("run DELETE APITOKEN {}, and add it again", name));
}

ApiToken TokenFrom(std::string_view name, const nlohmann::json& state) {
  return {.name = UpperCase(name),
          .role = state.at("admin").get<bool>() ? Role::kAdmin : Role::kReader,
          .created = Timestamp(Timestamp::duration(state.at("created").get<std::int64_t>()))};
}

}  // namespace

std::string_view ToString(Role role) {
  return role == Role::kAdmin ? "admin" : "reader";
}

SecretDigest SecretDigest::Of(std::string_view secret) {
  return SecretDigest(ToHex(DeriveKey("api credential", secret)));
}

bool SecretDigest::operator==(const SecretDigest& other) const {
  return hex_.size() == other.hex_.size() &&
         CRYPTO_memcmp(hex_.data(), other.hex_.data(), hex_.size()) == 0;
}

std::string NewSecret() {
  return ToHex(RandomBytes(kKeyBytes));
}

std::string AddApiToken(std::string_view name, Role role) {
  const std::filesystem::path path = TokenPath(name);
  const File lock = LockSecrets();
  if (PathExists(path)) {
    throw Error(ErrorCode::kInUse, fmt::format("there is a token {} already", UpperCase(name)),
                fmt::format("choose another name, or first run DELETE APITOKEN {}", name));
  }
  std::string token = fmt::format("{}.{}", LowerCase(name), NewSecret());
  WriteStateFile(WithFolder(path), {{"admin", role == Role::kAdmin},
                                    {"digest", SecretDigest::Of(token).Hex()},
                                    {"created", Now().time_since_epoch().count()}});
  return token;
}

void DeleteApiToken(std::string_view name) {
  const std::filesystem::path path = TokenPath(name);
  const File lock = LockSecrets();
  if (!PathExists(path)) {
    throw Error(ErrorCode::kNotFound, fmt::format("there is no token {}", UpperCase(name)),
                "INFO APITOKEN lists the tokens");
  }
  RemoveFile(path);
  SyncFolder(kTokenFolder);
}

std::vector<ApiToken> ListApiTokens() {
  std::vector<ApiToken> tokens;
  for (const std::filesystem::path file : ListFolder(kTokenFolder)) {
    const std::string name = file.stem();
    if (file.extension() == kTokenExtension && IsTokenName(name)) {
      tokens.push_back(TokenFrom(name, ReadTokenFile(name)));
    }
  }
  return tokens;
}

std::optional<ApiToken> RecogniseApiToken(std::string_view text) {
  const std::string_view name = text.substr(0, text.find('.'));
  if (!IsTokenName(name) || !PathExists(TokenPath(name))) {
    return std::nullopt;
  }
  const nlohmann::json state = ReadTokenFile(name);
  const bool genuine =
      SecretDigest(state.at("digest").get<std::string>()) == SecretDigest::Of(text);
  return genuine ? std::optional(TokenFrom(name, state)) : std::nullopt;
}

}  // namespace trailgate
