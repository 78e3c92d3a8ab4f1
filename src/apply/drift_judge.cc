#include "apply/drift_judge.h"

#include <fmt/format.h>

#include <algorithm>

#include "apply/drift_proof.h"
#include "mapping/copied_column.h"
#include "mapping/table_signs.h"

namespace trailgate {
namespace {

// Another type may spell the same value in another way.
bool AreOneValue(const Column& column, const TargetColumn& partner, const OldRows& theirs,
                 const OldRows& ours) {
  const auto value_of = [](const OldRows& rows) {
    return rows.value ? Value(*rows.value) : Value::Null();
  };
  const CopiedColumn copied(column.type, partner.type);
  std::string original;
  std::string copy;
  copied.AppendOriginal(value_of(theirs), original);
  copied.AppendCopy(value_of(ours), copy);
  return original == copy;
}

class DriftJudge {
 public:
  DriftJudge(const DriftCase& facts, DriftAdvisor& advisor)
      : facts_(facts),
        drift_(facts.drift),
        advisor_(advisor),
        findings_(ExamineDrift(facts.drift)) {}

  DriftRuling Rule() {
    std::vector<Objection>& objections = findings_.objections;
    // An Extract that lags takes the names of some types from a later catalog, ahead of their DDL.
    if (!objections.empty() && advisor_.CapturesDdl()) {
      std::erase_if(objections, [](const Objection& one) { return one.is_about_type; });
    }
    if (facts_.is_accepted) {
      objections.clear();
    } else {
      AskDatabases();
    }
    const bool gains = GainsNewColumns(facts_.settings, facts_.flow);
    const auto unmended = std::ranges::find(objections, false, &Objection::load_mends);
    if (unmended != objections.end()) {
      return {.stop = *unmended, .may_be_accepted = true};
    }
    // Without a COLMAP, no column may be left out.
    if (!findings_.unpaired.empty() && !gains && !facts_.flow.rule->column_map) {
      return {.stop = LacksColumns(", or leave that out with COLMAP (USEDEFAULTS)")};
    }
    if (!objections.empty()) {
      return LoadAgainFor(objections.front());
    }
    return gains ? AddColumns() : DriftRuling();
  }

 private:
  [[nodiscard]] NewColumn OnSource(const std::string& name, bool is_new) const {
    return {drift_.source.table.name, name, std::max<std::uint64_t>(facts_.transaction_id, 1),
            is_new && facts_.has_precedent};
  }

  void AskDatabases() {
    std::vector<Objection>& objections = findings_.objections;
    if (std::ranges::all_of(objections, &Objection::RowsMaySettle)) {
      CompareOldRows();
      LookForOldLabels();
    }
    const bool is_newly_taken = facts_.notice != nullptr && facts_.notice->taken_after != 0;
    if (!objections.empty() && (is_newly_taken || !advisor_.CapturesDdl())) {
      DropDisproved(facts_, advisor_, objections);
    }
  }

  void LookForOldLabels() {
    for (const auto& [change, objection] : findings_.relabelled) {
      if (MayHoldOldLabel(change)) {
        findings_.objections.push_back(objection);
      }
    }
  }

  // Readers cannot be asked. Where a key finds their rows, those end like the source's.
  [[nodiscard]] bool MayHoldOldLabel(const TableChange& change) const {
    const Column& column = change.after;
    if (drift_.target.is_published) {
      return column.in_key || std::ranges::none_of(drift_.source.columns, &Column::in_key) ||
             advisor_.SourceMayHold(drift_.source.table.name, column, change.new_label);
    }
    const TargetColumn& partner = drift_.target.columns[drift_.use.partners.at(column.name)];
    return advisor_.TargetMayHold(drift_.target.name, partner, change.old_label);
  }

  // A statement tells what its own rows got, which the source may have forgotten.
  [[nodiscard]] OldRows OldRowsOnSource(const std::string& name, bool is_new) const {
    const auto step = std::ranges::find(facts_.steps, name, &TableSign::column);
    if (step != facts_.steps.end() && step->kind == TableSign::Kind::kAdded) {
      return {OldRows::Kind::kAlike, step->text};
    }
    if (step != facts_.steps.end() && step->kind == TableSign::Kind::kAddedComputed) {
      return {OldRows::Kind::kComputed};
    }
    return advisor_.AskSource(OnSource(name, is_new));
  }

  // Whoever has altered the target is trusted, unless both sides can show a difference.
  void CompareOldRows() {
    for (const Column& column : findings_.paired) {
      const TargetColumn& partner = drift_.target.columns[drift_.use.partners.at(column.name)];
      if (!partner.generated && !ComputesFromColumn(drift_.rule, column.name) &&
          OldRowsDiffer(column, partner)) {
        findings_.objections.push_back(
            {.why = fmt::format("has given its old rows other values of {} than the source has",
                                partner.name),
             .load_mends = true});
      }
    }
    for (const auto& [column, objection] : findings_.revived) {
      if (!IsAsNew(column)) {
        findings_.objections.push_back(objection);
      }
    }
  }

