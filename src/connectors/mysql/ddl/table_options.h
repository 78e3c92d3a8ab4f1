#pragma once

#include "connectors/mysql/ddl/table_edit.h"

namespace trailgate::mysql::ddl {

// Reads the options of a table, and keeps those that InnoDB may have on a copy.
class TableOptions {
 public:
  // Both must outlive it.
  TableOptions(Scene& scene, TableEdit& edit) : scene_(scene), in_(scene.in), edit_(edit) {}

  // Takes one, if it is there.
  bool Read();

  // After CONVERT TO.
  void ReadConversion();

  // Gives the edit those that depend on each other.
  void Finish();

 private:
  void ReadEngine();
  bool ReadPlain();
  bool ReadLeftOut();
  void Inherit(Collating& collating);

  Scene& scene_;
  Cursor& in_;
  TableEdit& edit_;
  Collating collating_;
  bool is_innodb_ = true;
  std::string layout_;
};

}  // namespace trailgate::mysql::ddl
