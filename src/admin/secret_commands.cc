#include "admin/secret_commands.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <set>

#include "base/text.h"
#include "home/credential_store.h"
#include "home/credentials.h"
#include "params/login.h"
#include "params/options.h"

namespace trailgate {
namespace {

using Credentials = std::vector<Credential>;

struct UserClause {
  Credential credential{.domain = std::string(kDefaultDomain)};
  bool has_alias = false;
  bool has_password = false;
};

std::string PromptedPassword(const Request& request) {
  const std::optional<std::string> password = AskPassword(request, "Password: ");
  if (!password || password->empty()) {
    throw Error(ErrorCode::kInvalidInput,
                password ? "no password was typed"
                         : "no password was given, and there is no terminal to ask for one",
                "write it after PASSWORD, or write ${VARIABLE} there");
  }
  return *password;
}

UserClause ParseUserClause(Cursor& arguments) {
  arguments.Expect("USER", "write USER name, and then PASSWORD, ALIAS or DOMAIN");
  const Token& user = arguments.TakeValue("a user's name");
  CheckStoredUser(user);
  UserClause clause;
  Credential& credential = clause.credential;
  credential.user = credential.alias = user.text;
  while (!arguments.AtEnd()) {
    if (arguments.Accept("PASSWORD")) {
      clause.has_password = !arguments.AtEnd();
      credential.password = clause.has_password ? arguments.TakeValue("a password").text : "";
    } else if (arguments.Accept("NOPASSWORD")) {
      clause.has_password = true;
    } else if (arguments.Accept("ALIAS")) {
      credential.alias = arguments.TakeJoined("an alias").text;
      clause.has_alias = true;
    } else if (arguments.Accept("DOMAIN")) {
      credential.domain = arguments.TakeJoined("a domain").text;
    } else {
      throw arguments.Unexpected("PASSWORD, NOPASSWORD, ALIAS or DOMAIN",
                                 "put a password with a blank or a comma in quotes");
    }
  }
  return clause;
}

// With no ALIAS, a user who is stored only once in the domain is found under any alias.
Credentials::iterator RequireEntry(Credentials& stored, const UserClause& clause) {
  const Credential& wanted = clause.credential;
  const auto named = std::ranges::find_if(
      stored, [&](const Credential& entry) { return entry.IsCalled(wanted.domain, wanted.alias); });
  if (named != stored.end()) {
    return named;
  }
  const auto is_user = [&](const Credential& entry) {
    return EqualsIgnoreCase(entry.domain, wanted.domain) &&
           EqualsIgnoreCase(entry.user, wanted.user);
  };
  if (!clause.has_alias && std::ranges::count_if(stored, is_user) == 1) {
    return std::ranges::find_if(stored, is_user);
  }
  throw Error(ErrorCode::kNotFound,
              fmt::format("domain {} has no alias {}", wanted.domain, wanted.alias),
              "name the entry with ALIAS and DOMAIN; INFO CREDENTIALSTORE lists them");
}

void AddEntry(Credentials& stored, const UserClause& clause) {
  const Credential& added = clause.credential;
  if (std::ranges::any_of(stored, [&](const Credential& entry) {
        return entry.IsCalled(added.domain, added.alias);
      })) {
    throw Error(ErrorCode::kInUse,
                fmt::format("domain {} has the alias {} already", added.domain, added.alias),
                "choose another ALIAS, or write REPLACE USER");
  }
  stored.push_back(added);
}

void ReplaceEntry(Credentials& stored, const UserClause& clause) {
  Credential& entry = *RequireEntry(stored, clause);
  entry.user = clause.credential.user;
  entry.password = clause.credential.password;
}

void DeleteEntry(Credentials& stored, const UserClause& clause) {
  const auto entry = RequireEntry(stored, clause);
  const std::string& user = clause.credential.user;
  const bool is_name_alone = EqualsIgnoreCase(entry->user.substr(0, entry->user.rfind('@')), user);
  if (clause.has_alias && !is_name_alone && !EqualsIgnoreCase(entry->user, user)) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("alias {} stands for {}", entry->alias, entry->user),
                "name that user, or another alias");
  }
  stored.erase(entry);
}

