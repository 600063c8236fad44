#include "TestFunction.h"
#include "lift/Lift.h"
#include "plan/Verify.h"
#include <gtest/gtest.h>

using namespace llvm;
using namespace lanewise;

namespace {

constexpr StringLiteral KeepAndSum = R"(
    define i32 @f(ptr %in, ptr %out) {
    entry:
      br label %loop
    loop:
      %i = phi i64 [ 0, %entry ], [ %next, %latch ]
      %total = phi i32 [ 0, %entry ], [ %sum, %latch ]
      %from = getelementptr i32, ptr %in, i64 %i
      %x = load i32, ptr %from
      %positive = icmp sgt i32 %x, 0
      br i1 %positive, label %keep, label %latch
    keep:
      %to = getelementptr i64, ptr %out, i64 %i
      store i32 %x, ptr %to
      br label %latch
    latch:
      %sum = add i32 %total, %x
      %next = add i64 %i, 1
      %more = icmp ne i64 %next, 100
      br i1 %more, label %loop, label %done
    done:
      %result = phi i32 [ %sum, %latch ]
      ret i32 %result
    })";

struct LiftedPlan : testing::Test {
  static constexpr NodeId Total = 1, Element = 4, Zero = 5, IsPositive = 6,
                          Store = 9, Sum = 10;

  /// What the verifier says of the plan after \p Change.
  std::string after(function_ref<void(Plan &)> Change) const {
    Plan Changed = P;
    Change(Changed);
    return toString(verify(Changed));
  }

  TestFunction T{KeepAndSum, "znver3"};
  Region R = T.onlyLoop();
  Plan P = cantFail(lift(T.A, R));
};

TEST_F(LiftedPlan, Prints) {
  P.Words.push_back("widen");
  std::string Text;
  raw_string_ostream Out(Text);
  P.print(Out);
  EXPECT_EQ(Text, R"(plan widen: 100 iterations
  n1 = carried i32
  n4 = load i32 %in step 4
  n5 = input i32 0
  n6 = icmp sgt i1 n4 n5
  n9 = store i32 n4 %out step 8 if n6
  n10 = add i32 n1 n4
  carry serial n1 from n5 next n10
)");
}

TEST_F(LiftedPlan, IsValid) { EXPECT_EQ(toString(verify(P)), ""); }

TEST_F(LiftedPlan, FaultsOfShapeAreFound) {
  EXPECT_EQ(after([](Plan &Q) { Q[Sum].Operands[0] = 99; }),
            "n99: a node that is needed is missing");
  EXPECT_EQ(after([](Plan &Q) { Q[Sum].Operands[0] = Sum; }),
            "n10: it is among its own inputs");
  EXPECT_EQ(after([](Plan &Q) { Q[Sum].Operands[0] = Store; }),
            "n10: a store has no value");
  EXPECT_EQ(after([](Plan &Q) { Q[Sum].Uniform = true; }),
            "n10: it is uniform, and an input not");
  EXPECT_EQ(after([](Plan &Q) { Q[Element].Stage = 1; }),
            "n6: it comes before an input's stage");
  EXPECT_EQ(after([](Plan &Q) { Q.Carries[0].Phi = NoNode; }),
            "n1: no carry feeds it");
  EXPECT_EQ(after([](Plan &Q) { Q.Effects.push_back(Sum); }),
            "n10: it has no effect");
}

TEST_F(LiftedPlan, FaultsOfTypeAreFound) {
  EXPECT_EQ(after([](Plan &Q) { Q[Sum].Operands[1] = IsPositive; }),
            "n10: its two operands must have its type");
  EXPECT_EQ(after([](Plan &Q) { Q[Store].Mask = Zero; }),
            "n9: its mask is no flag");
  EXPECT_EQ(after([](Plan &Q) { Q.Stops.push_back(Total); }),
            "n1: a stop must be a flag");
}

TEST_F(LiftedPlan, AccessesThatCouldEscapeTheGuardsAreFound) {
  EXPECT_EQ(after([](Plan &Q) { Q[Element].access().Origins.clear(); }),
            "n4: the dependence test would not see it");
  EXPECT_EQ(after([](Plan &Q) { Q[Store].Eager = true; }),
            "n9: a store may not run past an exit");
}

} // namespace
