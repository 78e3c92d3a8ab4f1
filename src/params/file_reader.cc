#include "params/file_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/file.h"
#include "base/spelling.h"
#include "params/ddl_lines.h"
#include "params/mapping_statements.h"
#include "params/statements.h"
#include "params/table_rule.h"
#include "syntax/statement.h"

namespace trailgate {
namespace {

constexpr std::size_t kMostErrors = 1000;
constexpr std::size_t kMostOpenFiles = 32;
// Opening a file takes time even if it is empty, so it counts as some characters.
constexpr std::size_t kCostOfFile = 1000;

Error UnknownParameter(const Token& keyword) {
  // GoldenGate's undocumented parameters begin like this, and any of them may change the data.
  if (keyword.kind == TokenKind::kWord && keyword.text.starts_with('_')) {
    return NotBuilt(fmt::format("the hidden parameter {}", Describe(keyword)), keyword.where);
  }
  std::string remedy = "remove it; if it continues the line above, end that line with &";
  if (keyword.text.starts_with('#') || IsSymbol(keyword, '/')) {
    remedy = "begin a comment with --";
  } else if (keyword.kind == TokenKind::kWord) {
    remedy = SpellingRemedy(NearestParameter(keyword.text), remedy);
  }
  return {ErrorCode::kInvalidInput, fmt::format("unknown parameter {}", Describe(keyword)), remedy,
          keyword.where};
}

std::string_view DescribeKind(Scope kinds) {
  switch (kinds) {
    case kExtractFile:
      return "an Extract";
    case kReplicatFile:
      return "a Replicat";
    case kGlobalsFile:
      return "the file GLOBALS";
    case kManagerFile:
      return "Manager's file";
    case kDefgenFile:
      return "DEFGEN's file";
    default:
      return "a group's parameter file";
  }
}

void NarrowKinds(const Parameter& parameter, const Location& where, Draft& draft) {
  if ((draft.kinds & parameter.scope) != 0) {
    draft.kinds &= parameter.scope;
    return;
  }
  throw Error(ErrorCode::kInvalidInput,
              fmt::format("{} has no meaning in {}", parameter.name, DescribeKind(draft.kinds)),
              fmt::format("move it to {}", DescribeKind(parameter.scope)), where);
}

bool StartsParameter(const Token& token) {
  return FindParameter(token) != nullptr && !IsTableOption(token);
}

bool EndsWithComma(const Cursor& statement) {
  std::size_t last = 0;
  while (statement.Peek(last + 1).kind != TokenKind::kEndOfText) {
    ++last;
  }
  return IsSymbol(statement.Peek(last), ',');
}

// Reads the statements of one file.
class FileReader {
 public:
  FileReader(const std::filesystem::path& file, std::string_view text, Draft& draft)
      : draft_(draft), lexer_(text, {file, 1, 1}, draft.variables, &draft.macros) {}

  void ReadAll() {
    while (draft_.errors.size() < kMostErrors && ReadNext()) {
    }
    ReadDdlLines();
  }

 private:
  bool ReadNext() {
    std::vector<Error> unset;
    draft_.variables.TolerateUnset(draft_.offline ? &unset : nullptr);
    bool more = true;
    try {
      std::optional<Cursor> statement =
          ReadStatement(lexer_, Language::kParameters, StartsParameter);
      more = statement.has_value();
      ListWhatWasRead();
      if (statement) {
        Take(*statement);
      }
    } catch (const Error& error) {
      ReadDdlLines();
      // What stands in for a variable need not fit where the real value would.
      const auto is_cause = [&](const Error& variable) {
        return ToString(variable.Where()) == ToString(error.Where());
      };
      if (std::ranges::none_of(unset, is_cause)) {
        draft_.Report(error);
      }
    }
    draft_.variables.TolerateUnset(nullptr);
    for (const Error& variable : unset) {
      draft_.ReportLacking(variable);
    }
    return more && !draft_.macros.Exhausted();
  }

  void ListWhatWasRead() {
    const std::string listing = lexer_.TakeListing();
    if (draft_.listing) {
      draft_.group.listing += listing;
    }
    for (std::string& expansion : draft_.macros.TakeTrace()) {
      draft_.group.notes.push_back(std::move(expansion));
    }
  }

