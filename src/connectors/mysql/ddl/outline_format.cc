#include "connectors/mysql/ddl/outline_format.h"

#include "connectors/mysql/ddl/packing.h"

namespace trailgate::mysql::ddl {
namespace {

void PackTable(auto& codec, auto& table) {
  PackFields(codec, table.holds_data, table.is_innodb, table.is_detailed, table.collation);
  codec.List(table.columns, [&](auto& column) {
    PackFields(codec, column.name, column.type, column.collation, column.nullable,
               column.auto_increment);
  });
  codec.List(table.indexes, [&](auto& index) {
    PackFields(codec, index.name, index.is_on_whole_columns);
    PackEach(codec, index.columns);
  });
  codec.List(table.keys, [&](auto& key) {
    PackFields(codec, key.name, key.parent.schema, key.parent.name, key.on_delete, key.on_update);
    PackEach(codec, key.columns);
    PackEach(codec, key.parent_columns);
  });
  PackEach(codec, table.hidden_from);
}

void DecodeDatabase(Outline& outline, const std::string& name, Unpacking& in) {
  const OutlineDatabase* const known = outline.FindDatabase(name);
  OutlineDatabase database = known != nullptr ? *known : OutlineDatabase();
  PackFields(in, database.collation, database.is_exact, database.lacks_keys_until);
  outline.PutDatabase(name, std::move(database));
}

}  // namespace

// A database sorts before its tables.
std::string EncodeParts(const Outline& outline, const std::set<TableName>& names) {
  Packer out;
  for (const TableName& name : names) {
    PackFields(out, name.schema, name.name);
    const OutlineDatabase* const database =
        name.name.empty() ? outline.FindDatabase(name.schema) : nullptr;
    const OutlineTable* const table = outline.Find(name);
    out(database != nullptr || table != nullptr);
    if (database != nullptr) {
      PackFields(out, database->collation, database->is_exact, database->lacks_keys_until);
    } else if (table != nullptr) {
      PackTable(out, *table);
    }
  }
  return std::move(out.bytes);
}

std::string EncodeWhole(const Outline& outline) {
  std::set<TableName> names;
  for (const auto& [schema, database] : outline.Databases()) {
    names.insert({schema, ""});
    for (const auto& [name, table] : database.tables) {
      names.insert({schema, name});
    }
  }
  return EncodeParts(outline, names);
}

void DecodeInto(Outline& outline, std::string_view encoded) {
  for (Unpacking in(encoded); !in.AtEnd();) {
    TableName name;
    bool is_there = false;
    PackFields(in, name.schema, name.name, is_there);
    if (name.name.empty() && is_there) {
      DecodeDatabase(outline, name.schema, in);
    } else if (name.name.empty()) {
      outline.EraseDatabase(name.schema);
    } else if (is_there) {
      OutlineTable table;
      PackTable(in, table);
      outline.Put(name, std::move(table));
    } else {
      outline.Erase(name);
    }
  }
}

}  // namespace trailgate::mysql::ddl
