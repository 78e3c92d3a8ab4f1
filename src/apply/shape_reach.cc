#include "apply/shape_reach.h"

#include <absl/hash/hash.h>
#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <functional>
#include <string>
#include <tuple>
#include <utility>

#include "base/text.h"

namespace trailgate {
namespace {

using Columns = std::vector<std::size_t>;

// Left by every write that a foreign key checks.
constexpr Claim kLinkedTables = 1;

template <typename... Parts>
Claim ClaimOf(const Parts&... parts) {
  return absl::Hash<std::tuple<const Parts&...>>()(std::tie(parts...));
}

Claim TableClaim(const TableName& table, const std::string& aspect) {
  return ClaimOf(table.schema, table.name, aspect);
}

// Empty unless it is printable ASCII.
std::optional<std::size_t> HashWithoutCase(std::string_view text) {
  std::size_t hash = 0;
  for (const char c : WithoutTrailingSpaces(text)) {
    const auto byte = static_cast<unsigned char>(c);
    if (!absl::ascii_isprint(byte)) {
      return std::nullopt;
    }
    hash = (hash * 131) + static_cast<unsigned char>(absl::ascii_tolower(byte));
  }
  return hash;
}

// Two sources of one table may spell a key with different padding, or to a different scale.
std::string_view WithoutPadding(std::string_view text) {
  text = WithoutTrailingSpaces(text);
  if (text.ends_with('0') && text.find('.') != std::string_view::npos) {
    text = text.substr(0, text.find_last_not_of('0') + 1);
    text.remove_suffix(text.ends_with('.') ? 1 : 0);
  }
  return text;
}

bool MayReadTables(const ComputedColumn& column) {
  constexpr auto kPlain = std::to_array<std::string_view>(
      {"current_date", "current_timestamp", "current_user", "localtimestamp", "now()"});
  return std::ranges::count(kPlain, absl::AsciiStrToLower(column.sql)) == 0;
}

class ReachFinder {
 public:
  ReachFinder(const WriteShape& shape, Daring daring)
      : shape_(shape), table_(*shape.table), daring_(daring) {}

  [[nodiscard]] ShapeReach Find() {
    reach_.some_rows = TableClaim(table_.name, "some");
    reach_.all_rows = TableClaim(table_.name, "all");
    reach_.found_by = ClaimOf(shape_.identity);
    reach_.reason = WhyItMayUseAnyRow();
    if (!reach_.reason.empty()) {
      reach_.extent = ShapeReach::Extent::kEverything;
      return std::move(reach_);
    }
    AddIdentities();
    for (const Columns& key : table_.unique_keys) {
      AddUniqueKey(key);
    }
    if (table_.has_other_unique_rules) {
      TakeTable("it has a partial, computed or deferrable unique rule");
    }
    if (table_.has_live_foreign_keys) {
      AddForeignKeys();
    }
    AddPartitions();
    reach_.only_adds_rows = IsInsert() && reach_.extent == ShapeReach::Extent::kRows &&
                            !table_.has_live_foreign_keys && !table_.has_live_triggers &&
                            shape_.computed.empty();
    return std::move(reach_);
  }

 private:
  enum class Image : std::uint8_t { kBefore, kAfter };

  // Empty if it does not.
  [[nodiscard]] std::string_view WhyItMayUseAnyRow() const {
    if (shape_.spread_by) {
      return "";
    }
    if (table_.has_live_triggers &&
        !(daring_.trusts_trigger_text && table_.triggers_keep_to_their_row)) {
      return "its triggers may use any row; if they do not, say so with THREADRANGE in its MAP";
    }
    if (std::ranges::any_of(shape_.computed, MayReadTables)) {
      return "its @DBFUNCTION may use any row; if it does not, say so with THREADRANGE in its MAP";
    }
    return "";
  }

  void TakeTable(std::string_view reason) {
    reach_.extent = ShapeReach::Extent::kTable;
    reach_.reason = reach_.reason.empty() ? reason : reach_.reason;
  }

  [[nodiscard]] bool IsInsert() const { return shape_.operation == Operation::kInsert; }

  [[nodiscard]] std::optional<std::size_t> PlaceOf(std::size_t column, Image image) const {
    const auto assigned = std::ranges::find(shape_.assign, column, &WrittenColumn::index);
    if (image == Image::kAfter && assigned != shape_.assign.end()) {
      return shape_.match.size() + static_cast<std::size_t>(assigned - shape_.assign.begin());
    }
    const auto matched = std::ranges::find(shape_.match, column, &WrittenColumn::index);
    if (matched == shape_.match.end()) {
      return std::nullopt;
    }
    return static_cast<std::size_t>(matched - shape_.match.begin());
  }

  // Whether the rows may cease to have the values that they had in these columns.
  [[nodiscard]] bool MayFree(const Columns& columns) const {
    const auto is_in = [&](const WrittenColumn& column) {
      return std::ranges::count(columns, column.index) != 0;
    };
    return shape_.operation == Operation::kDelete ||
           (!IsInsert() && std::ranges::any_of(shape_.assign, is_in));
  }

