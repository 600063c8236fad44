#include "TestFunction.h"
#include "plan/Lift.h"
#include <gtest/gtest.h>

using namespace llvm;
using namespace lanewise;

TEST(Plan, PrintsALiftedLoop) {
  TestFunction T(R"(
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
    })",
                 "znver3");
  Region R = T.onlyLoop();
  Plan P = cantFail(lift(T.A, R));
  P.Words.push_back("widen");
  std::string Text;
  raw_string_ostream Out(Text);
  P.print(Out);
  EXPECT_EQ(Text, R"(plan widen: 100 iterations
  n1 = carried i32 next n10
  n4 = load i32 %in step 4
  n5 = input i32 0
  n6 = icmp i1 n4 n5
  n9 = store i32 n4 %out step 8 if n6
  n10 = add i32 n1 n4
)");
}
