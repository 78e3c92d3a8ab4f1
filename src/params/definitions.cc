#include "params/definitions.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <map>
#include <optional>
#include <utility>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "params/definition_types.h"

namespace trailgate {
namespace {

constexpr std::string_view kSpaces = " \t\r";

// Numbered from 1, as a file's own legend numbers them. The oldest layout ends at the sub type.
constexpr std::size_t kDataTypeField = 2;
constexpr std::size_t kLengthField = 3;
constexpr std::size_t kScaleField = 5;
constexpr std::size_t kFirstDatePartField = 12;
constexpr std::size_t kLastDatePartField = 13;
constexpr std::size_t kKeyField = 18;
constexpr std::size_t kSubTypeField = 19;

// By LogicalType.
constexpr std::array<std::string_view, 15> kTypeWords = {
    "other", "boolean", "integer",   "decimal",     "float32", "float64", "text", "binary",
    "date",  "time",    "timestamp", "timestamptz", "uuid",    "json",    "any"};
static_assert(kTypeWords.size() == static_cast<std::size_t>(kLastLogicalType) + 1);

Error Malformed(std::string cause, Location where) {
  return {ErrorCode::kInvalidInput, std::move(cause),
          "correct the line, or write the file again with DEFGEN", std::move(where)};
}

// Splits at each of `separators` that is outside double quotes.
std::vector<std::string_view> Split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  bool quoted = false;
  std::size_t start = 0;
  for (std::size_t at = 0; at <= text.size(); ++at) {
    if (at == text.size() || (!quoted && separators.find(text[at]) != std::string_view::npos)) {
      if (at > start) {
        parts.push_back(text.substr(start, at - start));
      }
      start = at + 1;
    } else if (text[at] == '"') {
      quoted = !quoted;
    }
  }
  return parts;
}

std::string Unquoted(std::string_view word) {
  if (word.size() < 2 || !word.starts_with('"') || !word.ends_with('"')) {
    return std::string(word);
  }
  std::string text;
  for (std::size_t at = 1; at + 1 < word.size(); at += word[at] == '"' ? 2 : 1) {
    text += word[at];
  }
  return text;
}

// The words of one line, which must outlive it, as must `file`.
class Line {
 public:
  Line(std::string_view text, const std::string& file, int number)
      : text_(text), words_(Split(text, kSpaces)), file_(file), number_(number) {}

  [[nodiscard]] std::size_t Size() const { return words_.size(); }

  [[nodiscard]] Location Where(std::size_t index = 0) const {
    const std::size_t offset = index < Size() ? words_[index].data() - text_.data() : text_.size();
    return {file_, number_, static_cast<int>(offset) + 1};
  }

  [[nodiscard]] bool StartsWith(std::initializer_list<std::string_view> words) const {
    return Size() >= words.size() &&
           std::equal(words.begin(), words.end(), words_.begin(), EqualsIgnoreCase);
  }

  [[nodiscard]] bool Has(std::string_view flag, std::size_t from) const {
    return std::ranges::any_of(std::span(words_).subspan(from),
                               [&](std::string_view word) { return EqualsIgnoreCase(word, flag); });
  }

  [[nodiscard]] std::string_view Word(std::size_t index) const {
    if (index >= Size()) {
      throw Malformed("this line ends too early", Where(index));
    }
    return words_[index];
  }

  [[nodiscard]] std::int32_t Number(std::size_t index) const {
    const std::string_view word = Word(index);
    std::int32_t number = 0;
    const auto [end, failure] = std::from_chars(word.begin(), word.end(), number);
    if (failure != std::errc() || end != word.end()) {
      throw Malformed(fmt::format("expected a number, and found {:.40}", word), Where(index));
    }
    return number;
  }

  [[nodiscard]] std::int32_t Limit(std::size_t index) const {
    return Word(index) == "-" ? ColumnType::kUnlimited : Number(index);
  }

  [[nodiscard]] bool IsSetting() const { return text_.find(':') != std::string_view::npos; }

