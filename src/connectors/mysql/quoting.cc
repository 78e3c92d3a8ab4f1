#include "connectors/mysql/quoting.h"

#include "base/text.h"

namespace trailgate::mysql {
namespace {

std::string_view EscapeOf(char byte) {
  switch (byte) {
    case '\'':
      return "''";
    case '\\':
      return "\\\\";
    case '\0':
      return "\\0";
    case '\n':
      return "\\n";
    case '\r':
      return "\\r";
    default:
      return {};
  }
}

}  // namespace

std::string Identifier(std::string_view name) {
  return Quoted(name, '`');
}

std::string Identifier(const TableName& table) {
  return Identifier(table.schema) + '.' + Identifier(table.name);
}

std::string IdentifierList(const std::vector<std::string>& names) {
  std::string list;
  for (const std::string& name : names) {
    list.append(list.empty() ? "" : ", ").append(Identifier(name));
  }
  return list;
}

std::string Literal(std::string_view text) {
  std::string sql;
  AppendLiteral(sql, text);
  return sql;
}

void AppendLiteral(std::string& sql, std::string_view text) {
  sql += '\'';
  std::size_t copied = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    // No other byte above the quote needs it.
    const auto byte = static_cast<unsigned char>(text[at]);
    if (byte > '\'' && byte != '\\') {
      continue;
    }
    if (const std::string_view escape = EscapeOf(text[at]); !escape.empty()) {
      sql.append(text, copied, at - copied).append(escape);
      copied = at + 1;
    }
  }
  sql.append(text, copied);
  sql += '\'';
}

std::string FromLiteral(std::string_view literal) {
  constexpr std::string_view kLetters = "0nrtbZ";
  constexpr std::string_view kMeanings("\0\n\r\t\b\x1a", kLetters.size());
  std::string text;
  for (std::size_t at = 1; at + 1 < literal.size(); ++at) {
    // These two keep their backslash, for LIKE.
    const bool is_escape = literal[at] == '\\' && literal[at + 1] != '%' && literal[at + 1] != '_';
    at += is_escape || literal[at] == literal.front() ? 1 : 0;
    const std::size_t letter = is_escape ? kLetters.find(literal[at]) : std::string_view::npos;
    text += letter == std::string_view::npos ? literal[at] : kMeanings[letter];
  }
  return text;
}

}  // namespace trailgate::mysql
