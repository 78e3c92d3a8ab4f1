#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "model/access_rule.h"
#include "model/group_kind.h"

namespace trailgate {

// EXTRACT, REPLICAT or ER, and a name with wildcards.
struct GroupPattern {
  // Empty for ER.
  std::optional<GroupKind> kind;
  std::string name;
};

struct StartRule {
  GroupPattern groups;
  // UNLESSSTOPPED: only those whose last run was interrupted.
  bool unless_stopped = false;
};

struct RestartRule {
  GroupPattern groups;
  // After the first attempt.
  std::uint32_t retries = 2;
  std::chrono::seconds wait = std::chrono::minutes(2);
  std::chrono::seconds reset = std::chrono::minutes(120);
};

// PURGEOLDEXTRACTS.
struct PurgeRule {
  // A trail's path, with wildcards in its last part. In a Replicat's file it may be empty.
  std::string trails;
  // False after NOUSECHECKPOINTS.
  bool use_checkpoints = true;
  std::chrono::seconds keep_for{0};
  std::uint32_t keep_files = 1;
  // FREQUENCYMINUTES or FREQUENCYHOURS.
  std::optional<std::chrono::seconds> every;
  Location where;
};

// dirprm/mgr.prm.
struct ManagerSettings {
  std::uint16_t port = 7809;
  // LISTENADDRESS.
  std::string listen_address = "127.0.0.1";
  // In the order in which they are tried.
  std::vector<AccessRule> access_rules;
  std::vector<StartRule> autostart;
  std::vector<RestartRule> autorestart;
  std::vector<PurgeRule> purge;
  // CHECKMINUTES.
  std::optional<std::chrono::seconds> check_every;
  std::chrono::seconds boot_delay{0};

  std::optional<std::chrono::seconds> lag_report_every;
  std::optional<std::chrono::seconds> lag_info;
  std::optional<std::chrono::seconds> lag_critical;
  std::optional<std::chrono::seconds> up_report_every;
  std::optional<std::chrono::seconds> down_report_every;
  bool down_critical = false;

  // SETENV, in file order.
  std::vector<std::pair<std::string, std::string>> environment;
  // As in GroupSettings.
  std::string listing;
  std::vector<std::string> notes;
};

// A home without the file has the defaults. Throws the file's first mistake.
[[nodiscard]] ManagerSettings LoadManagerSettings(const std::filesystem::path& file);

}  // namespace trailgate
