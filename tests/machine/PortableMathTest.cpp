#include "target/PortableMath.h"
#include "gtest/gtest.h"

using namespace lanewise;

TEST(PortableMath, AgreesWithTheLibrary) {
  constexpr double Error = 1e-13;
  for (int Step = -100; Step < 400; ++Step) {
    double X = std::pow(1.1, Step);
    EXPECT_NEAR(portable::log2(X), std::log2(X), Error);
    EXPECT_NEAR(portable::exp2(std::log2(X)) / X, 1, Error);
    EXPECT_NEAR(portable::cbrt(X) / std::cbrt(X), 1, Error);
  }
}

TEST(PortableMath, IsExactWhereItCanBe) {
  for (int Power = -8; Power < 40; ++Power) {
    EXPECT_EQ(portable::log2(std::ldexp(1, Power)), Power);
    EXPECT_EQ(portable::exp2(Power), std::ldexp(1, Power));
  }
  EXPECT_EQ(portable::hypot(3, 4), 5);
  EXPECT_EQ(portable::cbrt(0), 0);
}
