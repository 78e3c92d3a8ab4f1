#include "cli/option_values.h"

#include <fmt/core.h>

#include "base/text.h"
#include "cli/words.h"
#include "params/database_url.h"
#include "syntax/names.h"
#include "syntax/statement.h"

namespace trailgate {

DatabaseAddress ParseDatabaseUrl(const std::string& word, std::string_view role) {
  const std::optional<std::string> url = AsUrl(word, {});
  if (!url || OnOneLine(word) != word || url->ends_with(':')) {
    throw Error(ErrorCode::kInvalidInput, fmt::format("the {} is not a database's URL", role),
                "write postgresql://user@host:port/database, mysql://user@host:port/database, or "
                "sqlite:FILE");
  }
  return {.url = *url};
}

void AddPatterns(const std::string& option, const std::string& text,
                 std::vector<TablePattern>& patterns) {
  const Variables variables;
  Lexer lexer(text, {option, 1, 1}, variables);
  const std::size_t before = patterns.size();
  while (std::optional<Cursor> list = ReadStatement(lexer, Language::kCommands)) {
    while (!list->AtEnd()) {
      patterns.push_back(ParseTablePattern(*list));
      patterns.back().where = {};
    }
  }
  if (patterns.size() == before) {
    throw UsageError(option + " needs a pattern, such as shop.*");
  }
}

}  // namespace trailgate
