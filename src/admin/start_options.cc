#include "admin/start_options.h"

#include <fmt/core.h>

#include <array>

#include "admin/command_text.h"
#include "base/text.h"

namespace trailgate {
namespace {

constexpr auto kStartOptions = std::to_array<std::string_view>(
    {"ATCSN", "AFTERCSN", "SKIPTRANSACTION", "FILTERDUPTRANSACTIONS", "NOFILTERDUPTRANSACTIONS"});

Csn TakeCsn(Cursor& arguments) {
  const Location where = arguments.Peek().where;
  return RequireCsn(TakeUnbrokenText(arguments, "a CSN"), where);
}

std::vector<std::string> TakeSkipOption(Cursor& arguments) {
  if (arguments.Accept("SKIPTRANSACTION")) {
    return {"--skiptransaction"};
  }
  for (const std::string_view keyword : {"ATCSN", "AFTERCSN"}) {
    if (arguments.Accept(keyword)) {
      return {"--" + LowerCase(keyword), std::to_string(TakeCsn(arguments))};
    }
  }
  throw arguments.UnknownOption(kStartOptions);
}

}  // namespace

std::vector<std::string> ParseStartOptions(Cursor& arguments,
                                           const std::vector<GroupStatus>& groups) {
  std::vector<std::string> options;
  bool repeats = false;
  while (!arguments.AtEnd()) {
    repeats = repeats || IsKeyword(arguments.Peek(), "NOFILTERDUPTRANSACTIONS");
    if (arguments.Accept("FILTERDUPTRANSACTIONS") || arguments.Accept("NOFILTERDUPTRANSACTIONS")) {
      continue;
    }
    const Location where = arguments.Peek().where;
    const std::vector<std::string> option = TakeSkipOption(arguments);
    if (!options.empty()) {
      throw Error(ErrorCode::kInvalidInput,
                  "ATCSN, AFTERCSN and SKIPTRANSACTION exclude one another", "keep one of them",
                  where);
    }
    if (groups.size() > 1) {
      throw Error(ErrorCode::kInvalidInput,
                  fmt::format("this would skip transactions in {} groups", groups.size()),
                  "start each by its name", where);
    }
    options = option;
  }
  // A group that ALTER has moved back passes over what it delivered, until a CSN says otherwise.
  return repeats && options.empty() ? std::vector<std::string>{"--aftercsn", "0"} : options;
}

}  // namespace trailgate
