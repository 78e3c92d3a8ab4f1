#include "connectors/sqlite/own_sql.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "connectors/sqlite/capture/source_table.h"

namespace trailgate::sqlite {
namespace {

using Tokens = std::span<const sql::SqlToken>;

bool IsAt(Tokens tokens, std::size_t at, std::initializer_list<std::string_view> words) {
  return at < tokens.size() && tokens[at].IsOneOf(words);
}

// Where the clause ends whose REFERENCES is at `at`.
std::size_t EndOfReference(Tokens tokens, std::size_t at) {
  at += 2;
  if (IsAt(tokens, at, {"("})) {
    while (at < tokens.size() && !tokens[at].Is(")")) {
      ++at;
    }
    ++at;
  }
  while (true) {
    if (IsAt(tokens, at, {"on"})) {
      at += IsAt(tokens, at + 2, {"set", "no"}) ? 4 : 3;
    } else if (IsAt(tokens, at, {"match", "initially"})) {
      at += 2;
    } else if (IsAt(tokens, at, {"deferrable"}) ||
               (IsAt(tokens, at, {"not"}) && IsAt(tokens, at + 1, {"deferrable"}))) {
      ++at;
    } else {
      return std::min(at, tokens.size());
    }
  }
}

// Where it starts: at any name and FOREIGN KEY that belong to it.
std::size_t StartOfReference(Tokens tokens, std::size_t at) {
  std::size_t open = at - 1;
  while (tokens[at - 1].Is(")") && open > 0 && !tokens[open].Is("(")) {
    --open;
  }
  if (open >= 2 && tokens[open].Is("(") && tokens[open - 2].Is("foreign")) {
    at = open - 2;
  }
  return at >= 2 && tokens[at - 2].Is("constraint") ? at - 2 : at;
}

// Clears each comma after which nothing is left. One may stand before several constraints.
void ClearIdleCommas(Tokens tokens, std::vector<std::string>& texts) {
  bool is_at_end_of_item = false;
  for (std::size_t at = tokens.size(); at-- > 0;) {
    if (is_at_end_of_item && tokens[at].Is(",")) {
      texts[at].clear();
    } else if (!texts[at].empty()) {
      is_at_end_of_item = tokens[at].IsOneOf({",", ")"});
    }
  }
}

}  // namespace

std::string BodyForCopy(std::string_view body, const SqliteDefinition& original,
                        const std::string& copy, const ParentFinder& parent_of) {
  const std::vector<sql::SqlToken> tokens = StoredTokens(body);
  std::vector<std::string> texts;
  texts.reserve(tokens.size());
  for (const sql::SqlToken& token : tokens) {
    texts.push_back(std::string(token.gap).append(token.text));
  }
  const auto rename = [&](std::size_t at, const std::string& name) {
    if (!EqualsIgnoreCase(tokens[at].Name(), name)) {
      texts[at] = std::string(tokens[at].gap) + QuotedName(name);
    }
  };
  for (std::size_t at = 1; at + 1 < tokens.size(); ++at) {
    if (tokens[at + 1].Is(".") && EqualsIgnoreCase(tokens[at].Name(), original.name.name)) {
      rename(at, copy);
    }
    if (!tokens[at].Is("references")) {
      continue;
    }
    const auto named = std::ranges::find_if(original.parents, [&](const TableName& table) {
      return EqualsIgnoreCase(table.name, tokens[at + 1].Name());
    });
    if (const auto parent =
            named == original.parents.end() ? std::nullopt : parent_of({.parent = *named})) {
      rename(at + 1, *parent);
    } else {
      for (std::size_t each = StartOfReference(tokens, at); each < EndOfReference(tokens, at);
           ++each) {
        texts[each].clear();
      }
    }
  }
  ClearIdleCommas(tokens, texts);
  return fmt::to_string(fmt::join(texts, ""));
}

}  // namespace trailgate::sqlite
