#include "plan/PlanName.h"
#include "plan/Shape.h"
#include <gtest/gtest.h>

using namespace llvm;
using namespace lanewise;

static PlanPattern parse(StringRef Text) {
  return cantFail(PlanPattern::parse(Text));
}

TEST(PlanName, ListsStrategiesThenShape) {
  EXPECT_EQ(planName({"reroll", "narrow"}, {8, 4, Tail::Overlap}),
            "reroll.narrow.v8.x4.overlap");
  EXPECT_EQ(planName({"fill"}, {32, 1, Tail::Scalar, true, true, true}),
            "fill.v32.x1.scalartail.short.last.prefetch");
}

TEST(PlanPattern, ANameSelectsItsOwnTailOnly) {
  for (Tail Named : AllTails) {
    PlanPattern Pattern = parse(planName({"widen"}, {16, 2, Named}));
    EXPECT_EQ(Pattern.Lanes, 16U);
    EXPECT_EQ(Pattern.Unroll, 2U);
    for (Tail Other : AllTails)
      EXPECT_EQ(Pattern.matches(planName({"widen"}, {16, 2, Other})),
                Named == Other);
  }
}

TEST(PlanPattern, MatchesWholeWordsInAnyOrderAndCase) {
  EXPECT_TRUE(parse("Masked.REROLL").matches("reroll.v8.x1.masked"));
  EXPECT_FALSE(parse("masked.reroll").matches("widen.v8.x1.masked"));
  EXPECT_FALSE(parse("scalar").matches("widen.v8.x1.scalartail"));
}

TEST(PlanPattern, RejectsUnknownWordsAndImpossibleNumbers) {
  for (const char *Text : {"", "wide", "widen..v8", "v", "v0", "v6", "v128",
                           "v-8", "x0", "x3", "x32", "v4294967304"})
    EXPECT_TRUE(errorToBool(PlanPattern::parse(Text).takeError())) << Text;
  EXPECT_EQ(parse("v64.x16").Lanes, 64U);
  EXPECT_EQ(parse("v2.x1").Unroll, 1U);
  EXPECT_EQ(parse("tuple.v1").Lanes, 1U);
}
