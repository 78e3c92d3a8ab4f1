#include "expr/environment_keys.h"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "expr/fact_nodes.h"
#include "expr/machine.h"
#include "expr/moment.h"

namespace trailgate {
namespace {

template <std::string DatabaseFacts::*part>
NodePtr Database(const Call& call) {
  return FixedFact(call, ProcessOf(call).database.*part,
                   "this process has no database that tells it");
}

template <std::string CaptureOrigin::*part>
NodePtr Local(const Call& call) {
  return FixedFact(call, LocalOrigin(ProcessOf(call).group_name).*part, "this process has none");
}

template <std::string CaptureOrigin::*part>
NodePtr Origin(const Call& call) {
  return FixedFact(call, TableOf(call).origin.*part, "the trail does not record it");
}

NodePtr OriginDomain(const Call& call) {
  if (TableOf(call).origin.domain.empty() && !TableOf(call).origin.host.empty()) {
    call.Owner().NoteContext(Varies::kNever);
    return MakeConstant(call.Returning(LogicalType::kText), Value::Null());
  }
  return Origin<&CaptureOrigin::domain>(call);
}

NodePtr GroupType(const Call& call) {
  return FixedFact(call, ToString(ProcessOf(call).kind));
}

NodePtr ProcessId(const Call& call) {
  return CountFact(call, Varies::kNever, [](Change) { return getpid(); });
}

NodePtr QualifiedName(const Call& call) {
  const TableName& name = TableOf(call).table.name;
  return FixedFact(call, name.schema.empty() ? name.name : name.schema + '.' + name.name);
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
  return WordFact(call, [](Change change) { return change.operation_name; });
}

NodePtr ImageName(const Call& call) {
  return WordFact(call, [](Change change) -> std::string_view {
    return change.is_before_image ? "BEFORE" : "AFTER";
  });
}

NodePtr PlaceInTransaction(const Call& call) {
  return WordFact(call, [](Change change) -> std::string_view {
    if (change.ordinal - change.notices == 1) {
      return change.ends_transaction ? "WHOLE" : "BEGIN";
    }
    return change.ends_transaction ? "END" : "MIDDLE";
  });
}

NodePtr LogRba(const Call& call) {
  return CountFact(call, Varies::kByTransaction, [](Change c) { return c.transaction.csn >> 32U; });
}

NodePtr LogPosition(const Call& call) {
  return CountFact(call, Varies::kByChange,
                   [](Change change) { return change.ordinal + change.cascaded; });
}

NodePtr RecordLength(const Call& call) {
  return CountFact(call, Varies::kByChange, [](Change change) {
    std::size_t bytes = 0;
    for (const Value& value : change.image) {
      bytes += value.Text().size();
    }
    return bytes;
  });
}

NodePtr CommitNumber(const Call& call) {
  NodePtr node =
      CountFact(call, Varies::kByTransaction, [](Change c) { return c.transaction.csn; });
  node->traits.is_csn = true;
  return node;
}

NodePtr TransactionId(const Call& call) {
  return CountFact(call, Varies::kByTransaction,
                   [](Change c) { return c.transaction.transaction_id; });
}

NodePtr FileNumber(const Call& call) {
  return CountFact(call, Varies::kByChange, [](Change c) { return c.trail_position.sequence; });
}

NodePtr FileOffset(const Call& call) {
  return CountFact(call, Varies::kByChange, [](Change c) { return c.trail_position.offset; });
}

template <typename Unit>
NodePtr Lag(const Call& call) {
  return CountFact(call, Varies::kByChange, [](Change change) {
    const auto lag = std::chrono::floor<Unit>(Now() - change.transaction.commit_time);
    return std::max<std::int64_t>(lag.count(), 0);
  });
}

NodePtr JulianNow(const Call& call) {
  return CountFact(call, Varies::kByChange,
                   [](Change) { return kUnixEpochAsJts + Now().time_since_epoch().count(); });
}

NodePtr RecordsOutput(const Call& call) {
  if (!ProcessOf(call).records_output) {
    throw UnavailableFact(call, "no records are counted here");
  }
  return CountFact(call, Varies::kByChange,
                   [&process = ProcessOf(call)](Change) { return process.records_output(); });
}

NodePtr ChangingUser(const Call& call) {
  call.Owner().needs.needs_user = true;
  return WordFact(call, [](Change change) { return change.user; });
}

template <std::string LastError::*part>
NodePtr Failure(const Call& call) {
  return WordFact(call, [](Change change) {
    return change.last_error == nullptr ? std::string_view() : change.last_error->*part;
  });
}

constexpr auto kKeys = std::to_array<EnvironmentKey>({
    {"LAG", "", Lag<std::chrono::seconds>},
    {"LAG", "SEC", Lag<std::chrono::seconds>},
    {"LAG", "MSEC", Lag<std::chrono::milliseconds>},
    {"LAG", "MIN", Lag<std::chrono::minutes>},
    {"JULIANTIMESTAMP", "", JulianNow},
    {"JULIANTIMESTAMP_PRECISE", "", JulianNow},
    {"RECSOUTPUT", "", RecordsOutput},
    {"USERNAME", "", ChangingUser},
    {"LASTERR", "DBERRNUM", Failure<&LastError::number>},
    {"LASTERR", "SQLSTATE", Failure<&LastError::sql_state>},
    {"LASTERR", "DBERRMSG", Failure<&LastError::message>},
    {"LASTERR", "OPTYPE", Failure<&LastError::operation>},
    {"LASTERR", "ERRTYPE", Failure<&LastError::type>},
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
    {"TRANSACTION", "USERNAME", ChangingUser},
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

constexpr auto kBuiltInTokens = std::to_array<EnvironmentKey>({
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

}  // namespace

std::span<const EnvironmentKey> EnvironmentKeys() {
  return kKeys;
}

std::span<const EnvironmentKey> BuiltInTokens() {
  return kBuiltInTokens;
}

}  // namespace trailgate
