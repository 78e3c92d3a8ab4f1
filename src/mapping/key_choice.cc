#include "mapping/key_choice.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace trailgate {
namespace {

using Key = std::vector<std::size_t>;

class KeyChooser {
 public:
  KeyChooser(const TableSchema& source, Pairing& pairing)
      : source_(source), layout_(pairing.layout), sources_(pairing.sources) {}

  // A TABLE's KEYCOLS are source columns, and have already become the source's key.
  void Choose(const TableRule& rule, GroupKind kind) {
    if (!rule.key_columns.empty() && kind == GroupKind::kReplicat) {
      UseKey(NamedKey(rule));
    } else if (const std::optional<Key> enforced = EnforcedKey()) {
      UseKey(*enforced);
    } else if (const Key own = SourceKey(); !own.empty() && IsLogged(own)) {
      UseKey(own);
    } else if (const Key all = WholeRow();
               IsLogged(all) && (DependsOnRow(all) || sources_.empty())) {
      layout_.key_kind = RowLayout::KeyKind::kWholeRow;
      layout_.key = all;
    }
  }

 private:
  // The columns that are constant or made from the source's key alone, if together they take in all
  // of it.
  [[nodiscard]] Key SourceKey() const {
    const auto in_key = [&](std::size_t input) { return source_.columns[input].in_key; };
    Key key;
    std::set<std::size_t> covered;
    for (std::size_t index = 0; index < sources_.size(); ++index) {
      const ColumnSource& source = sources_[index];
      if (source.is_repeatable && std::ranges::all_of(source.inputs, in_key)) {
        key.push_back(index);
        covered.insert(source.inputs.begin(), source.inputs.end());
      }
    }
    const auto key_size = std::ranges::count_if(source_.columns, &Column::in_key);
    return key_size > 0 && std::ssize(covered) == key_size ? key : Key();
  }

  [[nodiscard]] Key WholeRow() const {
    Key key;
    for (std::size_t index = 0; index < sources_.size(); ++index) {
      if (sources_[index].is_repeatable && !layout_.ColumnAt(index).generated) {
        key.push_back(index);
      }
    }
    return key;
  }

  [[nodiscard]] bool DependsOnRow(const Key& key) const {
    return std::ranges::any_of(key, [&](std::size_t i) { return !sources_[i].inputs.empty(); });
  }

  [[nodiscard]] bool IsLogged(const Key& key) const {
    return std::ranges::all_of(key, [&](std::size_t i) { return sources_[i].old_value_known; });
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
      if (std::ranges::is_permutation(*key, SourceKey())) {
        return key;
      }
      const auto never_null = [&](std::size_t i) { return !layout_.ColumnAt(i).nullable; };
      if (!fallback && std::ranges::all_of(*key, never_null) && DependsOnRow(*key)) {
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
    const auto keeps_spelling = [&](std::size_t index) {
      return layout_.columns[index].supplied_as == sources_[index].type.logical ||
             layout_.ColumnAt(index).type.logical == LogicalType::kText ||
             sources_[index].type.logical == LogicalType::kInteger;
    };
    const auto is_exact = [&](std::size_t index) {
      return layout_.ColumnAt(index).compares_exactly && keeps_spelling(index);
    };
    layout_.key = key;
    layout_.key_kind = std::ranges::any_of(layout_.table->unique_keys, within_key)
                           ? RowLayout::KeyKind::kUnique
                           : RowLayout::KeyKind::kDeclared;
    layout_.key_is_exact = std::ranges::all_of(key, is_exact);
    layout_.key_keeps_spelling = std::ranges::all_of(key, keeps_spelling);
  }

  const TableSchema& source_;
  RowLayout& layout_;
  const std::vector<ColumnSource>& sources_;
};

// The target's columns that are made from THREADRANGE's alone. If there is one for which the target
// has none, nothing tells which rows belong together.
std::optional<Key> SpreadColumns(const TableRule& rule, const TableSchema& source,
                                 const Pairing& pairing) {
  if (!rule.threading.is_range || rule.threading.is_coordinated) {
    return std::nullopt;
  }
  Key columns;
  for (const Name& name : rule.threading.columns) {
    const std::size_t input =
        RequireColumn(name, NamesOf(source.columns), source.table.name, rule.source.where);
    const auto found = std::ranges::find_if(pairing.sources, [&](const ColumnSource& made) {
      return made.is_repeatable && made.inputs.size() == 1 && *made.inputs.begin() == input;
    });
    if (found == pairing.sources.end()) {
      return std::nullopt;
    }
    columns.push_back(pairing.layout.columns[found - pairing.sources.begin()].index);
  }
  return columns;
}

}  // namespace

void ChooseKey(const RuleScope& scope, Pairing& pairing) {
  KeyChooser(scope.Source(), pairing).Choose(scope.Rule(), scope.Settings().kind);
  pairing.layout.spread_by = SpreadColumns(scope.Rule(), scope.Source(), pairing);
}

}  // namespace trailgate
