#include "mapping/statement_text.h"

#include <absl/strings/ascii.h>

#include <algorithm>

namespace trailgate {
namespace {

bool IsPartOfSqlWord(char byte) {
  const auto code = static_cast<unsigned char>(byte);
  return absl::ascii_isalnum(code) || byte == '_' || byte == '$' || code >= 0x80U;
}

// In lower case, with one blank for each run of white space.
void AppendEvenly(std::string_view text, std::string& out) {
  for (const char byte : text) {
    if (!absl::ascii_isspace(byte)) {
      out += absl::ascii_tolower(byte);
    } else if (!out.ends_with(' ')) {
      out += ' ';
    }
  }
}

struct SqlPiece {
  enum class Kind : std::uint8_t { kCode, kText, kComment };

  Kind kind = Kind::kCode;
  std::size_t length = 1;
};

// In these, `sql` starts with what is measured. One that is never closed runs to the end.

std::size_t LengthThrough(std::string_view sql, std::string_view closer, std::size_t from) {
  const std::size_t found = sql.find(closer, from);
  return found == std::string_view::npos ? sql.size() : found + closer.size();
}

std::size_t LengthOfQuoted(std::string_view sql, bool has_escapes) {
  for (std::size_t at = 1; at < sql.size(); ++at) {
    const bool is_doubled = sql[at] == sql.front() && sql.substr(at + 1).starts_with(sql.front());
    if (is_doubled || (has_escapes && sql[at] == '\\')) {
      ++at;
    } else if (sql[at] == sql.front()) {
      return at + 1;
    }
  }
  return sql.size();
}

std::size_t LengthOfNestedComment(std::string_view sql) {
  std::size_t depth = 0;
  for (std::size_t at = 0; at < sql.size(); ++at) {
    const std::string_view pair = sql.substr(at, 2);
    if (pair == "/*" || pair == "*/") {
      depth = pair == "/*" ? depth + 1 : depth - 1;
      ++at;
    }
    if (depth == 0) {
      return at + 1;
    }
  }
  return sql.size();
}

std::size_t LengthOfSqlWord(std::string_view sql) {
  return std::max<std::size_t>(1, std::ranges::find_if_not(sql, IsPartOfSqlWord) - sql.begin());
}

SqlPiece StandardPiece(std::string_view sql) {
  using enum SqlPiece::Kind;
  if (sql.starts_with("--") || sql.starts_with("/*")) {
    return {kComment,
            sql.front() == '-' ? LengthThrough(sql, "\n", 2) : LengthOfNestedComment(sql)};
  }
  if (sql.front() == '\'' || sql.front() == '"') {
    return {sql.front() == '"' ? kCode : kText, LengthOfQuoted(sql, false)};
  }
  if (sql.starts_with("E'") || sql.starts_with("e'")) {
    return {kText, 1 + LengthOfQuoted(sql.substr(1), true)};
  }
  const std::string_view word = sql.substr(0, LengthOfSqlWord(sql));
  if (const std::size_t second = word.find('$', 1);
      word.front() == '$' && second != std::string_view::npos) {
    return {kText, LengthThrough(sql, word.substr(0, second + 1), second + 1)};
  }
  return {kCode, word.size()};
}

// The server runs what is inside /*! */ and /*M! */.
SqlPiece BacktickPiece(std::string_view sql) {
  using enum SqlPiece::Kind;
  const bool has_dashes = sql.starts_with("--") && (sql.size() == 2 || absl::ascii_isspace(sql[2]));
  if (has_dashes || sql.front() == '#') {
    return {kComment, LengthThrough(sql, "\n", 1)};
  }
  if (sql.starts_with("/*") && !sql.starts_with("/*!") && !sql.starts_with("/*M!")) {
    return {kComment, LengthThrough(sql, "*/", 2)};
  }
  if (sql.front() == '\'' || sql.front() == '"') {
    return {kText, LengthOfQuoted(sql, true)};
  }
  return {kCode, sql.front() == '`' ? LengthOfQuoted(sql, false) : LengthOfSqlWord(sql)};
}

bool HasWholeWords(std::string_view text, std::string_view phrase) {
  const auto splits_word = [&](std::size_t at) {
    return at > 0 && at < text.size() && IsPartOfSqlWord(text[at - 1]) && IsPartOfSqlWord(text[at]);
  };
  for (std::size_t at = text.find(phrase); at != std::string_view::npos;
       at = text.find(phrase, at + 1)) {
    if (!splits_word(at) && !splits_word(at + phrase.size())) {
      return true;
    }
  }
  return false;
}

}  // namespace

StatementText::StatementText(const Ddl& ddl) : code_(" "), words_(" "), comments_(" ") {
  const auto next = ddl.quoting == Ddl::Quoting::kBackticks ? BacktickPiece : StandardPiece;
  for (std::string_view rest = ddl.statement; !rest.empty();) {
    const SqlPiece piece = next(rest);
    const std::string_view text = rest.substr(0, piece.length);
    rest.remove_prefix(text.size());
    if (piece.kind == SqlPiece::Kind::kComment) {
      AppendEvenly(text, comments_);
      AppendEvenly(" ", comments_);
      AppendEvenly(" ", code_);
      AppendEvenly(" ", words_);
    } else {
      AppendEvenly(text, code_);
      AppendEvenly(piece.kind == SqlPiece::Kind::kText ? "''" : text, words_);
    }
  }
  code_ += ' ';
  words_ += ' ';
}

bool StatementText::Passes(const DdlClause::TextTest& test) const {
  std::string sought;
  AppendEvenly(test.text, sought);
  if (test.whole_words) {
    return HasWholeWords(test.in_comments ? comments_ : words_, sought);
  }
  return (test.in_comments ? comments_ : code_).find(sought) != std::string::npos;
}

}  // namespace trailgate
