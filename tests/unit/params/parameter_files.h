#pragma once

#include <gmock/gmock.h>

#include <string>

#include "base/file.h"
#include "params/load.h"
#include "support/fails_with.h"
#include "support/scratch_folder.h"

namespace trailgate {

class ParameterFileTest : public testing::Test {
 protected:
  // A developer's own ORACLE_SID must not choose a test's database.
  ParameterFileTest() { unsetenv("ORACLE_SID"); }

  static GroupSettings Load(const std::string& text) {
    ReplaceFileDurably("g.prm", text);
    return LoadGroupSettings("g.prm", LoadGlobals());
  }

  // In both, `lines` starts at line 2 of a file that is otherwise complete.
  static GroupSettings LoadExtract(const std::string& lines) {
    return Load("EXTRACT e\n" + lines + "\nSOURCEDB sqlite:a\nEXTTRAIL aa\nTABLE last;");
  }
  static GroupSettings LoadReplicat(const std::string& lines) {
    return Load("REPLICAT r\n" + lines + "\nTARGETDB sqlite:a\nMAP last, TARGET last;");
  }

 private:
  ScratchFolder folder_;
};

}  // namespace trailgate
