#include "connectors/mysql/quoting.h"

#include "base/text.h"

namespace trailgate::mysql {

std::string Identifier(std::string_view name) {
  return Quoted(name, '`');
}

std::string Identifier(const TableName& table) {
  return Identifier(table.schema) + '.' + Identifier(table.name);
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
    const char byte = text[at];
    if (byte == '\'' || byte == '\\' || byte == '\0') {
      sql.append(text, copied, at - copied);
      sql += byte == '\'' ? '\'' : '\\';
      sql += byte == '\0' ? '0' : byte;
      copied = at + 1;
    }
  }
  sql.append(text, copied);
  sql += '\'';
}

}  // namespace trailgate::mysql
