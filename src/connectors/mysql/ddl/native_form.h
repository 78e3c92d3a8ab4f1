#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace trailgate::mysql::ddl {

// What Ddl::native holds. No SQL in it names a table. Trails store its numbers.
struct NativeForm {
  enum class Verb : std::uint8_t { kCreate = 0, kCreateLike = 1, kAlter = 2 };

  // A column, key or option. Those that name what a copy may lack, or have under another name, are
  // completed on the target.
  struct Clause {
    enum class Kind : std::uint8_t {
      kPlain = 0,
      // `sql` is all from CHECK on.
      kAddCheck = 1,
      // `sql` stands before the parent's name, and `rest` after it.
      kAddForeignKey = 2,
      // It stands in for the foreign key before it, if that is left out.
      kIndexOfKey = 3,
      // `sql`, if the index is there.
      kOnIndex = 4,
      // `sql`, the copy's name for the check, and `rest`.
      kOnCheck = 5,
      // `columns` are set if it is known to be a foreign key, and `sql` if it may be an index.
      kDropConstraint = 6,
      kAddCheckIfAbsent = 7,
    };

    Kind kind = Kind::kPlain;
    std::string sql;
    std::string name;
    std::string rest;
    // Index into Ddl::others.
    std::size_t other = 0;
    std::vector<std::string> columns;
  };

  Verb verb = Verb::kAlter;
  bool is_from_mariadb = false;
  bool if_absent = false;
  // The source's name, with which those of its constraints may start.
  std::string table;

  std::string modes;
  std::string time_zone;
  // Empty unless existing rows may get it.
  std::string timestamp;
  // Empty unless it defines a TIMESTAMP.
  std::string explicit_timestamps;

  std::vector<Clause> clauses;
  // What follows them with no comma: a new table's options, and partitions.
  std::string tail;
};

[[nodiscard]] std::string Encode(const NativeForm& form);
[[nodiscard]] NativeForm DecodeNative(std::string_view encoded);

}  // namespace trailgate::mysql::ddl
