#include "mapping/pairing.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>

namespace trailgate {
namespace {

using Key = std::vector<std::size_t>;

// Source column by target column.
std::map<std::size_t, std::size_t> PairByName(const TableRule& rule, const TableSchema& source,
                                              const TargetTable& target) {
  const std::vector<std::string_view> target_names = NamesOf(target.columns);
  const std::string source_name = ToString(source.table.name);
  std::map<std::size_t, std::size_t> pairs;
  for (std::size_t index = 0; index < source.columns.size(); ++index) {
    const Column& column = source.columns[index];
    const std::optional<std::size_t> partner = FindName({column.name, true}, target_names);
    if (column.never_logged && (!partner || target.columns[*partner].generated)) {
      continue;
    }
    if (column.never_logged) {
      throw Error(ErrorCode::kNotSupported,
                  fmt::format("column {} of {} is generated, so the source does not log its values",
                              column.name, source_name),
                  fmt::format("make it a generated column of {} too, or drop it there",
                              ToString(target.name)),
                  rule.source.where);
    }
    if (!partner || !pairs.emplace(*partner, index).second) {
      throw Error(ErrorCode::kNotFound,
                  fmt::format("column {} of {} has no partner in target table {}", column.name,
                              source_name, ToString(target.name)),
                  fmt::format("add a column {} of type {} to the target table", column.name,
                              column.type.native),
                  rule.source.where);
    }
  }
  return pairs;
}

class KeyChooser {
 public:
  KeyChooser(const TableSchema& source, Pairing& pairing)
      : source_(source), layout_(pairing.layout), sources_(pairing.sources) {}

  void Choose(const TableRule& rule) {
    if (!rule.key_columns.empty()) {
      UseKey(NamedKey(rule));
    } else if (const std::optional<Key> enforced = EnforcedKey()) {
      UseKey(*enforced);
    } else if (const Key own = Where(&Column::in_key); !own.empty() && IsLogged(own)) {
      UseKey(own);
    } else if (Where(&Column::logs_old_value).size() == sources_.size()) {
      UseWholeRow();
    }
  }

 private:
  [[nodiscard]] const Column& SourceOf(std::size_t index) const {
    return source_.columns[sources_[index].index];
  }

  [[nodiscard]] Key Where(bool Column::*flag) const {
    Key key;
    for (std::size_t index = 0; index < sources_.size(); ++index) {
      if (SourceOf(index).*flag) {
        key.push_back(index);
      }
    }
    return key;
  }

  [[nodiscard]] bool IsLogged(const Key& key) const {
    return std::ranges::all_of(key, [&](std::size_t i) { return SourceOf(i).logs_old_value; });
  }

  // Empty if one of these target columns is not filled.
  [[nodiscard]] std::optional<Key> InLayout(const Key& target_columns) const {
    Key key;
    for (const std::size_t column : target_columns) {
      const auto found = std::ranges::find(layout_.columns, column, &WrittenColumn::index);
      if (found == layout_.columns.end()) {
        return std::nullopt;
      }
      key.push_back(found - layout_.columns.begin());
    }
    return key;
  }

  [[nodiscard]] Key NamedKey(const TableRule& rule) const {
    const TargetTable& target = *layout_.table;
    Key named;
    for (const Name& name : rule.key_columns) {
      named.push_back(RequireColumn(name, NamesOf(target.columns), target.name, rule.source.where));
    }
    const std::optional<Key> key = InLayout(named);
    if (!key) {
      throw Error(ErrorCode::kInvalidInput,
                  fmt::format("KEYCOLS names a column that {} does not supply",
                              ToString(source_.table.name)),
                  "name columns that both tables have", rule.source.where);
    }
    return *key;
  }

  // Rows with a NULL in a unique index are not unique, unless the source's key rules NULL out.
  [[nodiscard]] std::optional<Key> EnforcedKey() const {
    std::optional<Key> fallback;
    for (const Key& columns : layout_.table->unique_keys) {
      std::optional<Key> key = InLayout(columns);
      if (!key || !IsLogged(*key)) {
        continue;
      }
      const Key own = Where(&Column::in_key);
      if (std::ranges::is_permutation(*key, own)) {
        return key;
      }
      const auto never_null = [&](std::size_t i) { return !layout_.ColumnAt(i).nullable; };
      if (!fallback && std::ranges::all_of(*key, never_null)) {
        fallback = key;
      }
    }
    return fallback;
  }

  void UseKey(const Key& key) {
    const auto within_key = [&](const Key& unique_columns) {
      const std::optional<Key> unique = InLayout(unique_columns);
      return unique && std::ranges::all_of(*unique, [&](std::size_t index) {
               return std::ranges::find(key, index) != key.end();
             });
    };
    // Two texts of another type, such as '1' and '01', may become one value.
    const auto is_exact = [&](std::size_t index) {
      const TargetColumn& column = layout_.ColumnAt(index);
      return column.compares_exactly &&
             (layout_.columns[index].supplied_as == SourceOf(index).type.logical ||
              column.type.logical == LogicalType::kText ||
              SourceOf(index).type.logical == LogicalType::kInteger);
    };
    layout_.key = key;
    layout_.key_kind = std::ranges::any_of(layout_.table->unique_keys, within_key)
                           ? RowLayout::KeyKind::kUnique
                           : RowLayout::KeyKind::kDeclared;
    layout_.key_is_exact = std::ranges::all_of(key, is_exact);
  }

  void UseWholeRow() {
    layout_.key_kind = RowLayout::KeyKind::kWholeRow;
    for (std::size_t index = 0; index < sources_.size(); ++index) {
      if (!layout_.ColumnAt(index).generated) {
        layout_.key.push_back(index);
      }
    }
  }

  const TableSchema& source_;
  RowLayout& layout_;
  const std::vector<ColumnSource>& sources_;
};

}  // namespace

Pairing PairColumns(const TableRule& rule, const TableSchema& source,
                    std::shared_ptr<const TargetTable> target) {
  Pairing pairing;
  for (const auto& [to, from] : PairByName(rule, source, *target)) {
    const Conversion conversion(source.columns[from].type, target->columns[to].type);
    pairing.layout.columns.push_back({to, conversion.SuppliedAs()});
    pairing.sources.push_back({from, conversion});
  }
  pairing.layout.table = std::move(target);
  KeyChooser(source, pairing).Choose(rule);
  return pairing;
}

}  // namespace trailgate
