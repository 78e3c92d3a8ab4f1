#include "mapping/pairing.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "mapping/key_choice.h"
#include "model/money.h"

namespace trailgate {
namespace {

std::string_view WithoutAffixes(std::string_view name, const ColumnMatching& matching) {
  for (const std::string& prefix : matching.prefixes) {
    if (name.size() > prefix.size() && EqualsIgnoreCase(name.substr(0, prefix.size()), prefix)) {
      name.remove_prefix(prefix.size());
      break;
    }
  }
  for (const std::string& suffix : matching.suffixes) {
    if (name.size() > suffix.size() &&
        EqualsIgnoreCase(name.substr(name.size() - suffix.size()), suffix)) {
      name.remove_suffix(suffix.size());
      break;
    }
  }
  return name;
}

std::string_view TypeWord(const ColumnType& type) {
  return std::string_view(type.native).substr(0, type.native.find('('));
}

class Pairer {
 public:
  Pairer(RuleScope& scope, const TargetTable& target)
      : scope_(scope),
        rule_(scope.Rule()),
        source_(scope.Source()),
        target_(target),
        target_names_(NamesOf(target.columns)) {}

  Pairing Pair() {
    if (rule_.column_map) {
      for (const Assignment& assignment : rule_.column_map->assignments) {
        Assign(assignment);
      }
    }
    const std::vector<std::size_t> kept = KeptColumns(rule_, source_);
    if (!rule_.column_map || rule_.column_map->use_defaults) {
      PairByName(kept);
    }
    for (auto& [to, source] : by_target_) {
      used_.insert(source.inputs.begin(), source.inputs.end());
      pairing_.layout.columns.push_back(
          {to, source.conversion.SuppliedAs(),
           TypeWord(source.type) == TypeWord(target_.columns[to].type)});
      pairing_.sources.push_back(std::move(source));
    }
    for (const std::size_t index : kept) {
      if (!used_.contains(index) && !source_.columns[index].never_logged) {
        Drop(index);
      }
    }
    return std::move(pairing_);
  }

 private:
  void Assign(const Assignment& assignment) {
    const std::size_t to =
        RequireColumn(assignment.name, target_names_, target_.name, assignment.where);
    const TargetColumn& column = target_.columns[to];
    if (!assigned_.insert(to).second || column.generated) {
      throw Error(
          ErrorCode::kInvalidInput,
          fmt::format(column.generated ? fmt::runtime("the target computes column {} itself")
                                       : fmt::runtime("column {} is mapped twice"),
                      column.name),
          "remove this entry from the COLMAP", assignment.where);
    }
    std::unique_ptr<CompiledExpression> expression = scope_.Compile(assignment.value, &column.type);
    if (std::optional<std::string> sql = expression->AsTargetSql()) {
      pairing_.layout.computed.push_back({to, std::move(*sql)});
    } else if (const std::optional<std::size_t> from = expression->AsColumn()) {
      Copy(*from, to);
    } else {
      const std::vector<std::size_t> inputs = scope_.InputsOf(expression->Needs());
      const bool is_repeatable =
          IsRepeatable(assignment.value) && expression->Needs().lookups.empty();
      const ColumnType type = expression->Type();
      Add(to, {std::move(expression), inputs, type, Conversion(type, column), false,
               &assignment.value, is_repeatable, TestsAbsence(assignment.value)});
    }
  }

  // The closest likeness wins, whichever column comes first.
  void PairByName(const std::vector<std::size_t>& kept) {
    std::vector<std::size_t> unpaired = kept;
    for (const auto rule :
         {&Pairer::ByListedName, &Pairer::BySameName, &Pairer::BySimilarName, &Pairer::ByStem}) {
      std::erase_if(unpaired, [&](std::size_t from) {
        const std::optional<std::size_t> to = (this->*rule)(source_.columns[from].name);
        if (!to || !assigned_.insert(*to).second) {
          return false;
        }
        Copy(from, *to);
        return true;
      });
    }
  }

