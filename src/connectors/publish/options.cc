#include "connectors/publish/options.h"

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "base/spelling.h"
#include "base/text.h"

namespace trailgate::publish {
namespace {

constexpr auto kGoldenGateOptions = std::to_array<std::string_view>({"primary_keys", "tokens"});
constexpr auto kDebeziumOptions = std::to_array<std::string_view>({"schemas", "name", "db"});

}  // namespace

Options::Values Options::Parse(std::string_view text, std::span<const std::string_view> known,
                               const Location& where) {
  Values values;
  const std::vector<std::string> options =
      absl::StrSplit(std::string(text), '&', absl::SkipEmpty());
  for (const std::string& option : options) {
    const std::size_t equals = option.find('=');
    const std::string name = LowerCase(option.substr(0, equals));
    if (std::ranges::find(known, name) == known.end()) {
      const std::optional<std::string> similar = NearestSpelling(name, known);
      throw Error(
          ErrorCode::kInvalidInput, fmt::format("the URL has the unknown option {}", name),
          similar ? "write " + *similar : fmt::format("choose among {}", fmt::join(known, ", ")),
          where);
    }
    if (equals == std::string::npos || equals + 1 == option.size()) {
      throw Error(ErrorCode::kInvalidInput,
                  fmt::format("the URL has the option {} without a value", name),
                  fmt::format("write {}=VALUE", name), where);
    }
    values[name] = option.substr(equals + 1);
  }
  return values;
}

std::vector<std::string_view> Options::Names(std::vector<std::string_view> own) {
  own.insert(own.end(), {"format", "quote"});
  own.insert(own.end(), kGoldenGateOptions.begin(), kGoldenGateOptions.end());
  own.insert(own.end(), kDebeziumOptions.begin(), kDebeziumOptions.end());
  return own;
}

json::Format Options::ReadFormat() const {
  json::Format format;
  format.kind = static_cast<json::Format::Kind>(Choice("format", {"goldengate", "debezium"}, 0));
  format.quote =
      static_cast<json::Format::Quote>(Choice("quote", {"nothing", "decimals", "numbers"}, 0));
  format.primary_keys = Flag("primary_keys", false);
  format.tokens = Flag("tokens", false);
  format.schemas = Flag("schemas", true);
  format.name = Text("name", format.name);
  format.database = Text("db");

  const bool is_debezium = format.kind == json::Format::Kind::kDebezium;
  using Names = std::span<const std::string_view>;
  for (const auto name : is_debezium ? Names(kGoldenGateOptions) : Names(kDebeziumOptions)) {
    if (values_.contains(name)) {
      throw Error(ErrorCode::kInvalidInput,
                  fmt::format("the option {} is only for format={}", name,
                              is_debezium ? "goldengate" : "debezium"),
                  "remove it, or choose that format", where_);
    }
  }
  return format;
}

std::string Options::Text(std::string_view name, std::string_view otherwise) const {
  const auto found = values_.find(name);
  return found == values_.end() ? std::string(otherwise) : found->second;
}

bool Options::Flag(std::string_view name, bool otherwise) const {
  return Choice(name, {"false", "true"}, otherwise ? 1 : 0) == 1;
}

std::optional<std::uint64_t> Options::Amount(std::string_view name, std::span<const Unit> units,
                                             std::string_view example) const {
  const std::string given = Text(name);
  if (given.empty()) {
    return std::nullopt;
  }
  const std::string_view text = given;
  std::uint32_t number = 0;
  const std::string_view suffix(std::from_chars(text.begin(), text.end(), number).ptr, text.end());
  for (const Unit& unit : units) {
    if (number > 0 && EqualsIgnoreCase(suffix, unit.suffix)) {
      return number * unit.factor;
    }
  }
  throw BadValue(name, fmt::format("an amount such as {}", example));
}

std::size_t Options::Choice(std::string_view name, const std::vector<std::string>& words,
                            std::size_t otherwise) const {
  const auto found = std::ranges::find(words, LowerCase(Text(name, words.at(otherwise))));
  if (found == words.end()) {
    throw BadValue(name, fmt::to_string(fmt::join(words, " or ")));
  }
  return static_cast<std::size_t>(found - words.begin());
}

Error Options::BadValue(std::string_view name, std::string_view wanted) const {
  return {ErrorCode::kInvalidInput,
          fmt::format("the option {} cannot be {}", name, OnOneLine(Text(name))),
          fmt::format("write {}", wanted), where_};
}

}  // namespace trailgate::publish
