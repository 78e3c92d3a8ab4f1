#include "copy/row_evidence.h"

#include <xxhash.h>

#include <algorithm>
#include <functional>

#include "apply/drift_judge.h"
#include "base/stop.h"
#include "connectors/open.h"
#include "mapping/copied_column.h"

namespace trailgate {
namespace {

// They take 24 MB. Of a larger table, only the sums cover all rows.
constexpr std::size_t kMostRowsSought = 1'000'000;

// Stops when `take` returns false.
void ScanRows(const DatabaseAddress& address, const TableRead& read,
              const std::function<bool(std::span<const Value>)>& take) {
  SilentLog silent;
  const std::unique_ptr<Snapshot> snapshot = OpenSnapshot(address, {.positioned = false}, silent);
  snapshot->Reader(0).Start(read);
  RecordBatch batch;
  for (bool has_more = true; has_more; batch.Clear()) {
    ThrowIfStopRequested();
    has_more = snapshot->Reader(0).Read(batch);
    for (const Record& record : batch.records) {
      if (!take(std::get<RowRecord>(record).after)) {
        return;
      }
    }
  }
}

Column ColumnToRead(const TargetColumn& column) {
  Column read{column.name, column.type};
  read.type.logical = column.ReadAs();
  return read;
}

// Returns whether any value has passed the test, or true if they cannot be read.
bool AnyValueMay(const DatabaseAddress& address, const TableName& table, const TargetColumn& column,
                 const std::function<bool(const Value&)>& test, const WrittenBy& writer = {}) try {
  auto schema = std::make_shared<TableSchema>();
  schema->table.name = table;
  schema->columns = {ColumnToRead(column)};
  bool has_passed = false;
  const TableRead read{.table = schema, .predicate = PredicateFor(address, writer)};
  ScanRows(address, read, [&](std::span<const Value> row) {
    has_passed = test(row[0]);
    return !has_passed;
  });
  return has_passed;
} catch (const Error& error) {
  if (error.Code() == ErrorCode::kStopped) {
    throw;
  }
  return true;
}

bool MayHaveRows(const DatabaseAddress& address, const TargetTable& table) {
  return AnyValueMay(address, table.name, table.columns.at(0),
                     [](const Value& /*value*/) { return true; });
}

// Readers have no wrong row if the source has none left from before the change, and the messages
// that replaced those could find them.
RowEvidence CompareWithMessages(const RowQuestion& question, const DatabaseAddress* source) {
  const bool has_key =
      std::ranges::any_of(question.columns, [](const auto& pair) { return pair.first.in_key; });
  if (question.has_published && !(has_key && question.may_lack_rows && question.may_have_others)) {
    return RowEvidence::kUnknown;
  }
  const bool may_differ =
      question.columns.empty()
          ? question.needs_rows
          : source == nullptr || SourceMayHaveRows(*source, question.source, question.writer);
  return may_differ ? RowEvidence::kUnknown : RowEvidence::kEqual;
}

class OldRowComparer {
 public:
  explicit OldRowComparer(const RowQuestion& question) : question_(question) {
    source_->table = question.source.table;
    target_->table.name = question.target.name;
    for (const auto& [column, index] : question.columns) {
      const TargetColumn& partner = question.target.columns[index];
      source_->columns.push_back(column);
      target_->columns.push_back(ColumnToRead(partner));
      copies_.emplace_back(column.type, partner.type);
    }
    has_key_ = std::ranges::any_of(source_->columns, &Column::in_key);
  }

  void ReadSource(const DatabaseAddress& address) {
    const TableRead read{.table = source_, .predicate = PredicateFor(address, question_.writer)};
    ScanRows(address, read, [&](std::span<const Value> row) {
      const Digest digest = DigestOf(row, &CopiedColumn::AppendOriginal);
      theirs_.rows += 1;
      theirs_.hashes += digest.row;
      if (sought_.size() < kMostRowsSought) {
        sought_.push_back(digest);
      }
      return true;
    });
    std::ranges::sort(sought_, {}, &Digest::key);
  }

  RowEvidence ReadTarget(const DatabaseAddress& address) {
    bool differs = false;
    ScanRows(address, {.table = target_}, [&](std::span<const Value> row) {
      differs = !Match(DigestOf(row, &CopiedColumn::AppendCopy));
      return !differs;
    });
    if (differs) {
      return RowEvidence::kDifferent;
    }
    if (ours_ == theirs_) {
      return RowEvidence::kEqual;
    }
    const bool may_lack_rows = question_.may_lack_rows && has_key_;
    if (!question_.may_have_others || (found_ < sought_.size() && !may_lack_rows)) {
      return RowEvidence::kDifferent;
    }
    if (found_ == 0) {
      return RowEvidence::kUnknown;
    }
    return sought_.size() == theirs_.rows ? RowEvidence::kEqual : RowEvidence::kEqualInPart;
  }

 private:
  struct Digest {
    std::uint64_t key = 0;
    std::uint64_t row = 0;
    bool is_found = false;
  };

