#include "cost/Trace.h"
#include "TestFunction.h"
#include "llvm/ADT/PostOrderIterator.h"
#include <gtest/gtest.h>

using namespace llvm;
using namespace lanewise;

namespace {

struct Traced {
  /// \p Body ends a loop whose counter %i starts at %start, and defines %next
  /// and %done. The first arguments have the \p Values; the others are unknown.
  Traced(StringRef Type, StringRef Body, ArrayRef<int64_t> Values)
      : Test(("define void @f(" + Type + " %start, " + Type + " %n, " + Type +
              " %other) { entry: br label %loop  loop: %i = phi " + Type +
              " [%start, %entry], [%next, %loop] " + Body +
              " br i1 %done, label %exit, label %loop  exit: ret void }")
                 .str(),
             "znver3") {
    Seeds Given;
    for (auto [Value, Parameter] : zip_first(Values, Test.F.args()))
      Given.emplace_back(&Parameter, Sample{Value});
    T = Trace::of({to_vector(ReversePostOrderTraversal(&Test.F)), Test.LI},
                  Given, std::nullopt);
  }

  uint64_t trips() const {
    return T.Trips.lookup((*Test.LI.begin())->getHeader());
  }

  TestFunction Test;
  Trace T;
};

} // namespace

TEST(TraceTest, CountsAPrologueThatIsTestedWithAnXor) {
  Traced Loop("i64",
              "%next = add i64 %i, 1  %x = xor i64 %n, %next"
              "  %done = icmp eq i64 %x, 7",
              {0, 4});
  EXPECT_TRUE(Loop.T.IsReliable);
  EXPECT_EQ(Loop.trips(), 3U);
}

TEST(TraceTest, FollowsANarrowCounterRound) {
  EXPECT_EQ(
      Traced("i8", "%next = add i8 %i, -1  %done = icmp eq i8 %next, 0", {-56})
          .trips(),
      200U);
  EXPECT_EQ(Traced("i8", "%next = add i8 %i, 1  %done = icmp eq i8 %next, %n",
                   {0, -56})
                .trips(),
            200U);
}

TEST(TraceTest, DoubtsACountThatWasMadeUp) {
  StringRef Body = "%next = add i64 %i, 1  %done = icmp sge i64 %next, %n";
  EXPECT_TRUE(Traced("i64", Body, {0, 1000}).T.IsReliable);
  // These came to 16464 trips, and to one.
  EXPECT_FALSE(Traced("i64", Body, {0}).T.IsReliable);
  EXPECT_FALSE(Traced("i64", Body, {}).T.IsReliable);
}

TEST(TraceTest, TrustsACountInWhichAGuessCancelsOut) {
  Traced Loop("i64",
              "%next = add i64 %i, 1  %end = add i64 %start, 16"
              "  %done = icmp eq i64 %next, %end",
              {});
  EXPECT_TRUE(Loop.T.IsReliable);
  EXPECT_EQ(Loop.trips(), 16U);
}
