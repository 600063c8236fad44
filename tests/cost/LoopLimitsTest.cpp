#include "cost/LoopLimits.h"
#include "TestFunction.h"
#include "llvm/Support/FormatVariadic.h"
#include <gtest/gtest.h>

using namespace llvm;
using namespace lanewise;

/// What the back end is expected to add to the outermost loop of \p Text.
static Uops addedTo(StringRef Text) {
  TestFunction T(Text, "znver3");
  const Loop &L = **T.LI.begin();
  UopTable Lowered;
  SmallVector<const Instruction *> Body;
  for (const BasicBlock &Block : T.F)
    if (T.LI.getLoopFor(&Block) == &L)
      for (const Instruction &I : Block) {
        Lowered[&I] = lower(I, T.Machine, T.TTI);
        Body.push_back(&I);
      }
  return LoopLimits::of(L, Body, Lowered, Trace(), T.Machine).Spills;
}

/// A loop in which each of \p Steps is done \p Times before the next begins.
static std::string loopOf(ArrayRef<const char *> Steps, unsigned Times) {
  std::string Text = "define void @f(ptr %p, i1 %done) { entry: br label %loop "
                     "loop: ";
  for (const char *Step : Steps)
    for (unsigned Number : seq(Times))
      Text += formatv(Step, Number).str() + "\n";
  return Text + "br i1 %done, label %exit, label %loop  exit: ret void }";
}

TEST(LoopLimitsTest, SpillsOnlyWhatTheSchedulerCannotMoveDown) {
  SmallVector<const char *> Steps{"%x{0} = load <8 x i8>, ptr %p",
                                  "%y{0} = zext <8 x i8> %x{0} to <8 x i32>",
                                  "store <8 x i32> %y{0}, ptr %p"};
  EXPECT_EQ(addedTo(loopOf(Steps, 24))[Limit::VectorStores], 0);
  Steps.push_back("store <8 x i32> %y{0}, ptr %p");
  EXPECT_GT(addedTo(loopOf(Steps, 24))[Limit::VectorStores], 0);
}

TEST(LoopLimitsTest, KeepsAWideSplatInOneRegister) {
  SmallVector<const char *> Steps{"store <32 x i32> splat (i32 1{0}), ptr %p"};
  EXPECT_EQ(addedTo(loopOf(Steps, 16))[Limit::VectorLoads], 0);
  EXPECT_EQ(addedTo(loopOf(Steps, 20))[Limit::VectorLoads], 4);
}

TEST(LoopLimitsTest, StoresEachAccumulatorThatHasNoRegister) {
  SmallVector<const char *> Steps{
      "%a{0} = phi <8 x i32> [zeroinitializer, %entry], [%b{0}, %loop]",
      "%b{0} = add <8 x i32> %a{0}, %a{0}"};
  EXPECT_EQ(addedTo(loopOf(Steps, 12))[Limit::VectorStores], 0);
  EXPECT_GE(addedTo(loopOf(Steps, 24))[Limit::VectorStores], 8);
}

TEST(LoopLimitsTest, ComputesWhereAnInnerLoopsRowStarts) {
  EXPECT_EQ(addedTo(R"(
    define void @f(ptr %p, i1 %done) {
    entry:
      br label %rows
    rows:
      %y = phi i64 [0, %entry], [%below, %end]
      %offset = shl i64 %y, 6
      %row = getelementptr i8, ptr %p, i64 %offset
      br label %columns
    columns:
      %x = phi i64 [0, %rows], [%right, %columns]
      %at = getelementptr i8, ptr %row, i64 %x
      store i8 0, ptr %at
      %right = add i64 %x, 1
      br i1 %done, label %end, label %columns
    end:
      %below = add i64 %y, 1
      br i1 %done, label %exit, label %rows
    exit:
      ret void
    })")[Limit::Integer],
            1);
}
