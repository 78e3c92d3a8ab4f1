#include "connectors/publish/no_tables.h"

namespace trailgate::publish {
namespace {

// Any name is a table already, and a load itself tells the readers to empty one.
class IdleTableMaker : public TableMaker {
 public:
  std::vector<Error> Problems(std::span<const NewTable> /*tables*/) override { return {}; }
  void Create(std::span<const NewTable> /*tables*/) override {}
  void AddIndexes(const NewTable& /*table*/) override {}
  void AddForeignKeys(std::span<const NewTable> /*tables*/,
                      std::span<const TablePair> /*copies*/) override {}
  bool HasRows(const TableName& /*table*/) override { return false; }
  void Empty(std::span<const TableName> /*tables*/) override {}
  void Drop(std::span<const TableName> /*tables*/) override {}
  void Analyze(const TableName& /*table*/) override {}
};

}  // namespace

DatabaseProfile ReadProfile(const DatabaseAddress& address) {
  return {.identity = address.url, .has_schemas = true};
}

std::unique_ptr<TableMaker> OpenTableMaker(const DatabaseAddress& /*address*/, Log& /*log*/) {
  return std::make_unique<IdleTableMaker>();
}

}  // namespace trailgate::publish
