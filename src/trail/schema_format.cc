#include "trail/schema_format.h"

#include <algorithm>

#include "trail/name_format.h"

namespace trailgate::trail {
namespace {

// Of a column.
constexpr std::uint64_t kPaddedTag = 2;
constexpr std::uint64_t kLooseTag = 4;
constexpr std::uint64_t kColumnNumberTag = 6;
constexpr std::uint64_t kFieldNamesTag = 8;
// Of a table.
constexpr std::uint64_t kTokenNamesTag = 2;
constexpr std::uint64_t kOriginTag = 4;
constexpr std::uint64_t kLogsUserTag = 6;
constexpr std::uint64_t kLoadTag = 10;
constexpr std::uint64_t kIdentityTag = 20;
constexpr std::uint64_t kCollationsTag = 22;
constexpr std::uint64_t kOrderedTag = 24;
constexpr std::uint64_t kStrandTag = 26;
constexpr std::uint64_t kSiteTag = 30;
// Odd, since a reader that passed over it would leave rows behind.
constexpr std::uint64_t kCascadesTag = 1;

void PutFieldNames(auto& out, const FieldNames& fields) {
  out.Varint(fields.size());
  for (const auto& [path, names] : fields) {
    PutString(out, path);
    PutNames(out, names);
  }
}

FieldNames ReadFieldNames(ByteReader& in) {
  FieldNames fields;
  for (std::size_t left = in.Count(); left > 0; --left) {
    const std::string path(in.String());
    fields[path] = ReadNames(in);
  }
  return fields;
}

void PutCascades(auto& out, const TableSchema& schema) {
  out.Varint(schema.skips_cascades ? 1 : 0);
  out.Varint(schema.cascades.size());
  for (const UnloggedCascade& cascade : schema.cascades) {
    PutString(out, cascade.child.schema);
    PutString(out, cascade.child.name);
    PutNames(out, cascade.columns);
    PutString(out, cascade.parent.schema);
    PutString(out, cascade.parent.name);
    PutNames(out, cascade.parent_columns);
    out.Varint(static_cast<std::uint8_t>(cascade.on_delete));
    out.Varint(static_cast<std::uint8_t>(cascade.on_update));
  }
}

UnloggedCascade::Action ReadCascadeAction(ByteReader& in) {
  using enum UnloggedCascade::Action;
  return ReadChoice(in, "foreign key action", kNone, kSetNull);
}

void ReadCascades(ByteReader& in, TableSchema& schema) {
  schema.skips_cascades = ReadBoolean(in);
  for (std::size_t left = in.Count(); left > 0; --left) {
    schema.cascades.push_back({.child = {std::string(in.String()), std::string(in.String())},
                               .columns = ReadNames(in),
                               .parent = {std::string(in.String()), std::string(in.String())},
                               .parent_columns = ReadNames(in),
                               .on_delete = ReadCascadeAction(in),
                               .on_update = ReadCascadeAction(in)});
  }
}

// Each is stored once, as its folds may take many kilobytes.
void PutCollations(auto& out, const TableSchema& schema) {
  std::vector<Collation> stored;
  for (const UnloggedCascade& cascade : schema.cascades) {
    out.Varint(cascade.collations.size());
    for (const Collation& collation : cascade.collations) {
      const auto known = std::ranges::find(stored, collation);
      out.Varint(static_cast<std::uint64_t>(known - stored.begin()));
      if (known == stored.end()) {
        PutString(out, collation.name);
        out.Varint(collation.ignores_trailing_spaces ? 1 : 0);
        out.Varint(static_cast<std::uint8_t>(collation.certainty));
        PutString(out, collation.folds ? std::string_view(*collation.folds) : std::string_view());
        stored.push_back(collation);
      }
    }
  }
}

Collation DecodeCollation(ByteReader& in) {
  Collation collation{.name = std::string(in.String()), .ignores_trailing_spaces = ReadBoolean(in)};
  using enum Collation::Certainty;
  collation.certainty = ReadChoice(in, "kind of collation", kNoText, kAllText);
  if (const std::string_view folds = in.String(); !folds.empty()) {
    collation.folds = std::make_shared<const std::string>(folds);
  }
  return collation;
}

void ReadCollations(ByteReader& in, TableSchema& schema) {
  std::vector<Collation> stored;
  for (UnloggedCascade& cascade : schema.cascades) {
    for (std::size_t left = in.Count(); left > 0; --left) {
      const std::uint64_t index = in.Varint();
      if (index > stored.size()) {
        ThrowMalformed();
      }
      if (index == stored.size()) {
        stored.push_back(DecodeCollation(in));
      }
      cascade.collations.push_back(stored[index]);
    }
  }
}

void PutTableFields(auto& out, const TableSchema& schema) {
  if (!schema.token_names.empty()) {
    PutTaggedField(out, kTokenNamesTag, [&](auto& field) { PutNames(field, schema.token_names); });
  }
  if (schema.origin != CaptureOrigin()) {
    PutTaggedField(out, kOriginTag, [&](auto& field) {
      PutString(field, schema.origin.host);
      PutString(field, schema.origin.domain);
      PutString(field, schema.origin.os_user);
      PutString(field, schema.origin.group);
    });
  }
  if (!schema.origin.site.empty()) {
    PutTaggedField(out, kSiteTag, [&](auto& field) {
      PutString(field, schema.origin.site);
      PutTable(field, {schema.origin.table});
      field.Varint(schema.origin.drops_replicated ? 1 : 0);
    });
  }
  PutFlagField(out, kLogsUserTag, schema.logs_user);
  if (schema.identity != 0) {
    PutTaggedField(out, kIdentityTag, [&](auto& field) { field.Varint(schema.identity); });
  }
  PutFlagField(out, kOrderedTag, schema.is_ordered);
  if (!schema.strand.empty()) {
    PutTaggedField(out, kStrandTag, [&](auto& field) { PutString(field, schema.strand); });
  }
  if (schema.load != TableSchema::Load::kNone) {
    PutTaggedField(out, kLoadTag,
                   [&](auto& field) { field.Varint(static_cast<std::uint8_t>(schema.load)); });
  }
  if (!schema.cascades.empty()) {
    PutTaggedField(out, kCascadesTag, [&](auto& field) { PutCascades(field, schema); });
    PutTaggedField(out, kCollationsTag, [&](auto& field) { PutCollations(field, schema); });
  }
}

void ReadTableFields(ByteReader& in, TableSchema& schema) {
  in.ReadTaggedFields([&](std::uint64_t tag, ByteReader field) {
    if (tag == kTokenNamesTag) {
      schema.token_names = ReadNames(field);
    } else if (tag == kOriginTag) {
      schema.origin.host = field.String();
      schema.origin.domain = field.String();
      schema.origin.os_user = field.String();
      schema.origin.group = field.String();
    } else if (tag == kSiteTag) {
      schema.origin.site = field.String();
      schema.origin.table = ReadTable(field).name;
      schema.origin.drops_replicated = ReadBoolean(field);
    } else if (tag == kLoadTag) {
      schema.load = field.Varint() == 1 ? TableSchema::Load::kWhole : TableSchema::Load::kPart;
    } else if (tag == kIdentityTag) {
      schema.identity = field.Varint();
    } else if (tag == kOrderedTag) {
      schema.is_ordered = ReadBoolean(field);
    } else if (tag == kStrandTag) {
      schema.strand = field.String();
    } else if (tag == kLogsUserTag) {
      schema.logs_user = ReadBoolean(field);
    } else if (tag == kCascadesTag) {
      ReadCascades(field, schema);
    } else if (tag == kCollationsTag) {
      ReadCollations(field, schema);
    } else {
      return false;
    }
    return true;
  });
}

std::shared_ptr<const TableSchema> DecodeSchema(std::string_view encoded) {
  ByteReader in(encoded);
  auto schema = std::make_shared<TableSchema>();
  schema->table = ReadTable(in);
  for (std::size_t left = in.Count(); left > 0; --left) {
    schema->columns.push_back(DecodeColumn(in.String()));
  }
  ReadTableFields(in, *schema);
  return schema;
}

}  // namespace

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
    PutFlagField(out, kPaddedTag, column.type.padded);
    PutFlagField(out, kLooseTag, column.type.loose);
    if (column.number != 0) {
      PutTaggedField(out, kColumnNumberTag, [&](auto& field) { field.Varint(column.number); });
    }
    if (!column.type.fields.empty()) {
      PutTaggedField(out, kFieldNamesTag,
                     [&](auto& field) { PutFieldNames(field, column.type.fields); });
    }
  });
}

