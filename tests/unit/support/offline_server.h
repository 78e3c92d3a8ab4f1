#pragma once

#include <string>

#include "connectors/mysql/ddl/session.h"

namespace trailgate::mysql::ddl {

// Stands in for the server that logged a statement. It knows no time zone.
class OfflineServer final : public Server {
 public:
  explicit OfflineServer(bool is_mariadb) : is_mariadb_(is_mariadb) {}

  [[nodiscard]] bool IsMariaDb() const override { return is_mariadb_; }
  [[nodiscard]] int Version() const override { return is_mariadb_ ? 101100 : 80033; }
  std::string Stored(const std::string& name) override { return name; }
  ListedTable Listed(const TableName& table) override { return {table}; }
  bool MayCapture(const std::string& /*database*/) override { return true; }
  bool DefaultsToInnoDb(const TableName& table) override { return table.name != "of_myisam"; }
  std::string CollationOfDatabase(const std::string& /*database*/) override { return "latin1_bin"; }
  std::string CollationOfCharset(const std::string& charset) override {
    return charset == "binary" ? charset : charset + "_general_ci";
  }
  std::string CollationNumbered(std::uint32_t /*number*/) override { return "ascii_bin"; }
  std::string ConvertTime(const std::string& /*time*/, const std::string& /*from*/,
                          const std::string& /*to*/) override {
    return "";
  }

 private:
  bool is_mariadb_;
};

}  // namespace trailgate::mysql::ddl
