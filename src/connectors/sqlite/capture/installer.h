#pragma once

#include <cstdint>
#include <optional>

#include "base/log.h"
#include "connectors/sqlite/capture/change_log.h"
#include "connectors/sqlite/capture/survey.h"

namespace trailgate::sqlite {

// Gives tables the triggers that they need now, and makes up in the log for what their old ones
// have missed: at worst with a TRUNCATE and all of the table's rows.
class Installer {
 public:
  enum class Caller : std::uint8_t { kOperator, kReplicat, kStartingExtract, kRunningExtract };

  // Entries up to `sound_until` are known to precede any change of the schema. By default, that is
  // those which all readers have acknowledged.
  Installer(const Database& database, Caller caller, std::optional<std::int64_t> sound_until,
            Log& log)
      : database_(database),
        changes_(database),
        caller_(caller),
        sound_until_(sound_until),
        log_(log) {}

  // Writes to the file only if it has to. Returns the schema version that it has seen to.
  std::int64_t Review(const TableSelection& tables);

  // In the open transaction: the same for those that have been captured before.
  void RenewKnown(const TableSelection& tables) const;

  // In the open transaction: the same for those whose triggers merely lack something, such as a
  // new column. Returns whether there were any.
  [[nodiscard]] bool RenewOutdated() const;

 private:
  [[nodiscard]] bool IsAsked() const {
    return caller_ == Caller::kOperator || caller_ == Caller::kReplicat;
  }
  std::int64_t MendAll(const TableSelection& tables);
  void ReportProblems(const TableSelection& tables) const;
  void ReportGaps(const std::vector<Finding>& findings) const;
  [[nodiscard]] bool NeedsWork(const Finding& found) const;
  void Mend(Finding& found) const;
  void Begin(Finding& found) const;
  void Renew(Finding& found) const;
  void Install(Finding& found) const;
  void Resend(const Finding& found, std::string_view reason) const;
  void SendAddedColumns(const Finding& found, const Shape& earlier, std::int64_t since) const;

  const Database& database_;
  ChangeLog changes_;
  Caller caller_;
  std::optional<std::int64_t> sound_until_;
  Log& log_;
};

}  // namespace trailgate::sqlite