Column DecodeColumn(std::string_view encoded) {
  ByteReader in(encoded);
  Column column;
  column.name = in.String();
  column.type.logical = ReadChoice(in, "column type", LogicalType::kOther, kLastLogicalType);
  column.type.native = in.String();
  column.type.length = static_cast<std::int32_t>(in.Varint());
  column.type.scale = static_cast<std::int32_t>(in.Varint());
  column.in_key = ReadBoolean(in);
  column.logs_old_value = ReadBoolean(in);
  column.never_logged = ReadBoolean(in);
  in.ReadTaggedFields([&](std::uint64_t tag, ByteReader field) {
    if (tag == kPaddedTag) {
      column.type.padded = ReadBoolean(field);
    } else if (tag == kLooseTag) {
      column.type.loose = ReadBoolean(field);
    } else if (tag == kColumnNumberTag) {
      column.number = static_cast<std::uint32_t>(field.Varint());
    } else if (tag == kFieldNamesTag) {
      column.type.fields = ReadFieldNames(field);
    } else {
      return false;
    }
    return true;
  });
  return column;
}

std::string EncodeSchema(const TableSchema& schema) {
  return Encode([&](auto& out) {
    PutTable(out, schema.table);
    out.Varint(schema.columns.size());
    for (const Column& column : schema.columns) {
      PutString(out, EncodeColumn(column));
    }
    PutTableFields(out, schema);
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
