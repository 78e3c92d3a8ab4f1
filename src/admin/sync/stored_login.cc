#include "admin/sync/stored_login.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "home/credential_store.h"
#include "home/credentials.h"
#include "params/url_login.h"

namespace trailgate {

std::string LoginLines(std::string_view keyword, const NewGroup& group) {
  const DatabaseAddress address = WithLoginApart(group.database);
  const bool is_one_word = address.url.find_first_of(" \t,;&$#'\"") == std::string::npos;
  const std::string line =
      fmt::format("{} {}", keyword, is_one_word ? address.url : Quoted(address.url, '\''));
  if (!address.password.empty()) {
    return fmt::format("-- The alias is a login in the credential store.\n{}, USERIDALIAS {}", line,
                       group.name);
  }
  const bool user_is_in_url = WithLoginApart({.url = address.url}).user == address.user;
  return user_is_in_url ? line : fmt::format("{}, USERID {}", line, Quoted(address.user, '\''));
}

GroupSettings WithGivenLogin(GroupSettings settings, const NewGroup& group) {
  const DatabaseAddress given = WithLoginApart(group.database);
  DatabaseAddress& written = settings.database;
  const std::string written_user = WithLoginApart({.url = written.url}).user;
  if (!given.password.empty() && EqualsIgnoreCase(written.alias, group.name) &&
      written.alias_domain.empty() && Describe(written) == Describe(given) &&
      (written_user == given.user || written.url == given.url)) {
    written.alias.clear();
    written.user = given.user;
    written.password = given.password;
  }
  return WithCredentials(std::move(settings));
}

void StoreLogin(const NewGroup& group, const DatabaseAddress& in_use) {
  const DatabaseAddress given = WithLoginApart(group.database);
  if (given.password.empty() || given.password != in_use.password || given.user != in_use.user) {
    return;
  }
  ChangeCredentials([&](std::vector<Credential>& credentials) {
    std::erase_if(credentials, [&](const Credential& credential) {
      return credential.IsCalled(kDefaultDomain, group.name);
    });
    credentials.push_back({std::string(kDefaultDomain), group.name, given.user, given.password});
  });
}

}  // namespace trailgate
