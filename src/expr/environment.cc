#include <fmt/format.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

#include "base/spelling.h"
#include "base/text.h"
#include "expr/functions.h"
#include "expr/machine.h"
#include "expr/moment.h"
#include "expr/text_cursor.h"
#include "syntax/names.h"

namespace trailgate {
namespace {

using Change = const ChangeContext&;

NodePtr Count(const Call& call, Varies varies, std::function<std::uint64_t(Change)> read) {
  call.Owner().NoteContext(varies);
  return MakeReader(call.Returning(LogicalType::kInteger),
                    [read = std::move(read)](Change change, std::string& text) {
                      const fmt::format_int digits(read(change));
                      return Value(text.assign(digits.data(), digits.size()));
                    });
}

NodePtr Word(const Call& call, std::string_view (*read)(Change)) {
  call.Owner().NoteContext(Varies::kByChange);
  return MakeReader(call.Returning(LogicalType::kText),
                    [read](Change change, std::string&) { return Value(read(change)); });
}

Error Unavailable(const Call& call, std::string_view reason) {
  return call.Unsupported(
      fmt::format("{} has no value: {}", call.Written().operands.back().text, reason),
      "remove it, or write the value as a literal");
}

NodePtr Fixed(const Call& call, std::string_view value, std::string_view reason_if_empty = {}) {
  if (value.empty()) {
    throw Unavailable(call, reason_if_empty);
  }
  call.Owner().NoteContext(Varies::kNever);
  return MakeConstant(call.Returning(LogicalType::kText), Value(value));
}

const ProcessFacts& Process(const Call& call) {
  return *call.Owner().Scope().process;
}

const TableSchema& Table(const Call& call) {
  return *call.Owner().Scope().table;
}

template <std::string DatabaseFacts::*part>
NodePtr Database(const Call& call) {
  return Fixed(call, Process(call).database.*part, "this process has no database that tells it");
}

template <std::string CaptureOrigin::*part>
NodePtr Local(const Call& call) {
  return Fixed(call, LocalOrigin(Process(call).group_name).*part, "this process has none");
}

template <std::string CaptureOrigin::*part>
NodePtr Origin(const Call& call) {
  return Fixed(call, Table(call).origin.*part, "the trail does not record it");
}

NodePtr OriginDomain(const Call& call) {
  if (Table(call).origin.domain.empty() && !Table(call).origin.host.empty()) {
    call.Owner().NoteContext(Varies::kNever);
    return MakeConstant(call.Returning(LogicalType::kText), Value::Null());
  }
  return Origin<&CaptureOrigin::domain>(call);
}

NodePtr GroupType(const Call& call) {
  return Fixed(call, ToString(Process(call).kind));
}

NodePtr ProcessId(const Call& call) {
  return Count(call, Varies::kNever, [](Change) { return getpid(); });
}

NodePtr QualifiedName(const Call& call) {
  const TableName& name = Table(call).table.name;
  return Fixed(call, name.schema.empty() ? name.name : name.schema + '.' + name.name);
}

NodePtr CommitTime(const Call& call) {
  call.Owner().NoteContext(Varies::kByTransaction);
  return MakeReader(call.Returning(LogicalType::kTimestamp), [](Change change, std::string& text) {
    const Moment moment = ToMoment(change.transaction.commit_time);
    text.clear();
    AppendCanonical(moment, LogicalType::kTimestamp, 0, text);
    AppendDigits(moment.microsecond, 6, text += '.');
    return Value(text);
  });
}

NodePtr OperationName(const Call& call) {
  return Word(call, [](Change change) { return change.operation_name; });
}

NodePtr ImageName(const Call& call) {
  return Word(call, [](Change change) -> std::string_view {
    return change.is_before_image ? "BEFORE" : "AFTER";
  });
}

NodePtr PlaceInTransaction(const Call& call) {
  call.Owner().needs.needs_transaction_end = true;
  return Word(call, [](Change change) -> std::string_view {
    if (change.ordinal == 1) {
      return change.ends_transaction ? "WHOLE" : "BEGIN";
    }
    return change.ends_transaction ? "END" : "MIDDLE";
  });
}

NodePtr LogRba(const Call& call) {
  return Count(call, Varies::kByTransaction, [](Change c) { return c.transaction.csn >> 32U; });
}

NodePtr LogPosition(const Call& call) {
  return Count(call, Varies::kByChange, [](Change change) { return change.ordinal; });
}

NodePtr RecordLength(const Call& call) {
  return Count(call, Varies::kByChange, [](Change change) {
    std::size_t bytes = 0;
    for (const Value& value : change.image) {
      bytes += value.Text().size();
    }
    return bytes;
  });
}

NodePtr CommitNumber(const Call& call) {
  NodePtr node = Count(call, Varies::kByTransaction, [](Change c) { return c.transaction.csn; });
  node->traits.is_csn = true;
  return node;
}

NodePtr TransactionId(const Call& call) {
  return Count(call, Varies::kByTransaction, [](Change c) { return c.transaction.transaction_id; });
}

NodePtr FileNumber(const Call& call) {
  return Count(call, Varies::kByChange, [](Change c) { return c.trail_position.sequence; });
}

NodePtr FileOffset(const Call& call) {
  return Count(call, Varies::kByChange, [](Change c) { return c.trail_position.offset; });
}

template <typename Unit>
NodePtr Lag(const Call& call) {
  return Count(call, Varies::kByChange, [](Change change) {
    const auto lag = std::chrono::floor<Unit>(Now() - change.transaction.commit_time);
    return std::max<std::int64_t>(lag.count(), 0);
  });
}

NodePtr JulianNow(const Call& call) {
  return Count(call, Varies::kByChange,
               [](Change) { return kUnixEpochAsJts + Now().time_since_epoch().count(); });
}

NodePtr RecordsOutput(const Call& call) {
  if (!Process(call).records_output) {
    throw Unavailable(call, "no records are counted here");
  }
  return Count(call, Varies::kByChange,
               [&process = Process(call)](Change) { return process.records_output(); });
}

struct Key {
  std::string_view category;
  // Empty for the category on its own.
  std::string_view name;
  NodePtr (*compile)(const Call& call) = nullptr;
};

constexpr auto kKeys = std::to_array<Key>({
    {"LAG", "", Lag<std::chrono::seconds>},
    {"LAG", "SEC", Lag<std::chrono::seconds>},
    {"LAG", "MSEC", Lag<std::chrono::milliseconds>},
    {"LAG", "MIN", Lag<std::chrono::minutes>},
    {"JULIANTIMESTAMP", "", JulianNow},
    {"JULIANTIMESTAMP_PRECISE", "", JulianNow},
    {"RECSOUTPUT", "", RecordsOutput},
    {"GGHEADER", "COMMITTIMESTAMP", CommitTime},
    {"GGHEADER", "OPTYPE", OperationName},
    {"GGHEADER", "BEFOREAFTERINDICATOR", ImageName},
    {"GGHEADER", "LOGRBA", LogRba},
    {"GGHEADER", "LOGPOSITION", LogPosition},
    {"GGHEADER", "TABLENAME", QualifiedName},
    {"GGHEADER", "OBJECTNAME", QualifiedName},
    {"GGHEADER", "RECORDLENGTH", RecordLength},
    {"GGHEADER", "TRANSACTIONINDICATOR", PlaceInTransaction},
    {"RECORD", "FILESEQNO", FileNumber},
    {"RECORD", "FILERBA", FileOffset},
    {"RECORD", "TIMESTAMP", CommitTime},
    {"RECORD", "TIMESTAMP_PRECISE", CommitTime},
    {"TRANSACTION", "CSN", CommitNumber},
    {"TRANSACTION", "TRANSACTIONID", TransactionId},
    {"TRANSACTION", "XID", TransactionId},
    {"TRANSACTION", "TIMESTAMP", CommitTime},
    {"TRANSACTION", "TIMESTAMP_PRECISE", CommitTime},
    {"GGENVIRONMENT", "HOSTNAME", Local<&CaptureOrigin::host>},
    {"GGENVIRONMENT", "DOMAINNAME", Local<&CaptureOrigin::domain>},
    {"GGENVIRONMENT", "OSUSERNAME", Local<&CaptureOrigin::os_user>},
    {"GGENVIRONMENT", "GROUPNAME", Local<&CaptureOrigin::group>},
    {"GGENVIRONMENT", "GROUPTYPE", GroupType},
    {"GGENVIRONMENT", "PROCESSID", ProcessId},
    {"DBENVIRONMENT", "DBNAME", Database<&DatabaseFacts::name>},
    {"DBENVIRONMENT", "DBVERSION", Database<&DatabaseFacts::version>},
    {"DBENVIRONMENT", "DBUSER", Database<&DatabaseFacts::user>},
    {"DBENVIRONMENT", "SERVERNAME", Database<&DatabaseFacts::server>},
    {"GGFILEHEADER", "FILESEQNO", FileNumber},
    {"GGFILEHEADER", "HOSTNAME", Origin<&CaptureOrigin::host>},
    {"GGFILEHEADER", "GROUPNAME", Origin<&CaptureOrigin::group>},
});

// Keys of GoldenGate's that nothing here supplies, with spaces between them.
constexpr auto kUnsupplied = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"RECORD", "ROWID RSN"},
    {"TRANSACTION",
     "USERNAME USERID RSN NAME PLANNAME LOGBSN REDOTHREAD PROGRAMNAME CLIENTIDENTIFIER"},
    {"GGENVIRONMENT", "GROUPDESCRIPTION"},
    {"GGFILEHEADER",
     "COMPATIBILITY CHARSET CREATETIMESTAMP FILENAME FILETYPE FILESIZE URI URIHISTORY FIRSTRECCSN "
     "LASTRECCSN FIRSTRECIOTIME LASTRECIOTIME DATASOURCE GGMAJORVERSION GGMINORVERSION "
     "GGMAINTENANCELEVEL GGBUGFIXLEVEL GGBUILDNUMBER GGVERSIONSTRING OSVERSION OSRELEASE OSTYPE "
     "HARDWARETYPE DBNAME DBINSTANCE DBTYPE DBCHARSET DBMAJORVERSION DBMINORVERSION "
     "DBVERSIONSTRING DBCLIENTCHARSET DBCLIENTVERSIONSTRING"},
});