 private:
  std::string_view text_;
  std::vector<std::string_view> words_;
  const std::string& file_;
  int number_;
};

// [[catalog.]schema.]table
TableName ReadTableName(const Line& line, std::size_t index) {
  const std::vector<std::string_view> parts = Split(line.Word(index), ".");
  if (parts.empty() || parts.size() > 3 || line.Size() > index + 1) {
    throw Malformed("expected a table's name", line.Where(index));
  }
  return {parts.size() > 1 ? Unquoted(parts[parts.size() - 2]) : "", Unquoted(parts.back())};
}

// * Trailgate column NAME TYPE LENGTH SCALE NATIVE [FLAG...]
Column ReadColumnNote(const Line& line) {
  const auto* const type = std::ranges::find(kTypeWords, LowerCase(line.Word(4)));
  if (type == kTypeWords.end()) {
    throw Malformed(fmt::format("there is no type {:.40}", line.Word(4)), line.Where(4));
  }
  constexpr std::size_t kFlags = 8;
  return {.name = Unquoted(line.Word(3)),
          .type = {.logical = static_cast<LogicalType>(type - kTypeWords.begin()),
                   .native = Unquoted(line.Word(7)),
                   .length = line.Limit(5),
                   .scale = line.Limit(6),
                   .padded = line.Has("padded", kFlags),
                   .loose = line.Has("loose", kFlags)},
          .logs_old_value = line.Has("logs_old_value", kFlags),
          .never_logged = line.Has("never_logged", kFlags)};
}

class Reader {
 public:
  void Take(const Line& line) {
    if (line.Size() == 0) {
      return;
    }
    if (line.Word(0).starts_with('*')) {
      TakeComment(line);
    } else if (line.StartsWith({"Definition", "for", "table"})) {
      StartTable(line);
    } else if (table_ && line.StartsWith({"End", "of", "definition"})) {
      EndTable(line);
    } else if (table_ && stated_columns_) {
      AddColumn(line);
    } else if (table_ && line.StartsWith({"Columns:"})) {
      stated_columns_ = line.Number(1);
    } else if (!line.IsSetting()) {
      throw Malformed(table_ ? "expected \"Columns: N\"" : "expected \"Definition for table NAME\"",
                      line.Where());
    }
  }

  Definitions Finish(const std::string& file) {
    CheckEnded();
    if (tables_.empty()) {
      throw Error(ErrorCode::kInvalidInput, "this file defines no table",
                  "name a file that DEFGEN wrote", {file});
    }
    return std::move(tables_);
  }

 private:
  // What our own comments say of the table below them.
  struct Notes {
    ListedTable table;
    std::map<std::string, Column> columns;
  };

  void TakeComment(const Line& line) {
    if (line.StartsWith({"*", "Trailgate", "table"})) {
      notes_ = {.table = {.in_default_schema = line.Has("in_default_schema", 3),
                          .shadowed = line.Has("shadowed", 3)}};
    } else if (line.StartsWith({"*", "Trailgate", "column"})) {
      const Column column = ReadColumnNote(line);
      notes_.columns[column.name] = column;
    }
  }

  void CheckEnded() const {
    if (table_) {
      throw Malformed(
          fmt::format("table {} has no \"End of definition\"", ToString(table_->table.name)),
          table_where_);
    }
  }

  void StartTable(const Line& line) {
    CheckEnded();
    table_ = std::make_shared<TableSchema>();
    table_->table = notes_.table;
    table_->table.name = ReadTableName(line, 3);
    table_->table.in_default_schema |= table_->table.name.schema.empty();
    table_where_ = line.Where();
  }

  void AddColumn(const Line& line) {
    if (line.Size() < kSubTypeField) {
      throw Malformed(fmt::format("a column needs at least {} fields, and this line has {}",
                                  kSubTypeField, line.Size()),
                      line.Where());
    }
    const auto field = [&](std::size_t number) { return line.Number(number - 1); };
    const DefinedType defined{.code = field(kDataTypeField),
                              .bytes = field(kLengthField),
                              .scale = field(kScaleField),
                              .first_date_part = field(kFirstDatePartField),
                              .last_date_part = field(kLastDatePartField),
                              .sub_type = field(kSubTypeField)};
    // The layout does not say what is logged, and must not be the cause of a refusal.
    Column column{
        .name = Unquoted(line.Word(0)), .type = ToColumnType(defined), .logs_old_value = true};
    if (const auto note = notes_.columns.find(column.name);
        note != notes_.columns.end() && ToDefinedType(note->second.type) == defined) {
      column = note->second;
    }
    column.in_key = field(kKeyField) != 0;
    table_->columns.push_back(std::move(column));
  }

  void EndTable(const Line& line) {
    const std::int32_t stated = std::exchange(stated_columns_, std::nullopt).value_or(0);
    if (std::cmp_not_equal(stated, table_->columns.size())) {
      throw Malformed(fmt::format("table {} should have {} column(s), and has {}",
                                  ToString(table_->table.name), stated, table_->columns.size()),
                      line.Where());
    }
    // A definition that was appended later is the newer one.
    const std::size_t place = places_.try_emplace(table_->table.name, tables_.size()).first->second;
    tables_.resize(places_.size());
    tables_[place] = std::exchange(table_, nullptr);
    notes_ = {};
  }

