#include "cli/logdump/filter.h"

#include <algorithm>
#include <array>
#include <utility>

#include "admin/command_text.h"
#include "params/options.h"
#include "syntax/names.h"

namespace trailgate {
namespace {

ChangeTest ParseRecordType(const Token& type) {
  constexpr auto kGoldenGateTypes = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"5", "insert"},
      {"3", "delete"},
      {"100", "truncate"},
      {"160", "ddl"},
      {"DDLOP", "ddl"},
      {"10", "update"},
      {"15", "update"},
      {"134", "update"},
      {"FIELDCOMP", "update"},
      {"GGSUNIFIEDUPDATE", "update"},
  });
  for (const auto& [name, kind] : kGoldenGateTypes) {
    if (IsKeyword(type, name)) {
      return TestForKind(kind);
    }
  }
  return TestForKind(type.text, type.where);
}

ChangeTest ParseCondition(Cursor& arguments) {
  if (arguments.Accept("FILENAME")) {
    return TestForTable(ParseTablePattern(arguments));
  }
  if (AcceptOneOf(arguments, "RECTYPE IOTYPE")) {
    return ParseRecordType(arguments.TakeValue("a type of record"));
  }
  if (arguments.Accept("STRING")) {
    return TestForText(TakeUnbrokenText(arguments, "the text to look for"));
  }
  if (arguments.Accept("KEY")) {
    return TestForKey(TakeUnbrokenText(arguments, "the key's value"));
  }
  if (AcceptOneOf(arguments, "CSN LOGCSN")) {
    return [csn = TakeCsn(arguments)](const TrailChange& change) {
      return change.transaction.csn == csn;
    };
  }
  const bool starts = arguments.Accept("STARTTIME");
  if (starts || arguments.Accept("ENDTIME")) {
    return [starts, time = TakeTime(arguments)](const TrailChange& change) {
      const Timestamp committed = change.transaction.commit_time;
      return starts ? committed >= time : committed <= time;
    };
  }
  throw arguments.UnknownOption(std::to_array<std::string_view>(
      {"FILENAME", "RECTYPE", "STRING", "KEY", "CSN", "STARTTIME", "ENDTIME", "MATCH", "CLEAR"}));
}

}  // namespace

void RecordFilter::Change(Cursor& arguments) {
  RecordFilter changed = *this;
  if (arguments.Accept("CLEAR")) {
    changed = {};
  } else if (arguments.Accept("MATCH")) {
    changed.needs_all_ = arguments.Accept("ALL");
    if (!changed.needs_all_) {
      arguments.Expect("ANY", "write FILTER MATCH ALL or FILTER MATCH ANY");
    }
  } else if (AcceptOneOf(arguments, "ON ENABLE")) {
    changed.enabled_ = true;
  } else if (AcceptOneOf(arguments, "OFF DISABLE")) {
    changed.enabled_ = false;
  } else if (AcceptOneOf(arguments, "EXCLUDE EXC")) {
    changed.excluded_.push_back(ParseCondition(arguments));
  } else {
    AcceptOneOf(arguments, "INCLUDE INC");
    changed.included_.push_back(ParseCondition(arguments));
  }
  arguments.ExpectEnd();
  *this = std::move(changed);
}

bool RecordFilter::Passes(const TrailChange& change) const {
  const auto holds = [&](const ChangeTest& test) { return test(change); };
  const bool included = needs_all_ || included_.empty() ? std::ranges::all_of(included_, holds)
                                                        : std::ranges::any_of(included_, holds);
  return !enabled_ || (included && std::ranges::none_of(excluded_, holds));
}

}  // namespace trailgate
