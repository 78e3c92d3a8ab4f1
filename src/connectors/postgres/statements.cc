#include "connectors/postgres/statements.h"

#include <fmt/format.h>

#include <vector>

#include "connectors/postgres/target_catalog.h"

namespace trailgate::postgres {
namespace {

// The table is `t`, and a set of incoming rows is `v`. Operators and functions are qualified,
// because the role's search path may hold other people's.
class StatementWriter {
 public:
  StatementWriter(const WriteShape& shape, bool many_rows)
      : shape_(shape),
        table_(dynamic_cast<const PostgresTable&>(*shape.table)),
        many_rows_(many_rows) {}

  [[nodiscard]] std::string Statement() const {
    return shape_.operation == Operation::kInsert ? Insert() : UpdateOrDelete();
  }

  [[nodiscard]] std::string InsertedColumns() const {
    std::vector<std::string_view> names;
    names.reserve(shape_.assign.size());
    for (const WrittenColumn& column : shape_.assign) {
      names.emplace_back(Sql(column).name);
    }
    return fmt::format("{} ({})", Identifier(table_.name), fmt::join(names, ", "));
  }

 private:
  [[nodiscard]] const ColumnSql& Sql(const WrittenColumn& column) const {
    return table_.column_sql[column.index];
  }

  [[nodiscard]] std::string Text(std::size_t place) const {
    return many_rows_ ? fmt::format("v.c{}", place + 1)
                      : fmt::format("${}::pg_catalog.text", place + 1);
  }

  [[nodiscard]] std::string Typed(std::size_t place, const WrittenColumn& column) const {
    return fmt::format("{}::{}", Text(place), Sql(column).unbounded_type);
  }

  [[nodiscard]] std::string IncomingRows() const {
    std::vector<std::string> arrays;
    for (std::size_t place = 1; place <= shape_.Width(); ++place) {
      arrays.push_back(
          fmt::format("pg_catalog.unnest(${}::pg_catalog.text[]) AS c{}", place, place));
    }
    return fmt::format("(SELECT {}) AS v", fmt::join(arrays, ", "));
  }

  [[nodiscard]] std::string Insert() const {
    if (shape_.assign.empty()) {
      return fmt::format("INSERT INTO {} DEFAULT VALUES", Identifier(table_.name));
    }
    std::vector<std::string> values;
    for (const WrittenColumn& column : shape_.assign) {
      values.push_back(Typed(values.size(), column));
    }
    return fmt::format("INSERT INTO {} OVERRIDING SYSTEM VALUE SELECT {}{}", InsertedColumns(),
                       fmt::join(values, ", "), many_rows_ ? " FROM " + IncomingRows() : "");
  }

  // By the type's own equality where that is exact or an index needs it, and otherwise by text:
  // json has no equality, and that of box compares areas.
  [[nodiscard]] std::string Comparison(std::size_t place, const WrittenColumn& column) const {
    const ColumnSql& sql = Sql(column);
    const TargetColumn& target = table_.columns[column.index];
    const std::string stored = "t." + sql.name;
    const std::string as_base = sql.is_domain ? stored + "::" + sql.unbounded_type : stored;
    const std::string as_text = stored + "::pg_catalog.text";
    const bool indexed = !sql.indexed_equality.empty();

    std::vector<std::string> tests;
    if (indexed || target.compares_exactly) {
      tests.push_back(fmt::format("{} {} {}", as_base,
                                  indexed ? sql.indexed_equality : "OPERATOR(pg_catalog.=)",
                                  Typed(place, column)));
    }
    if (!target.compares_exactly && (shape_.match_whole_row || !indexed)) {
      tests.push_back(
          fmt::format(R"({} COLLATE pg_catalog."C" OPERATOR(pg_catalog.=) {}::{}::pg_catalog.text)",
                      as_text, Text(place), sql.bounded_type));
    }
    const std::string equal = fmt::format("{}", fmt::join(tests, " AND "));
    if (many_rows_ || !target.nullable) {
      return equal;
    }
    // A composite of NULLs "IS NULL" too, but its text is not.
    const bool may_be_composite = target.type.logical == LogicalType::kOther;
    return fmt::format("({} OR {} IS NULL AND {} IS NULL)", equal,
                       may_be_composite ? as_text : stored, Text(place));
  }

  [[nodiscard]] std::string UpdateOrDelete() const {
    std::vector<std::string> conditions;
    std::vector<std::string> assignments;
    std::size_t place = 0;
    for (const WrittenColumn& column : shape_.match) {
      conditions.push_back(Comparison(place++, column));
    }
    for (const WrittenColumn& column : shape_.assign) {
      if (Sql(column).always_identity) {
        // It cannot be set, so it must have this value already.
        conditions.push_back(Comparison(place++, column));
      } else {
        assignments.push_back(fmt::format("{} = {}", Sql(column).name, Typed(place++, column)));
      }
    }

    const std::string table = table_.OnlySql() + " AS t";
    std::string condition =
        conditions.empty() ? "true" : fmt::format("{}", fmt::join(conditions, " AND "));
    std::string joined = many_rows_ ? IncomingRows() : "";
    if (shape_.match_whole_row) {
      joined = fmt::format("(SELECT t.tableoid, t.ctid FROM {} WHERE {} LIMIT 1) AS v", table,
                           condition);
      condition =
          "t.ctid OPERATOR(pg_catalog.=) v.ctid "
          "AND t.tableoid OPERATOR(pg_catalog.=) v.tableoid";
    }
    const auto with_joined = [&](std::string_view keyword) {
      return joined.empty() ? "" : fmt::format("{} {}", keyword, joined);
    };
    if (shape_.operation == Operation::kDelete) {
      return fmt::format("DELETE FROM {} {} WHERE {}", table, with_joined("USING"), condition);
    }
    if (assignments.empty()) {
      return fmt::format("SELECT FROM {} {} WHERE {}", table, with_joined(","), condition);
    }
    return fmt::format("UPDATE {} SET {} {} WHERE {}", table, fmt::join(assignments, ", "),
                       with_joined("FROM"), condition);
  }

  const WriteShape& shape_;
  const PostgresTable& table_;
  bool many_rows_;
};

}  // namespace

std::string OneRowSql(const WriteShape& shape) {
  return StatementWriter(shape, false).Statement();
}

std::string ManyRowsSql(const WriteShape& shape) {
  return StatementWriter(shape, true).Statement();
}

std::string CopySql(const WriteShape& shape) {
  return fmt::format("COPY {} FROM STDIN", StatementWriter(shape, true).InsertedColumns());
}

}  // namespace trailgate::postgres
