#include "trail/schema_format.h"

#include "trail/encoding.h"

namespace trailgate::trail {
namespace {

bool ReadBoolean(ByteReader& in) {
  return in.Varint() != 0;
}

std::string EncodeColumn(const Column& column) {
  return Encode([&](auto& out) {
    PutString(out, column.name);
    out.Varint(static_cast<std::uint8_t>(column.type.logical));
    PutString(out, column.type.native);
    out.Varint(static_cast<std::uint32_t>(column.type.length));
    out.Varint(static_cast<std::uint32_t>(column.type.scale));
    out.Varint(column.in_key ? 1 : 0);
    out.Varint(column.logs_old_value ? 1 : 0);
    out.Varint(column.never_logged ? 1 : 0);
  });
}

Column DecodeColumn(std::string_view encoded) {
  ByteReader in(encoded);
  Column column;
  column.name = in.String();
  const std::uint64_t logical = in.Varint();
  if (logical > static_cast<std::uint8_t>(kLastLogicalType)) {
    throw UnknownFeature("column type", logical);
  }
  column.type.logical = static_cast<LogicalType>(logical);
  column.type.native = in.String();
  column.type.length = static_cast<std::int32_t>(in.Varint());
  column.type.scale = static_cast<std::int32_t>(in.Varint());
  column.in_key = ReadBoolean(in);
  column.logs_old_value = ReadBoolean(in);
  column.never_logged = ReadBoolean(in);
  in.SkipTaggedFields();
  return column;
}

std::shared_ptr<const TableSchema> DecodeSchema(std::string_view encoded) {
  ByteReader in(encoded);
  auto schema = std::make_shared<TableSchema>();
  schema->table.name.schema = in.String();
  schema->table.name.name = in.String();
  schema->table.in_default_schema = ReadBoolean(in);
  schema->table.shadowed = ReadBoolean(in);
  for (std::size_t left = in.Count(); left > 0; --left) {
    schema->columns.push_back(DecodeColumn(in.String()));
  }
  in.SkipTaggedFields();
  return schema;
}

}  // namespace

std::string EncodeSchema(const TableSchema& schema) {
  return Encode([&](auto& out) {
    PutString(out, schema.table.name.schema);
    PutString(out, schema.table.name.name);
    out.Varint(schema.table.in_default_schema ? 1 : 0);
    out.Varint(schema.table.shadowed ? 1 : 0);
    out.Varint(schema.columns.size());
    for (const Column& column : schema.columns) {
      PutString(out, EncodeColumn(column));
    }
  });
}

const TableSchema* SchemaPool::Intern(std::string_view encoded) {
  auto found = schemas_.find(encoded);
  if (found == schemas_.end()) {
    found = schemas_.emplace(encoded, DecodeSchema(encoded)).first;
  }
  return found->second.get();
}

}  // namespace trailgate::trail