  // Nobody need have altered the target for this one, so both sides must show that it is right.
  bool IsAsNew(const Column& column) {
    using enum OldRows::Kind;
    const std::size_t index = drift_.use.partners.at(column.name);
    const TargetColumn& partner = drift_.target.columns[index];
    const OldRows ours = partner.generated ? OldRows{kNone} : facts_.read_column(index);
    if (ours.kind != kAlike) {
      return ours.kind == kNone;
    }
    const OldRows theirs = OldRowsOnSource(column.name, true);
    return theirs.kind == kAlike && AreOneValue(column, partner, theirs, ours);
  }

  bool OldRowsDiffer(const Column& column, const TargetColumn& partner) try {
    using enum OldRows::Kind;
    const OldRows theirs = OldRowsOnSource(column.name, true);
    if (theirs.kind != kAlike && theirs.kind != kComputed) {
      return false;
    }
    OldRows ours = advisor_.AskTarget({drift_.target.name, partner.name});
    if (ours.kind == kUnknown) {
      ours = facts_.read_column(drift_.use.partners.at(column.name));
    }
    if (theirs.kind == kComputed) {
      return ours.kind != kNone;
    }
    // A backfill gives them many values, but so does a rename in place of a drop and an addition.
    const bool may_be_renamed =
        std::ranges::count(drift_.changes, TableChange::Kind::kDropped, &TableChange::kind) != 0;
    return (ours.kind == kComputed && may_be_renamed) ||
           (ours.kind == kAlike && !AreOneValue(column, partner, theirs, ours));
  } catch (const Error& error) {
    if (error.Code() == ErrorCode::kStopped) {
      throw;
    }
    return false;
  }

  [[nodiscard]] Objection LacksColumns(std::string_view otherwise) const {
    std::vector<std::string> names;
    std::vector<std::string> columns;
    names.reserve(findings_.unpaired.size());
    columns.reserve(findings_.unpaired.size());
    for (const TableChange& change : findings_.unpaired) {
      names.push_back(change.after.name);
      columns.push_back(fmt::format("{} {}", change.after.name, change.after.type.native));
    }
    return {fmt::format("has no partner for {}", fmt::join(names, ", ")),
            fmt::format("add to it {}, with the default that the source gave its old rows{}",
                        fmt::join(columns, ", "), otherwise)};
  }

  [[nodiscard]] DriftRuling LoadAgainFor(Objection objection) const {
    if (facts_.settings.loads_new_tables && facts_.may_empty) {
      return {.loads_again = true};
    }
    if (facts_.settings.loads_new_tables) {
      objection.why += ", and is not emptied unasked, as it may hold others";
    }
    return {.stop = std::move(objection), .may_be_accepted = true};
  }

  // A load adds the columns by itself.
  DriftRuling AddColumns() {
    DriftRuling ruling;
    for (const TableChange& change : findings_.unpaired) {
      const Column& column = change.after;
      OldRows old{OldRows::Kind::kAlike};
      if (!drift_.keeps_history && !drift_.empties) {
        old = OldRowsOnSource(column.name, change.kind == TableChange::Kind::kAdded);
      }
      if (old.kind != OldRows::Kind::kAlike) {
        return facts_.may_empty && advisor_.KnowsSource() ? DriftRuling{.loads_again = true}
                                                          : CannotFill();
      }
      ruling.additions.push_back({.kind = SchemaChange::Kind::kAddColumn,
                                  .column = {column.name, column.type},
                                  .old_rows = old.value});
    }
    return ruling;
  }

  [[nodiscard]] DriftRuling CannotFill() const {
    Objection objection = LacksColumns("");
    objection.why += "; what its old rows should get is not known, and it cannot be loaded unasked";
    return {.stop = objection};
  }

  const DriftCase& facts_;
  const Drift& drift_;
  DriftAdvisor& advisor_;
  DriftFindings findings_;
};

}  // namespace

void AddOldRow(const Value& value, OldRows& rows) {
  const std::optional<std::string> text =
      value.HasText() ? std::optional(std::string(value.Text())) : std::nullopt;
  if (rows.kind == OldRows::Kind::kNone) {
    rows = {OldRows::Kind::kAlike, text};
  } else if (rows.value != text) {
    rows.kind = OldRows::Kind::kComputed;
  }
}

bool GainsNewColumns(const GroupSettings& settings, const DdlFlow& flow) {
  const std::optional<ColumnMap>& map = flow.rule->column_map;
  const bool is_open_history = flow.role == DdlFlow::Role::kHistory && (!map || map->use_defaults);
  return settings.adds_new_columns && (flow.IsPlain() || is_open_history);
}

Ddl ColumnAdditions(const TableName& target, std::vector<SchemaChange> additions, Dialect dialect) {
  if (dialect == Dialect{}) {
    for (SchemaChange& addition : additions) {
      addition.column.type.native.clear();
    }
  }
  return {.operation = "ALTER",
          .object_type = "TABLE",
          .table = {target},
          .changes = std::move(additions),
          .dialect = dialect};
}

DriftRuling JudgeDrift(const DriftCase& facts, DriftAdvisor& advisor) {
  return DriftJudge(facts, advisor).Rule();
}

}  // namespace trailgate
