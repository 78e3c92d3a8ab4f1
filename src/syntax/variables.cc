#include "syntax/variables.h"

#include <fmt/core.h>

#include <cstdlib>

#include "syntax/characters.h"

namespace trailgate {
namespace {

Error NotSet(const std::string& name, const Location& where, bool may_be_password) {
  if (may_be_password) {
    return {ErrorCode::kInvalidInput, "this names an environment variable that is not set",
            "set it, or put a value that is meant as it stands in single quotes", where};
  }
  return {ErrorCode::kInvalidInput, fmt::format("environment variable {} is not set", name),
          "set it in the environment, or with SETENV above this line", where};
}

}  // namespace

std::optional<std::string> Variables::Find(const std::string& name) const {
  if (const auto set = values_.find(name); set != values_.end()) {
    return set->second;
  }
  if (const char* const inherited = std::getenv(name.c_str())) {
    return inherited;
  }
  return std::nullopt;
}

std::string Variables::Require(const std::string& name, const Location& where,
                               bool may_be_password) const {
  if (const std::optional<std::string> value = Find(name)) {
    return *value;
  }
  if (unset_ == nullptr) {
    throw NotSet(name, where, may_be_password);
  }
  unset_->push_back(NotSet(name, where, may_be_password));
  // It passes for a number, a name and a path.
  return "1";
}

bool AtVariable(const Scanner& scanner, bool starts_word) {
  if (scanner.InValue()) {
    return false;
  }
  return scanner.At("${") || (starts_word && scanner.At("?") && IsLetter(scanner.Peek(1)));
}

std::string ReadVariable(Scanner& scanner, const Variables& variables, bool may_be_password) {
  const Location where = scanner.Where();
  const bool braced = scanner.At("${");
  scanner.Skip(braced ? 2 : 1);
  std::string name;
  while (IsVariableCharacter(scanner.Peek())) {
    scanner.TakeInto(name);
  }
  if (braced) {
    if (name.empty() || !scanner.At("}")) {
      throw Error(ErrorCode::kInvalidInput, "${ is not followed by a variable's name and }",
                  "write ${NAME}, or put text that is meant as it stands in single quotes", where);
    }
    scanner.Skip();
  }
  return variables.Require(name, where, may_be_password);
}

}  // namespace trailgate
