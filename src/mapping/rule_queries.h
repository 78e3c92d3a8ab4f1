#pragma once

#include <string_view>
#include <vector>

#include "params/settings.h"

// What can be told of a statement from its text alone.
namespace trailgate {

[[nodiscard]] std::vector<const Expression*> ExpressionsOf(const TableRule& rule);

// It has no expression or action, chooses no columns, and needs no old values: nothing to check
// beforehand.
[[nodiscard]] bool IsPlain(const TableRule& rule);

// Each insert comes out of it as it went in, into columns of the same names.
[[nodiscard]] bool KeepsInserts(const TableRule& rule, const GroupSettings& settings);

// A column's value may decide which rows pass, or what another column gets.
[[nodiscard]] bool ComputesFromColumns(const TableRule& rule);

// Updates and deletes become rows of their own.
[[nodiscard]] bool KeepsHistory(const TableRule& rule);

// It passes on every delete and TRUNCATE of the rows that it has inserted.
[[nodiscard]] bool KeepsNoOtherRows(const TableRule& rule);

// Each source table has a target of its own name.
[[nodiscard]] bool HasWildcardTarget(const TableRule& rule);

// Its events may keep a record from other statements.
[[nodiscard]] bool SkipsRecords(const TableRule& rule);

// Whether a function's name or a literal is `word`, in any case.
[[nodiscard]] bool Mentions(const Expression& expression, std::string_view word);
[[nodiscard]] bool Mentions(const TableRule& rule, std::string_view word);

// Its author has said what a value that was not logged comes to.
[[nodiscard]] bool TestsAbsence(const Expression& expression);

// Given the same row, it has the same result in every change and every run.
[[nodiscard]] bool IsRepeatable(const Expression& expression);

}  // namespace trailgate
