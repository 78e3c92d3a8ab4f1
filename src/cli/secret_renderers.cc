#include "cli/secret_renderers.h"

#include <array>
#include <nlohmann/json.hpp>
#include <ostream>
#include <string>

namespace trailgate {
namespace {

void RenderCredentials(const nlohmann::json& store, std::ostream& out) {
  out << (store.at("default").get<bool>() ? "Default domain: " : "Domain: ")
      << store.at("domain").get<std::string>() << '\n';
  for (const nlohmann::json& entry : store.at("entries")) {
    out << "\n  Alias: " << entry.at("alias").get<std::string>()
        << "\n  Userid: " << entry.at("userid").get<std::string>() << '\n';
  }
  if (store.at("entries").empty()) {
    out << "\nThis domain has no logins.\n";
  }
  if (!store.at("other_domains").empty()) {
    out << "\nOther domains:\n";
  }
  for (const nlohmann::json& domain : store.at("other_domains")) {
    out << "  " << domain.get<std::string>() << '\n';
  }
}

void RenderEncryptedPassword(const nlohmann::json& password, std::ostream& out) {
  out << "Encrypted password:  " << password.at("text").get<std::string>()
      << "\nAlgorithm used:  AES256\nAfter it, write:  ENCRYPTKEY "
      << password.at("key").get<std::string>() << '\n';
}

void RenderKeys(const nlohmann::json& keys, std::ostream& out) {
  for (const nlohmann::json& key : keys) {
    const std::string name = key.at("name");
    out << (name.empty() ? "Master key" : "Key " + name) << ", fingerprint "
        << key.at("fingerprint").get<std::string>() << '\n';
  }
  if (keys.empty()) {
    out << "There are no keys.\n";
  }
}

}  // namespace

std::span<const Renderer> SecretRenderers() {
  static constexpr auto kRenderers = std::to_array<Renderer>({
      {"credentials", RenderCredentials},
      {"encrypted_password", RenderEncryptedPassword},
      {"keys", RenderKeys},
  });
  return kRenderers;
}

}  // namespace trailgate
