#include "params/load_statements.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fmt/core.h>

#include "base/text.h"
#include "model/trail_name.h"
#include "params/options.h"
#include "params/trail_statements.h"
#include "syntax/names.h"

namespace trailgate {
namespace {

constexpr std::string_view kLoadFileOptions =
    "PURGE APPEND MEGABYTES MAXFILES FORMAT OBJECTDEFS NO_OBJECTDEFS TRAILBYTEORDER";

bool AcceptFormatOption(Cursor& statement, Draft& draft) {
  const Token& option = statement.Peek();
  if (statement.Accept("FORMAT")) {
    TakeChoice<bool>(statement, {{"RELEASE", true}, {"LEVEL", true}});
    statement.TakeJoined("a release, such as 19.1");
  } else if (statement.Accept("TRAILBYTEORDER")) {
    statement.TakeValue("a byte order");
  } else if (!AcceptOneOf(statement, "OBJECTDEFS NO_OBJECTDEFS")) {
    return false;
  }
  draft.NoteNoEffect(UpperCase(option.text), "Trails have one format", option.where);
  return true;
}

LoadOutput ParseLoadFileOptions(Cursor& statement, Draft& draft) {
  using enum LoadOutput::Existing;
  LoadOutput output;
  while (!statement.AtEnd()) {
    const Token& option = statement.Peek();
    if (const auto existing = AcceptChoice<LoadOutput::Existing>(
            statement, {{"PURGE", kPurge}, {"APPEND", kAppend}})) {
      if (output.existing != kRefuse && output.existing != *existing) {
        throw Error(ErrorCode::kInvalidInput, "PURGE and APPEND exclude each other",
                    "remove one of the two", option.where);
      }
      output.existing = *existing;
    } else if (AcceptOneOf(statement, "MEGABYTES MAXFILES")) {
      statement.TakeNumber("a number", 1, UINT32_MAX);
      draft.NoteNoEffect(UpperCase(option.text),
                         "A load is one transaction, which takes one file of any size",
                         option.where);
    } else if (!AcceptFormatOption(statement, draft)) {
      throw statement.UnknownOption(SplitKeywords(kLoadFileOptions));
    }
  }
  return output;
}

// Some parameters are for both kinds of group, while a use of them is for one.
void RequireKind(Scope kind, const Token& word, Draft& draft) {
  if ((draft.kinds & kind) == 0) {
    throw Error(ErrorCode::kNotSupported,
                fmt::format("{} is not supported in {}", UpperCase(word.text),
                            kind == kExtractFile ? "a Replicat" : "an Extract"),
                kind == kExtractFile ? "move it to the load Extract's file"
                                     : "move it to the load Replicat's file",
                word.where);
  }
  draft.kinds = kind;
}

}  // namespace

void ReadTask(Cursor& statement, Draft& draft) {
  const Token& keyword = statement.Take();
  const bool is_replicat = IsKeyword(keyword, "SPECIALRUN");
  RequireKind(is_replicat ? kReplicatFile : kExtractFile, keyword, draft);
  GroupSettings& group = draft.group;
  group.kind = is_replicat ? GroupKind::kReplicat : GroupKind::kExtract;
  group.load.task = keyword.where;
  if (group.name.empty()) {
    group.name_where = keyword.where;
  }
}

void ReadEnd(Cursor& statement, Draft& draft) {
  const Token& keyword = statement.Take();
  if (statement.AtEnd()) {
    throw statement.Unexpected("RUNTIME", "write END RUNTIME");
  }
  if (!statement.Accept("RUNTIME")) {
    throw NotBuilt("END with a time", keyword.where);
  }
  draft.group.load.ends_at_runtime = true;
}

void ReadInitialLoadOptions(Cursor& statement, Draft& draft) {
  statement.Take();
  LoadForm& load = draft.group.load;
  statement.SkipCommas();
  const Token& option = statement.Peek();
  if (TakeChoice<bool>(statement, {{"USESNAPSHOT", true}, {"KEEPROWS", false}})) {
    RequireKind(kExtractFile, option, draft);
    load.use_snapshot = option.where;
  } else {
    RequireKind(kReplicatFile, option, draft);
    load.keeps_rows = true;
  }
}

void ReadLoadFile(Cursor& statement, Draft& draft) {
  const Token& keyword = statement.Take();
  const Token& path = statement.TakeValue("the file's path");
  if (!std::filesystem::path(path.text).has_filename()) {
    throw Error(ErrorCode::kInvalidInput, "this path names a folder, and not a file",
                "add a name, as in ./dirdat/ld", path.where);
  }
  AddOutput(keyword,
            {.path = WithoutFirstSequence(path.text),
             .where = path.where,
             .load = ParseLoadFileOptions(statement, draft)},
            draft);
}

void ReadRemoteTask(Cursor& statement, Draft& draft) {
  const Token& keyword = statement.Take();
  const std::string remedy = "write RMTTASK REPLICAT, GROUP name";
  statement.Expect("REPLICAT", remedy);
  statement.Expect("GROUP", remedy);
  const std::string name = UpperCase(ParseName(statement, "a group name").text);
  while (!statement.AtEnd()) {
    if (!AcceptFormatOption(statement, draft)) {
      throw statement.UnknownOption(SplitKeywords("FORMAT"));
    }
  }
  AddOutput(keyword,
            {.path = SpoolOfTask(name),
             .where = keyword.where,
             .load = LoadOutput{LoadOutput::Existing::kPurge, name}},
            draft);
}

void ParsePredicate(Cursor& statement, TableRule& rule) {
  if (!IsQuoted(statement.Peek())) {
    throw statement.Unexpected("SQL in quotes", "write SQLPREDICATE 'WHERE ...'");
  }
  const Token& text = statement.Take();
  rule.predicate = std::string(absl::StripAsciiWhitespace(text.text));
  rule.predicate_where = text.where;
  if (absl::StartsWithIgnoreCase(rule.predicate, "AS OF ")) {
    throw Error(ErrorCode::kNotSupported, "AS OF is not supported: it is Oracle's flashback query",
                "remove it; a load reads one snapshot, and its report gives the CSN", text.where);
  }
}

void SettleReplicatInput(Draft& draft) {
  std::vector<GroupSettings::Trail>& named = draft.group.trails;
  if (named.size() > 1) {
    draft.Report({ErrorCode::kInvalidInput, "a Replicat reads one file or trail",
                  "give each a Replicat of its own", named[1].where});
  } else if (!named.empty()) {
    draft.group.load.input = WithoutFirstSequence(named.front().path);
    draft.group.load.input_where = named.front().where;
  }
  named.clear();
}

std::string WithoutFirstSequence(std::string path) {
  if (IsKafkaTrail(path)) {
    return path;
  }
  const std::size_t name_length = std::filesystem::path(path).filename().native().size();
  for (const std::string_view first : {"000000000", "000000"}) {
    if (path.ends_with(first) && name_length > first.size()) {
      path.resize(path.size() - first.size());
      break;
    }
  }
  return path;
}

}  // namespace trailgate
