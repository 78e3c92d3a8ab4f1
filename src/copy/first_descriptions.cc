#include "copy/first_descriptions.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "base/file.h"
#include "base/text.h"
#include "home/layout.h"
#include "home/state_file.h"
#include "mapping/table_changes.h"
#include "model/notice_record.h"
#include "trail/schema_format.h"

namespace trailgate {
namespace {

// A description that is sent again after a crash is ignored.
constexpr std::chrono::seconds kFirstDescriptionsSaveInterval{10};

}  // namespace

FirstDescriptions::FirstDescriptions(const std::string& extract)
    : file_(GroupPath(kGroupFolder, extract, kFirstDescriptionsExtension)),
      next_save_(kFirstDescriptionsSaveInterval) {
  if (!PathExists(file_)) {
    return;
  }
  const nlohmann::json state =
      ReadStateFile(file_, "delete it, and run trailgate verify for each Replicat");
  trail::SchemaPool pool;
  for (const nlohmann::json& item : state.at("tables")) {
    const auto bytes = [&](const char* key) { return FromHex(item.value(key, "")); };
    First& first = tables_[{bytes("schema"), bytes("name")}];
    if (item.contains("description")) {
      first = {pool.Intern(bytes("description"))->shared_from_this(), item.at("csn")};
      ++unmet_;
    }
  }
}

bool FirstDescriptions::HasDescribedAll(std::span<const ListedTable> tables,
                                        const TableSelection& selection) const {
  return std::ranges::all_of(tables, [&](const ListedTable& table) {
    return tables_.contains(table.name) || selection.Find(table) == nullptr;
  });
}

void FirstDescriptions::Add(std::span<const std::shared_ptr<const TableSchema>> tables, Csn csn) {
  for (const std::shared_ptr<const TableSchema>& table : tables) {
    if (tables_.try_emplace(table->table.name, First{table, csn}).second) {
      ++unmet_;
    }
  }
  Save();
}

void FirstDescriptions::Insert(RecordBatch& batch) {
  met_in_batch_.clear();
  for (std::size_t index = 0; unmet_ > 0 && index < batch.records.size(); ++index) {
    const auto meet = [&](const TableSchema& table, bool has_notice) {
      if (std::shared_ptr<const TableSchema> first = Meet(table, has_notice)) {
        batch.records.emplace(batch.records.begin() + static_cast<std::ptrdiff_t>(index++),
                              NoticeAsRecord({std::move(first)}, batch.storage));
      }
    };
    // Each case is done with the record before it meets a table, which may move it.
    const Record& record = batch.records[index];
    if (const auto* const row = std::get_if<RowRecord>(&record)) {
      meet(*row->schema, false);
    } else if (const auto* const begin = std::get_if<BeginRecord>(&record)) {
      csn_ = begin->csn;
    } else if (const auto* const truncate = std::get_if<TruncateRecord>(&record)) {
      for (const TruncatedTable& table : std::span(truncate->tables)) {
        meet(*table.schema, false);
      }
    } else if (const auto* const change = std::get_if<DdlRecord>(&record)) {
      meet(*change->ddl->notice->table, true);
    }
  }
}

std::shared_ptr<const TableSchema> FirstDescriptions::Meet(const TableSchema& table,
                                                           bool has_notice) {
  if (!met_in_batch_.insert(&table).second) {
    return nullptr;
  }
  const auto found = tables_.find(table.table.name);
  if (found == tables_.end() || found->second.table == nullptr) {
    return nullptr;
  }
  const First first = std::exchange(found->second, {});
  --unmet_;
  unsaved_at_ = csn_;
  const bool is_news =
      csn_ > first.csn && (has_notice || !CompareTables(*first.table, table).empty());
  return is_news ? first.table : nullptr;
}

void FirstDescriptions::Acknowledge(Csn durable, bool at_once) {
  if (unsaved_at_ != 0 && unsaved_at_ <= durable && (at_once || next_save_.Passed())) {
    Save();
  }
}

void FirstDescriptions::Remove() {
  tables_.clear();
  unmet_ = 0;
  RemoveFile(file_);
}

void FirstDescriptions::Save() {
  nlohmann::json tables = nlohmann::json::array();
  for (const auto& [name, first] : tables_) {
    tables.push_back({{"schema", ToHex(name.schema)}, {"name", ToHex(name.name)}});
    if (first.table != nullptr) {
      tables.back()["description"] = ToHex(trail::EncodeSchema(*first.table));
      tables.back()["csn"] = first.csn;
    }
  }
  WriteStateFile(file_, {{"tables", std::move(tables)}});
  unsaved_at_ = 0;
  next_save_ = Deadline(kFirstDescriptionsSaveInterval);
}

}  // namespace trailgate
