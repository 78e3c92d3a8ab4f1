#include "connectors/postgres/switchover/sequences.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "connectors/postgres/switchover/table_tree.h"

namespace trailgate::postgres {
namespace {

// A column draws on a sequence that it owns, or that its default or its domain's names. One that
// only other tables draw on is none of our business.
constexpr std::string_view kSequencesSql = R"(
  WITH uses(sequence_id, table_id, column_number) AS (
    SELECT objid, refobjid, refobjsubid FROM pg_depend
    WHERE classid = 'pg_class'::regclass AND refclassid = classid AND deptype IN ('a', 'i')
    UNION
    SELECT d.refobjid, f.adrelid, f.adnum FROM pg_depend d JOIN pg_attrdef f ON f.oid = d.objid
    WHERE d.classid = 'pg_attrdef'::regclass AND d.refclassid = 'pg_class'::regclass
    UNION
    SELECT d.refobjid, a.attrelid, a.attnum
    FROM pg_depend d JOIN pg_sequence ON seqrelid = d.refobjid
    JOIN pg_attribute a ON a.atttypid = d.objid AND NOT a.atthasdef
    WHERE d.classid = 'pg_type'::regclass AND d.refclassid = 'pg_class'::regclass)
  SELECT n.nspname, s.relname, q.seqincrement < 0 AS descends, q.seqcycle, u.table_id, a.attname,
    has_schema_privilege(n.oid, 'USAGE') AND has_sequence_privilege(q.seqrelid, 'SELECT')
      AS may_read,
    has_sequence_privilege(q.seqrelid, 'UPDATE') AS may_set,
    (SELECT coalesce(nullif(typbasetype, 0), oid) FROM pg_type WHERE oid = a.atttypid)
      = ANY ('{int2, int4, int8, numeric}'::regtype[]::oid[]) AS holds_numbers
  FROM pg_sequence q JOIN pg_class s ON s.oid = q.seqrelid
  JOIN pg_namespace n ON n.oid = s.relnamespace
  LEFT JOIN uses u ON u.sequence_id = s.oid
  LEFT JOIN pg_attribute a ON a.attrelid = u.table_id AND a.attnum = u.column_number
  WHERE u.table_id = ANY ($1::oid[])
     OR u.table_id IS NULL AND n.nspname !~ '^pg_')";

struct Sequence {
  struct Use {
    TableName table;
    std::string column;
    bool holds_numbers = false;
  };

  TableName name;
  bool descends = false;
  bool cycles = false;
  bool may_read = false;
  bool may_set = false;
  std::vector<Use> uses;

