#pragma once

#include <gmock/gmock.h>

#include <string>
#include <utility>
#include <vector>

#include "base/file.h"
#include "params/load.h"
#include "support/fails_with.h"
#include "support/scratch_folder.h"

namespace trailgate {

inline auto Invalid(const std::string& text) {
  return FailsWith(ErrorCode::kInvalidInput, text);
}

// Lines of a file, and part of the error that they must give.
using Mistakes = std::vector<std::pair<std::string, std::string>>;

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

  static void ExpectRefused(GroupSettings (*load)(const std::string&), const Mistakes& mistakes) {
    for (const auto& mistake : mistakes) {
      EXPECT_THAT([&] { load(mistake.first); }, Invalid(mistake.second)) << mistake.first;
    }
  }

 private:
  ScratchFolder folder_;
};

}  // namespace trailgate
