#include "params/manager_statements.h"

#include <arpa/inet.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"
#include "params/options.h"
#include "syntax/names.h"

namespace trailgate {
namespace {

constexpr std::uint64_t kLowestPriority = 99;
constexpr std::string_view kPurgeOptions =
    "USECHECKPOINTS NOUSECHECKPOINTS MINKEEPFILES MINKEEPHOURS MINKEEPDAYS FREQUENCYMINUTES "
    "FREQUENCYHOURS";

GroupPattern ParseGroupPattern(Cursor& statement) {
  GroupPattern groups;
  if (AcceptOneOf(statement, "EXTRACT EXT")) {
    groups.kind = GroupKind::kExtract;
  } else if (AcceptOneOf(statement, "REPLICAT REP")) {
    groups.kind = GroupKind::kReplicat;
  } else if (!statement.Accept("ER")) {
    throw statement.Unexpected("EXTRACT, REPLICAT or ER", "write ER * for every group");
  }
  groups.name = UpperCase(ParseName(statement, "a group's name").text);
  return groups;
}

// A pattern that no address can match would make a DENY do nothing.
std::string TakeAddressPattern(Cursor& statement) {
  const Token pattern = statement.TakeJoined("an address");
  std::string address = LowerCase(pattern.text);
  const std::string_view allowed =
      address.find(':') == std::string::npos ? "0123456789.*?" : "0123456789abcdef.:*?";
  if (address.find_first_not_of(allowed) != std::string::npos) {
    throw Error(ErrorCode::kInvalidInput, "IPADDR takes neither a host's name nor a netmask",
                "write an IP address, with * for the parts that may vary", pattern.where);
  }
  return address;
}

}  // namespace

void ReadPort(Cursor& statement, Draft& draft) {
  statement.Take();
  draft.manager.port = static_cast<std::uint16_t>(statement.TakeNumber("a port", 1, UINT16_MAX));
}

void ReadListenAddress(Cursor& statement, Draft& draft) {
  statement.Take();
  const Token written = statement.TakeJoined("an IP address");
  std::string address = written.text;
  if (address.starts_with('[') && address.ends_with(']')) {
    address = address.substr(1, address.size() - 2);
  }
  in6_addr ignored{};
  if (inet_pton(AF_INET, address.c_str(), &ignored) != 1 &&
      inet_pton(AF_INET6, address.c_str(), &ignored) != 1) {
    throw Error(ErrorCode::kInvalidInput, "this is not an IP address",
                "write an address of this host, or 0.0.0.0 for all of them", written.where);
  }
  draft.manager.listen_address = std::move(address);
}

void ReadAccessRule(Cursor& statement, Draft& draft) {
  const Token& keyword = statement.Take();
  AccessRule rule;
  std::uint64_t priority = kLowestPriority + 1;
  std::optional<bool> allow;
  while (!statement.AtEnd()) {
    if (AcceptOneOf(statement, "PROG PROGRAM")) {
      rule.program = UpperCase(statement.TakeJoined("a program's name").text);
    } else if (statement.Accept("IPADDR")) {
      rule.address = TakeAddressPattern(statement);
    } else if (statement.Accept("PRI")) {
      priority = statement.TakeNumber("a priority", 0, kLowestPriority);
    } else if (!allow && IsOneOf(statement.Peek(), "ALLOW DENY")) {
      allow = IsKeyword(statement.Take(), "ALLOW");
    } else if (IsOneOf(statement.Peek(), "USER GROUP ENCRYPT")) {
      throw NotBuilt("this option of ACCESSRULE", statement.Peek().where);
    } else {
      throw statement.UnknownOption(SplitKeywords("PROG IPADDR PRI"));
    }
  }
  if (!allow) {
    throw Error(ErrorCode::kInvalidInput, "this ACCESSRULE decides nothing",
                "end it with ALLOW or DENY", keyword.where);
  }
  rule.allow = *allow;
  draft.access_rules.emplace(priority, std::move(rule));
}

void ReadAutoStart(Cursor& statement, Draft& draft) {
  statement.Take();
  StartRule rule{.groups = ParseGroupPattern(statement)};
  rule.unless_stopped = statement.Accept("UNLESSSTOPPED");
  draft.manager.autostart.push_back(std::move(rule));
}

void ReadAutoRestart(Cursor& statement, Draft& draft) {
  statement.Take();
  RestartRule rule{.groups = ParseGroupPattern(statement)};
  while (!statement.AtEnd()) {
    if (statement.Accept("RETRIES")) {
      rule.retries =
          static_cast<std::uint32_t>(statement.TakeNumber("a number of retries", 0, INT32_MAX));
    } else if (const auto wait = AcceptTimeOption(statement, "WAIT")) {
      rule.wait = *wait;
    } else if (const auto reset = AcceptTimeOption(statement, "RESET")) {
      rule.reset = *reset;
    } else {
      throw statement.UnknownOption(
          SplitKeywords("RETRIES WAITMINUTES WAITSECONDS RESETMINUTES RESETSECONDS"));
    }
  }
  draft.manager.autorestart.push_back(std::move(rule));
}

void ReadPurgeRule(Cursor& statement, Draft& draft) {
  const Token& keyword = statement.Take();
  const bool is_replicat = draft.kinds == kReplicatFile;
  if ((draft.kinds & kManagerFile) == 0 && !is_replicat) {
    SkipOptions(statement, "PURGEOLDEXTRACTS");
    draft.NoteNoEffect("PURGEOLDEXTRACTS", "It belongs in dirprm/mgr.prm, or in a Replicat's file",
                       keyword.where);
    return;
  }
  PurgeRule rule{.where = keyword.where};
  if (!statement.AtEnd() && !IsOneOf(statement.Peek(), kPurgeOptions)) {
    rule.trails = statement.TakeValue("a trail's path").text;
  } else if (!is_replicat) {
    throw statement.Unexpected("a trail's path", "write PURGEOLDEXTRACTS ./dirdat/aa*");
  }
  while (!statement.AtEnd()) {
    if (IsOneOf(statement.Peek(), "USECHECKPOINTS NOUSECHECKPOINTS")) {
      rule.use_checkpoints = IsKeyword(statement.Take(), "USECHECKPOINTS");
    } else if (statement.Accept("MINKEEPFILES")) {
      rule.keep_files =
          static_cast<std::uint32_t>(statement.TakeNumber("a number of files", 1, INT32_MAX));
    } else if (const auto age = AcceptTimeOption(statement, "MINKEEP")) {
      rule.keep_for = std::max(rule.keep_for, *age);
    } else if (const auto every = AcceptTimeOption(statement, "FREQUENCY", 1)) {
      rule.every = every;
    } else {
      throw statement.UnknownOption(SplitKeywords(kPurgeOptions));
    }
  }
  (is_replicat ? draft.group.purge : draft.manager.purge).push_back(std::move(rule));
}

void ReadManagerTime(Cursor& statement, Draft& draft) {
  struct Setting {
    std::string_view stem;
    std::optional<std::chrono::seconds> ManagerSettings::*field;
    unsigned least;
  };
  constexpr auto kSettings = std::to_array<Setting>({
      {"CHECK", &ManagerSettings::check_every, 1},
      {"LAGREPORT", &ManagerSettings::lag_report_every, 1},
      {"LAGINFO", &ManagerSettings::lag_info, 0},
      {"LAGCRITICAL", &ManagerSettings::lag_critical, 0},
      {"UPREPORT", &ManagerSettings::up_report_every, 1},
      {"DOWNREPORT", &ManagerSettings::down_report_every, 1},
  });
  for (const auto& [stem, field, least] : kSettings) {
    if (const auto length = AcceptTimeOption(statement, stem, least)) {
      draft.manager.*field = length;
      return;
    }
  }
  if (const auto delay = AcceptTimeOption(statement, "BOOTDELAY")) {
    draft.manager.boot_delay = *delay;
  }
}

void ReadDownCritical(Cursor& statement, Draft& draft) {
  statement.Take();
  draft.manager.down_critical = true;
}

}  // namespace trailgate
