#include "params/login.h"

#include <fmt/core.h>

#include <algorithm>

#include "params/database_url.h"
#include "params/odbc.h"
#include "params/options.h"
#include "params/parameter.h"

namespace trailgate {
namespace {

void SetOnce(std::optional<Token>& clause, Cursor& cursor, std::string_view what) {
  const Token& value = cursor.TakeValue(what);
  if (clause) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("line {} gives {} already", clause->where.line, what),
                "remove one of the two", value.where);
  }
  clause = value;
}

[[noreturn]] void RefuseClause(const Cursor& cursor, Login& login) {
  const Token& clause = cursor.Peek();
  if (IsOneOf(clause, "SYSDBA SESSIONCHARSET SQLID THREADS")) {
    login.unbuilt = true;
    throw NotBuilt("this option of a login", clause.where);
  }
  throw cursor.Unexpected("SOURCEDB, TARGETDB, USERID, PASSWORD or USERIDALIAS",
                          "check the spelling; put a value with a blank or a comma in quotes");
}

DatabaseAddress FromDataSource(std::string_view name, std::string_view origin,
                               const Variables& variables, const Location& where) {
  if (name.empty() || name.find_first_of(":/=@") != std::string_view::npos) {
    throw Error(ErrorCode::kInvalidInput, fmt::format("{} does not name a database", origin),
                "write postgresql://user@host:port/database, sqlite:FILE, database@host:port, or "
                "the name of a data source in odbc.ini",
                where);
  }
  if (const std::optional<DatabaseAddress> found = FindDataSource(name, variables, where)) {
    return *found;
  }
  throw Error(ErrorCode::kNotFound,
              fmt::format("no odbc.ini file has the data source [{}] that {} names", name, origin),
              "add it to $ODBCINI, ./odbc.ini, ~/.odbc.ini or /etc/odbc.ini, or name the database "
              "with a URL: postgresql://user@host:port/database",
              where);
}

// A URL, database@host[:port], or a data source.
DatabaseAddress FromDatabaseClause(const Token& clause, const Variables& variables) {
  const std::string_view text = clause.text;
  if (const std::optional<std::string> url = AsUrl(text, clause.where)) {
    return {.url = *url, .where = clause.where};
  }
  const std::size_t at = text.find('@');
  if (at == std::string_view::npos || text.find_first_of(":/=") < at) {
    return FromDataSource(text, "this login", variables, clause.where);
  }
  ServerParts server = ParseHostAndPort(text.substr(at + 1));
  server.database = text.substr(0, at);
  return {.url = ToUrl(server, clause.where), .where = clause.where};
}

// What follows the @ of a USERID: [//]host[:port]/database, or a data source.
DatabaseAddress FromUserClause(std::string_view text, const Variables& variables,
                               const Location& where) {
  if (text.starts_with("//")) {
    text.remove_prefix(2);
  }
  const std::size_t slash = text.find('/');
  if (slash == std::string_view::npos && text.find(':') == std::string_view::npos) {
    return FromDataSource(text, "USERID", variables, where);
  }
  ServerParts server = ParseHostAndPort(text.substr(0, slash));
  server.database = slash == std::string_view::npos ? "" : text.substr(slash + 1);
  return {.url = ToUrl(server, where), .where = where};
}

// Where the user's name ends and a database begins. Beside SOURCEDB, name@domain is just a name.
std::size_t EndOfUserName(const Token& user, bool database_is_named) {
  const std::size_t at = user.text.rfind('@');
  const std::string remedy = "write USERID name[@host[:port]/database], PASSWORD password";
  if (user.text.find('/') < std::min(at, user.text.find(':')) ||
      user.text.find("@(") != std::string_view::npos) {
    throw Error(ErrorCode::kNotSupported,
                "Oracle's name/password and connect descriptors are not supported", remedy,
                user.where);
  }
  if (user.text.find(':') < at) {
    throw Error(ErrorCode::kInvalidInput, "a user's name cannot hold a :", remedy, user.where);
  }
  if (database_is_named && user.text.find_first_of("/:") != std::string_view::npos) {
    throw Error(ErrorCode::kInvalidInput, "this login names its database twice",
                "remove the part of USERID from the @ onwards", user.where);
  }
  return database_is_named ? std::string_view::npos : at;
}

void ParseDatabaseClause(Cursor& cursor, Login& login) {
  if (IsKeyword(cursor.Peek(), "LIBFILE")) {
    login.unbuilt = true;
    throw Error(ErrorCode::kNotSupported, "LIBFILE and Java handlers are not supported",
                "name the target with a URL, such as kafka://host:port or file:FOLDER",
                cursor.Peek().where);
  }
  // The alias may name the database too.
  if (!IsKeyword(cursor.Peek(), "USERIDALIAS")) {
    SetOnce(login.database, cursor, "a database");
  }
}