constexpr auto kUnsuppliedCategories =
    std::to_array<std::string_view>({"LASTERR", "TLFKEY", "USERNAME", "OSUSERNAME", "MACHINENAME",
                                     "PROGRAMNAME", "CLIENTIDENTIFIER", "SOURCEDATABASEINFO"});

constexpr auto kBuiltInTokens = std::to_array<Key>({
    {{}, "TK_HOST", Origin<&CaptureOrigin::host>},
    {{}, "TK_GROUP", Origin<&CaptureOrigin::group>},
    {{}, "TK_OSUSER", Origin<&CaptureOrigin::os_user>},
    {{}, "TK_DOMAIN", OriginDomain},
    {{}, "TK_COMMIT_TS", CommitTime},
    {{}, "TK_POS", LogPosition},
    {{}, "TK_RBA", LogRba},
    {{}, "TK_TABLE", QualifiedName},
    {{}, "TK_OPTYPE", OperationName},
});

Error Unsupplied(const Call& call, std::string_view what) {
  return call.Unsupported(fmt::format("Trailgate cannot supply {} to @GETENV", what),
                          "remove it; docs/functions.md lists the keys that have a value");
}

void RequireArguments(const Call& call, bool fitting, std::string_view usage) {
  if (!fitting) {
    throw call.Mistake("this @GETENV has the wrong number of arguments for its category",
                       fmt::format("write @GETENV({})", usage));
  }
}

