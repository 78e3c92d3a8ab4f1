#include "params/table_rule.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/spelling.h"
#include "base/text.h"
#include "params/parameter.h"
#include "syntax/names.h"
#include "syntax/statement.h"

namespace trailgate {
namespace {

constexpr auto kBuiltOptions = std::to_array<std::string_view>({"TARGET", "KEYCOLS"});

constexpr auto kUnbuiltOptions = std::to_array<std::string_view>({"COLMAP",
                                                                  "COLS",
                                                                  "COLSEXCEPT",
                                                                  "COMPARECOLS",
                                                                  "COORDINATED",
                                                                  "DEF",
                                                                  "EVENTACTIONS",
                                                                  "EXCEPTIONSONLY",
                                                                  "EXITPARAM",
                                                                  "FETCHBEFOREFILTER",
                                                                  "FETCHCOLS",
                                                                  "FETCHCOLSEXCEPT",
                                                                  "FETCHMODCOLS",
                                                                  "FETCHMODCOLSEXCEPT",
                                                                  "FILTER",
                                                                  "GETBEFORECOLS",
                                                                  "HANDLECOLLISIONS",
                                                                  "INSERTALLRECORDS",
                                                                  "INSERTAPPEND",
                                                                  "MAPEXCEPTION",
                                                                  "NOHANDLECOLLISIONS",
                                                                  "NOTRIMSPACES",
                                                                  "NOTRIMVARSPACES",
                                                                  "REPERROR",
                                                                  "RESOLVECONFLICT",
                                                                  "SQLEXEC",
                                                                  "SQLPREDICATE",
                                                                  "TARGETDEF",
                                                                  "THREAD",
                                                                  "THREADRANGE",
                                                                  "TOKENS",
                                                                  "TRIMSPACES",
                                                                  "TRIMVARSPACES",
                                                                  "WHERE"});

TablePattern ParseTarget(Cursor& statement) {
  TablePattern target = ParseTablePattern(statement);
  if (ToString(target).find('?') != std::string::npos) {
    throw Error(ErrorCode::kInvalidInput, "a target's name cannot hold the wildcard ?",
                "use *, which stands for the whole name of the source schema or table",
                target.where);
  }
  return target;
}

[[noreturn]] void RefuseOption(const Cursor& statement, const Token& keyword) {
  const Token& option = statement.Peek();
  const auto is_option = [&](std::string_view name) { return IsKeyword(option, name); };
  if (std::ranges::any_of(kBuiltOptions, is_option)) {
    throw Error(ErrorCode::kInvalidInput, UpperCase(option.text) + " is given twice",
                "remove one of the two, or write a second statement", option.where);
  }
  if (std::ranges::any_of(kUnbuiltOptions, is_option)) {
    throw NotBuilt(UpperCase(option.text), option.where);
  }
  if (option.kind == TokenKind::kWord && option.text.starts_with('#')) {
    throw NotBuilt("a macro call", option.where);
  }
  const Parameter* const parameter = FindParameter(option);
  if (parameter != nullptr && (option.starts_line || IsKeyword(option, keyword.text))) {
    throw MissingSemicolon(keyword);
  }
  std::vector<std::string_view> options(kBuiltOptions.begin(), kBuiltOptions.end());
  if (NearestSpelling(option.text, kUnbuiltOptions)) {
    options.insert(options.end(), kUnbuiltOptions.begin(), kUnbuiltOptions.end());
  }
  throw statement.UnknownOption(options);
}

}  // namespace

void ReadTableRule(Cursor& statement, Draft& draft) {
  const Token& keyword = statement.Take();
  const bool is_map = IsKeyword(keyword, "MAP");
  TableRule rule{.source = ParseTablePattern(statement), .truncates = draft.truncates};
  while (!statement.AtEnd()) {
    const Location where = statement.Peek().where;
    if (!rule.target && statement.Accept("TARGET")) {
      if (!is_map) {
        throw Error(ErrorCode::kNotSupported, "TARGET in a TABLE statement is not supported yet",
                    "name the target in the Replicat's MAP", where);
      }
      rule.target = ParseTarget(statement);
    } else if (rule.key_columns.empty() && statement.Accept("KEYCOLS")) {
      rule.key_columns = ParseColumnList(statement);
    } else {
      RefuseOption(statement, keyword);
    }
  }
  if (is_map && !rule.target) {
    throw Error(ErrorCode::kInvalidInput, "this MAP has no TARGET",
                "write MAP schema.table, TARGET schema.table;", keyword.where);
  }
  draft.group.rules.push_back(std::move(rule));
}

}  // namespace trailgate
