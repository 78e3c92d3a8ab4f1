#include "connectors/kafka/target/name_template.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "connectors/json/envelope.h"

namespace trailgate::kafka {
namespace {

using PartKind = NameTemplate::Part::Kind;

struct Keyword {
  std::string_view word;
  PartKind kind;
};

constexpr auto kKeywords = std::to_array<Keyword>({
    {"schemaName", PartKind::kSchema},
    {"tableName", PartKind::kTable},
    {"fullyQualifiedTableName", PartKind::kFullName},
    {"primaryKeys", PartKind::kPrimaryKeys},
    {"null", PartKind::kText},
});

Error BadTemplate(std::string cause, const Location& where) {
  return {ErrorCode::kInvalidInput, std::move(cause),
          "use {schemaName}, {tableName} and {fullyQualifiedTableName}; in a key also "
          "{primaryKeys}, {columnValue[NAME]} and {null}",
          where};
}

NameTemplate::Part PartFor(std::string_view word, const Location& where) {
  constexpr std::string_view kColumn = "columnvalue[";
  if (LowerCase(word).starts_with(kColumn) && word.ends_with(']')) {
    return {PartKind::kColumn,
            std::string(word.substr(kColumn.size(), word.size() - kColumn.size() - 1))};
  }
  for (const Keyword& keyword : kKeywords) {
    if (EqualsIgnoreCase(word, keyword.word)) {
      return {keyword.kind};
    }
  }
  throw BadTemplate(fmt::format("a template has the unknown keyword {{{}}}", word), where);
}

}  // namespace

NameTemplate::NameTemplate(std::string_view text, const Location& where) {
  while (!text.empty()) {
    const std::size_t open = text.find('{');
    if (open == std::string_view::npos) {
      parts_.push_back({PartKind::kText, std::string(text)});
      return;
    }
    const std::size_t close = text.find('}', open);
    if (close == std::string_view::npos) {
      throw BadTemplate("a template has a { without a }", where);
    }
    std::string_view before = text.substr(0, open);
    before.remove_suffix(before.ends_with('$') ? 1 : 0);
    if (!before.empty()) {
      parts_.push_back({PartKind::kText, std::string(before)});
    }
    parts_.push_back(PartFor(text.substr(open + 1, close - open - 1), where));
    text.remove_prefix(close + 1);
  }
}

bool NameTemplate::Has(Part::Kind kind) const {
  return std::ranges::find(parts_, kind, &Part::kind) != parts_.end();
}

bool NameTemplate::NamesTable() const {
  return Has(PartKind::kTable) || Has(PartKind::kFullName);
}

bool NameTemplate::DependsOnRow() const {
  return Has(PartKind::kPrimaryKeys) || Has(PartKind::kColumn);
}

std::vector<NameTemplate::Part> NameTemplate::For(const TableName& table) const {
  std::vector<Part> parts = parts_;
  for (Part& part : parts) {
    if (part.kind == PartKind::kSchema) {
      part = {.text = table.schema};
    } else if (part.kind == PartKind::kTable) {
      part = {.text = table.name};
    } else if (part.kind == PartKind::kFullName) {
      part = {.text = json::FullName(table)};
    }
  }
  return parts;
}

std::string NameTemplate::TopicFor(const TableName& table) const {
  TableName allowed = table;
  for (std::string* const name : {&allowed.schema, &allowed.name}) {
    std::erase_if(*name, IsContinuationByte);
    const auto is_foreign = [](unsigned char letter) {
      return !absl::ascii_isalnum(letter) && letter != '.' && letter != '-';
    };
    std::ranges::replace_if(*name, is_foreign, '_');
  }
  std::string topic;
  for (const Part& part : For(allowed)) {
    topic += part.text;
  }
  return topic;
}

}  // namespace trailgate::kafka
