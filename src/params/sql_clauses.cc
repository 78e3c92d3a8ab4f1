#include "params/sql_clauses.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/text.h"
#include "params/options.h"
#include "syntax/characters.h"
#include "syntax/names.h"
#include "syntax/utf8.h"

namespace trailgate {
namespace {

constexpr std::size_t kMostLookups = 100;
constexpr std::string_view kLookupUsage =
    "write SQLEXEC (ID name, QUERY 'select ...', PARAMS (p1 = column)), or SPNAME procedure in "
    "place of the query";
constexpr std::string_view kLookupOptions =
    "ID QUERY SPNAME PARAMS NOPARAMS BEFOREFILTER AFTERFILTER ON ERROR EXEC ALLPARAMS TRACE DBOP "
    "MAXVARCHARLEN PARAMBUFSIZE";

// A no-break space that was pasted in would be part of a name to the database.
std::string WithPlainBlanks(std::string_view sql) {
  std::string plain;
  char32_t open_quote = kNoCharacter;
  while (!sql.empty()) {
    const char32_t character = TakeCharacter(sql);
    if (character == open_quote) {
      open_quote = kNoCharacter;
    } else if (open_quote == kNoCharacter && IsOneOf(character, U"'\"")) {
      open_quote = character;
    }
    const bool is_odd = character > U'~' && IsBlank(character) && open_quote == kNoCharacter;
    AppendCharacter(is_odd ? U' ' : character, plain);
  }
  return plain;
}

// A long statement may have quotes around each of its lines.
std::string TakeSql(Cursor& statement) {
  if (!IsQuoted(statement.Peek())) {
    throw statement.Unexpected("SQL in quotes", "put the statement in single or double quotes");
  }
  const Token& first = statement.Take();
  std::string sql = first.text;
  while (IsQuoted(statement.Peek()) && !statement.Peek().joined) {
    sql += '\n';
    sql += statement.Take().text;
  }
  const Token& next = statement.Peek();
  if (next.joined && !IsSymbol(next, ',') && !IsSymbol(next, ')')) {
    throw Error(ErrorCode::kInvalidInput, "the SQL goes on after its closing quote",
                "double each quote inside it, or enclose it in the other kind", next.where);
  }
  sql = WithPlainBlanks(sql);
  if (sql.find_first_not_of(" \t\n;") == std::string::npos) {
    throw Error(ErrorCode::kInvalidInput, "this SQL is empty", "write a statement", first.where);
  }
  return sql;
}

class LookupParser {
 public:
  LookupParser(Cursor& statement, Draft& draft) : statement_(statement), draft_(draft) {}

  Lookup Parse() {
    lookup_.where = statement_.Peek().where;
    statement_.ExpectSymbol('(', std::string(kLookupUsage));
    while (!AcceptClosingBracket(statement_)) {
      if (!AcceptCall() && !AcceptBehaviour()) {
        throw statement_.UnknownOption(SplitKeywords(kLookupOptions));
      }
    }
    if (lookup_.id.empty()) {
      lookup_.id = procedure_id_;
    }
    if (lookup_.text.empty() || lookup_.id.empty()) {
      throw Error(
          ErrorCode::kInvalidInput,
          lookup_.text.empty() ? "this SQLEXEC has no QUERY or SPNAME" : "this SQLEXEC has no ID",
          std::string(kLookupUsage), lookup_.where);
    }
    for (const std::size_t index : unmarked_) {
      lookup_.parameters[index].required = required_by_default_;
    }
    return std::move(lookup_);
  }

 private:
  // Only one of the `keywords` may be given, and only once.
  bool AcceptOnce(std::string_view keyword, std::string_view keywords) {
    const Location where = statement_.Peek().where;
    if (!statement_.Accept(keyword)) {
      return false;
    }
    if (!given_.insert(keywords).second) {
      throw Error(ErrorCode::kInvalidInput, fmt::format("this SQLEXEC has {} already", keywords),
                  "remove one of the two, or write a second SQLEXEC", where);
    }
    return true;
  }

  bool AcceptCall() {
    if (AcceptOnce("ID", "an ID")) {
      lookup_.id = ParseColumnName(statement_).text;
    } else if (AcceptOnce("QUERY", "QUERY or SPNAME")) {
      lookup_.text = TakeSql(statement_);
    } else if (AcceptOnce("SPNAME", "QUERY or SPNAME")) {
      ParseProcedure();
    } else if (AcceptOnce("PARAMS", "PARAMS or NOPARAMS")) {
      statement_.ExpectSymbol('(', "write PARAMS (name = expression, ...), or NOPARAMS");
      while (!AcceptClosingBracket(statement_)) {
        ParseParameter();
      }
    } else {
      return AcceptOnce("NOPARAMS", "PARAMS or NOPARAMS");
    }
    return true;
  }

