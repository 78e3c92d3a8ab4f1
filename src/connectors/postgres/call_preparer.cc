#include "connectors/postgres/call_preparer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "connectors/postgres/call_reads.h"
#include "connectors/postgres/routines.h"
#include "connectors/postgres/types.h"

namespace trailgate::postgres {
namespace {

constexpr Oid kInferred = 0;

// The server gives a parameter the type of what stands next to it, or else text. Where that would
// change the meaning, as in :a < :b or :price * 2, the value's own type is the better one.
bool PrefersOwnType(LogicalType supplied, LogicalType inferred, sql::Placeholder::Beside beside) {
  using enum LogicalType;
  switch (inferred) {
    case kText:
      return supplied != kText && supplied != kOther && supplied != kJson;
    case kInteger:
      return supplied == kInteger ||
             (beside == sql::Placeholder::Beside::kArithmetic &&
              (supplied == kDecimal || supplied == kFloat32 || supplied == kFloat64));
    case kDate:
      return supplied == kTimestamp || supplied == kTimestampTz;
    default:
      return false;
  }
}

class CallPreparer {
 public:
  CallPreparer(Connection& connection, const SqlCall& call)
      : connection_(connection),
        call_(call),
        query_(call.is_procedure ? CallOfRoutine(connection, call)
                                 : sql::ReadUserQuery(call, kDialect, '$')),
        types_(query_.placeholders.size(), kInferred) {}

  CallStatement Prepare(const std::string& name) {
    CallStatement statement{.name = name, .placeholders = query_.placeholders};
    FindTypesThatWork();
    if (!call_.is_procedure) {
      PreferOwnTypes();
      statement.reads = TablesRead(connection_, query_.tokens);
    }
    statement.results = Results(Describe());
    if (statement.reads) {
      statement.is_simple = ReadsOneTable(query_.tokens);
      query_.sql = fmt::format("SELECT * FROM ({}) AS q LIMIT 1", query_.sql);
    }
    Require(TryPrepare(name));
    return statement;
  }

 private:
  Result TryPrepare(const std::string& name = "") {
    const bool guarded = connection_.InTransaction();
    if (guarded) {
      connection_.Execute("SAVEPOINT trailgate_prepare");
    }
    connection_.Check(PQsendPrepare(connection_.Raw(), name.c_str(), query_.sql.c_str(),
                                    static_cast<int>(types_.size()), types_.data()));
    Result result = connection_.FinishCommand();
    if (!result.Failed()) {
      connection_.Check(PQsendDescribePrepared(connection_.Raw(), name.c_str()));
      result = connection_.FinishCommand();
    }
    result.ThrowIfTransient();
    if (guarded) {
      connection_.Execute("ROLLBACK TO trailgate_prepare; RELEASE trailgate_prepare");
    }
    return result;
  }

  void Require(const Result& result) const {
    if (result.Failed()) {
      throw RejectedSql(result, call_.where);
    }
  }

  Result Describe() {
    Result description = TryPrepare();
    Require(description);
    return description;
  }

  [[nodiscard]] LogicalType Supplied(std::size_t place) const {
    return call_.parameters[query_.placeholders[place].parameter].supplied_as;
  }

  void FindTypesThatWork() {
    const Result first = TryPrepare();
    if (!first.Failed()) {
      return;
    }
    // Text comes last, as it would not compare with an enum or a date.
    for (const bool texts_too : {false, true}) {
      for (std::size_t place = 0; place < types_.size(); ++place) {
        const Oid own = TypeIdFor(Supplied(place));
        types_[place] = texts_too || own != TypeIdFor(LogicalType::kText) ? own : kInferred;
      }
      if (!TypeIndeterminate().Failed()) {
        return;
      }
    }
    std::ranges::fill(types_, kInferred);
    Require(TypeIndeterminate());
  }

  // Gives their own types to those of which the server says "could not determine ... $2".
  Result TypeIndeterminate() {
    while (true) {
      Result result = TryPrepare();
      const std::string message = result.Failed() ? result.Message() : "";
      const std::size_t marker = message.find('$');
      if (result.SqlState() != sql_state::kIndeterminateType || marker == std::string::npos) {
        return result;
      }
      const std::size_t place = std::strtoull(&message[marker + 1], nullptr, 10) - 1;
      if (place >= types_.size() || types_[place] != kInferred) {
        return result;
      }
      types_[place] = TypeIdFor(Supplied(place));
    }
  }

  void PreferOwnTypes() {
    const Result inferred = Describe();
    for (std::size_t place = 0; place < types_.size(); ++place) {
      const Oid type = PQparamtype(inferred.Raw(), static_cast<int>(place));
      if (PrefersOwnType(Supplied(place), LogicalTypeOf(type), query_.placeholders[place].beside)) {
        const Oid before = std::exchange(types_[place], TypeIdFor(Supplied(place)));
        types_[place] = TryPrepare().Failed() ? before : types_[place];
      }
    }
  }

  std::vector<Column> Results(const Result& description) {
    std::vector<Column> columns;
    columns.reserve(PQnfields(description.Raw()));
    for (int column = 0; column < PQnfields(description.Raw()); ++column) {
      const Result type = connection_.Execute(fmt::format(
          "SELECT * FROM (SELECT {}::pg_catalog.oid AS atttypid, {} AS atttypmod) a {}",
          PQftype(description.Raw(), column), PQfmod(description.Raw(), column), kJoinBaseType));
      columns.push_back({PQfname(description.Raw(), column), ReadColumnType(type.First())});
    }
    sql::NameResults(query_, call_.where, columns);
    return columns;
  }

  Connection& connection_;
  const SqlCall& call_;
  sql::UserQuery query_;
  std::vector<Oid> types_;
};

}  // namespace

CallStatement PrepareCall(Connection& connection, const SqlCall& call, const std::string& name) {
  return CallPreparer(connection, call).Prepare(name);
}

Error RejectedSql(const Result& failure, const Location& where) {
  const Error error = failure.ToError();
  const std::string_view hint = failure.Hint();
  return {error.Code(), error.Cause(),
          std::string(hint.empty() ? "try this SQL in psql, logged in as the same role" : hint),
          where};
}

}  // namespace trailgate::postgres
