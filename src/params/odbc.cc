#include "params/odbc.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <filesystem>
#include <map>
#include <vector>

#include "base/file.h"
#include "base/text.h"
#include "params/database_url.h"
#include "syntax/lexer.h"

namespace trailgate {
namespace {

// Keys are in lower case.
using Section = std::map<std::string, std::string>;

std::string Trimmed(absl::string_view text) {
  return std::string(absl::StripAsciiWhitespace(text));
}

std::vector<std::filesystem::path> FilesToSearch(const Variables& variables) {
  std::vector<std::filesystem::path> files;
  if (const std::optional<std::string> named = variables.Find("ODBCINI")) {
    files.emplace_back(*named);
  }
  files.emplace_back("odbc.ini");
  if (const std::optional<std::string> home = variables.Find("HOME")) {
    files.emplace_back(*home + "/.odbc.ini");
  }
  files.emplace_back("/etc/odbc.ini");
  return files;
}

std::optional<Section> FindSection(const std::string& text, std::string_view name) {
  std::optional<Section> section;
  const std::string body(WithoutByteOrderMark(text));
  for (const absl::string_view untrimmed : absl::StrSplit(body, absl::ByAnyChar("\r\n"))) {
    const std::string line = Trimmed(untrimmed);
    const std::size_t equals = line.find('=');
    if (line.starts_with('[')) {
      if (section) {
        break;
      }
      if (EqualsIgnoreCase(Trimmed(line.substr(1, line.find(']') - 1)), name)) {
        section.emplace();
      }
    } else if (section && equals != std::string::npos) {
      // The key of a comment starts with its # or ;, so nothing ever asks for it.
      section->emplace(LowerCase(Trimmed(line.substr(0, equals))),
                       Trimmed(line.substr(equals + 1)));
    }
  }
  return section;
}

// Each driver has its own word for the same thing.
std::string FirstOf(const Section& section, std::initializer_list<const char*> keys) {
  for (const char* const key : keys) {
    if (const auto found = section.find(key); found != section.end()) {
      return found->second;
    }
  }
  return {};
}

DatabaseAddress ToAddress(const Section& section, const Location& where) {
  ServerParts server = {
      .host = FirstOf(section, {"hostname", "servername", "server", "host"}),
      .port = FirstOf(section, {"portnumber", "port"}),
      .database = FirstOf(section, {"database", "db"}),
      .ssl_mode = FirstOf(section, {"sslmode"}),
      .driver = FirstOf(section, {"driver"}),
  };
  if (server.ssl_mode.empty() && FirstOf(section, {"encryptionmethod"}) == "1") {
    const bool verifies = FirstOf(section, {"validateservercertificate"}) != "0";
    server.ssl_mode = verifies ? "verify-ca" : "require";
  }
  return {
      .url = ToUrl(server, where),
      .user = FirstOf(section, {"logonid", "username", "uid", "user"}),
      .password = FirstOf(section, {"password", "pwd"}),
      .where = where,
  };
}

}  // namespace

std::optional<DatabaseAddress> FindDataSource(std::string_view name, const Variables& variables,
                                              const Location& where) {
  for (const std::filesystem::path& file : FilesToSearch(variables)) {
    std::error_code unreachable;
    if (!std::filesystem::exists(file, unreachable)) {
      continue;
    }
    if (const auto section = FindSection(ReadWholeFile(file, kMaxTextBytes), name)) {
      return ToAddress(*section, where);
    }
  }
  return std::nullopt;
}

}  // namespace trailgate
