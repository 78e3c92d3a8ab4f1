#include "connectors/mysql/ddl/native.h"

#include <fmt/format.h>

#include <algorithm>

#include "connectors/mysql/catalog.h"
#include "connectors/mysql/ddl/native_form.h"
#include "connectors/mysql/ddl/outline.h"
#include "connectors/mysql/schema/create_table_text.h"
#include "connectors/sql/object_names.h"

namespace trailgate::mysql {
namespace {

using ddl::NativeForm;

class NativeRenderer {
 public:
  NativeRenderer(const Ddl& change, Connection& target, Log& log)
      : change_(change),
        table_(change.table.name),
        form_(ddl::DecodeNative(change.native)),
        target_(target),
        log_(log) {}

  NativeChange Run() {
    NativeChange native;
    if (form_.verb == NativeForm::Verb::kAlter) {
      ReadCopy();
    } else if (!HasDatabase(target_, table_.schema)) {
      native.before.push_back("CREATE DATABASE IF NOT EXISTS " + Identifier(table_.schema));
    }
    native.statement = Statement();
    AddSettings(native);
    return native;
  }

 private:
  using Clause = NativeForm::Clause;

  // If the table is missing, the statement itself says so.
  void ReadCopy() {
    const Result shown = target_.Try("SHOW CREATE TABLE " + Identifier(table_));
    shown.ThrowIfTransient();
    if (!shown.Failed()) {
      copy_ = ParseCreateTable(shown.First().At(1).Text(), table_);
    }
  }

  void AddSettings(NativeChange& native) {
    const Result result = target_.Execute(
        "SELECT @@sql_mode AS modes, @@time_zone AS zone, "
        "@@explicit_defaults_for_timestamp + 0 AS is_explicit");
    const ResultRow own = result.First();
    std::string enter = fmt::format("SET sql_mode = {}, time_zone = {}", Literal(form_.modes),
                                    Literal(form_.time_zone));
    native.after = fmt::format("SET sql_mode = {}, time_zone = {}", Literal(own.Text("modes")),
                               Literal(own.Text("zone")));
    // Some servers do not let a session set these two.
    if (!form_.timestamp.empty()) {
      enter += ", timestamp = " + form_.timestamp;
      native.after += ", timestamp = DEFAULT";
    }
    if (!form_.explicit_timestamps.empty() &&
        form_.explicit_timestamps != own.Text("is_explicit")) {
      enter += ", explicit_defaults_for_timestamp = " + form_.explicit_timestamps;
      native.after += ", explicit_defaults_for_timestamp = " + own.Text("is_explicit");
    }
    native.before.push_back(std::move(enter));
  }

  std::string Statement() {
    const std::string create = fmt::format(
        "CREATE TABLE {}{}", form_.if_absent ? "IF NOT EXISTS " : "", Identifier(table_));
    if (form_.verb == NativeForm::Verb::kCreateLike) {
      return create + " LIKE " + Identifier(change_.others.at(0).name);
    }
    std::vector<std::string> parts;
    for (const Clause& clause : form_.clauses) {
      if (std::string sql = Complete(clause); !sql.empty()) {
        parts.push_back(std::move(sql));
      }
    }
    if (form_.verb == NativeForm::Verb::kCreate) {
      return fmt::format("{} ({}){}", create, fmt::join(parts, ", "), form_.tail);
    }
    if (parts.empty() && form_.tail.empty()) {
      return "";
    }
    return fmt::format("ALTER TABLE {} {}{}", Identifier(table_), fmt::join(parts, ", "),
                       form_.tail);
  }

  std::string Complete(const Clause& clause) {
    using enum Clause::Kind;
    switch (clause.kind) {
      case kPlain:
        return clause.sql;
      case kAddCheck:
        return Adding(clause.name.empty() ? "" : CheckName(clause.name)) + clause.sql;
      case kAddCheckIfAbsent:
        return FindCheck(clause.name).empty() ? Adding(CheckName(clause.name)) + clause.sql : "";
      case kAddForeignKey:
        return AddForeignKey(clause);
      case kIndexOfKey:
        return change_.others.at(clause.other).name.name.empty() ? Adding("") + clause.sql : "";
      case kOnIndex:
        return HasIndex(clause.name) ? clause.sql : Lacking(clause.name);
      case kOnCheck: {
        const std::string name = FindCheck(clause.name);
        if (name.empty()) {
          return Lacking(clause.name);
        }
        return clause.sql.starts_with("DROP") ? DropCheckSql(name, target_.IsMariaDb())
                                              : clause.sql + Identifier(name) + clause.rest;
      }
      case kDropConstraint:
        return DropConstraint(clause);
    }
    throw Error(ErrorCode::kDamaged, "a schema change has a clause of an unknown kind");
  }

