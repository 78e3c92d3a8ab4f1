#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "connectors/mysql/binlog/event.h"

namespace trailgate::mysql::binlog {

[[nodiscard]] bool IsInWord(char c);

// Reads a logged statement one word at a time, as its session did. The text may be a gigabyte long,
// and is never refused. What stands in /*! ... */ counts, as the server ran it.
class Words {
 public:
  explicit Words(const Query& query);

  [[nodiscard]] bool AtEnd() const { return word_.empty(); }

  // Whether the next word is one of these keywords or symbols, in any letter case.
  [[nodiscard]] bool IsAt(std::initializer_list<std::string_view> wanted) const;
  bool Accept(std::initializer_list<std::string_view> wanted);

  // Goes past the next such word, or to the end and returns false.
  bool SkipPast(std::initializer_list<std::string_view> wanted);

  // The next word, as it stands in the text.
  [[nodiscard]] std::string_view Raw() const { return word_; }

  // The next word, without its quotes.
  std::string Take();

  void Skip();

 private:
  void SkipGap();
  [[nodiscard]] std::size_t QuotedLength() const;

  Query query_;
  std::string_view word_;
  std::string_view rest_;
};

}  // namespace trailgate::mysql::binlog
