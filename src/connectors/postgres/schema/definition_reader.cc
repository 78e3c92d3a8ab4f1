#include "db/definition_reader.h"

#include "connectors/postgres/postgres.h"
#include "connectors/postgres/schema/not_carried.h"
#include "connectors/postgres/schema/read_definitions.h"

namespace trailgate::postgres {
namespace {

class PostgresDefinitionReader final : public DefinitionReader {
 public:
  explicit PostgresDefinitionReader(const DatabaseAddress& address)
      : address_(address), connection_(address, Connection::Purpose::kReading) {}

  std::vector<std::shared_ptr<const TableDefinition>> Define(
      std::span<const TableName> tables) override {
    const auto definitions = ReadDefinitions(connection_, tables);
    return {definitions.begin(), definitions.end()};
  }

  std::vector<NotCarried> ListNotCarried(std::span<const TableName> tables,
                                         const DatabaseAddress& target) override {
    return FindNotCarried(connection_, address_, ReadDefinitions(connection_, tables), target);
  }

 private:
  DatabaseAddress address_;
  Connection connection_;
};

}  // namespace

std::unique_ptr<DefinitionReader> OpenDefinitionReader(const DatabaseAddress& address) {
  return std::make_unique<PostgresDefinitionReader>(address);
}

}  // namespace trailgate::postgres
