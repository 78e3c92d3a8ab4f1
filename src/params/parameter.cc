#include "params/parameter.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <unordered_map>

#include "base/spelling.h"
#include "base/text.h"
#include "params/ddl_statements.h"
#include "params/error_statements.h"
#include "params/file_reader.h"
#include "params/load_statements.h"
#include "params/manager_statements.h"
#include "params/mapping_statements.h"
#include "params/origin_statements.h"
#include "params/parallel_statements.h"
#include "params/sql_clauses.h"
#include "params/statements.h"
#include "params/table_rule.h"
#include "params/trail_statements.h"

namespace trailgate {
namespace {

constexpr Scope kExtract = kExtractFile;
constexpr Scope kReplicat = kReplicatFile;
constexpr Scope kGlobals = kGlobalsFile;
constexpr Scope kManager = kManagerFile;
constexpr Scope kGroups = kGroupFiles;
constexpr Scope kTableFiles = kGroups | kDefgenFile;
constexpr Scope kProcesses = kTableFiles | kManagerFile;

// In each of these, `names` are separated by blanks.

constexpr Parameter Built(std::string_view names, Scope scope, std::string_view summary,
                          void (*read)(Cursor&, Draft&)) {
  return {names, scope, Support::kBuilt, summary, read};
}

constexpr Parameter Toggle(std::string_view names, Scope scope, std::string_view summary,
                           void (*toggle)(Toggles&)) {
  return {names, scope, Support::kBuilt, summary, nullptr, toggle};
}

constexpr Parameter NoEffect(std::string_view names, Scope scope, std::string_view reason,
                             std::string_view unbuilt_options = {}) {
  return {names, scope, Support::kNoEffect, reason, nullptr, nullptr, unbuilt_options};
}

constexpr Parameter Unbuilt(std::string_view names, Scope scope, std::string_view summary) {
  return {names, scope, Support::kNotBuilt, summary};
}

template <auto Field, auto Value>
void Set(Toggles& toggles) {
  toggles.*Field = Value;
}

template <bool OperationSet::*Operation, bool Value>
void Keep(Toggles& toggles) {
  toggles.operations.*Operation = Value;
}

constexpr auto kFamilies = std::to_array<Parameter>({
    Built("EXTRACT", kExtract, "Name the Extract that this file belongs to", ReadGroup),
    Built("REPLICAT", kReplicat, "Name the Replicat that this file belongs to", ReadGroup),
    Built("SOURCEDB", kAnyFile, "Name the database to capture from", ReadDatabase),
    Built("TARGETDB", kAnyFile, "Name the database to write to", ReadDatabase),
    Built("USERID", kProcesses, "Name the database user", ReadLogin),
    Built("PASSWORD", kProcesses, "Give that user's password", ReadLogin),
    Built("USERIDALIAS", kProcesses, "Log in through the credential store", ReadLogin),
    Built("SETENV", kProcesses, "Set an environment variable", ReadSetEnv),
    Built("GETENV", kProcesses, "Show an environment variable in the report", ReadGetEnv),
    Built("EXTTRAIL", kGroups, "Name a trail to write", ReadTrail),
    Built("DDL", kGroups, "Choose the schema changes to replicate", ReadDdl),
    Built("DDLERROR", kGroups, "Choose the response to a schema change that fails", ReadDdlError),
    Built("DDLOPTIONS", kGroups, "Report each schema change", ReadDdlOptions),
    Built("DDLSUBST", kGroups, "Replace text in the DDL that Replicat runs", ReadDdlSubstitution),
    Built("RMTHOST", kExtract, "Name another home's Manager", ReadRemoteHost),
    Built("RMTHOSTOPTIONS", kExtract, "Add options to the RMTHOST above", ReadRemoteHostOptions),
    Built("RMTTRAIL", kExtract, "Name a trail to write in that home", ReadTrail),
    Built("SOURCEISTABLE", kExtract, "Read whole tables, once", ReadTask),
    Built("SPECIALRUN", kGroups, "Apply a load, once", ReadTask),
    Built("EXTFILE", kGroups, "Name a load's file", ReadLoadFile),
    Built("RMTFILE", kExtract, "Name a load's file in the other home", ReadLoadFile),
    Built("RMTTASK", kExtract, "Have a Replicat of the other home apply a load", ReadRemoteTask),
    Built("INITIALLOADOPTIONS", kGroups, "Insist on a load's CSN, or load beside existing rows",
          ReadInitialLoadOptions),
    Built("END", kGroups, "With RUNTIME: stop once caught up", ReadEnd),
    Built("ENCRYPTTRAIL", kExtract, "Encrypt the trails below", ReadEncryptTrail),
    Built("NOENCRYPTTRAIL", kGroups, "Undo that", ReadNoEncryptTrail),
    Built("DECRYPTTRAIL", kGroups, "Let a pump write the trails below in clear", ReadDecryptTrail),
    Built("TRANLOGOPTIONS", kGroups, "Leave out changes by who made them", ReadTranLogOptions),
    Built("EXCLUDETAG", kGroups, "Leave out the changes of Replicats with a tag", ReadExcludedTag),
    Built("DBOPTIONS", kTableFiles, "With SETTAG: tag a Replicat's changes", ReadDbOptions),
    Built("TABLE", kTableFiles, "Capture tables", ReadTableRule),
    Built("MAP", kGroups, "Apply source tables to target tables", ReadTableRule),
    Built("TABLEEXCLUDE", kTableFiles, "Leave tables out of TABLE", ReadTableExclusion),
    Built("MAPEXCLUDE", kReplicat, "Leave source tables out of MAP", ReadTableExclusion),
    Built("SCHEMAEXCLUDE", kTableFiles, "Leave source schemas out", ReadSchemaExclusion),
    Built("EXCLUDEWILDCARDOBJECTSONLY", kTableFiles | kGlobals,
          "Never exclude a table that is named in full", ReadWildcardsOnly),
    Built("COLMATCH", kGroups, "Pair columns whose names differ", ReadColumnMatch),
    Built("SOURCEDEFS TARGETDEFS", kGroups, "Read table definitions", ReadDefinitionsFile),
    Built("DEFSFILE", kDefgenFile, "Name the file that DEFGEN writes", ReadDefsFile),
    Built("REPLACEBADCHAR", kGroups, "Replace invalid characters", ReadReplaceBadChar),
    Built("REPLACEBADDATE", kGroups, "Replace dates such as 0000-00-00", ReadReplaceBadDate),
    Built("USEANSISQLQUOTES NOUSEANSISQLQUOTES", kGroups | kGlobals,
          "Say what double quotes mean in an expression", ReadQuoteStyle),
    Built("NAMEMATCHEXACT NAMEMATCHIGNORECASE NAMEMATCHNOWARNING", kGroups | kGlobals,
          "Say whether names fall back to any letter case", ReadNameMatch),
    Built("GROUPTRANSOPS", kGroups, "Commit after this many operations", ReadGroupTransOps),
    Built("MAXTRANSOPS", kReplicat, "Split large transactions", ReadMaxTransOps),
    Built("APPLY_PARALLELISM", kReplicat, "Write on this many connections", ReadApplyParallelism),
    Built("MIN_APPLY_PARALLELISM MAX_APPLY_PARALLELISM", kReplicat,
          "Let a backlog choose the number of connections", ReadApplyParallelism),
    Built("DEFERAPPLYINTERVAL", kReplicat, "Delay each transaction", ReadApplyDelay),
    Built("BATCHSQL", kReplicat, "Fold changes and write them as sets", ReadBatchSql),
    Built("NOBATCHSQL", kReplicat, "Write one row at a time, in source order", ReadNoBatchSql),
    Built("SQLEXEC", kGroups, "Run SQL at the start, on a timer or at exit", ReadStandaloneSql),
    Built("REPERROR", kReplicat, "Choose the response to an error", ReadRepError),
    Built("RETRYDELAY", kGroups, "Set the pause between REPERROR's retries", ReadRetryDelay),
    Built("DISCARDFILE", kGroups, "Name the file for rows that are not applied", ReadDiscardFile),
    Built("NODISCARDFILE", kGroups, "Keep no such file", ReadDiscardFile),
    Built("REPORTCOUNT", kGroups, "Write progress lines into the report", ReadReportCount),
    Built("LOADNEWTABLES", kReplicat, "Load each table before applying its changes",
          ReadLoadNewTables),
    Built("ADDNEWCOLUMNS", kReplicat, "Add a table's new columns to its target without DDL",
          ReadAddNewColumns),
    Built("CHECKPARAMS", kGroups, "Check the file, and stop", ReadCheckParams),
    Built("CHECKPOINTTABLE", kGlobals, "Name the default checkpoint table", ReadCheckpointTable),
    Built("INCLUDE OBEY", kAnyFile, "Read another file in place", ReadInclude),
    // The lexer takes a definition before it can become a statement.
    Built("MACRO", kAnyFile, "Define a macro", nullptr),
    Built("MACROCHAR", kAnyFile, "Choose the character that marks a macro", ReadMacroChar),
    Built("CMDTRACE", kAnyFile, "Report each macro's expansion", ReadCmdTrace),
    Built("LIST NOLIST", kAnyFile, "Resume or stop the report's listing", ReadList),
    Built("CHARSET", kAnyFile, "Give the file's character set", ReadCharset),

    Built("PORT", kManager, "Choose Manager's port", ReadPort),
    Built("LISTENADDRESS", kManager, "Choose Manager's address", ReadListenAddress),
    Built("ACCESSRULE", kManager, "Allow or deny requests by their origin", ReadAccessRule),
    Built("AUTOSTART", kManager, "Start groups with Manager", ReadAutoStart),
    Built("AUTORESTART", kManager, "Restart groups that abend", ReadAutoRestart),
    Built("PURGEOLDEXTRACTS", kGroups | kManager, "Delete trail files that have been read",
          ReadPurgeRule),
    Built("CHECKMINUTES", kManager, "Say how often Manager tidies up", ReadManagerTime),
    Built("BOOTDELAYMINUTES", kManager, "Wait before starting groups", ReadManagerTime),
    Built("LAGREPORTSECONDS LAGREPORTMINUTES LAGREPORTHOURS", kManager,
          "Say how often lag is checked", ReadManagerTime),
    Built("LAGINFOSECONDS LAGINFOMINUTES LAGINFOHOURS", kManager, "Log a lag above this",
          ReadManagerTime),
    Built("LAGCRITICALSECONDS LAGCRITICALMINUTES LAGCRITICALHOURS", kManager,
          "Warn of a lag above this", ReadManagerTime),
    Built("UPREPORTMINUTES UPREPORTHOURS", kManager, "Log the groups that run", ReadManagerTime),
    Built("DOWNREPORTMINUTES DOWNREPORTHOURS", kManager, "Log the groups that do not",
          ReadManagerTime),
    Built("DOWNCRITICAL", kManager, "Make that a warning", ReadDownCritical),

    Toggle("GETINSERTS", kGroups, "Keep inserts", Keep<&OperationSet::inserts, true>),
    Toggle("IGNOREINSERTS", kGroups, "Drop inserts", Keep<&OperationSet::inserts, false>),
    Toggle("GETUPDATES", kGroups, "Keep updates", Keep<&OperationSet::updates, true>),
    Toggle("IGNOREUPDATES", kGroups, "Drop updates", Keep<&OperationSet::updates, false>),
    Toggle("GETDELETES", kGroups, "Keep deletes", Keep<&OperationSet::deletes, true>),
    Toggle("IGNOREDELETES", kGroups, "Drop deletes", Keep<&OperationSet::deletes, false>),
    Toggle("GETTRUNCATES", kGroups, "Keep TRUNCATE",
           Set<&Toggles::truncates, TruncatePolicy::kGet>),
    Toggle("IGNORETRUNCATES", kGroups, "Drop TRUNCATE",
           Set<&Toggles::truncates, TruncatePolicy::kIgnore>),
    Toggle("GETREPLICATES", kGroups, "Keep changes that a Replicat made, by any path",
           Set<&Toggles::replicates, ReplicatePolicy::kGet>),
    Toggle("IGNOREREPLICATES", kGroups, "Drop changes that a Replicat made",
           Set<&Toggles::replicates, ReplicatePolicy::kIgnore>),
    Toggle("GETAPPLOPS", kGroups, "Keep the application's changes",
           Set<&Toggles::get_application, true>),
    Toggle("IGNOREAPPLOPS", kGroups, "Drop the application's changes",
           Set<&Toggles::get_application, false>),
    Toggle("GETUPDATEBEFORES", kGroups, "Keep before images",
           Set<&Toggles::get_update_befores, true>),
    Toggle("IGNOREUPDATEBEFORES", kGroups, "Do without before images",
           Set<&Toggles::get_update_befores, false>),
    Toggle("NOCOMPRESSUPDATES", kGroups, "Require whole rows in updates",
           Set<&Toggles::whole_updates, true>),
    Toggle("COMPRESSUPDATES", kGroups, "Take updates as they are logged",
           Set<&Toggles::whole_updates, false>),
    Toggle("NOCOMPRESSDELETES", kGroups, "Require whole rows in deletes",
           Set<&Toggles::whole_deletes, true>),
    Toggle("COMPRESSDELETES", kGroups, "Take deletes as they are logged",
           Set<&Toggles::whole_deletes, false>),
    Toggle("INSERTALLRECORDS", kReplicat, "Apply every change as an insert",
           Set<&Toggles::insert_all_records, true>),
    Toggle("NOINSERTALLRECORDS", kReplicat, "Undo that", Set<&Toggles::insert_all_records, false>),
    Toggle("INSERTUPDATES", kReplicat, "Apply updates as inserts",
           Set<&Toggles::insert_updates, true>),
    Toggle("NOINSERTUPDATES", kReplicat, "Undo that", Set<&Toggles::insert_updates, false>),
    Toggle("INSERTDELETES", kReplicat, "Apply deletes as inserts",
           Set<&Toggles::insert_deletes, true>),
    Toggle("NOINSERTDELETES", kReplicat, "Undo that", Set<&Toggles::insert_deletes, false>),
    Toggle("UPDATEDELETES", kReplicat, "Apply deletes as updates",
           Set<&Toggles::update_deletes, true>),
    Toggle("NOUPDATEDELETES", kReplicat, "Undo that", Set<&Toggles::update_deletes, false>),
    Toggle("UPDATEINSERTS", kReplicat, "Apply inserts as updates",
           Set<&Toggles::update_inserts, true>),
    Toggle("NOUPDATEINSERTS", kReplicat, "Undo that", Set<&Toggles::update_inserts, false>),
    Toggle("INSERTMISSINGUPDATES", kReplicat, "Insert when an update finds no row",
           Set<&Toggles::insert_missing_updates, true>),
    Toggle("NOINSERTMISSINGUPDATES", kReplicat, "Undo that",
           Set<&Toggles::insert_missing_updates, false>),
    Toggle("HANDLECOLLISIONS", kReplicat, "Settle duplicate and missing rows",
           Set<&Toggles::handle_collisions, true>),
    Toggle("NOHANDLECOLLISIONS", kGroups, "Undo that", Set<&Toggles::handle_collisions, false>),
    Toggle("OVERRIDEDUPS", kReplicat, "Overwrite the row that an insert meets",
           Set<&Toggles::override_duplicates, true>),
    Toggle("NOOVERRIDEDUPS", kGroups, "Undo that", Set<&Toggles::override_duplicates, false>),
    Toggle("PASSTHRU", kExtract, "Have a pump copy changes unread",
           Set<&Toggles::pass_through, true>),
    Toggle("NOPASSTHRU", kGroups, "Undo that", Set<&Toggles::pass_through, false>),
    Toggle("ALLOWDUPTARGETMAP", kGroups, "Let one source and target pair several times",
           Set<&Toggles::allow_duplicate_target_map, true>),
    Toggle("NOALLOWDUPTARGETMAP", kGroups, "Undo that",
           Set<&Toggles::allow_duplicate_target_map, false>),
    Toggle("TRIMSPACES", kGroups, "Strip trailing blanks from CHAR values",
           Set<&Toggles::trim_spaces, true>),
    Toggle("NOTRIMSPACES", kGroups, "Keep them", Set<&Toggles::trim_spaces, false>),
    Toggle("TRIMVARSPACES", kGroups, "Strip trailing blanks from VARCHAR values",
           Set<&Toggles::trim_var_spaces, true>),
    Toggle("NOTRIMVARSPACES", kGroups, "Keep them", Set<&Toggles::trim_var_spaces, false>),
    Toggle("SPACESTONULL", kReplicat, "Turn blank text into NULL",
           Set<&Toggles::spaces_to_null, true>),
    Toggle("NOSPACESTONULL", kReplicat, "Undo that", Set<&Toggles::spaces_to_null, false>),

    // What Trailgate does anyway.
    NoEffect("ASSUMETARGETDEFS", kGroups, "Columns always pair by name"),
    NoEffect("WILDCARDRESOLVE", kGroups, "Wildcards always take in new tables"),
    NoEffect("DYNAMICRESOLUTION NODYNAMICRESOLUTION", kGroups,
             "Tables are always looked up when first met"),
    NoEffect("GETUPDATEAFTERS", kGroups, "The new image of an update is always taken"),
    NoEffect("LOGALLSUPCOLS NOLOGALLSUPCOLS", kGroups, "The trail holds all that the source logs"),
    NoEffect("UPDATERECORDFORMAT", kGroups, "An update is always one record"),
    NoEffect("NOFILTERDUPS", kGroups, "No change is ever delivered twice"),
    NoEffect("ALLOWNOOPUPDATES NOALLOWNOOPUPDATES APPLYNOOPUPDATES NOAPPLYNOOPUPDATES", kGroups,
             "An update that changes nothing is no error"),
    NoEffect("NOY2KCENTURYADJUSTMENT BINARYCHARS VARWIDTHNCHAR NOVARWIDTHNCHAR", kGroups,
             "Values are never altered"),
    NoEffect("DISCARDROLLOVER", kGroups, "A discard file is aged by its size"),
    NoEffect("MAXDISCARDRECS", kGroups, "Every discarded row is written down"),
    NoEffect("DYNAMICPORTLIST DYNAMICPORTREASSIGNDELAY", kManager,
             "Manager needs only its one port"),
    NoEffect("STARTUPVALIDATIONDELAY STARTUPVALIDATIONDELAYCSECS", kManager,
             "START waits until a group has passed its checks"),
    NoEffect("COMMIT_SERIALIZATION", kGroups, "Commits are always in source order"),
    NoEffect("USE_TRAILDEFS NO_USE_TRAILDEFS", kGroups | kGlobals,
             "Every trail file describes its tables"),
    NoEffect("NOCATALOG NOEXTATTR", kDefgenFile, "Definitions have one layout"),

    // Tuning.
    NoEffect("FETCHOPTIONS THREADOPTIONS MAXFETCHSTATEMENTS FETCHUSERID FETCHUSERIDALIAS", kGroups,
             "It tunes reads from Oracle"),
    NoEffect("INSERTAPPEND NOINSERTAPPEND DYNSQL NODYNSQL USEDEDICATEDCOORDINATIONTHREAD", kGroups,
             "It tunes writes to Oracle"),
    NoEffect("BR RECOVERYOPTIONS", kGroups, "It tunes GoldenGate's recovery"),
    NoEffect("WARNLONGTRANS", kGroups, "Open transactions stay on the source"),
    NoEffect("CACHEMGR TRANSMEMORY LOBMEMORY ALLOCFILES NUMFILES FUNCTIONSTACKSIZE "
             "MAXSQLSTATEMENTS",
             kGroups, "It tunes GoldenGate's memory"),
    NoEffect("CHECKPOINTSECS", kGroups, "Every commit is a checkpoint"),
    NoEffect("EOFDELAY EOFDELAYCSECS", kGroups, "Readers are woken when there is data"),
    NoEffect("FLUSHSECS FLUSHCSECS", kGroups, "The trail is flushed without delay"),
    NoEffect("TCPSOURCETIMER NOTCPSOURCETIMER", kExtract, "Commit times are never adjusted"),
    NoEffect("PURGEOLDTASKS PURGEDDLHISTORY PURGEDDLHISTORYALT PURGEMARKERHISTORY "
             "MONITORING_HEARTBEAT_TIMEOUT VERIDATAREPORTAGE",
             kManager, "It concerns parts of GoldenGate that Trailgate does not have"),
    NoEffect("MAP_PARALLELISM", kGroups, "One thread reads and maps the trail"),
    NoEffect("SPLIT_TRANS_RECS", kGroups, "Only MAXTRANSOPS splits a transaction"),
    NoEffect("LOOK_AHEAD_TRANSACTIONS CHUNK_SIZE COORDSTATINTERVAL COORDTIMER", kGroups,
             "It tunes GoldenGate's parallel Replicat"),
    NoEffect("REPORT REPORTROLLOVER STATOPTIONS WARNRATE TRACE TRACE2 SHOWSYNTAX "
             "PTKCAPTUREPROCSTATS PTKCAPTURECACHEMGR PTKCAPTUREIFT PTKCAPTURENETWORK "
             "PTKCAPTUREQUEUESTATS PTKCAPTURETABLESTATS PTKMONITORFREQUENCY PTKIRSTATSFREQUENCY "
             "PASSTHRUMESSAGES NOPASSTHRUMESSAGES",
             kGroups, "It shapes GoldenGate's report"),
    NoEffect("GGSCHEMA HEARTBEATTABLE HEARTBEAT_TABLE DDLTABLE MARKERTABLE", kGlobals,
             "It places GoldenGate's own tables"),
    NoEffect("ENABLE_HEARTBEAT_TABLE DISABLE_HEARTBEAT_TABLE", kGroups | kGlobals,
             "It concerns GoldenGate's own tables"),
    NoEffect("CREDENTIALSTORELOCATION WALLETLOCATION MASTERKEYNAME ENABLEMONITORING ENABLEMONAGENT "
             "MAXGROUPS MGRSERVNAME TRAILBYTEORDER TRAIL_SEQLEN_6D TRAIL_SEQLEN_9D ALLOWOUTPUTDIR "
             "OUTPUTFILEUMASK USEIPV4 USEIPV6 CRYPTOENGINE ENABLECATALOGNAMES XAGENABLE "
             "ALLOWNONVALIDATEDKEYS ALLOWINVISIBLEINDEXKEYS ALLOWNULLABLEKEYS NOALLOWNULLABLEKEYS "
             "NODUPMSGSUPPRESSION SYSLOG",
             kAnyFile, "It configures GoldenGate's installation"),

    Unbuilt("IGNOREUPDATEAFTERS", kGroups, "Drop the new image of each update"),
    Unbuilt("CHARMAP SOURCECHARSET TRAILCHARSET TRAILCHARSETASCII TRAILCHARSETEBCDIC "
            "TRAILCHARSETUNICODE SESSIONCHARSET CHARSETCONVERSION NOCHARSETCONVERSION "
            "ASCIITOEBCDIC EBCDICTOASCII NOBINARYCHARS UPDATECS",
            kAnyFile, "Override character sets"),
    Unbuilt("SOURCETIMEZONE PRESERVETARGETTIMEZONE Y2KCENTURYADJUSTMENT USEDATEPREFIX "
            "USETIMEPREFIX USETIMESTAMPPREFIX REPLACEBADNUM",
            kGroups, "Adjust dates and numbers"),
    Unbuilt("SOURCECATALOG CATALOGEXCLUDE", kTableFiles, "Choose catalogs"),
    Unbuilt("SEQUENCE", kTableFiles, "Capture sequences"),
    Unbuilt("INCLUDETAG TRACETABLE NOTRACETABLE", kGroups, "Choose transactions by their origin"),
    Unbuilt("FILTERDUPS SQLDUPERR RESTARTCOLLISIONS "
            "NORESTARTCOLLISIONS HANDLETPKUPDATE REPFETCHEDCOLOPTIONS TRANSACTIONTIMEOUT "
            "DELETELOGRECS",
            kGroups, "Choose the response to an error"),
    Unbuilt("MAPINVISIBLECOLUMNS NOMAPINVISIBLECOLUMNS MAPALLCOLUMNS NOMAPALLCOLUMNS "
            "EXCLUDEHIDDENCOLUMNS",
            kGroups, "Choose hidden columns"),
    Unbuilt("CUSEREXIT VAM DSOPTIONS PROCEDURE PROCEDURE_REPLICATION", kGroups,
            "Run a user's library"),
    Unbuilt("ENCRYPTIONPROFILE", kGroups, "Take keys from a key server"),
    Unbuilt("ROLLOVER FORMATASCII FORMATSQL FORMATXML OUTPUTFORMAT NOHEADERS", kGroups,
            "Shape the trail's files"),
    Unbuilt("SOURCEISFILE", kExtract, "Read a NonStop file"),
    Unbuilt("BEGIN", kGroups, "Start a special run at a time"),
    Unbuilt("BULKLOAD GENLOADFILES", kGroups, "Load through a database's own utility"),
});

std::vector<Parameter> OneForEachName() {
  std::vector<Parameter> parameters;
  for (const Parameter& family : kFamilies) {
    for (const std::string_view name : SplitKeywords(family.name)) {
      parameters.emplace_back(family).name = name;
    }
  }
  return parameters;
}

std::unordered_map<std::string_view, const Parameter*> IndexByName() {
  std::unordered_map<std::string_view, const Parameter*> index;
  for (const Parameter& parameter : AllParameters()) {
    index.emplace(parameter.name, &parameter);
  }
  return index;
}

}  // namespace

std::span<const Parameter> AllParameters() {
  static const std::vector<Parameter> parameters = OneForEachName();
  return parameters;
}

const Parameter* FindParameter(const Token& keyword) {
  static const auto index = IndexByName();
  const auto found = index.find(UpperCase(keyword.text));
  return keyword.kind != TokenKind::kWord || found == index.end() ? nullptr : found->second;
}

std::optional<std::string> NearestParameter(std::string_view word) {
  std::vector<std::string_view> names(AllParameters().size());
  std::ranges::transform(AllParameters(), names.begin(), &Parameter::name);
  return NearestSpelling(word, names);
}

std::vector<std::string_view> SplitKeywords(std::string_view keywords) {
  std::vector<std::string_view> split;
  while (!keywords.empty()) {
    split.push_back(keywords.substr(0, keywords.find(' ')));
    keywords.remove_prefix(std::min(split.back().size() + 1, keywords.size()));
  }
  return split;
}

bool IsOneOf(const Token& token, std::string_view keywords) {
  return std::ranges::any_of(SplitKeywords(keywords),
                             [&](std::string_view keyword) { return IsKeyword(token, keyword); });
}

Error NotBuilt(std::string_view what, const Location& where) {
  return {ErrorCode::kNotSupported, fmt::format("{} is not supported", what),
          "remove it, if the result is right without it", where};
}

}  // namespace trailgate
