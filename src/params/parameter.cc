#include "params/parameter.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "params/statements.h"
#include "params/table_rule.h"

namespace trailgate {
namespace {

constexpr Scope kExtract = {.extract = true};
constexpr Scope kReplicat = {.replicat = true};
constexpr Scope kGlobals = {.globals = true};
constexpr Scope kGroups = {.extract = true, .replicat = true};
constexpr Scope kExtractAndGlobals = {.extract = true, .globals = true};
constexpr Scope kReplicatAndGlobals = {.replicat = true, .globals = true};
constexpr Scope kAll = {.extract = true, .replicat = true, .globals = true};

constexpr Parameter Built(std::string_view name, Scope scope, std::string_view summary,
                          void (*read)(Cursor&, Draft&)) {
  return {name, scope, Support::kBuilt, summary, read};
}

constexpr Parameter NoEffect(std::string_view name, Scope scope, std::string_view reason,
                             std::string_view unbuilt_options = {}) {
  return {name, scope, Support::kNoEffect, reason, nullptr, unbuilt_options};
}

constexpr Parameter Unbuilt(std::string_view name, Scope scope, std::string_view summary) {
  return {name, scope, Support::kNotBuilt, summary};
}

constexpr auto kParameters = std::to_array<Parameter>({
    Built("EXTRACT", kGroups, "Name the Extract that this file belongs to", ReadGroup),
    Built("REPLICAT", kGroups, "Name the Replicat that this file belongs to", ReadGroup),
    Built("SOURCEDB", kExtractAndGlobals, "Name the database to capture from", ReadDatabase),
    Built("TARGETDB", kReplicatAndGlobals, "Name the database to write to", ReadDatabase),
    Built("USERID", kGroups, "Name the database user", ReadLogin),
    Built("PASSWORD", kGroups, "Give that user's password", ReadLogin),
    Built("SETENV", kGroups, "Set an environment variable", ReadSetEnv),
    Built("GETENV", kGroups, "Show an environment variable in the report", ReadGetEnv),
    Built("EXTTRAIL", kExtract, "Name the trail to write", ReadExtTrail),
    Built("TABLE", kExtract, "Capture tables", ReadTableRule),
    Built("MAP", kReplicat, "Apply source tables to target tables", ReadTableRule),
    Built("TABLEEXCLUDE", kExtract, "Leave tables out of TABLE", ReadTableExclusion),
    Built("MAPEXCLUDE", kReplicat, "Leave source tables out of MAP", ReadTableExclusion),
    Built("SCHEMAEXCLUDE", kGroups, "Leave source schemas out", ReadSchemaExclusion),
    Built("EXCLUDEWILDCARDOBJECTSONLY", kAll, "Never exclude a table that is named in full",
          ReadWildcardsOnly),
    Built("GETTRUNCATES", kGroups, "Replicate TRUNCATE for the tables below", ReadTruncates),
    Built("IGNORETRUNCATES", kGroups, "Drop TRUNCATE for the tables below", ReadTruncates),
    Built("GROUPTRANSOPS", kReplicat, "Commit after this many operations", ReadGroupTransOps),
    Built("BATCHSQL", kReplicat, "Fold changes and write them as sets", ReadBatchSql),
    Built("NOBATCHSQL", kReplicat, "Write one row at a time, in source order", ReadNoBatchSql),
    Built("CHECKPARAMS", kGroups, "Check the file, and stop", ReadCheckParams),
    Built("CHECKPOINTTABLE", kGlobals, "Name the default checkpoint table", ReadCheckpointTable),

    // What Trailgate does anyway.
    NoEffect("ASSUMETARGETDEFS", kReplicat, "Columns always pair by name"),
    NoEffect("SOURCEDEFS", kGroups, "Every trail file describes its tables", "OVERRIDE"),
    NoEffect("WILDCARDRESOLVE", kGroups, "Wildcards always take in new tables"),
    NoEffect("DYNAMICRESOLUTION", kGroups, "Tables are always looked up when first met"),
    NoEffect("NODYNAMICRESOLUTION", kGroups, "Tables are always looked up when first met"),
    NoEffect("GETINSERTS", kGroups, "Inserts are always replicated"),
    NoEffect("GETUPDATES", kGroups, "Updates are always replicated"),
    NoEffect("GETDELETES", kGroups, "Deletes are always replicated"),
    NoEffect("GETAPPLOPS", kExtract, "The application's changes are always captured"),
    NoEffect("IGNOREUPDATEBEFORES", kGroups, "A before image is never a row of its own"),
    NoEffect("COMPRESSUPDATES", kExtract, "The trail holds all that the source logs"),
    NoEffect("COMPRESSDELETES", kExtract, "The trail holds all that the source logs"),
    NoEffect("LOGALLSUPCOLS", kExtract, "The trail holds all that the source logs"),
    NoEffect("UPDATERECORDFORMAT", kExtract, "An update is always one record"),
    NoEffect("NOHANDLECOLLISIONS", kReplicat, "A collision always stops Replicat"),
    NoEffect("NOOVERRIDEDUPS", kReplicat, "A duplicate key always stops Replicat"),
    NoEffect("NOINSERTMISSINGUPDATES", kReplicat, "A missing row always stops Replicat"),
    NoEffect("NOINSERTALLRECORDS", kReplicat, "Operations keep their kind"),
    NoEffect("NOINSERTUPDATES", kReplicat, "Operations keep their kind"),
    NoEffect("NOINSERTDELETES", kReplicat, "Operations keep their kind"),
    NoEffect("NOUPDATEDELETES", kReplicat, "Operations keep their kind"),
    NoEffect("NOUPDATEINSERTS", kReplicat, "Operations keep their kind"),
    NoEffect("ALLOWNOOPUPDATES", kReplicat, "An update that changes nothing is no error"),
    NoEffect("APPLYNOOPUPDATES", kReplicat, "An update that changes nothing is no error"),
    NoEffect("NOALLOWDUPTARGETMAP", kGroups, "A source and target pair only once"),
    NoEffect("NOSPACESTONULL", kReplicat, "Values are never altered"),
    NoEffect("NOTRIMSPACES", kGroups, "Values are never altered"),
    NoEffect("NOTRIMVARSPACES", kGroups, "Values are never altered"),
    NoEffect("NOY2KCENTURYADJUSTMENT", kGroups, "Values are never altered"),
    NoEffect("NOPASSTHRU", kExtract, "Extract always reads a database"),
    NoEffect("NOENCRYPTTRAIL", kExtract, "Trails are not encrypted"),
    NoEffect("DISCARDFILE", kGroups, "No row is ever discarded"),
    NoEffect("NODISCARDFILE", kGroups, "No row is ever discarded"),
    NoEffect("DISCARDROLLOVER", kGroups, "No row is ever discarded"),
    NoEffect("MAXDISCARDRECS", kGroups, "No row is ever discarded"),
    NoEffect("COMMIT_SERIALIZATION", kReplicat, "Commits are always in source order"),
    NoEffect("LIST", kGroups, "The report always lists the whole file"),
    NoEffect("NOLIST", kGroups, "The report always lists the whole file"),
    NoEffect("NAMEMATCHIGNORECASE", kGlobals, "Names always fall back to any letter case"),
    NoEffect("NAMEMATCHNOWARNING", kGlobals, "Names always fall back to any letter case"),
    NoEffect("USEANSISQLQUOTES", kGlobals, "Double quotes always enclose a name"),

    // Tuning.
    NoEffect("TRANLOGOPTIONS", kExtract, "It tunes GoldenGate's log reader",
             "EXCLUDETAG EXCLUDETRANS EXCLUDEUSER EXCLUDEUSERID EXCLUDEFILTERTABLE FILTERTABLE "
             "GETCTASDML INCLUDETAG"),
    NoEffect("DBOPTIONS", kGroups, "It tunes GoldenGate's database driver",
             "CONNECTIONPORT DEFERREFCONST EMPTYLOBSTRING ENABLE_INSTANTIATION_FILTERING HOST "
             "NOLIMITROWS NOSUPPRESSTRIGGERS SETTAG"),
    NoEffect("FETCHOPTIONS", kExtract, "It tunes reads from Oracle"),
    NoEffect("THREADOPTIONS", kExtract, "It tunes reads from Oracle"),
    NoEffect("BR", kExtract, "It tunes GoldenGate's recovery"),
    NoEffect("RECOVERYOPTIONS", kExtract, "It tunes GoldenGate's recovery"),
    NoEffect("WARNLONGTRANS", kExtract, "Open transactions stay on the source"),
    NoEffect("CACHEMGR", kGroups, "It tunes GoldenGate's memory"),
    NoEffect("TRANSMEMORY", kExtract, "It tunes GoldenGate's memory"),
    NoEffect("LOBMEMORY", kGroups, "It tunes GoldenGate's memory"),
    NoEffect("ALLOCFILES", kGroups, "It tunes GoldenGate's memory"),
    NoEffect("NUMFILES", kGroups, "It tunes GoldenGate's memory"),
    NoEffect("FUNCTIONSTACKSIZE", kGroups, "It tunes GoldenGate's memory"),
    NoEffect("MAXSQLSTATEMENTS", kReplicat, "It tunes GoldenGate's memory"),
    NoEffect("CHECKPOINTSECS", kGroups, "Every commit is a checkpoint"),
    NoEffect("EOFDELAY", kGroups, "Readers are woken when there is data"),
    NoEffect("EOFDELAYCSECS", kGroups, "Readers are woken when there is data"),
    NoEffect("FLUSHSECS", kExtract, "The trail is flushed without delay"),
    NoEffect("FLUSHCSECS", kExtract, "The trail is flushed without delay"),
    NoEffect("RETRYDELAY", kReplicat, "Retries choose their own delay"),
    NoEffect("INSERTAPPEND", kReplicat, "It tunes writes to Oracle"),
    NoEffect("NOINSERTAPPEND", kReplicat, "It tunes writes to Oracle"),
    NoEffect("MAP_PARALLELISM", kReplicat, "It tunes GoldenGate's parallel Replicat"),
    NoEffect("APPLY_PARALLELISM", kReplicat, "It tunes GoldenGate's parallel Replicat"),
    NoEffect("MIN_APPLY_PARALLELISM", kReplicat, "It tunes GoldenGate's parallel Replicat"),
    NoEffect("MAX_APPLY_PARALLELISM", kReplicat, "It tunes GoldenGate's parallel Replicat"),
    NoEffect("SPLIT_TRANS_RECS", kReplicat, "It tunes GoldenGate's parallel Replicat"),
    NoEffect("LOOK_AHEAD_TRANSACTIONS", kReplicat, "It tunes GoldenGate's parallel Replicat"),
    NoEffect("CHUNK_SIZE", kReplicat, "It tunes GoldenGate's parallel Replicat"),
    NoEffect("REPORT", kGroups, "It shapes GoldenGate's report"),
    NoEffect("REPORTCOUNT", kGroups, "It shapes GoldenGate's report"),
    NoEffect("REPORTROLLOVER", kGroups, "It shapes GoldenGate's report"),
    NoEffect("STATOPTIONS", kGroups, "It shapes GoldenGate's report"),
    NoEffect("WARNRATE", kReplicat, "It shapes GoldenGate's report"),
    NoEffect("CMDTRACE", kGroups, "It shapes GoldenGate's report"),
    NoEffect("GGSCHEMA", kGlobals, "It places GoldenGate's own tables"),
    NoEffect("HEARTBEATTABLE", kGlobals, "It places GoldenGate's own tables"),
    NoEffect("CREDENTIALSTORELOCATION", kGlobals, "It configures GoldenGate's installation"),
    NoEffect("ENABLEMONITORING", kGlobals, "It configures GoldenGate's installation"),
    NoEffect("MAXGROUPS", kGlobals, "It configures GoldenGate's installation"),
    NoEffect("MGRSERVNAME", kGlobals, "It configures GoldenGate's installation"),
    NoEffect("SYSLOG", kGlobals, "It configures GoldenGate's installation"),
    NoEffect("TRAILBYTEORDER", kGlobals, "It configures GoldenGate's installation"),
    NoEffect("NOUSEANSISQLQUOTES", kGlobals, "It affects only expressions"),

    Unbuilt("INCLUDE", kGroups, "Read another file in place"),
    Unbuilt("OBEY", kGroups, "Read another file in place"),
    Unbuilt("MACRO", kGroups, "Define a macro"),
    Unbuilt("MACROCHAR", kGroups, "Choose the character that marks a macro"),
    Unbuilt("CHARSET", kAll, "Give the file's character set"),
    Unbuilt("CHARMAP", kAll, "Override the conversion of characters"),
    Unbuilt("SOURCECHARSET", kReplicat, "Override the source's character set"),
    Unbuilt("SOURCETIMEZONE", kReplicat, "Override the source's time zone"),
    Unbuilt("REPLACEBADCHAR", kGroups, "Replace characters that cannot be converted"),
    Unbuilt("REPLACEBADNUM", kReplicat, "Replace invalid numbers"),
    Unbuilt("SPACESTONULL", kReplicat, "Turn blank text into NULL"),
    Unbuilt("TRIMSPACES", kGroups, "Strip trailing blanks from CHAR values"),
    Unbuilt("TRIMVARSPACES", kGroups, "Strip trailing blanks from VARCHAR values"),
    Unbuilt("Y2KCENTURYADJUSTMENT", kGroups, "Add a century to two-digit years"),
    Unbuilt("USERIDALIAS", kGroups, "Log in through the credential store"),
    Unbuilt("SOURCECATALOG", kGroups, "Choose the catalog for the names below"),
    Unbuilt("CATALOGEXCLUDE", kGroups, "Leave catalogs out"),
    Unbuilt("NAMEMATCHEXACT", kGlobals, "Match names only in their exact case"),
    Unbuilt("COLMATCH", kGroups, "Pair columns whose names differ"),
    Unbuilt("TARGETDEFS", kExtract, "Read target definitions from a file"),
    Unbuilt("ALLOWDUPTARGETMAP", kGroups, "Let one source and target pair several times"),
    Unbuilt("SEQUENCE", kExtract, "Capture sequences"),
    Unbuilt("IGNOREINSERTS", kGroups, "Drop inserts"),
    Unbuilt("IGNOREUPDATES", kGroups, "Drop updates"),
    Unbuilt("IGNOREDELETES", kGroups, "Drop deletes"),
    Unbuilt("IGNOREAPPLOPS", kExtract, "Drop the application's changes"),
    Unbuilt("GETREPLICATES", kExtract, "Capture Replicat's changes"),
    Unbuilt("IGNOREREPLICATES", kExtract, "Drop Replicat's changes"),
    Unbuilt("GETUPDATEBEFORES", kGroups, "Treat before images as rows"),
    Unbuilt("NOCOMPRESSUPDATES", kExtract, "Require whole rows in updates"),
    Unbuilt("NOCOMPRESSDELETES", kExtract, "Require whole rows in deletes"),
    Unbuilt("INSERTALLRECORDS", kReplicat, "Apply every change as an insert"),
    Unbuilt("INSERTUPDATES", kReplicat, "Apply updates as inserts"),
    Unbuilt("INSERTDELETES", kReplicat, "Apply deletes as inserts"),
    Unbuilt("UPDATEDELETES", kReplicat, "Apply deletes as updates"),
    Unbuilt("UPDATEINSERTS", kReplicat, "Apply inserts as updates"),
    Unbuilt("INSERTMISSINGUPDATES", kReplicat, "Insert when an update finds no row"),
    Unbuilt("OVERRIDEDUPS", kReplicat, "Overwrite when an insert finds a row"),
    Unbuilt("HANDLECOLLISIONS", kReplicat, "Resolve duplicate and missing rows"),
    Unbuilt("REPERROR", kReplicat, "Choose the response to an error"),
    Unbuilt("MAXTRANSOPS", kReplicat, "Split large transactions"),
    Unbuilt("DEFERAPPLYINTERVAL", kReplicat, "Delay each transaction"),
    Unbuilt("SQLEXEC", kGroups, "Run SQL"),
    Unbuilt("CUSEREXIT", kGroups, "Call a user's library"),
    Unbuilt("DDL", kGroups, "Replicate DDL"),
    Unbuilt("DDLERROR", kGroups, "Choose the response to a DDL error"),
    Unbuilt("DDLOPTIONS", kGroups, "Adjust the replication of DDL"),
    Unbuilt("DDLSUBST", kGroups, "Rewrite DDL"),
    Unbuilt("RMTHOST", kExtract, "Name a remote Manager"),
    Unbuilt("RMTTRAIL", kExtract, "Write a remote trail"),
    Unbuilt("PASSTHRU", kExtract, "Copy a trail without decoding it"),
    Unbuilt("ENCRYPTTRAIL", kExtract, "Encrypt the trail"),
    Unbuilt("DECRYPTTRAIL", kGroups, "Decrypt the trail"),
    Unbuilt("SOURCEISTABLE", kExtract, "Read whole tables"),
    Unbuilt("INITIALLOADOPTIONS", kExtract, "Adjust an initial load"),
    Unbuilt("SPECIALRUN", kReplicat, "Run once, without checkpoints"),
    Unbuilt("EXTFILE", kGroups, "Name a local load file"),
    Unbuilt("RMTFILE", kExtract, "Write a remote load file"),
    Unbuilt("RMTTASK", kExtract, "Stream a load to a remote Replicat"),
    Unbuilt("BEGIN", kGroups, "Start at a given time"),
    Unbuilt("END", kGroups, "Stop at a given time"),
});

}  // namespace

std::span<const Parameter> AllParameters() {
  return kParameters;
}

const Parameter* FindParameter(const Token& keyword) {
  const auto* const found = std::ranges::find_if(
      kParameters, [&](const Parameter& parameter) { return IsKeyword(keyword, parameter.name); });
  return found == kParameters.end() ? nullptr : found;
}

Error NotBuilt(std::string_view what, const Location& where) {
  return {ErrorCode::kNotSupported, fmt::format("{} is not supported yet", what),
          "remove it, if the result is right without it", where};
}

}  // namespace trailgate