void ParsePasswordClause(Cursor& cursor, Login& login) {
  SetOnce(login.password, cursor, "a password");
  const bool has_cipher = AcceptCipher(cursor);
  if (cursor.Accept("ENCRYPTKEY")) {
    login.password_key = TakeKeyName(cursor);
    AcceptCipher(cursor);
  } else if (has_cipher) {
    login.password_key = kDefaultKey;
  }
}

void ParseAliasClause(Cursor& cursor, Login& login) {
  SetOnce(login.alias, cursor, "an alias");
  if (cursor.Accept("DOMAIN")) {
    login.domain = cursor.TakeJoined("a domain");
  }
}

std::optional<DatabaseAddress> DefaultDatabase(const Variables& variables,
                                               const std::optional<DatabaseAddress>& fallback,
                                               const Location& where) {
  const std::string oracle_sid = variables.Find("ORACLE_SID").value_or("");
  return oracle_sid.empty() ? fallback : FromDataSource(oracle_sid, "ORACLE_SID", variables, where);
}

DatabaseAddress FromAlias(const Token& alias, const Login& login, const Variables& variables,
                          const std::optional<DatabaseAddress>& fallback) {
  if (login.user || login.password) {
    throw Error(ErrorCode::kInvalidInput, "USERIDALIAS cannot be combined with USERID or PASSWORD",
                "remove one of the two", alias.where);
  }
  DatabaseAddress address{.where = alias.where, .url_is_default = !login.database};
  if (login.database) {
    address.url = FromDatabaseClause(*login.database, variables).url;
  } else if (const std::string sid = variables.Find("ORACLE_SID").value_or(""); !sid.empty()) {
    // The alias may name a database of its own, so a missing data source is no error yet.
    address.url = FindDataSource(sid, variables, alias.where).value_or(DatabaseAddress{}).url;
  } else if (fallback) {
    address.url = fallback->url;
  }
  address.alias = alias.text;
  address.alias_domain = login.domain ? login.domain->text : "";
  return address;
}

}  // namespace

void ParseLogin(Cursor& cursor, Login& login) {
  while (!cursor.AtEnd()) {
    if (AcceptOneOf(cursor, "SOURCEDB TARGETDB")) {
      ParseDatabaseClause(cursor, login);
    } else if (cursor.Accept("USERID")) {
      SetOnce(login.user, cursor, "a user name");
    } else if (cursor.Accept("PASSWORD")) {
      ParsePasswordClause(cursor, login);
    } else if (cursor.Accept("USERIDALIAS")) {
      ParseAliasClause(cursor, login);
    } else {
      RefuseClause(cursor, login);
    }
  }
}

std::optional<DatabaseAddress> ResolveLogin(const Login& login, const Variables& variables,
                                            const std::optional<DatabaseAddress>& fallback) {
  if (login.alias) {
    return FromAlias(*login.alias, login, variables, fallback);
  }
  const Token user = login.user.value_or(Token{});
  const std::size_t at = EndOfUserName(user, login.database.has_value());
  std::optional<DatabaseAddress> address;
  if (login.database) {
    address = FromDatabaseClause(*login.database, variables);
  } else if (at != std::string_view::npos) {
    address = FromUserClause(user.text.substr(at + 1), variables, user.where);
  } else {
    address = DefaultDatabase(variables, fallback, user.where);
  }
  if (!address) {
    return std::nullopt;
  }
  if (login.user) {
    address->user = user.text.substr(0, at);
    address->alias.clear();
  }
  if (login.password) {
    address->password = login.password->text;
    address->password_key = login.password_key;
  }
  return address;
}

void CheckStoredUser(const Token& user) {
  const std::size_t at = EndOfUserName(user, false);
  if (at != std::string::npos && user.text.find_first_of("/:", at) != std::string::npos) {
    FromUserClause(user.text.substr(at + 1), Variables(), user.where);
  }
}

DatabaseAddress WithStoredUser(DatabaseAddress address, const std::string& user,
                               const Variables& variables) {
  std::size_t at = user.rfind('@');
  const std::string database = at == std::string::npos ? "" : user.substr(at + 1);
  if (!database.empty() && address.url_is_default) {
    address.url = FromUserClause(database, variables, address.where).url;
  } else if (database.find_first_of("/:") == std::string::npos &&
             !FindDataSource(database, variables, address.where)) {
    // As after USERID, name@domain is just a name.
    at = std::string::npos;
  }
  if (address.url.empty()) {
    throw Error(ErrorCode::kNotFound,
                fmt::format("neither this login nor the alias {} names a database", address.alias),
                "add SOURCEDB or TARGETDB, or store the user as name@host:port/database",
                address.where);
  }
  address.user = user.substr(0, at);
  address.alias.clear();
  return address;
}

}  // namespace trailgate