void AddCredentialStore(const Request& request) {
  request.arguments.ExpectEnd();
  ChangeCredentials([](Credentials& /*stored*/) {
    if (HasCredentialStore()) {
      throw Error(ErrorCode::kInUse, "this home has a credential store already",
                  "add to it with ALTER CREDENTIALSTORE");
    }
  });
  request.reply.Info("Credential store created.");
}

void AlterCredentialStore(const Request& request) {
  const auto change = TakeChoice<decltype(&AddEntry)>(
      request.arguments, {{"ADD", AddEntry}, {"REPLACE", ReplaceEntry}, {"DELETE", DeleteEntry}});
  UserClause clause = ParseUserClause(request.arguments);
  if (change != DeleteEntry && !clause.has_password) {
    clause.credential.password = PromptedPassword(request);
  }
  ChangeCredentials([&](Credentials& stored) { change(stored, clause); });
  request.reply.Info("Credential store altered.");
}

void InfoCredentialStore(const Request& request) {
  Cursor& arguments = request.arguments;
  const std::string domain = arguments.Accept("DOMAIN") ? arguments.TakeJoined("a domain").text
                                                        : std::string(kDefaultDomain);
  arguments.ExpectEnd();
  nlohmann::json entries = nlohmann::json::array();
  std::set<std::string> other_domains;
  for (const Credential& entry : ReadCredentials()) {
    if (EqualsIgnoreCase(entry.domain, domain)) {
      entries.push_back({{"alias", entry.alias}, {"userid", entry.user}});
    } else {
      other_domains.insert(entry.domain);
    }
  }
  request.reply.Show("credentials", {{"domain", domain},
                                     {"default", EqualsIgnoreCase(domain, kDefaultDomain)},
                                     {"entries", entries},
                                     {"other_domains", other_domains}});
}

void RemoveCredentialStore(const Request& request) {
  request.arguments.AcceptSymbol('!');
  request.arguments.ExpectEnd();
  DeleteCredentialStore();
  request.reply.Info("Credential store deleted.");
}

void ShowEncryptedPassword(const Request& request) {
  Cursor& arguments = request.arguments;
  std::string password;
  if (!AcceptCipher(arguments) && !arguments.AtEnd() &&
      !IsKeyword(arguments.Peek(), "ENCRYPTKEY")) {
    password = arguments.TakeValue("a password").text;
    AcceptCipher(arguments);
  }
  const std::string key =
      arguments.Accept("ENCRYPTKEY") ? TakeKeyName(arguments) : std::string(kDefaultKey);
  AcceptCipher(arguments);
  arguments.ExpectEnd();
  const std::string text =
      EncryptPassword(password.empty() ? PromptedPassword(request) : password, key);
  request.reply.Show("encrypted_password", {{"text", text}, {"key", key}});
}

}  // namespace

std::span<const Command> SecretCommands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"ADD CREDENTIALSTORE", "", "Create the store of logins for USERIDALIAS", AddCredentialStore},
      {"ALTER CREDENTIALSTORE",
       "ADD | REPLACE | DELETE USER name[@database] [PASSWORD text | NOPASSWORD] [ALIAS alias] "
       "[DOMAIN domain]",
       "Store, change or remove a login", AlterCredentialStore},
      {"INFO CREDENTIALSTORE", "[DOMAIN domain]", "List the stored logins, without passwords",
       InfoCredentialStore, Effect::kReads},
      {"DELETE CREDENTIALSTORE", "", "Remove all stored logins", RemoveCredentialStore},
      {"ENCRYPT PASSWORD", "[text] [ENCRYPTKEY name]", "Encrypt a password for a parameter file",
       ShowEncryptedPassword, Effect::kReads},
  });
  return kCommands;
}

}  // namespace trailgate
