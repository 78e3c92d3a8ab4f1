#pragma once

#include <deque>
#include <string_view>
#include <vector>

#include "connectors/mysql/binlog/change_decoder.h"
#include "connectors/mysql/binlog/statement.h"
#include "connectors/mysql/ddl/parser.h"
#include "support/offline_server.h"

namespace trailgate::mysql::binlog {

// Decodes a log with no server behind it. Every table is captured.
class OfflineDecoder final : public TableResolver {
 public:
  explicit OfflineDecoder(bool is_mariadb) : is_mariadb_(is_mariadb), server_(is_mariadb) {
    outline_.PutDatabase("", {"utf8mb4_bin"});
    latin1_.Define("\xe9", "é");
  }

  // Takes one event as a server sends it.
  void Feed(std::string_view sent) {
    unpacker_.Feed(sent);
    while (const Event* const event = unpacker_.Next()) {
      if (assembler_.Take(*event, unpacker_)) {
        DecodeGroup(assembler_.Group());
      }
    }
  }

  const TableCodec* Resolve(const TableMapHead& head) override {
    const LoggedTable table = ReadTableMap(head, is_mariadb_);
    const auto charset_of = [this](std::uint32_t collation) -> const Charset& {
      if (collation == kLatin1) {
        return latin1_;
      }
      return collation == kBinary ? binary_ : utf8_;
    };
    return &codecs_.emplace_back(MakeCodec(
        table, {.listed = {table.name}, .is_mariadb = is_mariadb_, .charset_of = charset_of}));
  }

  std::vector<Record> Interpret(const Query& query, Storage& /*storage*/) override {
    statements.push_back(Classify(query));
    std::ignore = ddl::Parse(query, server_, outline_);
    return {};
  }

  [[nodiscard]] const LogPlace& End() const { return unpacker_.End(); }

  static constexpr std::uint32_t kLatin1 = 8;
  static constexpr std::uint32_t kBinary = 63;

  RecordBatch batch;
  std::vector<EventGroup> groups;
  std::vector<LoggedStatement> statements;

 private:
  void DecodeGroup(const EventGroup& group) {
    groups.push_back(group);
    TextArena arena(batch.storage);
    decoder_.Begin(group, {});
    for (Bytes kept(group.events); !kept.AtEnd();) {
      decoder_.Decode(ParseEvent(kept.Take(kept.Little32())), batch, arena);
    }
  }

  bool is_mariadb_;
  ddl::OfflineServer server_;
  ddl::Outline outline_;
  Charset latin1_{"latin1", 1};
  Charset binary_{"binary", 1};
  Charset utf8_{"utf8mb4", 4};
  std::deque<TableCodec> codecs_;
  Unpacker unpacker_;
  GroupAssembler assembler_{[](std::string_view, std::string_view) { return true; }, 1 << 20};
  ChangeDecoder decoder_{*this};
};

}  // namespace trailgate::mysql::binlog