  Digest DigestOf(std::span<const Value> row, decltype(&CopiedColumn::AppendCopy) append) {
    Digest digest;
    for (std::size_t index = 0; index < row.size(); ++index) {
      text_.clear();
      std::invoke(append, copies_[index], row[index], text_);
      digest.row = XXH3_64bits_withSeed(text_.data(), text_.size(), digest.row);
      if (!has_key_ || source_->columns[index].in_key) {
        digest.key = XXH3_64bits_withSeed(text_.data(), text_.size(), digest.key);
      }
    }
    return digest;
  }

  // Returns false if the source has other values under its key.
  bool Match(const Digest& digest) {
    ours_.rows += 1;
    ours_.hashes += digest.row;
    // Of rows that are alike, those found come first.
    const auto namesakes = std::ranges::equal_range(sought_, digest.key, {}, &Digest::key);
    const auto next = std::ranges::partition_point(namesakes, &Digest::is_found);
    if (next == namesakes.end()) {
      return true;
    }
    next->is_found = true;
    ++found_;
    return next->row == digest.row;
  }

  const RowQuestion& question_;
  std::shared_ptr<TableSchema> source_ = std::make_shared<TableSchema>();
  std::shared_ptr<TableSchema> target_ = std::make_shared<TableSchema>();
  std::vector<CopiedColumn> copies_;
  bool has_key_ = false;
  std::vector<Digest> sought_;
  std::size_t found_ = 0;
  BucketSum theirs_;
  BucketSum ours_;
  std::string text_;
};

// An array or a composite value may quote it, or escape some of its characters.
bool MayContainLabel(std::string_view value, std::string_view label) {
  if (value.find_first_of("{([") != 0) {
    return value == label;
  }
  if (label.empty() || label.find_first_of("\"\\") != std::string_view::npos) {
    return true;
  }
  constexpr std::string_view kSeparators = "{}()[],\"\\ ";
  const auto separates = [&](std::size_t at) {
    return at >= value.size() || kSeparators.find(value[at]) != std::string_view::npos;
  };
  for (std::size_t at = value.find(label); at != std::string_view::npos;
       at = value.find(label, at + 1)) {
    if (at == 0 || (separates(at - 1) && separates(at + label.size()))) {
      return true;
    }
  }
  return false;
}

}  // namespace

RowEvidence CompareOldRows(const RowQuestion& question, const DatabaseAddress* source,
                           const DatabaseAddress& target) try {
  if (question.target.is_published) {
    return CompareWithMessages(question, source);
  }
  if (!question.needs_rows && !MayHaveRows(target, question.target)) {
    return RowEvidence::kEqual;
  }
  if (source == nullptr || question.columns.empty()) {
    return RowEvidence::kUnknown;
  }
  OldRowComparer comparer(question);
  comparer.ReadSource(*source);
  return comparer.ReadTarget(target);
} catch (const Error& error) {
  if (error.Code() == ErrorCode::kStopped) {
    throw;
  }
  return RowEvidence::kUnknown;
}

bool SourceMayHaveRows(const DatabaseAddress& source, const TableSchema& table,
                       const WrittenBy& writer) {
  const auto column = std::ranges::find(table.columns, false, &Column::never_logged);
  return column == table.columns.end() ||
         AnyValueMay(
             source, table.table.name, {.name = column->name, .type = column->type},
             [](const Value& /*value*/) { return true; }, writer);
}

bool HasDuplicates(const DatabaseAddress& source, const TableSchema& table,
                   std::span<const std::string> columns) {
  auto narrow = std::make_shared<TableSchema>(table);
  std::erase_if(narrow->columns, [&](const Column& column) {
    return std::ranges::count(columns, column.name) == 0;
  });
  std::vector<std::uint64_t> hashes;
  ScanRows(source, {.table = narrow}, [&](std::span<const Value> row) {
    if (std::ranges::all_of(row, &Value::HasText)) {
      std::uint64_t& hash = hashes.emplace_back();
      for (const Value& value : row) {
        hash = XXH3_64bits_withSeed(value.Text().data(), value.Text().size(), hash);
      }
    }
    return hashes.size() < kMostRowsSought;
  });
  std::ranges::sort(hashes);
  return std::ranges::adjacent_find(hashes) != hashes.end();
}

OldRows ReadOldRows(const DatabaseAddress& target, const TableName& table,
                    const TargetColumn& column) {
  OldRows found{OldRows::Kind::kNone};
  const bool has_stopped_short = AnyValueMay(target, table, column, [&](const Value& value) {
    AddOldRow(value, found);
    return found.kind == OldRows::Kind::kComputed;
  });
  return has_stopped_short && found.kind != OldRows::Kind::kComputed ? OldRows() : found;
}

bool MayHoldLabel(const DatabaseAddress& target, const TableName& table, const TargetColumn& column,
                  std::string_view label) {
  return AnyValueMay(target, table, column, [&](const Value& value) {
    return value.HasText() && MayContainLabel(value.Text(), label);
  });
}

}  // namespace trailgate