  [[nodiscard]] bool IsAhead(const Counter& one, const Counter& other) const {
    if (one.value == other.value) {
      return one.is_used && !other.is_used;
    }
    return descends == (one.value < other.value);
  }
};

std::map<TableName, Sequence> ListSequences(Connection& connection,
                                            std::span<const TableName> tables) {
  const TableDirectory directory(connection);
  const Result result =
      connection.Execute(std::string(kSequencesSql), {ArrayOf(WithPartitions(directory, tables))});
  std::map<TableName, Sequence> sequences;
  for (const ResultRow& row : result.Rows()) {
    const TableName name{row.Text("nspname"), row.Text("relname")};
    const Sequence found{.name = name,
                         .descends = row.Flag("descends"),
                         .cycles = row.Flag("seqcycle"),
                         .may_read = row.Flag("may_read"),
                         .may_set = row.Flag("may_set")};
    Sequence& sequence = sequences.try_emplace(name, found).first->second;
    if (const SourceTable* const table = directory.Find(row.Id("table_id"))) {
      sequence.uses.push_back({table->listed.name, row.Text("attname"), row.Flag("holds_numbers")});
    }
  }
  return sequences;
}

Counter StateOf(Connection& connection, const Sequence& sequence) {
  const Result result =
      connection.Execute("SELECT last_value, is_called FROM " + Identifier(sequence.name));
  return {.sequence = sequence.name,
          .value = result.First().Integer("last_value"),
          .is_used = result.First().Flag("is_called")};
}

Error SequenceDenied(const Connection& connection, const Sequence& sequence, bool to_set) {
  return {
      ErrorCode::kPermissionDenied,
      fmt::format("role {} may not {} sequence {} in database {}", connection.User(),
                  to_set ? "set" : "read", ToString(sequence.name), connection.Database()),
      fmt::format("GRANT SELECT{} ON ALL SEQUENCES IN SCHEMA {} TO {}", to_set ? ", UPDATE" : "",
                  Identifier(sequence.name.schema), Identifier(connection.User()))};
}

// Those of its columns or, failing these, the one of its name.
std::vector<Counter> CounterpartsOf(const Sequence& sequence, std::span<const Counter> counters) {
  std::vector<Counter> by_column;
  std::vector<Counter> by_name;
  for (const Counter& counter : counters) {
    const auto is_its_column = [&](const Sequence::Use& use) {
      return use.table == counter.table && use.column == counter.column;
    };
    if (std::ranges::any_of(sequence.uses, is_its_column)) {
      by_column.push_back(counter);
    } else if (counter.sequence == sequence.name) {
      by_name.push_back(counter);
    }
  }
  return by_column.empty() ? by_name : by_column;
}

// A column without an index is scanned: a longer outage is better than numbers given out twice.
std::vector<Counter> FurthestValues(Connection& connection, const Sequence& sequence, Log& log) {
  std::vector<Counter> values;
  for (const Sequence::Use& use : sequence.uses) {
    if (!use.holds_numbers) {
      log.Warning(fmt::format(
          "sequence {} has no counterpart, and column {} of {} holds no numbers; move the "
          "sequence past its values with setval()",
          ToString(sequence.name), use.column, ToString(use.table)));
      continue;
    }
    const Result result = connection.Execute(
        fmt::format("SELECT {}({})::bigint AS value FROM {}", sequence.descends ? "min" : "max",
                    Identifier(use.column), Identifier(use.table)));
    if (!result.First().Text("value").empty()) {
      values.push_back({.value = result.First().Integer("value")});
    }
  }
  return values;
}

void SetSequence(Connection& connection, const Sequence& sequence, const Counter& state) {
  const Result result = connection.Try(
      "SELECT setval($1, $2, $3)",
      {Identifier(sequence.name), std::to_string(state.value), state.is_used ? "t" : "f"});
  result.ThrowIfTransient();
  if (result.Failed()) {
    throw Error(
        ErrorCode::kDatabase,
        fmt::format("cannot set sequence {}: {}", ToString(sequence.name), result.Message()),
        "widen its range with ALTER SEQUENCE");
  }
}

}  // namespace

std::vector<Counter> ReadSequences(Connection& connection, std::span<const TableName> tables) {
  std::vector<Counter> counters;
  for (const auto& [name, sequence] : ListSequences(connection, tables)) {
    if (!sequence.may_read && sequence.uses.empty()) {
      counters.push_back({.sequence = name, .denial = SequenceDenied(connection, sequence, false)});
      continue;
    }
    if (!sequence.may_read) {
      throw SequenceDenied(connection, sequence, false);
    }
    Counter counter = StateOf(connection, sequence);
    if (sequence.uses.empty()) {
      counters.push_back(counter);
    }
    for (const Sequence::Use& use : sequence.uses) {
      counter.table = use.table;
      counter.column = use.column;
      counters.push_back(counter);
    }
  }
  return counters;
}

std::size_t AdvanceSequences(Connection& connection, std::span<const TableName> tables,
                             std::span<const Counter> counters, Log& log) {
  const std::map<TableName, Sequence> sequences = ListSequences(connection, tables);
  std::size_t count = 0;
  for (const auto& entry : sequences) {
    const Sequence& sequence = entry.second;
    const std::vector<Counter> counterparts = CounterpartsOf(sequence, counters);
    if (sequence.uses.empty() || !counterparts.empty()) {
      RequireRead(counterparts, counters);
    }
    const std::vector<Counter> goals =
        counterparts.empty() ? FurthestValues(connection, sequence, log) : counterparts;
    if (goals.empty()) {
      continue;
    }
    if (!sequence.may_read || !sequence.may_set) {
      throw SequenceDenied(connection, sequence, true);
    }
    const Counter goal =
        std::ranges::min(goals, [&sequence](const Counter& one, const Counter& other) {
          return sequence.IsAhead(one, other);
        });
    // One that has wrapped around is ahead with a lower number.
    if ((sequence.cycles && !counterparts.empty()) ||
        sequence.IsAhead(goal, StateOf(connection, sequence))) {
      SetSequence(connection, sequence, goal);
    }
    ++count;
  }
  for (const Counter& counter : counters) {
    if (counter.column.empty() && !counter.denial && !sequences.contains(counter.sequence)) {
      log.Warning(fmt::format("database {} has no sequence {}; if it needs one, start it after {}",
                              connection.Database(), ToString(counter.sequence), counter.value));
    }
  }
  return count;
}

}  // namespace trailgate::postgres
