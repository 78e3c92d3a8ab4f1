#include "params/trail_statements.h"

#include <fmt/core.h>

#include <utility>

#include "base/text.h"
#include "model/trail_name.h"
#include "params/database_url.h"
#include "params/options.h"

namespace trailgate {
namespace {

constexpr std::size_t kMostTrails = 1000;

constexpr std::string_view kHostOptions =
    "MGRPORT COMPRESS TIMEOUT ENCRYPT KEYNAME COMPRESSTHRESHOLD TCPBUFSIZE TCPFLUSHBYTES STREAMING "
    "NOSTREAMING PARAMS";

const RemoteHost& RequireHost(const Token& keyword, const Draft& draft) {
  if (!draft.remote_host) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("there is no RMTHOST above this {}", UpperCase(keyword.text)),
                "first write RMTHOST host, MGRPORT port", keyword.where);
  }
  return *draft.remote_host;
}

// Returns why the option has no effect.
std::string_view SkipHostOption(Cursor& statement) {
  if (statement.Accept("ENCRYPT")) {
    AcceptCipher(statement);
    if (statement.Accept("KEYNAME")) {
      static_cast<void>(TakeKeyName(statement));
    }
    return "Traffic between homes is always TLS";
  }
  if (AcceptOneOf(statement, "COMPRESSTHRESHOLD TCPBUFSIZE TCPFLUSHBYTES")) {
    statement.TakeNumber("a number of bytes", 0, INT64_MAX);
  } else if (statement.Accept("PARAMS")) {
    SkipOptions(statement, "RMTHOST", {}, "MGRPORT COMPRESS TIMEOUT");
  } else if (IsOneOf(statement.Peek(), "PORT SOCKSPROXY")) {
    throw Error(ErrorCode::kNotSupported, "static collectors and proxies are not supported",
                "name the port of the other home's Manager with MGRPORT", statement.Peek().where);
  } else if (!AcceptOneOf(statement, "STREAMING NOSTREAMING")) {
    throw statement.UnknownOption(SplitKeywords(kHostOptions));
  }
  return "It tunes GoldenGate's collector";
}

void ParseHostOptions(Cursor& statement, RemoteHost& host, Draft& draft) {
  while (!statement.AtEnd()) {
    const Token& option = statement.Peek();
    if (statement.Accept("MGRPORT")) {
      host.port = static_cast<std::uint16_t>(statement.TakeNumber("a port", 1, UINT16_MAX));
    } else if (statement.Accept("COMPRESS")) {
      host.compress = true;
    } else if (statement.Accept("TIMEOUT")) {
      host.timeout = std::chrono::seconds(statement.TakeNumber("a number of seconds", 1, 86'400));
    } else {
      const std::string_view reason = SkipHostOption(statement);
      draft.NoteNoEffect(UpperCase(option.text), reason, option.where);
    }
  }
}

// Makes it the trail that the next TABLE belongs to.
void ChooseTrail(const GroupSettings::Trail& trail, Draft& draft) {
  std::vector<GroupSettings::Trail>& trails = draft.group.trails;
  const std::string home =
      trail.remote ? fmt::format("{}:{}", LowerCase(trail.remote->host), trail.remote->port) : "";
  const std::string path = std::filesystem::path(trail.path).lexically_normal();
  const auto [entry, is_new] = draft.trail_numbers.emplace(std::pair(home, path), trails.size());
  draft.trail = entry->second;
  draft.unused_encryption.reset();
  if (is_new) {
    trails.push_back(trail);
  } else if (trails[draft.trail].encryption_key != trail.encryption_key) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("line {} names this trail with another encryption",
                            trails[draft.trail].where.line),
                "put both lines under the same ENCRYPTTRAIL or NOENCRYPTTRAIL", trail.where);
  }
  if (trails.size() > kMostTrails) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("this Extract has more than {} trails", kMostTrails),
                "let several Replicats read one trail", trail.where);
  }
}

}  // namespace

