// DDLOPTIONS.

#include <algorithm>
#include <array>

#include "base/text.h"
#include "params/ddl_statements.h"
#include "params/options.h"

namespace trailgate {
namespace {

struct DdlOptionFamily {
  // Separated by blanks.
  std::string_view names;
  Support support;
  // Why it has no effect.
  std::string_view reason;
};

constexpr auto kDdlOptionFamilies = std::to_array<DdlOptionFamily>({
    {"REPORT NOREPORT GETAPPLOPS IGNOREAPPLOPS GETREPLICATES IGNOREREPLICATES NOTAG",
     Support::kBuilt},
    {"ADDTRANDATA", Support::kNoEffect, "A new table that a TABLE takes is logged anyway"},
    {"MAPDERIVED NOMAPDERIVED MAPSCHEMAS MAPSESSIONSCHEMA USEOWNERFORSESSION _USEOWNERFORSESSION",
     Support::kNoEffect, "Each table is named in full, by its MAP, and its indexes go with it"},
    {"UPDATEMETADATA", Support::kNoEffect, "The trail describes each version of a table"},
    {"REMOVECOMMENTS", Support::kNoEffect, "The source's text is never run"},
    {"DEFAULTUSERPASSWORD DEFAULTUSERPASSWORDALIAS REPLICATEPASSWORD NOREPLICATEPASSWORD PASSWORD "
     "USEPASSWORDVERIFIERLEVEL",
     Support::kNoEffect, "Users are never carried"},
    {"CAPTUREGLOBALTEMPTABLE CROSSRENAME NOCROSSRENAME", Support::kNoEffect,
     "It concerns Oracle's DDL"},
    {"IGNOREMAPPING", Support::kNotBuilt},
});

// Those that values follow.
constexpr std::string_view kDdlOptionsWithValues =
    "ADDTRANDATA MAPSESSIONSCHEMA REMOVECOMMENTS DEFAULTUSERPASSWORD DEFAULTUSERPASSWORDALIAS "
    "PASSWORD USEPASSWORDVERIFIERLEVEL";

const DdlOptionFamily* FamilyOfDdlOption(const Token& token) {
  const auto* const found = std::ranges::find_if(
      kDdlOptionFamilies, [&](const auto& family) { return IsOneOf(token, family.names); });
  return found == kDdlOptionFamilies.end() ? nullptr : found;
}

Error UnknownDdlOption(const Cursor& statement) {
  std::vector<std::string_view> options;
  for (const DdlOptionFamily& family : kDdlOptionFamilies) {
    const std::vector<std::string_view> names = SplitKeywords(family.names);
    options.insert(options.end(), names.begin(), names.end());
  }
  return statement.UnknownOption(options);
}

void SetDdlOption(const Token& option, DdlSettings& ddl) {
  if (IsOneOf(option, "GETAPPLOPS IGNOREAPPLOPS")) {
    ddl.get_application = IsKeyword(option, "GETAPPLOPS");
  } else if (IsOneOf(option, "GETREPLICATES IGNOREREPLICATES")) {
    ddl.get_replicates = IsKeyword(option, "GETREPLICATES");
  } else if (IsKeyword(option, "NOTAG")) {
    ddl.is_tagged = false;
  } else {
    ddl.reports = IsKeyword(option, "REPORT");
  }
}

void SkipDdlOptionValues(Cursor& statement) {
  while (!IsSymbol(statement.Peek(), ',') && !statement.AtEnd() && !IsDdlOption(statement.Peek())) {
    statement.Take();
  }
}

}  // namespace

bool IsDdlOption(const Token& token) {
  return FamilyOfDdlOption(token) != nullptr;
}

void ReadDdlOptions(Cursor& statement, Draft& draft) {
  statement.Take();
  if (statement.AtEnd()) {
    throw statement.Unexpected("an option", "write one, such as REPORT");
  }
  while (!statement.AtEnd()) {
    const DdlOptionFamily* const family = FamilyOfDdlOption(statement.Peek());
    if (family == nullptr) {
      throw UnknownDdlOption(statement);
    }
    const Token& option = statement.Take();
    const std::string name = "DDLOPTIONS " + UpperCase(option.text);
    if (family->support == Support::kBuilt) {
      SetDdlOption(option, draft.ddl);
    } else if (family->support == Support::kNotBuilt) {
      draft.Report(NotBuilt(name, option.where));
    } else {
      draft.NoteNoEffect(name, family->reason, option.where);
    }
    if (IsOneOf(option, kDdlOptionsWithValues)) {
      SkipDdlOptionValues(statement);
    }
  }
}

}  // namespace trailgate
