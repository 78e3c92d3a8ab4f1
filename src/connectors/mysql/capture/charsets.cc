#include "connectors/mysql/capture/charsets.h"

#include <fmt/core.h>
#include "connectors/mysql/catalog.h"

namespace trailgate::mysql {

const binlog::Charset& Charsets::Named(const std::string& name) {
  if (const auto found = by_name_.find(name); found != by_name_.end()) {
    return found->second;
  }
  const Result result = connection_.Execute(
      "SELECT MAXLEN FROM information_schema.CHARACTER_SETS WHERE CHARACTER_SET_NAME = " +
      Literal(name));
  binlog::Charset charset(name, static_cast<std::uint32_t>(result.First().Integer("MAXLEN")));
  if (charset.NeedsDefinitions()) {
    Define(charset);
  }
  return by_name_.emplace(name, std::move(charset)).first->second;
}

const binlog::Charset& Charsets::OfCollation(std::uint32_t collation) {
  const binlog::Charset*& charset = by_collation_[collation];
  if (charset == nullptr) {
    charset = &Named(FindCollation(connection_, collation).charset);
  }
  return *charset;
}

// Tries every sequence of bytes that could be a character. One that is none comes back as ?, as
// NULL or as several.
void Charsets::Define(binlog::Charset& charset) {
  std::string codes = "SELECT n FROM byte";
  if (charset.Widest() > 1) {
    codes += " UNION ALL SELECT n FROM pair";
  }
  if (charset.Widest() > 2) {
    codes += " UNION ALL SELECT n + 143 * 65536 FROM pair";
  }
  const Result result = connection_.Execute(fmt::format(
      R"(WITH RECURSIVE byte AS (SELECT 0 AS n UNION ALL SELECT n + 1 FROM byte WHERE n < 255),
           pair AS (SELECT a.n * 256 + b.n AS n FROM byte a, byte b WHERE a.n >= 128)
         SELECT CHAR(n), CONVERT(CONVERT(CHAR(n) USING {0}) USING utf8mb4) FROM ({1}) AS codes
         WHERE CHAR_LENGTH(CONVERT(CHAR(n) USING {0})) = 1)",
      Identifier(charset.Name()), codes));
  for (const ResultRow& row : result.Rows()) {
    const std::string_view bytes = row.At(0).Text();
    const std::string_view character = row.At(1).Text();
    if (character != "?" || bytes == "?") {
      charset.Define(bytes, character);
    }
  }
}

}  // namespace trailgate::mysql
