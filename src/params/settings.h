#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "db/address.h"
#include "model/group_kind.h"
#include "model/load_output.h"
#include "model/pattern.h"
#include "model/remote_host.h"
#include "model/table_selection.h"
#include "params/definitions.h"
#include "params/manager_settings.h"
#include "params/rules.h"

namespace trailgate {

// The GLOBALS file.
struct GlobalSettings {
  std::optional<TablePattern> checkpoint_table;
  std::optional<DatabaseAddress> source_database;
  std::optional<DatabaseAddress> target_database;
  bool exclude_wildcard_objects_only = false;
  DoubleQuotes double_quotes = DoubleQuotes::kUnstated;
  bool match_names_exactly = false;
  // For the report: parameters that have no effect here.
  std::vector<std::string> notes;
};

// In params/ddl_settings.h.
struct DdlSettings;

// The parameters of load tasks.
struct LoadForm {
  // SOURCEISTABLE or SPECIALRUN. Such a file need not name its group.
  std::optional<Location> task;
  // END RUNTIME.
  bool ends_at_runtime = false;
  // INITIALLOADOPTIONS.
  std::optional<Location> use_snapshot;
  bool keeps_rows = false;
  // A Replicat's EXTFILE or EXTTRAIL.
  std::string input;
  Location input_where;
};

// One Extract's or Replicat's parameter file, with GLOBALS filled in.
struct GroupSettings {
  GroupKind kind = GroupKind::kExtract;
  // In upper case.
  std::string name;
  Location name_where;

  // A pump may have none; see RequireDatabase().
  DatabaseAddress database;
  // Why an Extract has none.
  std::optional<Error> no_database;
  // SETENV, in file order.
  std::vector<std::pair<std::string, std::string>> environment;

  struct Trail {
    // As written.
    std::string path;
    Location where;
    // Set for RMTTRAIL.
    std::optional<RemoteHost> remote;
    // Set under ENCRYPTTRAIL: its KEYNAME, or an empty text for the master key.
    std::optional<std::string> encryption_key;
    // Under DECRYPTTRAIL or NOENCRYPTTRAIL: a pump may write in clear what it read encrypted.
    bool decrypts = false;
    // Set for EXTFILE, RMTFILE and RMTTASK.
    std::optional<LoadOutput> load;
  };
  // An Extract's EXTTRAIL and RMTTRAIL lines. Each has the TABLE statements below it.
  std::vector<Trail> trails;
  LoadForm load;

  std::vector<TableRule> rules;
  Exclusions exclusions;

  DoubleQuotes double_quotes = DoubleQuotes::kUnstated;
  // NAMEMATCHEXACT: no target table or column is found by ignoring case.
  bool match_names_exactly = false;
  std::optional<BadCharacterRule> bad_characters;
  std::optional<BadDateRule> bad_dates;
  // SOURCEDEFS and TARGETDEFS. A trail's own descriptions always win over the first.
  Definitions source_definitions;
  Definitions target_definitions;

  // In file order.
  std::vector<StandaloneSql> statements;
  // TRANLOGOPTIONS EXCLUDEUSER. Names may hold wildcards.
  std::vector<Name> excluded_users;
  // EXCLUDETAG: hexadecimal digits in upper case, or + for any.
  std::vector<std::string> excluded_tags;
  // TRANLOGOPTIONS FILTERTABLE.
  std::vector<TablePattern> filter_tables;
  // DBOPTIONS SETTAG. Empty for none.
  std::string tag = "00";
  DiscardSettings discards;
  // RETRYDELAY.
  std::chrono::seconds retry_delay{60};
  // REPORTCOUNT EVERY.
  std::optional<std::uint64_t> report_every_records;
  std::optional<std::chrono::seconds> report_every;

  // A Replicat's PURGEOLDEXTRACTS.
  std::vector<PurgeRule> purge;

  // MAXTRANSOPS.
  std::optional<std::uint64_t> most_operations;
  // DEFERAPPLYINTERVAL.
  std::chrono::seconds apply_delay{0};
  // GROUPTRANSOPS. Without it, transactions are merged for as long as more are waiting.
  std::optional<std::uint64_t> group_operations;
  // For the report, if `fold` is false.
  std::string why_no_fold = "NOBATCHSQL is set";
  // False after NOBATCHSQL: write one row at a time, in source order.
  bool fold = true;
  // MIN_ and MAX_APPLY_PARALLELISM. APPLY_PARALLELISM sets both.
  std::optional<std::uint32_t> fewest_workers;
  std::optional<std::uint32_t> most_workers;
  // LOADNEWTABLES.
  bool loads_new_tables = false;
  // Null without any of DDL, DDLERROR, DDLOPTIONS and DDLSUBST.
  std::shared_ptr<const DdlSettings> ddl;
  // ADDNEWCOLUMNS.
  bool adds_new_columns = false;
  // CHECKPARAMS: check the file, and stop.
  bool check_only = false;

  // For the report: the file as it was read, with passwords masked.
  std::string listing;
  // For the report: parameters that have no effect here, and what GETENV found.
  std::vector<std::string> notes;
};

// DEFGEN's parameter file.
struct DefgenSettings {
  DatabaseAddress database;
  // SETENV, in file order.
  std::vector<std::pair<std::string, std::string>> environment;
  // DEFSFILE.
  std::string output;
  bool append = false;
  // An entry's `columns` are its KEYCOLS.
  TableSelection tables;
  // Parameters that have no effect here.
  std::vector<std::string> notes;
};

// An entry for each rule, in order, with KEYCOLS as the columns that the source must log.
[[nodiscard]] TableSelection SelectionOf(const GroupSettings& settings);

// Throws, with the line to add, if the file and GLOBALS name no database.
[[nodiscard]] const DatabaseAddress& RequireDatabase(const GroupSettings& settings);

}  // namespace trailgate