  // A DDL statement is read once a line has come that does not continue it.
  void Take(Cursor& statement) {
    if (ddl_lines_.Continue(statement)) {
      return;
    }
    ReadDdlLines();
    if (!ddl_lines_.Start(statement)) {
      Read(statement);
    }
  }

  void ReadDdlLines() {
    try {
      if (std::optional<Cursor> statement = ddl_lines_.Finish()) {
        Read(*statement);
      }
    } catch (const Error& error) {
      draft_.Report(error);
    }
  }

  // Options after a comma are often put on lines of their own with no &.
  [[nodiscard]] bool ContinuesPrevious(const Cursor& statement) const {
    return previous_ends_with_comma_ && FindParameter(statement.Peek()) == nullptr;
  }

  void Read(Cursor& statement) {
    const Token& keyword = statement.Peek();
    // Only where the group cannot start anyway, so a misspelt parameter is never passed over.
    const bool continues = previous_ != nullptr && previous_->support == Support::kNotBuilt &&
                           ContinuesPrevious(statement);
    previous_ends_with_comma_ = EndsWithComma(statement);
    if (continues) {
      return;
    }
    previous_ = FindParameter(keyword);
    if (previous_ == nullptr) {
      throw UnknownParameter(keyword);
    }
    const Parameter& parameter = *previous_;
    NarrowKinds(parameter, keyword.where, draft_);
    draft_.seen.insert(parameter.name);
    if (parameter.support == Support::kNotBuilt) {
      draft_.Report(NotBuilt(parameter.name, keyword.where));
      return;
    }
    if (parameter.support == Support::kNoEffect) {
      ReadWithoutEffect(parameter, statement, draft_);
    } else if (parameter.toggle != nullptr) {
      ReadToggle(parameter, statement, draft_);
    } else {
      parameter.read(statement, draft_);
    }
    statement.ExpectEnd();
  }

  Draft& draft_;
  Lexer lexer_;
  DdlLines ddl_lines_;
  const Parameter* previous_ = nullptr;
  bool previous_ends_with_comma_ = false;
};

// The home comes first. Offline, the file that names it may lie in another home's dirprm/.
std::filesystem::path FindIncluded(const std::filesystem::path& named, const Draft& draft) {
  const std::filesystem::path folder = draft.open_files.back().parent_path();
  std::vector<std::filesystem::path> places = {named, folder / named};
  if (draft.offline) {
    places.push_back(folder.parent_path() / named);
  }
  for (const std::filesystem::path& place : places) {
    if (std::error_code ignored; std::filesystem::exists(place, ignored)) {
      return place;
    }
  }
  return named;
}

void RefuseCycle(const std::filesystem::path& file, const Draft& draft) {
  const auto is_same = [&](const std::filesystem::path& open) {
    std::error_code ignored;
    return std::filesystem::equivalent(open, file, ignored);
  };
  if (std::ranges::any_of(draft.open_files, is_same)) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("{} is being read already, so it would include itself", file.native()),
                "remove this line");
  }
  if (draft.open_files.size() >= kMostOpenFiles) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("files are included more than {} deep", kMostOpenFiles),
                "include them side by side");
  }
}

}  // namespace

void ReadParameterText(const std::filesystem::path& file, std::string_view text, Draft& draft) {
  FileReader reader(file, text, draft);
  draft.open_files.push_back(file);
  reader.ReadAll();
  draft.open_files.pop_back();
}

void ReadParameterFile(const std::filesystem::path& file, Draft& draft) {
  try {
    ReadParameterText(file, ReadWholeFile(file, kMaxTextBytes), draft);
  } catch (const Error& error) {
    draft.Report(error);
  }
  if (draft.errors.size() >= kMostErrors) {
    draft.Report({ErrorCode::kInvalidInput,
                  fmt::format("gave up after {} errors", kMostErrors),
                  "check that this is a parameter file",
                  {file}});
  }
}

void ReadInclude(Cursor& statement, Draft& draft) {
  statement.Take();
  const Token& path = statement.TakeValue("a file's path");
  statement.ExpectEnd();
  const std::filesystem::path file = FindIncluded(path.text, draft);
  std::string text;
  try {
    RefuseCycle(file, draft);
    text = ReadWholeFile(file, kMaxTextBytes);
  } catch (const Error& error) {
    throw error.At(path.where);
  }
  draft.macros.CountText(kCostOfFile + text.size(), path.where);
  ReadParameterText(file, text + '\n', draft);
}

}  // namespace trailgate