  Definitions tables_;
  std::map<TableName, std::size_t> places_;
  Notes notes_;
  // Null between definitions.
  std::shared_ptr<TableSchema> table_;
  Location table_where_;
  std::optional<std::int32_t> stated_columns_;
};

constexpr std::string_view kHeader = R"(*+- Defgen version 7.0, Encoding UTF-8
*
* Written by Trailgate. Its comments give the exact type of each column.
*
Database type: GENERIC
Character set ID: UTF-8
National character set ID: UTF-16BE
Locale: neutral
Case sensitivity: 14 14 14 14 14 14 14 14 14 14 14 14 11 14 14 14
TimeZone: GMT
)";

std::string QuotedIfNeeded(const std::string& text) {
  constexpr std::string_view kPlain = "abcdefghijklmnopqrstuvwxyz0123456789_";
  if (text.find('\n') != std::string::npos) {
    throw Error(ErrorCode::kNotSupported,
                fmt::format("a definitions file cannot hold the line break in the name {}",
                            Quoted(text, '"')),
                "rename it, or leave its table out with TABLEEXCLUDE");
  }
  return !text.empty() && text.find_first_not_of(kPlain) == std::string::npos ? text
                                                                              : Quoted(text, '"');
}

std::string FormatLimit(std::int32_t limit) {
  return limit == ColumnType::kUnlimited ? "-" : std::to_string(limit);
}

std::string FormatColumnNote(const Column& column) {
  const ColumnType& type = column.type;
  return fmt::format("* Trailgate column {} {} {} {} {}{}{}{}{}\n", QuotedIfNeeded(column.name),
                     kTypeWords[static_cast<std::size_t>(type.logical)], FormatLimit(type.length),
                     FormatLimit(type.scale), QuotedIfNeeded(type.native),
                     type.padded ? " padded" : "", type.loose ? " loose" : "",
                     column.logs_old_value ? " logs_old_value" : "",
                     column.never_logged ? " never_logged" : "");
}

std::string FormatTable(const TableSchema& schema) {
  // In a record, a length and a mark for NULL precede each value.
  constexpr int kBytesBeforeValue = 3;
  const ListedTable& table = schema.table;
  std::string notes =
      fmt::format("*\n* Trailgate table{}{}\n", table.in_default_schema ? " in_default_schema" : "",
                  table.shadowed ? " shadowed" : "");
  std::string columns;
  std::int64_t offset = 0;
  for (const Column& column : schema.columns) {
    const DefinedType type = ToDefinedType(column.type);
    notes += FormatColumnNote(column);
    columns += fmt::format(
        "{0:<20} {1:3} {2:6} {3:8} {4:2} 0 1 0 {2:6} {2:6} {2:6} "
        "{5} {6} 0 0 1 0 {7} {8:3} 0 -1 0 0 0\n",
        QuotedIfNeeded(column.name), type.code, type.bytes, offset, type.scale,
        type.first_date_part, type.last_date_part, column.in_key ? 1 : 0, type.sub_type);
    offset += type.bytes + kBytesBeforeValue;
  }
  return fmt::format(
      "{}Definition for table {}{}\nRecord length: {}\nSyskey: 0\nColumns: {}\n{}"
      "End of definition\n",
      notes, table.name.schema.empty() ? "" : QuotedIfNeeded(table.name.schema) + '.',
      QuotedIfNeeded(table.name.name), offset, schema.columns.size(), columns);
}

}  // namespace

Definitions ReadDefinitions(const std::filesystem::path& file) {
  constexpr std::size_t kMostLineBytes = std::size_t{64} << 10U;
  const std::string contents = ReadWholeFile(file, kMostDefinitionsBytes);
  std::string_view rest = WithoutByteOrderMark(contents);
  const char line_end = rest.find('\n') == std::string_view::npos ? '\r' : '\n';
  Reader reader;
  for (int number = 1; !rest.empty(); ++number) {
    const std::string_view text = rest.substr(0, rest.find(line_end));
    if (text.size() > kMostLineBytes) {
      throw Malformed("this line is longer than 64 KiB", {file, number});
    }
    reader.Take(Line(text, file.native(), number));
    rest.remove_prefix(std::min(text.size() + 1, rest.size()));
  }
  return reader.Finish(file);
}

std::string FormatDefinitions(std::span<const std::shared_ptr<const TableSchema>> tables) {
  std::string text(kHeader);
  for (const std::shared_ptr<const TableSchema>& table : tables) {
    text += FormatTable(*table);
  }
  return text;
}

}  // namespace trailgate
