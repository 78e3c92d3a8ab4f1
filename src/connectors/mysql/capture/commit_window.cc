#include "connectors/mysql/capture/commit_window.h"

#include <fmt/core.h>

#include <algorithm>

#include "connectors/mysql/binlog/statement.h"
#include "connectors/mysql/capture/group_reader.h"

namespace trailgate::mysql {
namespace {

constexpr std::size_t kMostWindowBytes = std::size_t{32} << 20;
constexpr std::size_t kWitnessesPerTransaction = 3;

std::string KeyCondition(const TableSchema& table, std::span<const Value> image) {
  std::string condition;
  for (std::size_t index = 0; index < image.size(); ++index) {
    if (const Column& column = table.columns[index]; column.in_key) {
      condition +=
          fmt::format("{}{} = {}", condition.empty() ? "" : " AND ", Identifier(column.name),
                      KeyLiteral(column.type, image[index].Text()));
    }
  }
  return condition;
}

bool LacksKey(const TableSchema& table, std::span<const Value> image) {
  for (std::size_t index = 0; index < image.size(); ++index) {
    if (table.columns[index].in_key && !image[index].HasText()) {
      return true;
    }
  }
  return false;
}

// Empty if there is none. The server may also find a key that only compares as equal.
std::span<const Value> LookUp(ViewReader& view, const TableSchema& table,
                              const std::string& condition, RecordBatch& rows) {
  view.Start({.table = table.shared_from_this(), .part = condition});
  while (view.Read(rows)) {
  }
  for (const Record& record : rows.records) {
    const std::span<const Value> image = std::get<RowRecord>(record).after;
    if (KeyCondition(table, image) == condition) {
      return image;
    }
  }
  return {};
}

bool Agrees(std::span<const Value> logged, std::span<const Value> found) {
  return std::ranges::equal(
      logged, found, [](Value left, Value right) { return left.IsAbsent() || left == right; });
}

bool IsStatement(const binlog::Event& event) {
  std::string buffer;
  return event.role == binlog::Role::kQuery &&
         binlog::Classify(binlog::ParseQuery(event, buffer)).kind !=
             binlog::LoggedStatement::Kind::kControl;
}

}  // namespace

bool CommitWindow::Add(const binlog::EventGroup& group, const binlog::LogPosition& after,
                       bool is_early) {
  using enum binlog::EventGroup::Ending;
  positions_.push_back(after);
  if (group.ending == kXaPrepare || group.ending == kXaRollback || !group.is_wanted) {
    return group.ending != kXaCommit;
  }
  if (!group.is_kept || group.has_unclear_rollback || changes_.storage.Bytes() > kMostWindowBytes) {
    return false;
  }
  changes_.records.clear();
  binlog::TextArena arena(changes_.storage);
  decoder_.Begin(group, {});
  GroupEvents events(control_, group);
  while (const binlog::Event* const event = events.Next()) {
    if (IsStatement(*event)) {
      return false;
    }
    decoder_.Decode(*event, changes_, arena);
  }
  asked_of_last_ = 0;
  return std::ranges::all_of(changes_.records, [&](const Record& record) {
    const auto* const row = std::get_if<RowRecord>(&record);
    return row == nullptr || Note(*row, is_early);
  });
}

std::optional<std::size_t> CommitWindow::Locate(ViewReader& view, bool is_settled) const {
  std::set<std::size_t> possible;
  for (std::size_t count = 0; count < positions_.size(); ++count) {
    possible.insert(count);
  }
  for (const auto& [row, witness] : witnesses_) {
    if (!witness.is_asked) {
      continue;
    }
    RecordBatch rows;
    const std::span<const Value> found = LookUp(view, *witness.table, row.second, rows);
    const auto is_refuted = [&, &images = witness.images](std::size_t count) {
      return !Agrees(std::prev(images.upper_bound(count))->second, found);
    };
    // Whatever changed this row before an early transaction had to commit first. So a view from
    // before the window would show its first image, and any other proves the view to be later.
    is_settled = is_settled || (witness.is_early && is_refuted(0));
    std::erase_if(possible, is_refuted);
  }
  if (!is_settled || possible.empty()) {
    return std::nullopt;
  }
  // It does not matter on which side a transaction falls that changed nothing we can read.
  const auto doubtful = visible_.upper_bound(*possible.begin());
  const bool is_certain = doubtful == visible_.end() || *doubtful > *possible.rbegin();
  return is_certain ? std::optional(*possible.rbegin()) : std::nullopt;
}

// Its rows can be found, and change only as the log says.
bool CommitWindow::CanWitness(const TableSchema& table) {
  const auto is_inexact = [](const Column& column) {
    return column.in_key && !HasExactLiterals(column.type);
  };
  return std::ranges::any_of(table.columns, &Column::in_key) &&
         std::ranges::none_of(table.columns, is_inexact) &&
         std::ranges::count(table.cascades, table.table.name, &UnloggedCascade::child) == 0 &&
         tables_.Catalog().Find(table.table.name)->is_transactional && IsReadable(table);
}

bool CommitWindow::IsReadable(const TableSchema& table) {
  const auto [entry, is_new] = readable_.try_emplace(&table);
  if (is_new) {
    const std::vector<SourceColumn>& today = tables_.Catalog().Columns(table.table.name);
    entry->second =
        std::ranges::equal(today, table.columns, {}, &SourceColumn::name, &Column::name) &&
        !control_.Try(fmt::format("SELECT * FROM {} LIMIT 0", Identifier(table.table.name)))
             .Failed();
  }
  return entry->second;
}

bool CommitWindow::Note(const RowRecord& row, bool is_early) {
  const TableSchema& table = *row.schema;
  if (tables_.Catalog().Find(table.table.name) != nullptr) {
    visible_.insert(positions_.size() - 1);
    if (!CanWitness(table)) {
      return true;
    }
    if (LacksKey(table, row.before) || LacksKey(table, row.after)) {
      return false;
    }
    const std::string old_key = KeyCondition(table, row.before);
    const std::string new_key = KeyCondition(table, row.after);
    if (old_key == new_key) {
      NoteImages(row, old_key, row.before, row.after, is_early);
    } else {
      NoteImages(row, old_key, row.before, {}, is_early);
      NoteImages(row, new_key, {}, row.after, is_early);
    }
  }
  return true;
}

void CommitWindow::NoteImages(const RowRecord& row, const std::string& condition,
                              std::span<const Value> before, std::span<const Value> after,
                              bool is_early) {
  if (condition.empty()) {
    return;
  }
  Witness& witness = witnesses_[{row.schema->table.name, condition}];
  if (witness.images.empty()) {
    witness = {.table = row.schema, .is_early = is_early, .images = {{0, before}}};
  }
  witness.images[positions_.size() - 1] = after;
  witness.is_asked = witness.is_asked || asked_of_last_++ < kWitnessesPerTransaction;
}

}  // namespace trailgate::mysql
