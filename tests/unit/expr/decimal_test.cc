#include "expr/decimal.h"

#include <gtest/gtest.h>

#include <random>
#include <string>

namespace trailgate {
namespace {

using Operation = void (Decimal::*)(const Decimal&);

std::string Apply(const std::string& a, Operation operation, const std::string& b) {
  Decimal left;
  Decimal right;
  EXPECT_TRUE(left.Parse(a) && right.Parse(b)) << a << ' ' << b;
  (left.*operation)(right);
  std::string text;
  left.Print(text);
  return text;
}

int Compare(const std::string& a, const std::string& b) {
  Decimal left;
  Decimal right;
  EXPECT_TRUE(left.Parse(a) && right.Parse(b)) << a << ' ' << b;
  return left.Compare(right);
}

std::string Scaled(std::int64_t coefficient, int scale) {
  return std::to_string(coefficient) + "e-" + std::to_string(scale);
}

class DecimalPropertyTest : public testing::Test {
 protected:
  std::int64_t Between(std::int64_t least, std::int64_t most) {
    return std::uniform_int_distribution(least, most)(random_);
  }

  // Never zero, and often longer than 64 bits.
  std::string AnyNumber() {
    std::string text = Between(0, 1) == 0 ? "-" : "";
    text += std::to_string(Between(1, 9));
    for (std::int64_t digits = Between(0, 40); digits > 0; --digits) {
      text += std::to_string(Between(0, 9));
    }
    return text + 'e' + std::to_string(Between(-45, 5));
  }

 private:
  std::mt19937_64 random_{20240229};
};

TEST_F(DecimalPropertyTest, AgreesWithMachineIntegers) {
  for (int i = 0; i < 2000; ++i) {
    const std::int64_t a = Between(-1'000'000, 1'000'000);
    const std::int64_t b = Between(1, 1'000'000);
    const std::string left = Scaled(a, 1);
    const std::string right = Scaled(b, 3);
    ASSERT_EQ(Compare(Apply(left, &Decimal::Add, right), Scaled((a * 100) + b, 3)), 0);
    ASSERT_EQ(Compare(Apply(left, &Decimal::Multiply, right), Scaled(a * b, 4)), 0);
    ASSERT_EQ(Compare(Apply(left, &Decimal::Remainder, right), Scaled(a * 100 % b, 3)), 0);
    ASSERT_EQ(Compare(left, right) < 0, a * 100 < b);
  }
}

TEST_F(DecimalPropertyTest, InverseOperationsRestoreLongNumbers) {
  for (int i = 0; i < 2000; ++i) {
    const std::string a = AnyNumber();
    const std::string b = AnyNumber();
    SCOPED_TRACE(testing::Message() << a << ' ' << b);
    ASSERT_EQ(Compare(Apply(Apply(a, &Decimal::Add, b), &Decimal::Subtract, b), a), 0);
    ASSERT_EQ(Compare(Apply(Apply(a, &Decimal::Multiply, b), &Decimal::Divide, b), a), 0);
    const std::string restored = Apply(Apply(a, &Decimal::Divide, b), &Decimal::Multiply, b);
    const std::string error = Apply(Apply(restored, &Decimal::Subtract, a), &Decimal::Divide, a);
    ASSERT_TRUE(Compare(error, "1e-19") < 0 && Compare(error, "-1e-19") > 0) << error;
  }
}

TEST(DecimalTest, KeepsThePlacesThatWereWritten) {
  EXPECT_EQ(Apply("39.00", &Decimal::Divide, "2"), "19.50");
  EXPECT_EQ(Apply("100", &Decimal::Divide, "0.5"), "200");
  EXPECT_EQ(Apply("0.10", &Decimal::Subtract, "0.15"), "-0.05");
  EXPECT_EQ(Apply("-0.0", &Decimal::Add, "0e-2"), "0.00");
  EXPECT_EQ(Apply("-1", &Decimal::Divide, "300"), "-0.0033333333333333333333");
}

TEST(DecimalTest, RefusesWhatIsNotANumberOrIsTooLarge) {
  for (const char* const text : {"", "-", ".", "1.2.3", "1e", "0x10", "1e999999999", "NaN"}) {
    EXPECT_FALSE(Decimal().Parse(text)) << text;
  }
}

}  // namespace
}  // namespace trailgate
