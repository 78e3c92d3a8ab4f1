#pragma once

#include <optional>
#include <string>
#include <vector>

#include "connectors/sql/alteration.h"

namespace trailgate::sql {

struct DdlStatement {
  std::string sql;
  // The rows are right without it, so its failure is only a warning.
  bool is_optional = false;

  // The rest is for an engine that commits each statement.

  // Whose definition shows that it has run.
  TableName table;
  // Takes it back, if a later one is refused.
  std::string undo;
  // Change the session's settings for it, and change them back.
  std::string before;
  std::string after;
};

// Turns one Job into an engine's statements. It decides what is the same in all engines: whether
// there is anything to do, and what is refused. Changes nothing.
class ChangeTranslator {
 public:
  ChangeTranslator(const SchemaWriter::Job& job, Dialect to, bool is_native)
      : job_(job), to_(to), is_native_(is_native) {}
  ChangeTranslator(const ChangeTranslator&) = delete;
  ChangeTranslator& operator=(const ChangeTranslator&) = delete;
  virtual ~ChangeTranslator() = default;

  // Call it once. Throws ChangeRefused.
  [[nodiscard]] std::vector<DdlStatement> Translate();

 protected:
  [[nodiscard]] const SchemaWriter::Job& Given() const { return job_; }
  [[nodiscard]] const TableName& Name() const { return job_.ddl.table.name; }
  [[nodiscard]] bool IsNative() const { return is_native_; }

  DdlStatement& Add(std::string sql);
  DdlStatement& AddOptional(std::string sql);

  // Empty if there is none. Throws ReservedTable() for one of the server's or Trailgate's own.
  [[nodiscard]] virtual std::optional<PresentTable> Read(const TableName& table) = 0;
  // Whether the job's table has a row for which this SQL holds.
  [[nodiscard]] virtual bool HasRow(const std::string& condition) = 0;
  [[nodiscard]] virtual bool CanBeNamed(const std::string& name) const = 0;
  // Sets `type_sql`, and clears `retypes` where the column has that type already.
  virtual void ChooseTypes(const PresentTable& table, Alteration& change) = 0;
  // Holds for a row whose value the retyped column would not keep. Empty if there can be none.
  [[nodiscard]] virtual std::string LossSql(const Alteration& change, std::size_t column) const = 0;

  // These add the statements.
  virtual void Create(const Alteration& change) = 0;
  virtual void CreateLike(const PresentTable& model) = 0;
  virtual void Drop(const PresentTable& table) = 0;
  virtual void Alter(const PresentTable& table, const Alteration& change) = 0;
  // Only where Speaks() can hold.
  virtual void FollowNative(const std::optional<PresentTable>& /*table*/) {}

 private:
  void CheckChanges() const;
  void RequireName(const std::string& name) const;
  void TranslateCreation(const std::optional<PresentTable>& table);
  void TranslateAlteration(const PresentTable& table);
  void CheckRows();

  const SchemaWriter::Job& job_;
  Dialect to_;
  bool is_native_;
  Alteration change_;
  std::vector<DdlStatement> statements_;
};

// The digits after the point that a retyped column is to have, if it had more.
[[nodiscard]] std::optional<std::int32_t> NarrowedScale(const Alteration& change,
                                                        std::size_t column);

// What Job::edit makes of a statement, or of all.
[[nodiscard]] std::string Edited(const SchemaWriter::Job& job, std::string sql);
[[nodiscard]] std::vector<std::string> Edited(const SchemaWriter::Job& job,
                                              const std::vector<DdlStatement>& statements);

}  // namespace trailgate::sql