void AddOutput(const Token& keyword, GroupSettings::Trail trail, Draft& draft) {
  const std::string name = UpperCase(keyword.text);
  if (IsKafkaTrail(trail.path) && name != "EXTTRAIL") {
    throw Error(ErrorCode::kInvalidInput, fmt::format("{} cannot name a Kafka topic", name),
                "write EXTTRAIL for a trail in Kafka; a load needs a file", trail.where);
  }
  trail.encryption_key = draft.encryption_key;
  trail.decrypts = draft.SawAny({"DECRYPTTRAIL", "NOENCRYPTTRAIL"});
  if (name.starts_with("RMT")) {
    trail.remote = RequireHost(keyword, draft);
  } else if (draft.SawAny({"RMTHOST"})) {
    draft.Note(fmt::format("EXT{0} is a local {1} even after RMTHOST; a remote one is RMT{0}",
                           name.substr(3), LowerCase(name.substr(3))),
               keyword.where);
  }
  ChooseTrail(trail, draft);
}

void ReadTrail(Cursor& statement, Draft& draft) {
  const Token& keyword = statement.Take();
  const std::string name = UpperCase(keyword.text);
  const Token& path = statement.TakeValue("the trail's path");
  AddOutput(keyword, {.path = path.text, .where = path.where}, draft);
  if (!statement.AtEnd() &&
      IsOneOf(statement.Peek(), "FORMAT OBJECTDEFS NO_OBJECTDEFS MEGABYTES TRAILBYTEORDER")) {
    SkipOptions(statement, name);
    draft.NoteNoEffect("An option of " + name,
                       fmt::format("Trails have one format, and ADD {} sizes them", name),
                       keyword.where);
  }
}

RemoteHost TakeRemoteHost(Cursor& statement) {
  const Token name = statement.TakeJoined("a host's name or address");
  const ServerParts parts = ParseHostAndPort(name.text);
  // Without square brackets, the colons of an IPv6 address start no port.
  const bool is_bare_ipv6 = parts.port.find(':') != std::string::npos;
  RemoteHost host{.host = is_bare_ipv6 ? name.text : parts.host, .where = name.where};
  if (host.host.empty() || host.host.find_first_of("/@ ") != std::string::npos ||
      (!is_bare_ipv6 && !parts.port.empty())) {
    throw Error(ErrorCode::kInvalidInput, "this is not a host's name or address",
                "write RMTHOST host, MGRPORT port", name.where);
  }
  return host;
}

void ReadRemoteHost(Cursor& statement, Draft& draft) {
  statement.Take();
  RemoteHost& host = draft.remote_host.emplace(TakeRemoteHost(statement));
  ParseHostOptions(statement, host, draft);
}

void ReadRemoteHostOptions(Cursor& statement, Draft& draft) {
  RemoteHost host = RequireHost(statement.Take(), draft);
  ParseHostOptions(statement, host, draft);
  draft.remote_host = std::move(host);
}

void ReadEncryptTrail(Cursor& statement, Draft& draft) {
  const Token& keyword = statement.Take();
  statement.SkipCommas();
  const Token& cipher = statement.Peek();
  if (AcceptCipher(statement) && !IsKeyword(cipher, "AES256")) {
    draft.NoteNoEffect(UpperCase(cipher.text), "Trails are always encrypted with AES-256-GCM",
                       cipher.where);
  }
  draft.encryption_key = statement.Accept("KEYNAME") ? TakeKeyName(statement) : "";
  draft.unused_encryption = keyword.where;
}

void ReadNoEncryptTrail(Cursor& statement, Draft& draft) {
  statement.Take();
  draft.encryption_key.reset();
}

// Its options say nothing, since every encrypted file names its key.
void ReadDecryptTrail(Cursor& statement, Draft& /*draft*/) {
  statement.Take();
  SkipOptions(statement, "DECRYPTTRAIL");
}

}  // namespace trailgate
