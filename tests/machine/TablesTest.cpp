#include "TestFunction.h"
#include <gtest/gtest.h>

using namespace lanewise;

static const Profile &profileOf(llvm::StringRef Cpu, llvm::StringRef Arch) {
  return *TestFunction("define void @f() { ret void }", Cpu, Arch).Machine.Cpu;
}

TEST(Tables, DescribeAnX86Core) {
  const Profile &Sandy = profileOf("sandybridge", "x86_64");
  EXPECT_EQ(Sandy.IssueWidth, 4);
  EXPECT_DOUBLE_EQ(Sandy.IntegerPipes, 3);
  EXPECT_EQ(Sandy.MultiplyPipes, 1);
  EXPECT_EQ(Sandy.MultiplyLatency, 5);
  EXPECT_EQ(Sandy.DatapathBits, 256);
  EXPECT_EQ(profileOf("btver2", "x86_64").DatapathBits, 128);
}

TEST(Tables, DescribeAnAArch64Core) {
  const Profile &N2 = profileOf("neoverse-n2", "aarch64");
  EXPECT_EQ(N2.IntegerPipes, 4);
  EXPECT_EQ(N2.VectorPipes, 2);
  EXPECT_EQ(N2.ShiftCycles, 1);
  EXPECT_EQ(N2.DotProductCycles, 0.5);
  EXPECT_EQ(N2.DatapathBits, 128);
  EXPECT_EQ(profileOf("a64fx", "aarch64").DatapathBits, 512);
}

TEST(Tables, GiveWayToProfilesThatHaveEveryFigure) {
  for (const char *Cpu :
       {"generic", "neoverse-n1", "neoverse-v1", "neoverse-v2", "apple-m1"}) {
    const Profile &Own = profileOf(Cpu, "aarch64");
    EXPECT_FALSE(Own.Name.starts_with("llvm:")) << Cpu;
    EXPECT_GT(Own.St4Cycles, 0) << Cpu;
  }
}
