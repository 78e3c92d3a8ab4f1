#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include "base/error.h"
#include "expr/evaluate_text.h"
#include "expr/function_table.h"
#include "support/fails_with.h"

namespace trailgate {
namespace {

std::string ReadPage() {
  std::ostringstream page;
  page << std::ifstream(TRAILGATE_DOCS "/functions.md").rdbuf();
  return absl::StrReplaceAll(page.str(), {{"·", " "}});
}

// The expression, the columns and the result of each row under an Example heading.
std::vector<std::vector<std::string>> ReadExamples() {
  std::vector<std::vector<std::string>> examples;
  std::istringstream page(ReadPage());
  bool in_table = false;
  for (std::string line; std::getline(page, line);) {
    in_table = line.starts_with("| Example |") || (in_table && line.starts_with('|'));
    if (in_table && line.starts_with("| `")) {
      const std::vector<std::string> pieces = absl::StrSplit(line, '`');
      std::vector<std::string>& cells = examples.emplace_back();
      for (std::size_t i = 1; i < pieces.size(); i += 2) {
        cells.push_back(pieces[i]);
      }
    }
  }
  return examples;
}

TEST(ManualTest, EveryExampleGivesItsResult) {
  const std::vector<std::vector<std::string>> examples = ReadExamples();
  ASSERT_GE(examples.size(), Functions().size());
  for (const std::vector<std::string>& cells : examples) {
    SCOPED_TRACE(cells.front());
    const std::vector<std::string> columns(cells.begin() + 1, cells.end() - 1);
    try {
      EXPECT_EQ(EvaluateText(cells.front(), columns), cells.back());
    } catch (const Error& error) {
      EXPECT_EQ(cells.back(), "INVALID") << error.what();
      EXPECT_EQ(error.Code(), ErrorCode::kRowRefused);
    }
  }
}

TEST(ManualTest, DescribesEveryFunction) {
  const std::string page = ReadPage();
  for (const Function& function : Functions()) {
    const std::string row =
        fmt::format("| `@{}({})` | {} |", function.name, function.arguments, function.summary);
    EXPECT_NE(page.find(row), std::string::npos) << row;
  }
}

TEST(EvaluateTextTest, TellsNumbersFromText) {
  const std::vector<std::string> columns = {"a=10", "b=9", "c='10'", "d=007", "password='NULL'"};
  EXPECT_EQ(EvaluateText("a > b", columns), "1");
  EXPECT_EQ(EvaluateText("c > '9'", columns), "0");
  EXPECT_EQ(EvaluateText("d = '7'", columns), "0");
  EXPECT_EQ(EvaluateText("password = @NULL", columns), "0");
}

TEST(EvaluateTextTest, RefusesWhatIsNotAnAssignment) {
  const std::vector<std::string> columns = {"qty"};
  EXPECT_THAT([&] { return EvaluateText("1", columns); },
              FailsWith(ErrorCode::kInvalidInput, "COLUMN=VALUE"));
}

}  // namespace
}  // namespace trailgate
