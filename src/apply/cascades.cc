#include "apply/cascades.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/stop.h"
#include "mapping/mapped_row.h"

namespace trailgate {
namespace {

// InnoDB goes no deeper. Rows that REPERROR keeps in a cycle would otherwise be followed for ever.
constexpr int kDeepestCascade = 15;
constexpr std::size_t kCascadeInputBytes = std::size_t{256} << 10;
constexpr std::size_t kSearchHeader = 3;

std::size_t NumberIn(const Value& value) {
  return std::stoull(std::string(value.Text()));
}

Value OldValue(const RowRecord& row, std::size_t column) {
  if (!row.before.empty()) {
    return row.before[column];
  }
  return row.schema->columns[column].logs_old_value ? row.after[column] : Value();
}

Error OldKeyNotLogged(const UnloggedCascade& cascade) {
  return {ErrorCode::kGap,
          fmt::format("a change of {} lacks the old values by which rows of {} point at it",
                      ToString(cascade.parent), ToString(cascade.child)),
          fmt::format("keep binlog_row_image = FULL in every session, write NOCOMPRESSUPDATES and "
                      "NOCOMPRESSDELETES in the Extract, and run RELOAD TABLE {}",
                      ToString(cascade.child))};
}

Error MirrorIsElsewhere(const UnloggedCascade& cascade, const CascadeMirror& mirror) {
  return {
      ErrorCode::kGap,
      fmt::format("{} needs the rows of {} that a change of {} has cascaded to, and their "
                  "mirror has been loaded as of another time",
                  ToString(mirror.dependent), ToString(cascade.child), ToString(cascade.parent)),
      "load both in one RELOAD TABLE; a history table cannot be, so pass over this "
      "transaction with SKIPTRANSACTION and mend the others with trailgate verify --repair"};
}

// By its own key, or else by the one that points at its parent.
std::string DescribeChildRow(const WriteShape& search, std::span<const Value> row) {
  const TargetTable& table = *search.table;
  std::vector<WrittenColumn> columns;
  std::vector<Value> values;
  for (std::size_t index = 0; index < row.size(); ++index) {
    if (std::ranges::count(search.match, index, &WrittenColumn::index) != 0 ||
        (!table.unique_keys.empty() && std::ranges::count(table.unique_keys[0], index) != 0)) {
      columns.push_back({index, table.columns[index].ReadAs()});
      values.push_back(row[index]);
    }
  }
  return DescribeRow(table, columns, values);
}

Error SpellingIsUnclear(const UnloggedCascade& cascade, const std::string& row) {
  return {ErrorCode::kGap,
          fmt::format("a key of {} was deleted or changed, and a row of {} spells it so nearly "
                      "that only the source can tell whether the cascade reached it: {}",
                      ToString(cascade.parent), ToString(cascade.child), row),
          fmt::format("run RELOAD TABLE {}", ToString(cascade.child))};
}

// Empty if the column's own equality finds just the rows that the source's would.
std::optional<KeyFolding> FoldingFor(const TargetColumn& column, const ColumnType& source,
                                     const UnloggedCascade& cascade, std::size_t part) {
  if (source.logical != LogicalType::kText || column.ReadAs() != LogicalType::kText) {
    return std::nullopt;
  }
  const bool is_told = part < cascade.collations.size();
  // An older trail does not say, and such a target is then taken for a copy.
  if (!column.collation.empty() &&
      (!is_told || cascade.collations[part].name == column.collation)) {
    return std::nullopt;
  }
  return KeyFolding(is_told ? cascade.collations[part] : Collation());
}

bool FindsOneRowAtMost(const WriteShape& search) {
  return std::ranges::any_of(search.table->unique_keys, [&](const std::vector<std::size_t>& key) {
    return std::ranges::all_of(key, [&](std::size_t column) {
      return std::ranges::count(search.match, column, &WrittenColumn::index) != 0;
    });
  });
}

std::span<const Value> WithNewKey(std::span<const Value> row, std::span<const std::size_t> columns,
                                  std::span<const Value> key, std::span<const Value> assigned,
                                  Storage& storage) {
  const std::span<Value> after = storage.CopyArray(row);
  for (std::size_t part = 0; part < assigned.size(); ++part) {
    const Value& value = assigned[part];
    // A part that has not changed keeps the child's spelling.
    if (value != key[part]) {
      after[columns[part]] = value.HasText() ? Value(storage.Copy(value.Text())) : value;
    }
  }
  return after;
}

}  // namespace

void Cascades::CheckAhead(const TableSchema& source) {
  for (const UnloggedCascade& cascade : source.cascades) {
    if (cascade.child == source.table.name || cascade.parent == source.table.name) {
      std::ignore = FindMirror(mapper_, source, cascade);
    }
  }
}

bool Cascades::Follow(const RowRecord& row, Csn csn, const Router& route) {
  Notice(row, csn, 1);
  shared_bytes_ = 0;
  while (!searches_.Empty()) {
    ThrowIfStopRequested();
    Storage storage;
    Run(searches_.Pop(storage), csn, route);
  }
  return shared_bytes_ != 0;
}

void Cascades::Forget() {
  parents_.clear();
  links_.clear();
  searches_.Clear();
  found_.Clear();
}

const std::vector<std::size_t>& Cascades::LinksFrom(const TableSchema& parent) {
  if (const auto known = parents_.find(&parent); known != parents_.end()) {
    return known->second.links;
  }
  Parent bound{parent.shared_from_this()};
  for (const UnloggedCascade& cascade : parent.cascades) {
    if (cascade.parent != parent.table.name) {
      continue;
    }
    if (std::optional<CascadeMirror> mirror = FindMirror(mapper_, parent, cascade)) {
      bound.links.push_back(links_.size());
      links_.push_back(Bind(parent, cascade, std::move(*mirror)));
    }
  }
  return parents_.emplace(&parent, std::move(bound)).first->second.links;
}

Cascades::Link Cascades::Bind(const TableSchema& parent, const UnloggedCascade& cascade,
                              CascadeMirror mirror) {
  Link link{.cascade = &cascade, .search = {.table = mirror.table}, .parent = &parent};
  std::vector<KeySpellings::TextPart> text_parts;
  for (std::size_t part = 0; part < cascade.columns.size(); ++part) {
    const std::size_t from = RequireColumn({cascade.parent_columns.at(part)},
                                           NamesOf(parent.columns), cascade.parent, {});
    link.parent_columns.push_back(from);
    if (mirror.table != nullptr) {
      const std::size_t to = RequireColumn({cascade.columns[part]}, NamesOf(mirror.schema->columns),
                                           cascade.child, {});
      link.child_columns.push_back(to);
      const Conversion& conversion = link.conversions.emplace_back(
          parent.columns[from].type, mirror.table->columns[mirror.columns[to]].type);
      link.search.match.push_back({mirror.columns[to], conversion.SuppliedAs()});
      if (std::optional<KeyFolding> folding =
              FoldingFor(mirror.table->columns[mirror.columns[to]], parent.columns[from].type,
                         cascade, part)) {
        text_parts.push_back({part, std::move(*folding)});
      }
    }
  }
  if (!text_parts.empty()) {
    link.spellings.emplace(link.search, std::move(text_parts));
  }
  link.mirror = std::move(mirror);
  return link;
}

// Queues a search for each key that this change sets off.
void Cascades::Notice(const RowRecord& row, Csn csn, int depth) {
  // Even for an insert, so that a mapping that cannot follow is refused at the earliest change.
  const std::vector<std::size_t>& links = LinksFrom(*row.schema);
  NoteSpellings(row);
  if (row.operation == Operation::kInsert || row.schema->skips_cascades ||
      depth > kDeepestCascade) {
    return;
  }
  const bool is_delete = row.operation == Operation::kDelete;
  for (const std::size_t index : links) {
    const Link& link = links_[index];
    const auto changes = [&](std::size_t column) {
      return !row.after[column].IsAbsent() && row.after[column] != OldValue(row, column);
    };
    const auto action = is_delete ? link.cascade->on_delete : link.cascade->on_update;
    if (action == UnloggedCascade::Action::kNone || csn <= link.mirror.least_cut_off ||
        (!is_delete && std::ranges::none_of(link.parent_columns, changes))) {
      continue;
    }
    if (csn <= link.mirror.cut_off) {
      throw MirrorIsElsewhere(*link.cascade, link.mirror);
    }
    Queue(index, row, depth);
  }
}

void Cascades::NoteSpellings(const RowRecord& row) {
  for (Link& link : links_) {
    if (!link.spellings || !link.spellings->HasRead() || row.after.empty() ||
        link.cascade->child != row.schema->table.name) {
      continue;
    }
    const std::vector<std::string_view> names = NamesOf(row.schema->columns);
    std::vector<Value> key;
    key.reserve(link.cascade->columns.size());
    for (const std::string& name : link.cascade->columns) {
      const std::optional<std::size_t> column = FindName({name}, names);
      key.push_back(column ? row.after[*column] : Value());
    }
    link.spellings->Note(key);
  }
}

void Cascades::Queue(std::size_t link, const RowRecord& row, int depth) {
  const Link& bound = links_[link];
  const bool is_delete = row.operation == Operation::kDelete;
  const bool sets_null = (is_delete ? bound.cascade->on_delete : bound.cascade->on_update) ==
                         UnloggedCascade::Action::kSetNull;
  Storage storage;
  std::vector<Value> search = {Value(storage.Copy(std::to_string(link))),
                               Value(storage.Copy(std::to_string(depth))),
                               Value(sets_null && !is_delete ? "1" : "0")};
  std::vector<Value> assigned;
  for (std::size_t part = 0; part < bound.parent_columns.size(); ++part) {
    const std::size_t column = bound.parent_columns[part];
    const Value old = OldValue(row, column);
    if (old.IsAbsent()) {
      throw OldKeyNotLogged(*bound.cascade);
    }
    std::optional<std::string_view> key = bound.conversions[part].Apply(old.Text(), storage);
    // Another spelling may be shorter.
    if (!key && bound.spellings && bound.spellings->IsTextPart(part)) {
      key = old.Text();
    }
    // No row points at NULL, or at what its column cannot hold.
    if (old.IsNull() || !key) {
      return;
    }
    search.emplace_back(*key);
    const Value fresh = is_delete || row.after[column].IsAbsent() ? old : row.after[column];
    if (sets_null || fresh.IsNull()) {
      assigned.push_back(Value::Null());
    } else if (!is_delete) {
      // What does not fit is left for the target to refuse.
      assigned.emplace_back(
          bound.conversions[part].Apply(fresh.Text(), storage).value_or(fresh.Text()));
    }
  }
  search.insert(search.end(), assigned.begin(), assigned.end());
  searches_.Push(search);
}

// All rows that one search finds are changed before the next is made, so none is found twice.
void Cascades::Run(std::span<const Value> search, Csn csn, const Router& route) {
  Link& link = links_[NumberIn(search[0])];
  const CascadeMirror& mirror = link.mirror;
  const std::span<const Value> key = search.subspan(kSearchHeader, link.child_columns.size());
  const std::span<const Value> assigned = search.subspan(kSearchHeader + key.size());
  Find(link, key);
  if (link.spellings) {
    for (const auto& [texts, likeness] :
         link.spellings->Others(key, batch_.PrepareToRead(mirror.table->name))) {
      const std::vector<Value> other(texts.begin(), texts.end());
      if (likeness == Likeness::kSame) {
        Find(link, other);
      } else {
        RequireOtherParent(link, other, csn, NumberIn(search[2]) != 0);
      }
    }
  }
  while (!found_.Empty()) {
    if (rows_.Bytes() > kCascadeInputBytes) {
      rows_ = {};
      shared_bytes_ = 0;
    }
    RowRecord row{.operation = Operation::kDelete,
                  .schema = mirror.schema.get(),
                  .before = found_.Pop(rows_)};
    if (!assigned.empty()) {
      row.operation = Operation::kUpdate;
      row.after = WithNewKey(row.before, link.child_columns, key, assigned, rows_);
    }
    // The batch takes a share of all that the storage holds, each time that it is told.
    if (std::exchange(shared_bytes_, rows_.Bytes()) != rows_.Bytes()) {
      batch_.TakeInputFrom(rows_);
    }
    route(row);
    Notice(row, csn, static_cast<int>(NumberIn(search[1])) + 1);
  }
}

void Cascades::ReadRows(const Link& link, std::span<const Value> key,
                        const Target::RowTaker& take) {
  batch_.PrepareToRead(link.mirror.table->name).ReadRows(link.search, key, [&](auto stored) {
    // The target's own equality may be the looser.
    if (!link.spellings || link.spellings->Spells(stored, key)) {
      take(stored);
    }
  });
}

void Cascades::Find(const Link& link, std::span<const Value> key) {
  const CascadeMirror& mirror = link.mirror;
  std::vector<Value> image(mirror.columns.size());
  ReadRows(link, key, [&](std::span<const Value> stored) {
    std::ranges::transform(mirror.columns, image.begin(), [&](std::size_t i) { return stored[i]; });
    found_.Push(image);
  });
}

// If the source has held both spellings in a unique key, it tells them apart. But the parent that
// is found may be the updated row itself, which matters if that update sets its children to NULL.
void Cascades::RequireOtherParent(const Link& link, std::span<const Value> key, Csn csn,
                                  bool is_nulling_update) {
  std::string child;
  ReadRows(link, key, [&](std::span<const Value> stored) {
    if (child.empty()) {
      child = DescribeChildRow(link.search, stored);
    }
  });
  if (!child.empty() && (is_nulling_update || !HasParent(link, key, csn))) {
    throw SpellingIsUnclear(*link.cascade, child);
  }
}

bool Cascades::HasParent(const Link& link, std::span<const Value> key, Csn csn) {
  // A key from the parent to itself leads to the parent's own mirror.
  UnloggedCascade own = *link.cascade;
  own.child = own.parent;
  own.columns = own.parent_columns;
  std::optional<CascadeMirror> mirror;
  try {
    mirror = FindMirror(mapper_, *link.parent, own);
  } catch (const Error& error) {
    if (error.Code() != ErrorCode::kNotSupported) {
      throw;
    }
  }
  if (!mirror || csn <= mirror->cut_off) {
    return false;
  }
  const Link to_parent = Bind(*link.parent, own, std::move(*mirror));
  bool has_row = false;
  ReadRows(to_parent, key, [&](std::span<const Value>) { has_row = true; });
  return has_row && FindsOneRowAtMost(to_parent.search);
}

}  // namespace trailgate
