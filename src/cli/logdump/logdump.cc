#include "cli/logdump/logdump.h"

#include <fmt/core.h>

#include <iostream>
#include <nlohmann/json.hpp>

#include "admin/result_json.h"
#include "cli/command_reader.h"
#include "cli/line_editor.h"
#include "cli/logdump/commands.h"
#include "cli/render.h"
#include "syntax/statement.h"

namespace trailgate {
namespace {

bool RunLogdumpLine(const CommandText& line, LogdumpState& state, std::ostream& errors) {
  try {
    const Variables variables;
    Lexer lexer(line.text, line.start, variables);
    while (std::optional<Cursor> statement = ReadStatement(lexer, Language::kCommands)) {
      if (!state.ended) {
        RunLogdumpCommand(*statement, state);
      }
    }
    state.out << std::flush;
    return true;
  } catch (const Error& error) {
    state.out << std::flush;
    Render(error, errors);
    return false;
  }
}

}  // namespace

bool RunLogdumpScript(std::istream& in, std::ostream& out, std::ostream& errors) {
  LogdumpState state{out};
  CommandReader reader(in, "stdin");
  bool succeeded = true;
  while (const std::optional<CommandText> line = state.ended ? std::nullopt : reader.Next()) {
    succeeded = RunLogdumpLine(*line, state, errors) && succeeded;
  }
  return succeeded;
}

void RunLogdumpInteractively() {
  LogdumpState state{std::cout};
  LineEditor editor([](std::string_view before) {
    return before.empty() ? LogdumpCommandNames() : std::vector<std::string>();
  });
  int number = 1;
  while (!state.ended) {
    const std::optional<std::string> line = editor.Read(fmt::format("Logdump {} >", number));
    if (!line) {
      return;
    }
    if (line->size() > 1) {
      editor.Remember(line->substr(0, line->size() - 1));
      RunLogdumpLine({*line, {"stdin", number++, 1}}, state, std::cerr);
    }
  }
}

void RunLogdumpQuery(const LogdumpQuery& query, bool json, std::ostream& out) {
  std::uint64_t shown = 0;
  SearchTrail(query.search, [&](const TrailChange& change) {
    if (json) {
      out << JsonLine(ToJson(change)) << '\n';
    } else {
      ShowRecordLine(change, out);
    }
    return ++shown < query.limit && out.good();
  });
  if (!out.flush()) {
    throw SystemError("write", "the output");
  }
}

}  // namespace trailgate
