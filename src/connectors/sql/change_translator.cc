#include "connectors/sql/change_translator.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "connectors/sql/refusals.h"

namespace trailgate::sql {
namespace {

using StepKind = SchemaChange::Kind;

constexpr const char* kAnyRowSql = "1 = 1";

// A column that the table computes may be one that the log does not carry.
bool HasJustColumns(const PresentTable& table, const std::vector<std::string_view>& names) {
  std::size_t found = 0;
  for (const PresentTable::Column& column : table.columns) {
    const bool is_named = FindName({column.name, true}, names).has_value();
    if (!is_named && !column.generated) {
      return false;
    }
    found += is_named ? 1 : 0;
  }
  return found == names.size();
}

std::int32_t ScaleOf(const ColumnType& type) {
  return type.logical == LogicalType::kInteger ? 0 : type.scale;
}

bool IsTimeType(LogicalType type) {
  return type == LogicalType::kTime || type == LogicalType::kTimestamp ||
         type == LogicalType::kTimestampTz;
}

}  // namespace

std::vector<DdlStatement> ChangeTranslator::Translate() {
  const Ddl& ddl = job_.ddl;
  if (ddl.Has(StepKind::kDropTable) && ddl.why_refused.empty()) {
    // A name that the engine would cut may find another table.
    if (const auto table = CanBeNamed(Name().name) ? Read(Name()) : std::nullopt) {
      Drop(*table);
    }
    return std::move(statements_);
  }
  CheckChanges();
  const std::optional<PresentTable> table = Read(Name());
  if (ddl.new_name && ddl.Has(StepKind::kRenameTable)) {
    const std::optional<PresentTable> rival = Read(ddl.new_name->name);
    if (rival && table && rival->name != table->name) {
      throw ChangeRefused("42P07", fmt::format("{} exists already", ToString(rival->name)));
    }
  }
  const auto has_effect = [](const SchemaChange& change) {
    return change.kind != StepKind::kUnportable;
  };
  if (ddl.CreatesTable()) {
    TranslateCreation(table);
  } else if (is_native_) {
    FollowNative(table);
  } else if (table) {
    TranslateAlteration(*table);
  } else if (std::ranges::any_of(ddl.changes, has_effect)) {
    throw ChangeRefused("42P01", "there is no such table");
  }
  return std::move(statements_);
}

DdlStatement& ChangeTranslator::Add(std::string sql) {
  return statements_.emplace_back(DdlStatement{.sql = std::move(sql), .table = Name()});
}

DdlStatement& ChangeTranslator::AddOptional(std::string sql) {
  DdlStatement& statement = Add(std::move(sql));
  statement.is_optional = true;
  return statement;
}

void ChangeTranslator::CheckChanges() const {
  const Ddl& ddl = job_.ddl;
  if (!ddl.why_refused.empty()) {
    throw ChangeRefused(kUntranslatableState, ddl.why_refused);
  }
  for (const ListedTable& table : {ddl.table, ddl.new_name.value_or(ddl.table)}) {
    RequireName(table.name.schema);
    RequireName(table.name.name);
  }
  for (const SchemaChange& change : ddl.changes) {
    if (change.kind == StepKind::kAddColumn) {
      RequireName(change.column.name);
    } else if (change.kind == StepKind::kRenameColumn) {
      RequireName(change.new_name);
    } else if (change.kind == StepKind::kUntranslatable && !is_native_) {
      throw ChangeRefused(kUntranslatableState,
                          fmt::format("this cannot be translated for it: {}", change.name));
    } else if (change.kind == StepKind::kUnportable && !is_native_) {
      job_.log.Warning(fmt::format("{} does without this part of a schema change: {}.",
                                   ToString(Name()), change.name));
    }
  }
}

void ChangeTranslator::RequireName(const std::string& name) const {
  if (!name.empty() && (!CanBeNamed(name) || name.find('\0') != std::string::npos)) {
    throw ChangeRefused(
        kUntranslatableState,
        fmt::format("its engine cannot have the name \"{}\", or would cut it", OnOneLine(name)),
        "pair the name with another by MAP or COLMAP");
  }
}

void ChangeTranslator::TranslateCreation(const std::optional<PresentTable>& table) {
  std::optional<PresentTable> model;
  std::vector<std::string_view> columns;
  for (const SchemaChange& change : job_.ddl.changes) {
    if (change.kind == StepKind::kAddColumn) {
      columns.emplace_back(change.column.name);
    } else if (change.kind == StepKind::kCreateLike) {
      const TableName& other = job_.ddl.others.at(change.other).name;
      model = other.name.empty() || !CanBeNamed(other.name) ? std::nullopt : Read(other);
      if (!model) {
        throw ChangeRefused("42P01", "the table that it is to be like has no copy here");
      }
      columns = NamesOf(model->columns);
    }
  }
  if (table) {
    if (!HasJustColumns(*table, columns) || HasRow(kAnyRowSql)) {
      throw ChangeRefused("42P07", "it exists already, with rows or with other columns");
    }
  } else if (is_native_) {
    FollowNative(table);
  } else if (model) {
    CreateLike(*model);
  } else {
    const PresentTable nothing{.name = Name()};
    change_ = PlanAlteration(job_, job_.ddl.changes, nothing, to_);
    ChooseTypes(nothing, change_);
    Create(change_);
  }
}

void ChangeTranslator::TranslateAlteration(const PresentTable& table) {
  change_ = PlanAlteration(job_, job_.ddl.changes, table, to_);
  ChooseTypes(table, change_);
  CheckRows();
  Alter(table, change_);
}

void ChangeTranslator::CheckRows() {
  const auto needs_rows = [](const Alteration::Column& column) {
    return column.was == nullptr || column.retypes;
  };
  change_.has_rows =
      !job_.empties && std::ranges::any_of(change_.columns, needs_rows) && HasRow(kAnyRowSql);
  for (std::size_t place = 0; change_.has_rows && place < change_.columns.size(); ++place) {
    const Alteration::Column& how = change_.columns[place];
    const TableDefinition::Column& column = change_.after.columns[place];
    if (how.was == nullptr && !how.old_rows && !column.nullable) {
      throw ChangeRefused(
          "23502", fmt::format("its rows have no value for the NOT NULL column {}", column.name));
    }
    const std::string loss = how.was != nullptr && how.retypes ? LossSql(change_, place) : "";
    if (!loss.empty() && HasRow(loss)) {
      throw ChangeRefused(kUntranslatableState,
                          fmt::format("its column {} has values that the type {} would alter",
                                      column.name, how.type_sql));
    }
  }
}

std::optional<std::int32_t> NarrowedScale(const Alteration& change, std::size_t column) {
  const ColumnType& old = change.columns[column].was->type;
  const ColumnType& type = change.after.columns[column].type;
  const bool is_exact_number =
      type.logical == LogicalType::kInteger || type.logical == LogicalType::kDecimal;
  const bool may_round = IsTimeType(type.logical) ? IsTimeType(old.logical) : is_exact_number;
  return may_round && ScaleOf(type) < ScaleOf(old) ? std::optional(ScaleOf(type)) : std::nullopt;
}

std::string Edited(const SchemaWriter::Job& job, std::string sql) {
  if (job.edit) {
    job.edit(sql);
  }
  return sql;
}

std::vector<std::string> Edited(const SchemaWriter::Job& job,
                                const std::vector<DdlStatement>& statements) {
  std::vector<std::string> texts;
  texts.reserve(statements.size());
  for (const DdlStatement& statement : statements) {
    texts.push_back(Edited(job, statement.sql));
  }
  return texts;
}

}  // namespace trailgate::sql
