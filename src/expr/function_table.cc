#include "expr/function_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <vector>

#include "base/spelling.h"
#include "expr/functions.h"

namespace trailgate {
namespace {

constexpr std::size_t kAny = SIZE_MAX;

constexpr auto kFunctions = std::to_array<Function>({
    {"IF", "condition, yes, no", "Chooses between two values", 3, 3, CompileEval},
    {"CASE", "value, test, result, ... [, default]",
     "The result after the first test that equals the value", 3, kAny, CompileCase},
    {"EVAL", "condition, result, ... [, default]", "The result after the first true condition", 2,
     kAny, CompileEval},
    {"COALESCE", "value, value, ...", "The first value that is neither NULL nor MISSING", 2, kAny,
     CompileCoalesce},
    {"VALONEOF", "value, test, ...", "Whether the value equals any test", 2, kAny, CompileValOneOf},
    {"COLTEST", "value, state, ...", "Whether the value is in any of the states", 2, kAny,
     CompileColTest, "ww"},
    {"COLSTAT", "state", "Produces a state, such as NULL", 1, 1, CompileColStat, "ww"},
    {"STRCAT", "text, ...", "Joins texts", 1, kAny, CompileStrCat},
    {"STRNCAT", "text, length, ...", "Joins the starts of texts", 2, kAny, CompileStrNCat},
    {"STRCMP", "a, b", "Orders two texts: -1, 0 or 1", 2, 2, CompileStrCmp},
    {"STRCMPNULL", "a, b", "Orders two texts, with NULL first", 2, 2, CompileStrCmpNull},
    {"STRNCMP", "a, b, length", "Orders the starts of two texts", 3, 3, CompileStrCmp},
    {"STREQ", "a, b", "Whether two texts are equal", 2, 2, CompileStrEq},
    {"STREQNULL", "a, b", "Whether two texts are equal or both NULL", 2, 2, CompileStrEqNull},
    {"STREXT", "text, first, last", "The characters between two positions", 3, 3, CompileStrExt},
    {"STRFIND", "text, sought [, start]", "The position of the first match, or 0", 2, 3,
     CompileStrFind},
    {"STRLEN", "text", "The number of characters", 1, 1, CompileStrLen},
    {"STRLTRIM", "text", "Removes leading spaces", 1, 1, CompileStrLTrim},
    {"STRRTRIM", "text", "Removes trailing spaces", 1, 1, CompileStrRTrim},
    {"STRTRIM", "text", "Removes leading and trailing spaces", 1, 1, CompileStrTrim},
    {"STRSUB", "text, sought, replacement, ...", "Replaces every match", 3, kAny, CompileStrSub},
    {"STRUP", "text", "Upper case", 1, 1, CompileStrUp},
    {"STRLOWER", "text", "Lower case", 1, 1, CompileStrLower},
    {"COMPUTE", "expression", "The value of an expression", 1, 1, CompileIdentity},
    {"ROUND", "number [, places]", "Rounds, with halves away from zero", 1, 2, CompileRound},
    {"NUMSTR", "text", "The number that a text spells", 1, 1, CompileNumStr},
    {"STRNUM", "number, alignment [, width]", "A number as text", 2, 3, CompileStrNum, "vwv"},
    {"NUMBIN", "bytes", "The number in up to 8 bytes, high byte first", 1, 1, CompileNumBin},
    {"BINARY", "text", "The bytes of a text", 1, 1, CompileBinary},
    {"BINTOHEX", "bytes", "Bytes as hexadecimal text", 1, 1, CompileBinToHex},
    {"HEXTOBIN", "text", "Bytes from hexadecimal text", 1, 1, CompileHexToBin},
    {"BINTOBASE64", "bytes", "Bytes as Base64 text", 1, 1, CompileBinToBase64},
    {"OGG_SHA1", "value", "The SHA-1 hash, as bytes", 1, 1, CompileSha1},
    {"HMAC_SHA256", "value, key", "A keyed SHA-256 hash, as bytes", 2, 2, CompileHmacSha256, "vw"},
    {"HIGHVAL", "[length]", "Bytes of FF", 0, 1, CompileHighVal},
    {"LOWVAL", "[length]", "Bytes of 00", 0, 1, CompileLowVal},
    {"DATE", "'output', 'input', value, ...",
     "Reads a date or time in one format and writes it in another", 3, kAny, CompileDate, "wwv"},
    {"DATEDIFF", "'unit', from, to", "The days or seconds from one date to another", 3, 3,
     CompileDateDiff, "wvv"},
    {"DATENOW", "", "The present time in UTC", 0, 0, CompileDateNow},
    {"BEFORE", "column", "The value before the change", 1, 1, CompileBefore, "ww"},
    {"AFTER", "column", "The value after the change", 1, 1, CompileAfter, "ww"},
    {"BEFOREAFTER", "column", "The value before the change if there is one, else after", 1, 1,
     CompileBeforeAfter, "ww"},
    {"GETVAL", "id.column", "A result of SQLEXEC, or the value of a column", 1, 1, CompileIdentity},
    {"RANGE", "part, parts [, column, ...]", "Whether the row hashes into one of several parts", 2,
     kAny, CompileRange, "vvww"},
    {"DBFUNCTION", "'sql'", "SQL for the target to evaluate", 1, 1, CompileDbFunction, "ww"},
    {"GETENV", "'category' [, 'key']", "A fact about the change or the process", 1, 4,
     CompileGetEnv, "ww"},
    {"TOKEN", "'name'", "A value that Extract stored with the change", 1, 1, CompileToken, "ww"},
    {"DDL", "part", "A fact about a schema change", 1, 1, CompileDdl, "ww"},
});

Error UnknownFunction(const Expression& call) {
  if (IsStateTest(call)) {
    return {ErrorCode::kInvalidInput, fmt::format("@{} is a test, not a value", call.text),
            fmt::format("write column = @{}; to produce a NULL, write @COLSTAT(NULL)", call.text),
            call.where};
  }
  std::vector<std::string_view> names(kFunctions.size());
  std::ranges::transform(kFunctions, names.begin(), &Function::name);
  const std::optional<std::string> nearest = NearestSpelling(call.text, names);
  return {ErrorCode::kInvalidInput, fmt::format("unknown function @{}", call.text),
          nearest ? fmt::format("write @{}, if that is what you meant", *nearest)
                  : "use one of those in docs/functions.md",
          call.where};
}

}  // namespace

std::span<const Function> Functions() {
  return kFunctions;
}

const Function* FindFunction(std::string_view name) {
  const auto* const found = std::ranges::find(kFunctions, name, &Function::name);
  return found == kFunctions.end() ? nullptr : found;
}

const Function& RequireFunction(const Expression& call) {
  const Function* const function = FindFunction(call.text);
  if (function == nullptr) {
    throw UnknownFunction(call);
  }
  const std::size_t count = call.operands.size();
  if (count < function->least || count > function->most) {
    const bool too_few = count < function->least;
    const std::size_t limit = too_few ? function->least : function->most;
    const std::string_view bound = too_few ? "at least " : "at most ";
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("@{} takes {}{} argument{}, but has {}", call.text,
                            function->least == function->most ? "" : bound, limit,
                            limit == 1 ? "" : "s", count),
                fmt::format("write @{}({})", call.text, function->arguments), call.where);
  }
  return *function;
}

bool TakesAnyValue(const Function& function, std::size_t argument) {
  const std::size_t size = function.roles.size();
  return function.roles[argument < size ? argument : size - 2 + ((argument - size) % 2)] == 'v';
}

bool IsStateTest(const Expression& expression) {
  return expression.kind == Expression::Kind::kCall &&
         (expression.text == "PRESENT" || expression.text == "ABSENT" || expression.text == "NULL");
}

}  // namespace trailgate
