#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "expr/compiler.h"
#include "expr/node.h"

namespace trailgate {

// How often a part of an expression can change its value.
enum class Varies : std::uint8_t { kNever, kByTransaction, kByChange };

// kResults is no image of the row, but what its SQLEXEC calls gave.
enum class Image : std::uint8_t { kCurrent, kBefore, kAfter, kBeforeElseAfter, kResults };

// How a part of an expression is used.
struct Usage {
  // Its value goes to the target column as it is.
  bool is_result = false;
  // The expression provides for its being MISSING.
  bool guarded = false;
  // A word in double quotes is a column here, whatever it is elsewhere.
  bool is_name = false;
};

// Turns one expression into nodes. With no table in its scope it only checks: every column exists,
// and errors are collected instead of thrown.
class Compilation {
 public:
  Compilation(const Expression& root, const CompileScope& scope);

  [[nodiscard]] NodePtr CompileRoot();
  [[nodiscard]] NodePtr Compile(const Expression& expression, Usage usage);

  // `name` is a name, with or without double quotes.
  [[nodiscard]] NodePtr ReadColumn(const Expression& name, Image image);
  [[nodiscard]] std::size_t FindColumn(const Expression& name) const;
  void NoteColumn(std::size_t index, Image image);

  // `lookup` is an index into the scope's, and `column` into that lookup's.
  [[nodiscard]] NodePtr ReadResult(std::size_t lookup, std::size_t column, const Location& where);

  // The part that is being compiled reads something other than the row.
  void NoteContext(Varies varies);

  // The part that is being compiled must not be worked out before a row comes.
  void PreventFolding() { varies_ = Varies::kByChange; }

  // Stands for what cannot be known without a table and a process.
  [[nodiscard]] NodePtr Unknown(const Location& where);

  [[nodiscard]] bool OnlyChecking() const { return scope_.table == nullptr; }
  [[nodiscard]] bool IsRoot(const Expression& expression) const { return &expression == &root_; }
  [[nodiscard]] const CompileScope& Scope() const { return scope_; }

  Dependencies needs;
  std::optional<std::string> target_sql;
  std::vector<Error> errors;

 private:
  [[nodiscard]] NodePtr Translate(const Expression& expression, Usage usage);
  [[nodiscard]] NodePtr TranslateOrCollect(const Expression& expression, Usage usage);
  [[nodiscard]] NodePtr TranslateWord(const Expression& word);
  [[nodiscard]] NodePtr Fold(NodePtr node, bool is_root) const;

  const Expression& root_;
  CompileScope scope_;
  std::vector<std::string_view> column_names_;
  Varies varies_ = Varies::kNever;
  bool guarded_ = false;
  std::unordered_set<const Expression*> checked_;
};

}  // namespace trailgate
