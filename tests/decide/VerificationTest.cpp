#include "search/Verification.h"
#include "TestFunction.h"
#include "llvm/IR/DiagnosticInfo.h"
#include <gtest/gtest.h>

using namespace llvm;
using namespace lanewise;

namespace {

struct Verification : testing::Test {
  Verification() {
    Arm.Context.setDiagnosticHandlerCallBack(
        [](const DiagnosticInfo *Info, void *Seen) {
          static_cast<SmallVector<DiagnosticSeverity> *>(Seen)->push_back(
              Info->getSeverity());
        },
        &Diagnosed);
  }
  void breakArm() {
    Instruction &Sum = Arm.F.front().front();
    Sum.setOperand(0, &Sum);
  }
  bool verify(const Options &Opts) {
    raw_string_ostream Out(Printed);
    return verifyArm(Arm.F, Arm.F, "widen.v8", Opts, Out);
  }

  TestFunction Arm{
      "define i32 @f(i32 %x) {\n %y = add i32 %x, 1\n ret i32 %y\n}", "x86-64"};
  std::string Printed;
  SmallVector<DiagnosticSeverity> Diagnosed;
};

} // namespace

TEST_F(Verification, ValidCodePassesInSilence) {
  EXPECT_TRUE(verify({.Strict = true}));
  EXPECT_EQ(Printed, "");
  EXPECT_TRUE(Diagnosed.empty());
}

TEST_F(Verification, InvalidCodeIsDroppedAndTheBuildGoesOn) {
  breakArm();
  EXPECT_FALSE(verify({}));
  EXPECT_TRUE(StringRef(Printed).starts_with(
      "warning: Lanewise made invalid code for plan widen.v8 in f"));
  EXPECT_TRUE(StringRef(Printed).contains("file an issue"));
  EXPECT_TRUE(Diagnosed.empty());
}

TEST_F(Verification, InvalidCodeIsAnErrorUnderStrict) {
  breakArm();
  EXPECT_FALSE(verify({.Strict = true}));
  EXPECT_EQ(Diagnosed, SmallVector<DiagnosticSeverity>{DS_Error});
}
