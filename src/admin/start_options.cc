#include "admin/start_options.h"

#include <fmt/core.h>

#include <array>

#include "base/text.h"
#include "connectors/open.h"

namespace trailgate {
namespace {

constexpr auto kStartOptions = std::to_array<std::string_view>(
    {"ATCSN", "AFTERCSN", "SKIPTRANSACTION", "FILTERDUPTRANSACTIONS", "NOFILTERDUPTRANSACTIONS"});

// A source's spelling, such as 0/1A3F2C8, is several tokens.
Csn TakeCsn(Cursor& arguments) {
  const Token& first = arguments.TakeValue("a CSN");
  std::string text = first.text;
  while (arguments.Peek().joined && arguments.Peek().kind != TokenKind::kEndOfText &&
         !IsSymbol(arguments.Peek(), ',')) {
    text += arguments.Take().text;
  }
  if (const std::optional<Csn> csn = ParseCsn(text)) {
    return *csn;
  }
  throw Error(ErrorCode::kInvalidInput, "this is not a CSN",
              "write a decimal number, or the source's own spelling, such as 0/1A3F2C8",
              first.where);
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
  while (!arguments.AtEnd()) {
    // ALTER moves the checkpoint itself, so there is never a duplicate to filter or to let pass.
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
  return options;
}

}  // namespace trailgate
