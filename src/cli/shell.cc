#include "cli/shell.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/ascii.h>
#include <fmt/core.h>
#include <unistd.h>

#include <nlohmann/json.hpp>
#include <ostream>
#include <sstream>
#include <utility>

#include "admin/masking.h"
#include "admin/result_json.h"
#include "base/file.h"
#include "base/stop.h"
#include "cli/printable.h"
#include "cli/render.h"
#include "cli/terminal.h"
#include "expr/machine.h"
#include "syntax/lexer.h"
#include "syntax/secrets.h"

namespace trailgate {
namespace {

constexpr int kDeepestObey = 16;

std::string Trimmed(std::string text) {
  absl::StripAsciiWhitespace(&text);
  return text;
}

// Such as gg@shop.
std::string ShortLogin(const DatabaseAddress& login) {
  const std::string place = Describe(login);
  const std::string database = place.substr(place.find_last_of("/:") + 1);
  std::string user = login.user;
  const std::size_t slashes = login.url.find("://");
  if (user.empty() && slashes != std::string::npos && login.url.find('@') < login.url.find('?')) {
    const std::string authority = login.url.substr(slashes + 3);
    user = authority.substr(0, authority.find_first_of(":@"));
  }
  return user.empty() || database.empty() ? user + database : user + '@' + database;
}

}  // namespace

Shell::Shell(Connectors connectors, ShellOptions options, std::ostream& out, std::ostream& errors)
    : session_(std::move(connectors), this), options_(options), out_(out), errors_(errors) {}

bool Shell::RunScript(std::istream& in, const std::string& source) {
  const std::size_t earlier_failures = failures_;
  CommandReader reader(in, source);
  const absl::Cleanup leave = [this, outer = std::exchange(script_, &reader)] { script_ = outer; };
  try {
    while (const std::optional<CommandText> line = NextLine(reader)) {
      RunLine(*line);
    }
    ThrowIfStopRequested();
  } catch (const Error& error) {
    Finish({.error = error});
  }
  return failures_ == earlier_failures;
}

bool Shell::RunLine(const CommandText& line) {
  const std::size_t earlier_failures = failures_;
  std::string text = line.text;
  std::vector<CommandResult> results = session_.Execute(text, line.start);
  if (repeated_) {
    text = *repeated_;
    results = session_.Execute(text, line.start);
    repeated_.reset();
  }
  const bool succeeded = failures_ == earlier_failures;
  if (!results.empty() && results.front().command != "!") {
    history_.push_back(
        {Trimmed(text), Trimmed(succeeded ? MaskSecrets(text) : MaskFailedCommand(text))});
  }
  return succeeded;
}

std::string Shell::Prompt() const {
  const std::optional<DatabaseAddress>& login = session_.Login();
  return fmt::format("GGSCI ({}{}) {}> ", LocalOrigin("").host,
                     login ? " as " + Printable(ShortLogin(*login)) : "", history_.size() + 1);
}

void Shell::Show(const Message& message) {
  if (!options_.json) {
    Render(message, out_, errors_);
  }
}

void Shell::Finish(const CommandResult& result) {
  failures_ += result.error ? 1 : 0;
  if (options_.json) {
    out_ << JsonLine(ToJson(result)) << '\n' << std::flush;
  } else if (result.error) {
    Render(*result.error, errors_);
  }
}

std::optional<std::string> Shell::Ask(const std::string& prompt, Echo echo) {
  if (options_.terminal) {
    return AskAtTerminal(prompt, echo);
  }
  return script_ != nullptr && echo == Echo::kShown ? script_->TakeAnswer() : std::nullopt;
}

void Shell::Obey(const std::filesystem::path& file) {
  const int depth = session_.ObeyDepth();
  too_deep_ = depth > kDeepestObey || (too_deep_ && depth > 1);
  if (too_deep_) {
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("obey files are nested more than {} deep", kDeepestObey),
                "check whether one obeys itself");
  }
  std::istringstream in(ReadWholeFile(file, kMaxTextBytes));
  CommandReader reader(in, file);
  const absl::Cleanup leave = [this, outer = std::exchange(script_, &reader)] { script_ = outer; };
  while (const std::optional<CommandText> line = too_deep_ ? std::nullopt : NextLine(reader)) {
    // Finish() has had the results.
    static_cast<void>(session_.Execute(line->text, line->start));
  }
}

void Shell::RunSystemShell(const std::string& script, const std::string& argument) {
  RunWithSystemShell(script, argument, options_.json ? STDERR_FILENO : STDOUT_FILENO);
}

std::optional<CommandText> Shell::NextLine(CommandReader& reader) const {
  return Ended() || StopRequested() ? std::nullopt : reader.Next();
}

}  // namespace trailgate
