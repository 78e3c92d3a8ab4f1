#include "cli/secret_renderers.h"

#include <fmt/core.h>

#include <array>
#include <nlohmann/json.hpp>
#include <ostream>
#include <string>

#include "cli/view_text.h"

namespace trailgate {
namespace {

void RenderCredentials(const nlohmann::json& store, std::ostream& out) {
  out << (store.at("default").get<bool>() ? "Default domain: " : "Domain: ")
      << TextAt(store, "domain") << '\n';
  for (const nlohmann::json& entry : store.at("entries")) {
    out << "\n  Alias: " << TextAt(entry, "alias") << "\n  Userid: " << TextAt(entry, "userid")
        << '\n';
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
  out << "Encrypted password:  " << TextAt(password, "text")
      << "\nAlgorithm used:  AES256\nAfter it, write:  ENCRYPTKEY " << TextAt(password, "key")
      << '\n';
}

void RenderKeys(const nlohmann::json& keys, std::ostream& out) {
  for (const nlohmann::json& key : keys) {
    const std::string name = key.at("name");
    out << (name.empty() ? "Master key" : "Key " + name) << ", fingerprint "
        << TextAt(key, "fingerprint") << '\n';
  }
  if (keys.empty()) {
    out << "There are no keys.\n";
  }
}

void RenderNewToken(const nlohmann::json& token, std::ostream& out) {
  out << fmt::format("Added {} token {}. Keep it safe; it will not be shown again:\n  {}\n",
                     TextAt(token, "role"), TextAt(token, "name"), TextAt(token, "token"));
}

void RenderTokens(const nlohmann::json& tokens, std::ostream& out) {
  if (tokens.empty()) {
    out << "This home has no API tokens.\n";
  }
  for (const nlohmann::json& token : tokens) {
    out << fmt::format("APITOKEN {:16} {:6} since {}\n", TextAt(token, "name"),
                       TextAt(token, "role"), TextAt(token, "created"));
  }
}

}  // namespace

std::span<const Renderer> SecretRenderers() {
  static constexpr auto kRenderers = std::to_array<Renderer>({
      {"api_token", RenderNewToken},
      {"api_tokens", RenderTokens},
      {"credentials", RenderCredentials},
      {"encrypted_password", RenderEncryptedPassword},
      {"keys", RenderKeys},
  });
  return kRenderers;
}

}  // namespace trailgate