std::string_view ReadCategory(const Call& call) {
  std::vector<std::string_view> known = {"OSVARIABLE", "STATS", "DELTASTATS", "ORAENVIRONMENT",
                                         "ORATRANSACTION"};
  known.insert(known.end(), kUnsuppliedCategories.begin(), kUnsuppliedCategories.end());
  for (const Key& key : kKeys) {
    if (known.back() != key.category) {
      known.push_back(key.category);
    }
  }
  const std::string_view category = call.Keyword(0, known);
  if (std::ranges::find(kUnsuppliedCategories, category) != kUnsuppliedCategories.end()) {
    throw Unsupplied(call, category);
  }
  if (category.starts_with("ORA")) {
    return category == "ORAENVIRONMENT" ? "DBENVIRONMENT" : "TRANSACTION";
  }
  return category;
}

std::string_view ReadKeyName(const Call& call, std::string_view category) {
  const std::string written = UpperCase(call.Operand(1).text);
  for (const auto& [owner, names] : kUnsupplied) {
    if (owner == category &&
        fmt::format(" {} ", names).find(' ' + written + ' ') != std::string::npos) {
      throw Unsupplied(call, written);
    }
  }
  std::vector<std::string_view> names;
  for (const Key& key : kKeys) {
    if (key.category == category && !key.name.empty()) {
      names.push_back(key.name);
    }
  }
  RequireArguments(call, !names.empty(), Quoted(category, '\''));
  return call.Keyword(1, names);
}

NodePtr CompileVariable(const Call& call) {
  RequireArguments(call, call.Count() == 2, "'OSVARIABLE', 'NAME'");
  const std::string& name = call.Literal(1, "a variable's name");
  if (call.Owner().OnlyChecking()) {
    return call.Owner().Unknown(call.Where());
  }
  const char* const value = std::getenv(name.c_str());
  if (value == nullptr || *value == '\0') {
    throw Error(ErrorCode::kNotFound,
                fmt::format("the environment variable {} is not set, or is empty", name),
                "set it before the process starts, or with SETENV", call.Where());
  }
  return Fixed(call, value);
}

