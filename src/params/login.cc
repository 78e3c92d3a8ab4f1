#include "params/login.h"

#include <fmt/core.h>

#include <algorithm>

#include "params/database_url.h"
#include "params/odbc.h"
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
  if (IsOneOf(clause, "USERIDALIAS AES128 AES192 AES256 BLOWFISH ENCRYPTKEY")) {
    login.unbuilt = true;
    throw Error(
        ErrorCode::kNotSupported, "USERIDALIAS and encrypted passwords are not supported yet",
        "write USERID name, PASSWORD ${VARIABLE}, or keep the password in ~/.pgpass", clause.where);
  }
  if (IsOneOf(clause, "SYSDBA SESSIONCHARSET SQLID THREADS")) {
    login.unbuilt = true;
    throw NotBuilt("this option of a login", clause.where);
  }
  throw cursor.Unexpected("SOURCEDB, TARGETDB, USERID or PASSWORD",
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

}  // namespace

void ParseLogin(Cursor& cursor, Login& login) {
  while (!cursor.AtEnd()) {
    if (cursor.Accept("SOURCEDB") || cursor.Accept("TARGETDB")) {
      if (IsKeyword(cursor.Peek(), "LIBFILE")) {
        login.unbuilt = true;
        throw Error(ErrorCode::kNotSupported, "LIBFILE and Java handlers are not supported",
                    "name a database with a URL", cursor.Peek().where);
      }
      SetOnce(login.database, cursor, "a database");
    } else if (cursor.Accept("USERID")) {
      SetOnce(login.user, cursor, "a user name");
    } else if (cursor.Accept("PASSWORD")) {
      SetOnce(login.password, cursor, "a password");
    } else {
      RefuseClause(cursor, login);
    }
  }
}

std::optional<DatabaseAddress> ResolveLogin(const Login& login, const Variables& variables,
                                            const std::optional<DatabaseAddress>& fallback) {
  const Token user = login.user.value_or(Token{});
  const std::size_t at = EndOfUserName(user, login.database.has_value());
  const std::string oracle_sid = variables.Find("ORACLE_SID").value_or("");

  DatabaseAddress address;
  if (login.database) {
    address = FromDatabaseClause(*login.database, variables);
  } else if (at != std::string_view::npos) {
    address = FromUserClause(user.text.substr(at + 1), variables, user.where);
  } else if (!oracle_sid.empty()) {
    address = FromDataSource(oracle_sid, "ORACLE_SID", variables, user.where);
  } else if (fallback) {
    address = *fallback;
  } else {
    return std::nullopt;
  }
  if (login.user) {
    address.user = user.text.substr(0, at);
  }
  if (login.password) {
    address.password = login.password->text;
  }
  return address;
}

}  // namespace trailgate
