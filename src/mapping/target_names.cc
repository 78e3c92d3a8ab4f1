#include "mapping/target_names.h"

#include <absl/strings/str_replace.h>
#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <vector>

#include "base/text.h"
#include "mapping/ddl_fit.h"
#include "mapping/rule_queries.h"

namespace trailgate {
namespace {

Name Fill(const Name& pattern, const std::string& source) {
  if (!HasWildcard(pattern)) {
    return pattern;
  }
  const std::string text = pattern.quoted ? pattern.text : LowerCase(pattern.text);
  return {absl::StrReplaceAll(text, {{"*", source}}), true};
}

// The source names that one part of a rule could turn into `target`: one name, or a pattern.
std::optional<Name> Invert(const Name& source, const Name& pattern, const std::string& target) {
  if (target.empty() || pattern.text.empty()) {
    return source;
  }
  if (!Matches({pattern.text}, target)) {
    return std::nullopt;
  }
  if (std::ranges::count(pattern.text, '*') != 1) {
    return source;
  }
  const std::string name =
      target.substr(pattern.text.find('*'), target.size() - (pattern.text.size() - 1));
  const bool possible = source.text.empty() || Matches({source.text}, name);
  return possible ? std::optional(Name{name}) : std::nullopt;
}

// Whether `stored` is the name as written or, if that is unquoted, its lower case.
bool IsExactly(const Name& name, std::string_view stored) {
  return stored == name.text || (!name.quoted && stored == LowerCase(name.text));
}

}  // namespace

TablePattern TargetNameFor(const TablePattern& target, const TableName& source) {
  return {Fill(target.schema, source.schema), Fill(target.table, source.name), target.where};
}

TablePattern TargetNameFor(const TableRule& rule, const TableName& source,
                           const std::function<bool(const TablePattern&)>& has) {
  const TablePattern& pattern = rule.target.value_or(rule.source);
  TablePattern whole = TargetNameFor(pattern, source);
  if (whole.table.text.size() <= kLongestPortableName || !KeepsHistory(rule) ||
      std::ranges::count(pattern.table.text, '*') != 1) {
    return whole;
  }
  // Long names often differ only in their ends.
  const std::string mark = fmt::format("_{:08x}", XXH32(source.name.data(), source.name.size(), 0));
  const std::size_t fixed = pattern.table.text.size() - 1;
  if (fixed + mark.size() > kLongestPortableName || has(whole)) {
    return whole;
  }
  return TargetNameFor(
      pattern, {source.schema, WithSuffix(source.name, mark, kLongestPortableName - fixed)});
}

std::string WithSuffix(std::string_view name, std::string_view suffix, std::size_t longest) {
  return fmt::format("{}{}", CutToBytes(name, longest - suffix.size()), suffix);
}

std::optional<TableName> FindTable(const TablePattern& name, std::span<const ListedTable> tables,
                                   bool exactly) {
  std::vector<const TableName*> alike;
  std::vector<std::string_view> schemas;
  for (const ListedTable& table : tables) {
    if (EqualsIgnoreCase(table.name.name, name.table.text) &&
        (table.in_default_schema || !name.schema.text.empty())) {
      alike.push_back(&table.name);
      if (std::ranges::find(schemas, table.name.schema) == schemas.end()) {
        schemas.emplace_back(table.name.schema);
      }
    }
  }
  if (!alike.empty() && !name.schema.text.empty() && !schemas.front().empty()) {
    const std::optional<std::size_t> schema = FindName(name.schema, schemas);
    std::erase_if(alike, [&](const TableName* table) {
      return !schema || table->schema != schemas[*schema];
    });
  }
  std::vector<std::string_view> names;
  names.reserve(alike.size());
  for (const TableName* table : alike) {
    names.emplace_back(table->name);
  }
  const std::optional<std::size_t> found = FindName(name.table, names);
  if (!found || (exactly && !IsExactly(name.table, names[*found]))) {
    return std::nullopt;
  }
  return *alike[*found];
}

bool MayFeedFromElsewhere(const TableRule& rule, const Exclusions& exclusions,
                          const TableName& target, const std::optional<ListedTable>& source) {
  const TablePattern& pattern = rule.target.value_or(rule.source);
  const std::optional<Name> schema = Invert(rule.source.schema, pattern.schema, target.schema);
  const std::optional<Name> table = Invert(rule.source.table, pattern.table, target.name);
  if (!schema || !table) {
    return false;
  }
  const TablePattern feeder{*schema, *table};
  if (HasWildcard(feeder)) {
    return true;
  }
  if (source && Matches(feeder, *source)) {
    return false;
  }
  return !exclusions.Remove(rule.source, {{schema->text, table->text}, schema->text.empty()});
}

}  // namespace trailgate