  // Reads `columns` as values of the columns `names` of `owner`. Empty if the rows lack one. A
  // column whose equality is unknown is left out, which can only make more values alike.
  [[nodiscard]] std::optional<KeyReader> Reader(const Columns& columns, Image image,
                                                const TableName& owner,
                                                const std::vector<std::string>& names) const {
    Claim seed = TableClaim(owner, "key");
    std::vector<KeyReader::Part> parts;
    for (std::size_t index = 0; index < columns.size(); ++index) {
      const std::optional<std::size_t> place = PlaceOf(columns[index], image);
      if (!place) {
        return std::nullopt;
      }
      const std::size_t salt = ClaimOf(names[index]);
      const TargetColumn& column = table_.columns[columns[index]];
      seed += salt;
      if (column.compares_exactly || column.ascii_is_plain) {
        parts.push_back({*place, salt, !column.compares_exactly});
      }
    }
    std::ranges::sort(parts, {}, &KeyReader::Part::salt);
    return KeyReader(seed, std::move(parts));
  }

  [[nodiscard]] std::optional<KeyReader> Reader(const Columns& columns, Image image) const {
    std::vector<std::string> names;
    names.reserve(columns.size());
    for (const std::size_t column : columns) {
      names.push_back(table_.columns[column].name);
    }
    return Reader(columns, image, table_.name, names);
  }

  // Returns whether there is one.
  bool Add(const std::optional<KeyReader>& reader, std::vector<KeyReader>& readers) const {
    if (reader && std::ranges::count(reach_.identities, *reader) == 0 &&
        std::ranges::count(readers, *reader) == 0) {
      readers.push_back(*reader);
    }
    return reader.has_value();
  }

  void AddIdentities() {
    const auto given = std::ranges::count(table_.columns, false, &TargetColumn::generated);
    // Folding does not keep that order either.
    const bool may_be_folded = shape_.exact_key && (!table_.has_live_triggers || shape_.spread_by);
    if (IsInsert() && !may_be_folded && std::cmp_less(shape_.assign.size(), given)) {
      TakeTable("its defaults may show the order of its inserts");
    }
    if (!shape_.identity.empty()) {
      const bool has_old = Add(Reader(shape_.identity, Image::kBefore), reach_.identities);
      const bool has_new = Add(Reader(shape_.identity, Image::kAfter), reach_.identities);
      if (!has_old && !has_new) {
        TakeTable("the target makes its key");
      }
    } else if (!IsInsert()) {
      TakeTable("no unique key tells its rows apart");
    }
    if (shape_.spread_by && !shape_.spread_by->empty() &&
        (table_.has_live_triggers || !shape_.computed.empty())) {
      Add(Reader(*shape_.spread_by, Image::kBefore), reach_.identities);
      if (!Add(Reader(*shape_.spread_by, Image::kAfter), reach_.identities)) {
        TakeTable("some of its changes lack the columns of THREADRANGE");
      }
    }
  }

  void AddUniqueKey(const Columns& key) {
    if (!IsInsert() && !MayFree(key)) {
      return;
    }
    const bool has_old = Add(Reader(key, Image::kBefore), reach_.unique_values);
    const bool has_new = Add(Reader(key, Image::kAfter), reach_.unique_values);
    if (IsInsert() && !has_new) {
      TakeTable("the target makes one of its keys");
    } else if (!IsInsert() && !has_old && daring_.is_cautious) {
      TakeTable("a value of its other unique keys may pass between rows");
    }
  }

  // A partition and a table above it take turns. Partitions of one table share no rows.
  void AddPartitions() {
    reach_.awaited.push_back(TableClaim(table_.name, "partitions"));
    for (const TableName& ancestor : table_.ancestors) {
      reach_.awaited.push_back(TableClaim(ancestor, "some"));
      reach_.left.push_back(TableClaim(ancestor, "partitions"));
    }
  }

  void AddForeignKeys() {
    reach_.left.push_back(kLinkedTables);
    if (daring_.is_cautious) {
      reach_.awaited.push_back(kLinkedTables);
    }
    if (MayFree(shape_.identity)) {
      reach_.awaited.push_back(TableClaim(table_.name, "children"));
    }
    for (const TargetReference& reference : table_.references) {
      reach_.left.push_back(TableClaim(reference.parent, "children"));
      reach_.awaited.push_back(TableClaim(reference.parent, "all"));
      if (std::optional<KeyReader> parent = Reader(reference.columns, Image::kAfter,
                                                   reference.parent, reference.parent_columns)) {
        reach_.parents.push_back(std::move(*parent));
      }
    }
  }

  const WriteShape& shape_;
  const TargetTable& table_;
  Daring daring_;
  ShapeReach reach_;
};

}  // namespace

std::optional<Claim> KeyReader::Read(std::span<const Value> row) const {
  Claim claim = seed_;
  for (const Part& part : parts_) {
    const std::string_view text = row[part.place].Text();
    const std::optional<std::size_t> hash =
        part.ignores_case ? HashWithoutCase(text)
                          : std::hash<std::string_view>()(WithoutPadding(text));
    if (!hash) {
      return std::nullopt;
    }
    claim += ClaimOf(part.salt, *hash);
  }
  return claim;
}

bool KeyReader::HasNull(std::span<const Value> row) const {
  return std::ranges::any_of(parts_, [&](const Part& part) { return row[part.place].IsNull(); });
}

ShapeReach ReachOf(const WriteShape& shape, Daring daring) {
  return ReachFinder(shape, daring).Find();
}

}  // namespace trailgate
