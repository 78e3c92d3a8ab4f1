#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

#include "base/spelling.h"
#include "base/text.h"
#include "expr/environment_keys.h"
#include "expr/fact_nodes.h"
#include "expr/functions.h"
#include "expr/text_cursor.h"
#include "syntax/names.h"

namespace trailgate {
namespace {

// Keys of GoldenGate's that nothing here supplies, with spaces between them.
constexpr auto kUnsupplied = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"RECORD", "ROWID RSN"},
    {"TRANSACTION", "USERID RSN NAME PLANNAME LOGBSN REDOTHREAD PROGRAMNAME CLIENTIDENTIFIER"},
    {"GGENVIRONMENT", "GROUPDESCRIPTION"},
    {"GGFILEHEADER",
     "COMPATIBILITY CHARSET CREATETIMESTAMP FILENAME FILETYPE FILESIZE URI URIHISTORY FIRSTRECCSN "
     "LASTRECCSN FIRSTRECIOTIME LASTRECIOTIME DATASOURCE GGMAJORVERSION GGMINORVERSION "
     "GGMAINTENANCELEVEL GGBUGFIXLEVEL GGBUILDNUMBER GGVERSIONSTRING OSVERSION OSRELEASE OSTYPE "
     "HARDWARETYPE DBNAME DBINSTANCE DBTYPE DBCHARSET DBMAJORVERSION DBMINORVERSION "
     "DBVERSIONSTRING DBCLIENTCHARSET DBCLIENTVERSIONSTRING"},
});

constexpr auto kUnsuppliedCategories =
    std::to_array<std::string_view>({"TLFKEY", "OSUSERNAME", "MACHINENAME", "PROGRAMNAME",
                                     "CLIENTIDENTIFIER", "SOURCEDATABASEINFO"});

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
  for (const EnvironmentKey& key : EnvironmentKeys()) {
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
  for (const EnvironmentKey& key : EnvironmentKeys()) {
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
  return FixedFact(call, value);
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
                                        {"TRUNCATE", Statistic::kTruncate},
                                        {"DDL", Statistic::kDdl}}) {
    if (name == word || (name == "DML" && statistic <= Statistic::kDelete)) {
      counted.push_back(statistic);
    }
  }
  if (counted.empty()) {
    throw Unsupplied(call, name);
  }
  if (call.Owner().OnlyChecking()) {
    return call.Owner().Unknown(call.Where());
  }
  if (!ProcessOf(call).count) {
    throw UnavailableFact(call, "no changes are counted here");
  }
  return CountFact(call, Varies::kByChange,
                   [&process = ProcessOf(call), tables = std::move(tables), counted, since_last,
                    last = std::uint64_t{0}](Change) mutable {
                     std::uint64_t total = 0;
                     for (const Statistic statistic : counted) {
                       total += process.count(tables ? &*tables : nullptr, statistic);
                     }
                     return since_last ? total - std::exchange(last, total) : total;
                   });
}

}  // namespace

NodePtr CompileGetEnv(Call& call) {
  const std::string_view category = ReadCategory(call);
  if (category == "OSVARIABLE") {
    return CompileVariable(call);
  }
  if (category.ends_with("STATS")) {
    return CompileStatistic(call, category == "DELTASTATS");
  }
  const std::string_view name = call.Count() > 1 ? ReadKeyName(call, category) : "";
  const std::span<const EnvironmentKey> keys = EnvironmentKeys();
  const auto key = std::ranges::find_if(keys, [&](const EnvironmentKey& known) {
    return known.category == category && known.name == name;
  });
  RequireArguments(call, key != keys.end() && call.Count() <= 2,
                   fmt::format("'{}', 'key'", category));
  return call.Owner().OnlyChecking() ? call.Owner().Unknown(call.Where()) : key->compile(call);
}

NodePtr CompileToken(Call& call) {
  const std::string& name = call.Literal(0, "a token's name");
  if (call.Owner().OnlyChecking()) {
    return call.Owner().Unknown(call.Where());
  }
  std::vector<std::string_view> known(TableOf(call).token_names.begin(),
                                      TableOf(call).token_names.end());
  if (const std::optional<std::size_t> index = FindName({name, true}, known)) {
    call.Owner().NoteContext(Varies::kByChange);
    Traits traits = call.Returning(LogicalType::kText);
    return MakeReader(std::move(traits), [at = *index](Change change, std::string&) {
      return ValueAt(change.tokens, at);
    });
  }
  for (const EnvironmentKey& token : BuiltInTokens()) {
    if (EqualsIgnoreCase(token.name, name)) {
      return token.compile(call);
    }
    known.push_back(token.name);
  }
  throw Error(ErrorCode::kNotFound,
              fmt::format("table {} has no token {}", ToString(TableOf(call).table.name), name),
              SpellingRemedy(NearestSpelling(name, known),
                             "define it with TOKENS in the Extract's TABLE statement"),
              call.Where());
}

}  // namespace trailgate