  bool AcceptBehaviour() {
    using OnError = Lookup::OnError;
    using Frequency = Lookup::Frequency;
    if (IsOneOf(statement_.Peek(), "BEFOREFILTER AFTERFILTER")) {
      lookup_.before_filter = IsKeyword(statement_.Take(), "BEFOREFILTER");
    } else if (statement_.Accept("ON")) {
      if (given_.insert("ON").second) {
        lookup_.operations = {false, false, false};
      }
      TakeOperation(statement_, lookup_.operations) = true;
    } else if (AcceptOnce("ERROR", "ERROR")) {
      lookup_.on_error = TakeChoice<OnError>(statement_, {{"IGNORE", OnError::kIgnore},
                                                          {"REPORT", OnError::kReport},
                                                          {"RAISE", OnError::kRaise},
                                                          {"FINAL", OnError::kFinal},
                                                          {"FATAL", OnError::kFatal}});
    } else if (AcceptOnce("EXEC", "EXEC")) {
      lookup_.frequency =
          TakeChoice<Frequency>(statement_, {{"MAP", Frequency::kMap},
                                             {"ONCE", Frequency::kOnce},
                                             {"TRANSACTION", Frequency::kTransaction},
                                             {"SOURCEROW", Frequency::kSourceRow}});
    } else if (AcceptOnce("ALLPARAMS", "ALLPARAMS")) {
      required_by_default_ =
          TakeChoice<bool>(statement_, {{"REQUIRED", true}, {"OPTIONAL", false}});
    } else if (statement_.Accept("TRACE")) {
      const bool only_errors = IsKeyword(statement_.Peek(), "ERROR");
      lookup_.trace = only_errors ? Lookup::Trace::kErrors : Lookup::Trace::kAll;
      if (only_errors || IsKeyword(statement_.Peek(), "ALL")) {
        statement_.Take();
      }
    } else if (AcceptOneOf(statement_, "MAXVARCHARLEN PARAMBUFSIZE")) {
      // Values have no limit of size here, and every call commits.
      statement_.TakeNumber("a number of bytes", 0, INT64_MAX);
    } else {
      return statement_.Accept("DBOP");
    }
    return true;
  }

  void ParseProcedure() {
    lookup_.is_procedure = true;
    if (statement_.Peek().kind == TokenKind::kSingleQuoted) {
      lookup_.text = procedure_id_ = statement_.TakeValue("a procedure's name").text;
      return;
    }
    const TablePattern name = ParseSingleTable(statement_);
    lookup_.text = ToString(name);
    procedure_id_ = ToString(TablePattern{{name.schema.text}, {name.table.text}});
  }

  void ParseParameter() {
    Lookup::Parameter parameter;
    if (AcceptBareKeyword(statement_, "OPTIONAL")) {
      parameter.required = false;
    } else if (!AcceptBareKeyword(statement_, "REQUIRED")) {
      unmarked_.push_back(lookup_.parameters.size());
    }
    statement_.AcceptSymbol(':');
    const Location where = statement_.Peek().where;
    parameter.name = ParseColumnName(statement_).text;
    statement_.ExpectSymbol('=', "write PARAMS (name = expression, ...)");
    parameter.value = ParseChecked(statement_, draft_);
    if (!names_.insert(LowerCase(parameter.name)).second) {
      throw Error(ErrorCode::kInvalidInput,
                  fmt::format("{} is given a value twice", parameter.name), "remove one of the two",
                  where);
    }
    lookup_.parameters.push_back(std::move(parameter));
  }

  Cursor& statement_;
  Draft& draft_;
  Lookup lookup_;
  std::string procedure_id_;
  std::set<std::string_view> given_;
  std::set<std::string> names_;
  // The parameters that ALLPARAMS governs.
  std::vector<std::size_t> unmarked_;
  bool required_by_default_ = true;
};

}  // namespace

void ParseLookup(Cursor& statement, TableRule& rule, Draft& draft) {
  Lookup lookup = LookupParser(statement, draft).Parse();
  const auto has_id = [&](const Lookup& other) { return EqualsIgnoreCase(other.id, lookup.id); };
  if (std::ranges::any_of(rule.lookups, has_id)) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("another SQLEXEC of this statement is called {}", lookup.id),
                "give each an ID of its own", lookup.where);
  }
  if (rule.lookups.size() == kMostLookups) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("this statement has more than {} SQLEXEC clauses", kMostLookups),
                "let one query return several columns", lookup.where);
  }
  if (draft.kinds == kExtractFile) {
    draft.Note(fmt::format("SQLEXEC {} sees the database as it is when the change is read, and not "
                           "as it was at the commit",
                           lookup.id),
               lookup.where);
  }
  rule.lookups.push_back(std::move(lookup));
}

void ReadStandaloneSql(Cursor& statement, Draft& draft) {
  const Token& keyword = statement.Take();
  if (IsSymbol(statement.Peek(), '(')) {
    throw Error(ErrorCode::kInvalidInput, "SQLEXEC with brackets is an option of TABLE or MAP",
                "move it before that statement's semicolon, or write SQLEXEC 'statement'",
                keyword.where);
  }
  StandaloneSql sql{.text = TakeSql(statement), .where = keyword.where};
  while (!statement.AtEnd()) {
    if (statement.Accept("EVERY")) {
      sql.every = TakeInterval(statement);
    } else if (statement.Accept("ONEXIT")) {
      sql.on_exit = true;
    } else {
      throw statement.UnknownOption(SplitKeywords("EVERY ONEXIT"));
    }
  }
  draft.group.statements.push_back(std::move(sql));
}

}  // namespace trailgate