  [[nodiscard]] std::optional<std::size_t> ByListedName(const std::string& name) const {
    if (rule_.toggles.column_matching != nullptr) {
      for (const ColumnMatching::Pair& pair : rule_.toggles.column_matching->names) {
        const std::optional<std::size_t> to = FindName(pair.target, target_names_);
        if (to && EqualsIgnoreCase(pair.source.text, name)) {
          return to;
        }
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<std::size_t> BySameName(const std::string& name) const {
    const auto found = std::ranges::find(target_names_, name);
    return found == target_names_.end() ? std::nullopt
                                        : std::optional<std::size_t>(found - target_names_.begin());
  }

  [[nodiscard]] std::optional<std::size_t> BySimilarName(const std::string& name) const {
    return scope_.Settings().match_names_exactly ? std::nullopt
                                                 : FindName({name, true}, target_names_);
  }

  [[nodiscard]] std::optional<std::size_t> ByStem(const std::string& name) const {
    const ColumnMatching* const matching = rule_.toggles.column_matching.get();
    if (matching == nullptr) {
      return std::nullopt;
    }
    std::vector<std::string_view> stems;
    stems.reserve(target_names_.size());
    for (const std::string_view target_name : target_names_) {
      const bool taken = assigned_.contains(stems.size());
      stems.push_back(taken ? "" : WithoutAffixes(target_name, *matching));
    }
    return FindName({std::string(WithoutAffixes(name, *matching)), true}, stems);
  }

  void Copy(std::size_t from, std::size_t to) {
    const Column& column = source_.columns[from];
    // An Extract passes such a column on, so that its readers know of it.
    if (column.never_logged && scope_.Settings().kind == GroupKind::kReplicat) {
      if (target_.columns[to].generated) {
        return;
      }
      throw Error(ErrorCode::kNotSupported,
                  fmt::format("column {} of {} is generated, so the source does not log its values",
                              column.name, ToString(source_.table.name)),
                  fmt::format("make it a generated column of {} too, compute it in a COLMAP, or "
                              "drop it there",
                              ToString(target_.name)),
                  rule_.source.where);
    }
    const TargetColumn& partner = target_.columns[to];
    Add(to, {nullptr, {from}, column.type, Conversion(column.type, partner)});
  }

  // The target reads a composite's fields by their places, and itself refuses another number of
  // them. The source's names may be newer than a row, so they cannot be used to reorder it, and
  // one that the target lacks is taken to have been renamed.
  void RequireFieldsInPlace(const ColumnType& type, const TargetColumn& partner) const {
    for (const auto& [path, names] : type.fields) {
      const auto found = partner.type.fields.find(path);
      if (found == partner.type.fields.end() || found->second.size() != names.size()) {
        continue;
      }
      const std::vector<std::string_view> theirs(found->second.begin(), found->second.end());
      for (std::size_t place = 0; place < names.size(); ++place) {
        if (const std::size_t other = FindName({names[place], true}, theirs).value_or(place);
            other != place) {
          throw Error(
              ErrorCode::kNotSupported,
              fmt::format("field {} is number {} of its type in column {} of {}, but number {} "
                          "on the source, so it would get another field's values",
                          theirs[other], other + 1, partner.name, ToString(target_.name),
                          place + 1),
              fmt::format("give the target's type its fields in the source's order: {}",
                          fmt::join(names, ", ")),
              rule_.source.where);
        }
      }
    }
  }

  // Converting the values would not do: defaults, checks and schema changes carry counts too.
  void RequireSameDecimals(const ColumnType& type, const TargetColumn& partner) const {
    if (DifferInCurrency(type, partner.type)) {
      throw Error(ErrorCode::kNotSupported,
                  fmt::format("column {} of {} is money, and its database's currency has another "
                              "number of decimals than the source's, so each amount would change",
                              partner.name, ToString(target_.name)),
                  "give the target the source's currency with ALTER DATABASE ... SET lc_monetary, "
                  "or make the column numeric",
                  rule_.source.where);
    }
  }

  void Add(std::size_t to, ColumnSource source) {
    RequireSameDecimals(source.type, target_.columns[to]);
    // An Extract's trail keeps the source's type, and so must keep its text.
    if (IsRescaledMoney(source.type) && scope_.Settings().kind == GroupKind::kExtract &&
        target_.columns[to].type.logical == LogicalType::kOther) {
      source.conversion = Conversion(source.type, source.type);
    }
    RequireFieldsInPlace(source.type, target_.columns[to]);
    source.old_value_known = std::ranges::all_of(
        source.inputs, [&](std::size_t input) { return source_.columns[input].logs_old_value; });
    by_target_.emplace(to, std::move(source));
  }

  void Drop(std::size_t index) {
    const Column& column = source_.columns[index];
    if (!rule_.column_map) {
      throw Error(ErrorCode::kNotFound,
                  fmt::format("column {} of {} has no partner in target table {}", column.name,
                              ToString(source_.table.name), ToString(target_.name)),
                  fmt::format("add a column {} of type {} to the target table, or leave it out "
                              "with COLMAP (USEDEFAULTS)",
                              column.name, column.type.native),
                  rule_.source.where);
    }
    pairing_.dropped.push_back(index);
  }

  RuleScope& scope_;
  const TableRule& rule_;
  const TableSchema& source_;
  const TargetTable& target_;
  std::vector<std::string_view> target_names_;
  std::set<std::size_t> assigned_;
  std::set<std::size_t> used_;
  std::map<std::size_t, ColumnSource> by_target_;
  Pairing pairing_;
};

}  // namespace

std::vector<std::size_t> KeptColumns(const TableRule& rule, const TableSchema& source) {
  const bool lists_kept = !rule.only_columns.empty();
  std::set<std::size_t> listed;
  for (const Name& name : lists_kept ? rule.only_columns : rule.except_columns) {
    listed.insert(
        RequireColumn(name, NamesOf(source.columns), source.table.name, rule.source.where));
  }
  std::vector<std::size_t> kept;
  for (std::size_t index = 0; index < source.columns.size(); ++index) {
    if (listed.contains(index) == lists_kept) {
      kept.push_back(index);
    } else if (source.columns[index].in_key) {
      throw Error(ErrorCode::kInvalidInput,
                  fmt::format("{} drops column {}, which is part of the key of {}",
                              lists_kept ? "COLS" : "COLSEXCEPT", source.columns[index].name,
                              ToString(source.table.name)),
                  "keep that column, or name another key with KEYCOLS", rule.source.where);
    }
  }
  return kept;
}

Pairing PairColumns(RuleScope& scope, std::shared_ptr<const TargetTable> target) {
  Pairing pairing = Pairer(scope, *target).Pair();
  pairing.layout.table = std::move(target);
  pairing.layout.append_only = KeepsHistory(scope.Rule());
  pairing.layout.has_conflict_rules = scope.Rule().conflicts.has_value();
  if (!pairing.layout.append_only) {
    ChooseKey(scope, pairing);
  }
  return pairing;
}

}  // namespace trailgate
