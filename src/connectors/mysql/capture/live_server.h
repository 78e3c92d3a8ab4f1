#pragma once

#include <string>

#include "connectors/mysql/capture/charsets.h"
#include "connectors/mysql/capture/source_catalog.h"
#include "connectors/mysql/ddl/session.h"

namespace trailgate::mysql {

// Answers for the server whose statements are being read.
class LiveServer final : public ddl::Server {
 public:
  // All must outlive it.
  LiveServer(Connection& connection, SourceCatalog& catalog, Charsets& charsets,
             const TableSelection& selection);

  // With its text in UTF-8, in `storage`. `is_in_transaction` is whether other events come with it.
  [[nodiscard]] binlog::Query Readable(binlog::Query query, bool is_in_transaction,
                                       Storage& storage);

  [[nodiscard]] bool IsMariaDb() const override { return connection_.IsMariaDb(); }
  [[nodiscard]] int Version() const override { return connection_.Version(); }
  std::string Stored(const std::string& name) override;
  ListedTable Listed(const TableName& table) override;
  bool MayCapture(const std::string& database) override;
  bool DefaultsToInnoDb(const TableName& table) override;
  std::string CollationOfDatabase(const std::string& database) override;
  std::string CollationOfCharset(const std::string& charset) override;
  std::string CollationNumbered(std::uint32_t number) override;
  std::string ConvertTime(const std::string& time, const std::string& from,
                          const std::string& to) override;

 private:
  // Empty if there is no answer, or the question makes no sense to the server.
  [[nodiscard]] std::string Ask(const std::string& sql);

  Connection& connection_;
  SourceCatalog& catalog_;
  Charsets& charsets_;
  const TableSelection& selection_;
  bool folds_names_;
};

}  // namespace trailgate::mysql