std::optional<TablePattern> ReadCountedTables(const Call& call) {
  if (call.Count() == 2) {
    return std::nullopt;
  }
  static_cast<void>(call.Keyword(1, {"TABLE"}));
  Cursor cursor = TextCursor(call.Literal(2, "a table's name"), call.Operand(2).where);
  TablePattern tables = ParseTablePattern(cursor);
  cursor.ExpectEnd();
  return tables;
}

NodePtr CompileStatistic(const Call& call, bool since_last) {
  RequireArguments(call, call.Count() % 2 == 0, "'STATS', ['TABLE', 'name',] 'statistic'");
  std::optional<TablePattern> tables = ReadCountedTables(call);
  const std::string_view name = call.Keyword(
      call.Count() - 1, {"INSERT", "UPDATE", "DELETE", "DML", "TRUNCATE", "DDL", "CDR_CONFLICTS",
                         "CDR_RESOLUTIONS_SUCCESSFUL", "CDR_RESOLUTIONS_FAILED"});
  std::vector<Statistic> counted;
  for (const auto& [word, statistic] : {std::pair("INSERT", Statistic::kInsert),
                                        {"UPDATE", Statistic::kUpdate},
                                        {"DELETE", Statistic::kDelete},
                                        {"TRUNCATE", Statistic::kTruncate}}) {
    if (name == word || (name == "DML" && statistic != Statistic::kTruncate)) {
      counted.push_back(statistic);
    }
  }
  if (counted.empty()) {
    throw Unsupplied(call, name);
  }
  if (call.Owner().OnlyChecking()) {
    return call.Owner().Unknown(call.Where());
  }
  if (!Process(call).count) {
    throw Unavailable(call, "no changes are counted here");
  }
  return Count(call, Varies::kByChange,
               [&process = Process(call), tables = std::move(tables), counted, since_last,
                last = std::uint64_t{0}](Change) mutable {
                 std::uint64_t total = 0;
                 for (const Statistic statistic : counted) {
                   total += process.count(tables ? &*tables : nullptr, statistic);
                 }
                 return since_last ? total - std::exchange(last, total) : total;
               });
}

}  // namespace

CaptureOrigin LocalOrigin(std::string group) {
  CaptureOrigin origin{.os_user = std::to_string(geteuid()), .group = std::move(group)};
  std::array<char, 16384> buffer{};
  if (gethostname(buffer.data(), buffer.size() - 1) == 0) {
    origin.host = buffer.data();
  }
  if (const std::size_t dot = origin.host.find('.'); dot != std::string::npos) {
    origin.domain = origin.host.substr(dot + 1);
  }
  passwd entry{};
  passwd* found = nullptr;
  if (getpwuid_r(geteuid(), &entry, buffer.data(), buffer.size(), &found) == 0 &&
      found != nullptr) {
    origin.os_user = found->pw_name;
  }
  return origin;
}

NodePtr CompileGetEnv(Call& call) {
  const std::string_view category = ReadCategory(call);
  if (category == "OSVARIABLE") {
    return CompileVariable(call);
  }
  if (category.ends_with("STATS")) {
    return CompileStatistic(call, category == "DELTASTATS");
  }
  const std::string_view name = call.Count() > 1 ? ReadKeyName(call, category) : "";
  const auto* const key = std::ranges::find_if(
      kKeys, [&](const Key& known) { return known.category == category && known.name == name; });
  RequireArguments(call, key != kKeys.end() && call.Count() <= 2,
                   fmt::format("'{}', 'key'", category));
  return call.Owner().OnlyChecking() ? call.Owner().Unknown(call.Where()) : key->compile(call);
}

NodePtr CompileToken(Call& call) {
  const std::string& name = call.Literal(0, "a token's name");
  if (call.Owner().OnlyChecking()) {
    return call.Owner().Unknown(call.Where());
  }
  std::vector<std::string_view> known(Table(call).token_names.begin(),
                                      Table(call).token_names.end());
  if (const std::optional<std::size_t> index = FindName({name, true}, known)) {
    call.Owner().NoteContext(Varies::kByChange);
    Traits traits = call.Returning(LogicalType::kText);
    return MakeReader(std::move(traits), [at = *index](Change change, std::string&) {
      return ValueAt(change.tokens, at);
    });
  }
  for (const Key& token : kBuiltInTokens) {
    if (EqualsIgnoreCase(token.name, name)) {
      return token.compile(call);
    }
    known.push_back(token.name);
  }
  const std::optional<std::string> nearest = NearestSpelling(name, known);
  throw Error(ErrorCode::kNotFound,
              fmt::format("table {} has no token {}", ToString(Table(call).table.name), name),
              nearest ? fmt::format("write {}, if that is what you meant", *nearest)
                      : "define it with TOKENS in the Extract's TABLE statement",
              call.Where());
}

}  // namespace trailgate
