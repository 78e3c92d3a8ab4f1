#include "params/origin_statements.h"

#include "base/text.h"
#include "params/options.h"
#include "syntax/names.h"

namespace trailgate {
namespace {

constexpr std::size_t kMostTagDigits = 2000;
constexpr std::string_view kUnbuiltDbOptions =
    "CONNECTIONPORT DEFERREFCONST EMPTYLOBSTRING ENABLE_INSTANTIATION_FILTERING HOST NOLIMITROWS "
    "NOSUPPRESSTRIGGERS";

// Whole bytes, so that 1 and 01 are one tag. NULL, which is no tag, gives an empty text.
std::string TakeTag(Cursor& statement) {
  const Token tag = statement.TakeJoined("a tag");
  const std::string digits = UpperCase(tag.text);
  if (digits == "NULL") {
    return {};
  }
  if (digits.empty() || digits.size() > kMostTagDigits ||
      digits.find_first_not_of("0123456789ABCDEF") != std::string::npos) {
    throw Error(ErrorCode::kInvalidInput, "this is not a tag",
                "write up to 2000 hexadecimal digits, such as 0935, or NULL", tag.where);
  }
  return digits.size() % 2 == 0 ? digits : '0' + digits;
}

}  // namespace

void ReadExcludedTag(Cursor& statement, Draft& draft) {
  statement.Take();
  draft.group.excluded_tags.push_back(statement.AcceptSymbol('+') ? "+" : TakeTag(statement));
}

void ReadFilterTable(Cursor& statement, Draft& draft) {
  const Token& keyword = statement.Take();
  if (draft.kinds == kReplicatFile) {
    throw Error(ErrorCode::kInvalidInput, "FILTERTABLE has no meaning in a Replicat",
                "move it to an Extract, or write IGNOREREPLICATES", keyword.where);
  }
  draft.group.filter_tables.push_back(ParseTablePattern(statement));
}

void ReadDbOptions(Cursor& statement, Draft& draft) {
  const Token& keyword = statement.Take();
  while (!statement.AtEnd()) {
    if (!statement.Accept("SETTAG")) {
      SkipOptions(statement, "DBOPTIONS", kUnbuiltDbOptions, "SETTAG");
      draft.NoteNoEffect("DBOPTIONS", "It tunes GoldenGate's database driver", keyword.where);
    } else if (draft.kinds == kExtractFile) {
      throw Error(ErrorCode::kInvalidInput, "SETTAG has no meaning in an Extract",
                  "move it to the Replicat, and write EXCLUDETAG here", keyword.where);
    } else {
      draft.group.tag = TakeTag(statement);
    }
  }
}

}  // namespace trailgate
