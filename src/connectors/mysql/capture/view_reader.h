#pragma once

#include <functional>
#include <string>
#include <vector>

#include "connectors/mysql/capture/charsets.h"
#include "connectors/mysql/capture/right_of_way.h"
#include "connectors/mysql/capture/selected_column.h"
#include "connectors/mysql/capture/source_catalog.h"
#include "db/snapshot.h"

namespace trailgate::mysql {

// Reads tables inside one consistent view. A part is a condition on the table's columns.
class ViewReader final : public SnapshotReader {
 public:
  explicit ViewReader(const DatabaseAddress& address);

  // Each call replaces the view. The two halves let several readers open theirs at once.
  void StartOpening();
  void FinishOpening();

  [[nodiscard]] Connection& Session() { return connection_; }

  // Is called after each read of a table that no view holds still, such as one of MyISAM.
  void AfterUnprotectedRead(std::function<void(const TableName&)> check) {
    check_ = std::move(check);
  }

  Size Estimate(const TableName& table) override;
  std::vector<std::string> Split(const TableName& table, std::size_t count) override;
  void Start(const TableRead& read) override;
  bool Read(RecordBatch& batch) override;

 private:
  [[nodiscard]] const std::vector<SourceColumn>& RequireColumns(const TableName& table);
  [[nodiscard]] std::vector<const SourceColumn*> KeyOf(const TableName& table);
  [[nodiscard]] std::string FromClause(const TableRead& read);
  [[nodiscard]] SelectedColumn Select(const SourceColumn& column);
  void Explain(const Failure& failure, const TableName& table) const;
  [[nodiscard]] std::span<const Value> NextRow();
  void Finish();
  void Abandon();
  void Unlock();

  Connection connection_;
  SourceCatalog catalog_;
  Charsets charsets_;
  RightOfWay right_of_way_;
  std::function<void(const TableName&)> check_;
  TableRead read_;
  std::vector<SelectedColumn> columns_;
  bool is_reading_ = false;
};

}  // namespace trailgate::mysql
