#include "search/Options.h"
#include <gtest/gtest.h>

using namespace llvm;
using namespace lanewise;

static Options parse(StringRef Text) { return cantFail(Options::parse(Text)); }

TEST(Options, NothingIsAskedByDefault) {
  Options Opts = parse(" ,\n");
  EXPECT_FALSE(Opts.Force || Opts.RandomSeed || Opts.Explain);
  EXPECT_FALSE(Opts.DisableAll || Opts.CountBodies);
  EXPECT_TRUE(Opts.Disabled.empty());
}

TEST(Options, SplitsAtCommasAndWhiteSpaceInAnyCase) {
  Options Opts =
      parse("Disable=MASKED,disable=pack\texplain=JSON\r\ncount-bodies");
  EXPECT_EQ(Opts.Disabled, (SmallVector<std::string>{"masked", "pack"}));
  EXPECT_EQ(Opts.Explain, ReportFormat::Json);
  EXPECT_TRUE(Opts.CountBodies);
  EXPECT_FALSE(Opts.DisableAll);
  EXPECT_TRUE(parse("disable=all").DisableAll);
}

TEST(Options, TheLastForceWins) {
  Options Random = parse("force=widen force=random:18446744073709551615");
  EXPECT_FALSE(Random.Force);
  EXPECT_EQ(Random.RandomSeed, UINT64_MAX);
  Options Named = parse("force=random:1 force=v8");
  EXPECT_FALSE(Named.RandomSeed);
  EXPECT_EQ(Named.Force.value().Lanes, 8U);
}

TEST(Options, ErrorsSayWhatIsWrong) {
  for (auto [Text, Wanted] :
       std::initializer_list<std::pair<const char *, const char *>>{
           {"fast", "unknown option 'fast'"},
           {"explain=html", "unknown option 'explain=html'"},
           {"budget=much", "the budget 'much'"},
           {"bisect=012", "only the digits 0 and 1"},
           {"force=", "unknown plan name ''"},
           {"force=random:x", "the seed 'x'"},
           {"force=random:-1", "the seed '-1'"},
           {"disable=wide", "unknown plan name 'wide'"},
           {"disable=stock", "'stock' cannot be disabled"},
           {"pointer-intrinsic=pin", "NAME:ARGUMENT"},
           {"pointer-intrinsic=:1", "NAME:ARGUMENT"},
           {"pointer-intrinsic=pin:first", "NAME:ARGUMENT"}}) {
    std::string Message = toString(Options::parse(Text).takeError());
    EXPECT_TRUE(StringRef(Message).contains(Wanted)) << Text << ": " << Message;
  }
}
