#include "admin/key_commands.h"

#include <fmt/core.h>

#include <array>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "home/keys.h"
#include "params/login.h"
#include "params/options.h"

namespace trailgate {
namespace {

nlohmann::json KeyView(const std::string& name) {
  return {{"name", name}, {"fingerprint", KeyFingerprint(LoadKey(name))}};
}

void SkipMasterKeyName(const Request& request) {
  if (!request.arguments.AtEnd()) {
    static_cast<void>(TakeKeyName(request.arguments));
    request.arguments.ExpectEnd();
    request.reply.Warning("A home has one master key, so its name has no effect.");
  }
}

void CreateWallet(const Request& request) {
  request.arguments.ExpectEnd();
  CreateFolders(kWalletFolder);
  request.reply.Info(fmt::format("Created wallet at location '{}'.", kWalletFolder));
}

void OpenWallet(const Request& request) {
  request.arguments.ExpectEnd();
  if (!PathExists(kWalletFolder)) {
    throw Error(ErrorCode::kNotFound, "this home has no wallet",
                fmt::format("run CREATE WALLET, or copy {}/ from another home", kWalletFolder));
  }
  request.reply.Info(fmt::format("Opened wallet at location '{}'.", kWalletFolder));
}

void AddMasterKey(const Request& request) {
  SkipMasterKeyName(request);
  AddKey("");
  request.reply.Info(fmt::format(
      "Master key added to wallet at location '{}'. Back it up: nothing else opens its trails.",
      kWalletFolder));
}

void InfoMasterKey(const Request& request) {
  SkipMasterKeyName(request);
  request.reply.Show("keys", nlohmann::json::array({KeyView("")}));
}

void AddNamedKey(const Request& request) {
  const std::string name = TakeKeyName(request.arguments);
  request.arguments.ExpectEnd();
  if (EqualsIgnoreCase(name, kDefaultKey) || name.starts_with('-')) {
    throw Error(ErrorCode::kInvalidInput, fmt::format("a key cannot be called {}", name),
                "choose another name");
  }
  AddKey(name);
  request.reply.Info(fmt::format(
      "Key {} added to ENCKEYS. Back it up: nothing else opens what it encrypts.", name));
}

void InfoNamedKeys(const Request& request) {
  request.arguments.ExpectEnd();
  nlohmann::json keys = nlohmann::json::array();
  for (const std::string& name : ListKeyNames()) {
    try {
      keys.push_back(KeyView(name));
    } catch (const Error& error) {
      WarnOf(error, "a key cannot be used", request.reply);
    }
  }
  request.reply.Show("keys", keys);
}

}  // namespace

std::span<const Command> KeyCommands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"CREATE WALLET", "", "Create the folder for the master key", CreateWallet},
      {"OPEN WALLET", "", "Check that there is such a folder", OpenWallet, Effect::kReads},
      {"ADD MASTERKEY", "", "Make the key that ENCRYPTTRAIL uses by default", AddMasterKey},
      {"INFO MASTERKEY", "", "Show its fingerprint", InfoMasterKey, Effect::kReads},
      {"ADD ENCKEY", "name", "Make a key for KEYNAME or ENCRYPTKEY", AddNamedKey},
      {"INFO ENCKEYS", "", "List those keys by fingerprint", InfoNamedKeys, Effect::kReads},
      {"RENEW MASTERKEY", "",
       "make a new key with ADD ENCKEY, and name it after ENCRYPTTRAIL KEYNAME"},
  });
  return kCommands;
}

}  // namespace trailgate