  [[nodiscard]] std::string Adding(const std::string& constraint) const {
    return (form_.verb == NativeForm::Verb::kAlter ? "ADD " : "") +
           (constraint.empty() ? "" : "CONSTRAINT " + Identifier(constraint) + " ");
  }

  std::string Lacking(const std::string& name) {
    log_.Info(fmt::format("{} has nothing named {}, so that part of a schema change is left out.",
                          ToString(table_), name));
    return "";
  }

  [[nodiscard]] bool HasIndex(const std::string& name) const {
    return ddl::FindPart(copy_.indexes, name) != nullptr;
  }

  // As a table that is made by a load has it: MySQL's are unique within a database.
  [[nodiscard]] std::string CheckName(const std::string& name) const {
    return table_.name == form_.table ? name : sql::PartName(name, form_.table, table_.name);
  }

  [[nodiscard]] std::string FindCheck(const std::string& name) const {
    for (const std::string& wanted : {CheckName(name), name}) {
      if (const CreateTableText::Part* const check = ddl::FindPart(copy_.checks, wanted)) {
        return check->name;
      }
    }
    return "";
  }

  std::string AddForeignKey(const Clause& clause) {
    const TableName& parent = change_.others.at(clause.other).name;
    if (parent.name.empty()) {
      log_.Warning(fmt::format("{} does without a foreign key, as its parent has no copy here.",
                               ToString(table_)));
      return "";
    }
    const std::string owner =
        clause.name.empty() ? "" : OwnerOfForeignKey(target_, table_.schema, clause.name);
    const bool is_taken = !owner.empty() && owner != table_.name;
    return Adding(is_taken ? sql::SpareName(clause.name, table_.name) : clause.name) + clause.sql +
           Identifier(parent) + clause.rest;
  }

  // A foreign key may have another name here, and its name may be another's.
  std::string DropConstraint(const Clause& clause) {
    const auto find_key = [&](bool by_name) {
      return std::ranges::find_if(copy_.foreign_keys, [&](const CreateTableText::ForeignKey& key) {
        return (!by_name || EqualsIgnoreCase(key.link.name, clause.name)) &&
               (ddl::AreSameNames(key.columns, clause.columns) ||
                (by_name && clause.columns.empty()));
      });
    };
    const auto key = find_key(true) != copy_.foreign_keys.end() ? find_key(true) : find_key(false);
    if (key != copy_.foreign_keys.end()) {
      const std::string sql = "DROP FOREIGN KEY " + Identifier(key->link.name);
      copy_.foreign_keys.erase(key);
      return sql;
    }
    if (const std::string check = FindCheck(clause.name); !check.empty()) {
      return DropCheckSql(check, target_.IsMariaDb());
    }
    return !clause.sql.empty() && HasIndex(clause.name) ? clause.sql : Lacking(clause.name);
  }

  const Ddl& change_;
  const TableName& table_;
  NativeForm form_;
  Connection& target_;
  Log& log_;
  CreateTableText copy_;
};

}  // namespace

bool SuitsNative(const Ddl& ddl, const Connection& target) {
  return !ddl.native.empty() &&
         (ddl.rewrite != Ddl::Rewrite::kUnlessNative || !IsFromOtherProduct(ddl, target));
}

bool IsFromOtherProduct(const Ddl& ddl, const Connection& target) {
  return ddl::DecodeNative(ddl.native).is_from_mariadb != target.IsMariaDb();
}

std::string DropCheckSql(const std::string& name, bool for_mariadb) {
  return (for_mariadb ? "DROP CONSTRAINT " : "DROP CHECK ") + Identifier(name);
}

NativeChange RenderNative(const Ddl& ddl, Connection& target, Log& log) {
  return NativeRenderer(ddl, target, log).Run();
}

}  // namespace trailgate::mysql
