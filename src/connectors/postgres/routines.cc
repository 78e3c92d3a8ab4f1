#include "connectors/postgres/routines.h"

#include <fmt/format.h>

#include <algorithm>

#include "connectors/postgres/call_preparer.h"

namespace trailgate::postgres {
namespace {

struct RoutineArgument {
  std::string name;
  // Empty for a polymorphic one.
  std::string cast;
  bool is_input = false;
  bool is_output = false;
  bool is_variadic = false;
  bool has_default = false;
};

struct Routine {
  std::string name;
  std::string signature;
  bool is_procedure = false;
  bool returns_one_value = false;
  std::vector<RoutineArgument> arguments;
};

std::vector<RoutineArgument> ArgumentsOf(Connection& connection, const ResultRow& routine) {
  const Result result = connection.Execute(R"(
    SELECT p.proargnames[a.place] AS name, coalesce(p.proargmodes[a.place], 'i') AS mode,
      CASE WHEN t.typtype <> 'p' THEN '::' || pg_catalog.format_type(t.oid, -1) END AS cast,
      pg_catalog.pg_get_function_arg_default(p.oid, a.place::int) IS NOT NULL AS has_default
    FROM pg_catalog.pg_proc p,
      pg_catalog.unnest(coalesce(p.proallargtypes, p.proargtypes::oid[]))
        WITH ORDINALITY a(type, place), pg_catalog.pg_type t
    WHERE p.oid = $1 AND t.oid = a.type ORDER BY a.place)",
                                           {routine.Text("id")});
  std::vector<RoutineArgument> arguments;
  for (const ResultRow& row : result.Rows()) {
    const std::string mode = row.Text("mode");
    arguments.push_back({.name = row.Text("name"),
                         .cast = row.Text("cast"),
                         .is_input = mode != "o" && mode != "t",
                         .is_output = mode != "i" && mode != "v",
                         .is_variadic = mode == "v",
                         .has_default = row.Flag("has_default")});
  }
  return arguments;
}

std::vector<Routine> FindRoutines(Connection& connection, const SqlCall& call) {
  const std::vector<sql::SqlToken> name = sql::Tokenize(call.text, kDialect, call.where);
  const bool qualified = name.size() == 3 && name[0].IsName() && name[1].Is(".");
  if ((name.size() != 1 && !qualified) || !name.back().IsName()) {
    return {};
  }
  const Result result = connection.Execute(R"(
    SELECT p.oid AS id, n.nspname, p.proname, p.prokind = 'p' AS is_procedure,
      pg_catalog.pg_get_function_arguments(p.oid) AS arguments, t.typtype = 'c' AS returns_row
    FROM pg_catalog.pg_proc p JOIN pg_catalog.pg_namespace n ON n.oid = p.pronamespace
    JOIN pg_catalog.pg_type t ON t.oid = p.prorettype
    WHERE p.proname = $2 AND p.prokind IN ('f', 'p')
      AND CASE $1::name WHEN '' THEN pg_catalog.pg_function_is_visible(p.oid)
                        ELSE n.nspname = $1 END
    ORDER BY p.oid)",
                                           {qualified ? name[0].Name() : "", name.back().Name()});
  std::vector<Routine> routines;
  for (const ResultRow& row : result.Rows()) {
    Routine routine{.name = Identifier({row.Text("nspname"), row.Text("proname")}),
                    .signature = fmt::format("{}({})", row.Text("proname"), row.Text("arguments")),
                    .is_procedure = row.Flag("is_procedure"),
                    .arguments = ArgumentsOf(connection, row)};
    const auto is_named_output = [](const RoutineArgument& argument) {
      return argument.is_output && !argument.name.empty();
    };
    routine.returns_one_value =
        !routine.is_procedure && !row.Flag("returns_row") &&
        std::ranges::count(routine.arguments, true, &RoutineArgument::is_output) <= 1 &&
        std::ranges::none_of(routine.arguments, is_named_output);
    routines.push_back(std::move(routine));
  }
  return routines;
}

// Arguments go by name; by place if they have no names, or the parameters are p1, p2 and so on.
std::optional<std::size_t> ParameterFor(const SqlCall& call, const RoutineArgument& argument,
                                        std::size_t number) {
  if (argument.name.empty()) {
    return sql::NumberedParameter(call, number);
  }
  const std::optional<std::size_t> named = sql::FindParameter(call, argument.name);
  return named ? named : sql::FindParameter(call, fmt::format("p{}", number));
}

// Empty unless the routine takes all of the call's parameters, and needs no others.
std::optional<sql::UserQuery> TryCall(const Routine& routine, const SqlCall& call) {
  sql::UserQuery query;
  std::vector<std::string> arguments;
  std::vector<bool> used(call.parameters.size());
  std::size_t inputs = 0;
  bool by_name = false;
  for (const RoutineArgument& argument : routine.arguments) {
    std::string value = "NULL";
    if (const auto parameter =
            argument.is_input ? ParameterFor(call, argument, ++inputs) : std::nullopt) {
      used[*parameter] = true;
      query.placeholders.push_back({*parameter});
      value = fmt::format("${}", query.placeholders.size());
    } else if (argument.has_default || (!argument.is_input && !routine.is_procedure)) {
      by_name = by_name || argument.is_input;
      continue;
    } else if (!argument.is_output) {
      return std::nullopt;
    }
    arguments.push_back(fmt::format("{}{}{}{}", argument.is_variadic ? "VARIADIC " : "",
                                    by_name ? Identifier(argument.name) + " => " : "", value,
                                    argument.cast));
  }
  if (std::ranges::count(used, false) != 0) {
    return std::nullopt;
  }
  query.sql = fmt::format("{} {}({})", routine.is_procedure ? "CALL" : "SELECT * FROM",
                          routine.name, fmt::join(arguments, ", "));
  if (routine.returns_one_value) {
    query.into_names = {"return_value"};
  }
  return query;
}

}  // namespace

sql::UserQuery CallOfRoutine(Connection& connection, const SqlCall& call) {
  std::vector<sql::UserQuery> fitting;
  std::vector<std::string> signatures;
  for (const Routine& routine : FindRoutines(connection, call)) {
    signatures.push_back(routine.signature);
    if (std::optional<sql::UserQuery> query = TryCall(routine, call)) {
      fitting.push_back(std::move(*query));
    }
  }
  if (signatures.empty()) {
    throw Error(ErrorCode::kNotFound,
                fmt::format("database {} has no procedure or function {}", connection.Database(),
                            call.text),
                "create it, or write its schema before its name", call.where);
  }
  if (fitting.size() != 1) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("PARAMS fits {} of: {}", fitting.empty() ? "none" : "more than one",
                            fmt::join(signatures, "; ")),
                fitting.empty() ? "give each input argument a value, under its name"
                                : "call it from a QUERY, with casts that choose one",
                call.where);
  }
  return fitting.front();
}

}  // namespace trailgate::postgres
