#include "connectors/mysql/session/routines.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "connectors/sql/type_table.h"
#include "connectors/sql/user_query.h"

namespace trailgate::mysql {
namespace {

std::string SpellingOf(const sql::SqlToken& name) {
  return name.kind == sql::SqlToken::Kind::kWord ? std::string(name.text) : name.Name();
}

// A procedure comes before a function of the same name.
Result FindRoutines(Connection& connection, const std::vector<sql::SqlToken>& name) {
  const bool is_qualified = name.size() >= 3 && name[1].Is(".");
  return connection.Execute(fmt::format(
      R"(SELECT ROUTINE_SCHEMA, ROUTINE_NAME, ROUTINE_TYPE, ROUTINE_DEFINITION
         FROM information_schema.ROUTINES
         WHERE LOWER(ROUTINE_SCHEMA) = LOWER({}) AND ROUTINE_NAME = {}
           AND ROUTINE_TYPE IN ('PROCEDURE', 'FUNCTION')
         ORDER BY ROUTINE_SCHEMA <> {}, ROUTINE_TYPE = 'FUNCTION')",
      Literal(is_qualified ? SpellingOf(name[0]) : connection.Database()),
      Literal(name.empty() ? "" : SpellingOf(name[is_qualified ? 2 : 0])),
      Literal(is_qualified ? SpellingOf(name[0]) : connection.Database())));
}

// Arguments go by name; by place if the parameters are p1, p2 and so on.
std::optional<std::size_t> ParameterFor(const SqlCall& call, const std::string& name,
                                        std::size_t number) {
  const std::optional<std::size_t> named = sql::FindParameter(call, name);
  return named ? named : sql::FindParameter(call, fmt::format("p{}", number));
}

bool EndsTransaction(const sql::SqlToken& before, const sql::SqlToken& word,
                     const sql::SqlToken& after) {
  const bool starts_statement =
      before.text.empty() ||
      before.IsOneOf({";", "begin", "then", "else", "do", "loop", "repeat", "sqlexception"});
  if (!starts_statement) {
    return false;
  }
  if (word.IsOneOf({"create", "drop"})) {
    return !after.IsOneOf({"temporary", "prepare"});
  }
  return word.IsOneOf({"commit", "alter", "rename", "lock", "grant", "revoke"}) ||
         (word.Is("truncate") && !after.Is("(")) || (word.Is("start") && after.Is("transaction")) ||
         (word.Is("rollback") && !after.Is("to"));
}

}  // namespace

CallStatement CallOfRoutine(Connection& connection, const SqlCall& call) {
  const std::vector<sql::SqlToken> name = sql::Tokenize(call.text, kSqlDialect, call.where);
  const Result found = FindRoutines(connection, name);
  if (found.Empty() || (name.size() != 1 && name.size() != 3)) {
    throw Error(ErrorCode::kNotFound,
                fmt::format("there is no procedure or function {} that user {} may run", call.text,
                            connection.Facts().user),
                "create it, GRANT EXECUTE on it, or write its database before its name",
                call.where);
  }
  const ResultRow routine = found.First();
  const TableName stored{routine.Text("ROUTINE_SCHEMA"), routine.Text("ROUTINE_NAME")};
  const Result parameters = connection.Execute(fmt::format(
      "SELECT * FROM information_schema.PARAMETERS WHERE SPECIFIC_SCHEMA = {} AND "
      "SPECIFIC_NAME = {} AND ROUTINE_TYPE = {} ORDER BY ORDINAL_POSITION",
      Literal(stored.schema), Literal(stored.name), Literal(routine.Text("ROUTINE_TYPE"))));

  CallStatement statement;
  std::vector<std::string> inputs;
  std::vector<bool> used(call.parameters.size());
  for (const ResultRow& parameter : parameters.Rows()) {
    const std::string mode = parameter.Text("PARAMETER_MODE");
    const std::string called = mode.empty() ? "return_value" : parameter.Text("PARAMETER_NAME");
    if (mode != "IN") {
      statement.results.push_back({called, sql::ReadMysqlType(parameter.Text("DTD_IDENTIFIER"))});
    }
    if (mode.starts_with("IN")) {
      inputs.push_back(called);
      const std::optional<std::size_t> given = ParameterFor(call, called, inputs.size());
      statement.arguments.push_back(given);
      if (given) {
        used[*given] = true;
      }
    } else if (!mode.empty()) {
      statement.arguments.emplace_back();
    }
  }
  if (used.size() != inputs.size() || std::ranges::count(used, false) != 0) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("PARAMS does not fit {}({})", stored.name, fmt::join(inputs, ", ")),
                "give each input argument a value, under its name", call.where);
  }
  const std::vector<char> marks(statement.arguments.size(), '?');
  statement.sql =
      fmt::format("{} {}({})", routine.Text("ROUTINE_TYPE") == "FUNCTION" ? "SELECT" : "CALL",
                  Identifier(stored), fmt::join(marks, ", "));
  return statement;
}

void CheckLeavesTransactionOpen(Connection& connection, std::string_view name,
                                const Location& where) {
  const Result found = FindRoutines(connection, sql::Tokenize(name, kSqlDialect, where));
  if (found.Empty()) {
    return;
  }
  const std::string definition = found.First().Text("ROUTINE_DEFINITION");
  std::vector<sql::SqlToken> body;
  try {
    body = sql::Tokenize(definition, kSqlDialect, where);
  } catch (const Error&) {
    // The catalog drops the escapes of its texts. Running it will tell.
    return;
  }
  body.insert(body.begin(), sql::SqlToken());
  body.emplace_back();
  for (std::size_t at = 1; at + 1 < body.size(); ++at) {
    if (EndsTransaction(body[at - 1], body[at], body[at + 1])) {
      throw Error(ErrorCode::kInvalidInput,
                  fmt::format("procedure {} runs {}, which would end Replicat's transaction",
                              found.First().Text("ROUTINE_NAME"), UpperCase(body[at].text)),
                  "remove that statement from it", where);
    }
  }
}

}  // namespace trailgate::mysql
