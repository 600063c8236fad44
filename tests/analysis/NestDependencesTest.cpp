// The dependence test for nests, against enumerating every pair of iterations.
#include "analysis/NestDependences.h"
#include "TestFunction.h"
#include "llvm/Support/FormatVariadic.h"
#include "gtest/gtest.h"
#include <random>

using namespace llvm;
using namespace lanewise;

namespace {

/// The arguments %ld, %gap, %n0, %n1 and %n2.
using Arguments = std::array<int64_t, 5>;
using Point = SmallVector<int64_t, 3>;

/// Constant + Rows * %ld + Gaps * %gap, in bytes.
struct Amount {
  int64_t Constant = 0, Rows = 0, Gaps = 0;

  int64_t at(const Arguments &Given) const {
    return Constant + (Rows * Given[0]) + (Gaps * Given[1]);
  }
};

struct Access {
  Amount Offset;
  SmallVector<Amount, 3> Steps;
  int64_t Bytes = 4;

  int64_t at(const Arguments &Given, const Point &Iteration) const {
    int64_t Address = Offset.at(Given);
    for (auto [Step, Number] : zip(Steps, Iteration))
      Address += Step.at(Given) * Number;
    return Address;
  }
};

/// A perfect nest that makes a load and then a store.
struct Shape {
  /// 0 for a count that is an argument.
  Point Counts;
  Access Load, Store;

  int64_t countOf(size_t Level, const Arguments &Given) const {
    return Counts[Level] ? Counts[Level] : Given[2 + Level];
  }
  std::string text() const;
  SmallVector<Point, 0> iterations(const Arguments &Given) const;
};

std::string addressText(const Access &X, StringRef Name) {
  std::string Text;
  auto Define = [&](const Twine &Result, Amount A) {
    Text +=
        formatv("%{0}.r = mul i64 %ld, {1}\n%{0}.g = mul i64 %gap, {2}\n"
                "%{0}.s = add i64 %{0}.r, %{0}.g\n%{0} = add i64 %{0}.s, {3}\n",
                Result.str(), A.Rows, A.Gaps, A.Constant);
  };
  Define(Name + "0", X.Offset);
  for (auto [Level, Step] : enumerate(X.Steps)) {
    Define(Name + ".step" + Twine(Level), Step);
    Text += formatv("%{0}.term{1} = mul i64 %{0}.step{1}, %i{1}\n"
                    "%{0}{2} = add i64 %{0}{1}, %{0}.term{1}\n",
                    Name, Level, Level + 1);
  }
  return Text + formatv("%{0} = getelementptr i8, ptr %p, i64 %{0}{1}\n", Name,
                        X.Steps.size())
                    .str();
}

std::string Shape::text() const {
  std::string Text = "define void @f(i64 %ld, i64 %gap, i64 %n0, i64 %n1, "
                     "i64 %n2, ptr %p) {\nentry:\nbr label %head0\n";
  for (size_t Level : seq(Counts.size()))
    Text +=
        formatv("head{0}:\n%i{0} = phi i64 [0, %{1}], [%next{0}, %latch{0}]\n"
                "br label %head{2}\n",
                Level, Level ? "head" + utostr(Level - 1) : "entry", Level + 1);
  Text += formatv("head{0}:\n{1}{2}load i{3}, ptr %x\nstore i{4} 0, ptr %y\n",
                  Counts.size(), addressText(Load, "x"),
                  addressText(Store, "y"), 8 * Load.Bytes, 8 * Store.Bytes);
  for (size_t Level : reverse(seq(Counts.size())))
    Text += formatv(
        "br label %latch{0}\nlatch{0}:\n%next{0} = add i64 %i{0}, 1\n"
        "%done{0} = icmp eq i64 %next{0}, {1}\n"
        "br i1 %done{0}, label %exit{0}, label %head{0}\nexit{0}:\n",
        Level, Counts[Level] ? itostr(Counts[Level]) : "%n" + utostr(Level));
  return Text + "ret void\n}\n";
}

SmallVector<Point, 0> Shape::iterations(const Arguments &Given) const {
  SmallVector<Point, 0> All{Point()};
  for (size_t Level : seq(Counts.size()))
    for (const Point &Outer : std::exchange(All, {}))
      for (int64_t Number : seq(countOf(Level, Given)))
        All.emplace_back(Outer).push_back(Number);
  return All;
}

class NestDependencesTest : public testing::Test {
protected:
  template <typename T> T pick(std::initializer_list<T> Choices) {
    return Choices.begin()[Random() % Choices.size()];
  }
  Shape randomShape();
  void check(const Shape &S, const Arguments &Given,
             const NestDependences &Found);
  void checkOrder(const Conflict &C, const Point &First, const Point &Second);

  // NOLINTNEXTLINE(bugprone-random-generator-seed): every run is the same.
  std::mt19937_64 Random{1};
  /// So that the test cannot pass by proving nothing.
  unsigned Meetings = 0, KnownDistances = 0, Independent = 0, Reorderings = 0;
};

Shape NestDependencesTest::randomShape() {
  auto Step = [&] {
    return pick<Amount>({{0},
                         {4},
                         {4},
                         {-4},
                         {8},
                         {20},
                         {24},
                         {-24},
                         {28},
                         {120},
                         {0, 1},
                         {0, 1},
                         {0, -1},
                         {0, 2},
                         {4, 1}});
  };
  auto Offset = [&] {
    return Amount{pick<int64_t>({0, 0, 0, 2, 4, -4, 8, 20, -24, 28}),
                  pick<int64_t>({0, 0, 0, 1, -1, 2}),
                  pick<int64_t>({0, 0, 0, 0, 0, 1})};
  };
  Shape S{.Load = {Offset()}, .Store = {Offset()}};
  S.Load.Bytes = pick<int64_t>({4, 4, 4, 2, 8});
  for (int Depth = pick({2, 2, 3}); Depth > 0; --Depth) {
    S.Counts.push_back(pick<int64_t>({0, 0, 2, 3, 5}));
    S.Store.Steps.push_back(Step());
    S.Load.Steps.push_back(Random() % 6 ? S.Store.Steps.back() : Step());
  }
  return S;
}

/// \p First comes before \p Second in the source, and they meet.
void NestDependencesTest::checkOrder(const Conflict &C, const Point &First,
                                     const Point &Second) {
  SmallVector<Place> Order;
  for (unsigned Level : seq<unsigned>(First.size()))
    Order.push_back({Level, pick<int64_t>({1, 1, 2, 4})});
  llvm::shuffle(Order.begin(), Order.end(), Random);
  if (First == Second || !keepsOrder(C, Order))
    return;
  ++Reorderings;
  auto TimeOf = [&](const Point &Iteration) {
    return map_to_vector(
        Order, [&](Place P) { return Iteration[P.Level] / P.Window; });
  };
  EXPECT_LT(TimeOf(First), TimeOf(Second));
}

void NestDependencesTest::check(const Shape &S, const Arguments &Given,
                                const NestDependences &Found) {
  SmallVector<Point, 0> Iterations = S.iterations(Given);
  for (const Access *X : {&S.Load, &S.Store}) {
    const auto *C = find_if(Found.Conflicts, [&](const Conflict &Some) {
      return isa<LoadInst>(Some.First) == (X == &S.Load);
    });
    Independent += C == Found.Conflicts.end();
    for (const Point &First : Iterations)
      for (const Point &Second : Iterations) {
        int64_t Gap = S.Store.at(Given, Second) - X->at(Given, First);
        if (Gap >= X->Bytes || Gap <= -S.Store.Bytes)
          continue;
        ++Meetings;
        ASSERT_NE(C, Found.Conflicts.end());
        for (auto [Distance, From, To] : zip(C->Distances, First, Second)) {
          KnownDistances += Distance.has_value();
          ASSERT_EQ(Distance.value_or(To - From), To - From);
        }
        checkOrder(*C, std::min(First, Second), std::max(First, Second));
      }
  }
}

bool guardsPass(TestFunction &T, const NestDependences &Found,
                const Arguments &Given) {
  ValueToSCEVMapTy Values;
  for (auto [Number, Parameter] : zip_first(Given, T.F.args()))
    Values[&Parameter] = T.A.constant(Number);
  auto ValueOf = [&](const SCEV *S) {
    if (S->getType()->isPointerTy())
      S = T.SE.removePointerBase(S);
    return cast<SCEVConstant>(SCEVParameterRewriter::rewrite(S, T.SE, Values))
        ->getAPInt();
  };
  return all_of(Found.Conditions,
                [&](const Condition &C) {
                  return ICmpInst::compare(ValueOf(C.Left), ValueOf(C.Right),
                                           C.Holds);
                }) &&
         none_of(Found.Ranges, [&](const RangeGuard &G) {
           return ValueOf(G.First.Low).slt(ValueOf(G.Second.High)) &&
                  ValueOf(G.Second.Low).slt(ValueOf(G.First.High));
         });
}

TEST_F(NestDependencesTest, CoversEveryMeetingWhereItsGuardsPass) {
  unsigned Failed = 0;
  for (int Round = 0; Round < 1500 && !HasFailure(); ++Round) {
    Shape S = randomShape();
    TestFunction T(S.text(), "znver3");
    Nest N = cantFail(Nest::of(T.A, **T.LI.begin()));
    NestDependences Found = cantFail(NestDependences::of(T.A, N));
    for (int Trial = 0; Trial < 8; ++Trial) {
      Arguments Given{
          pick<int64_t>({0, 4, 8, 12, 16, 20, 22, 24, 140, 600, -16, -600}),
          pick<int64_t>({0, 4, -12, 100, 5000, -5000}),
          pick<int64_t>({1, 2, 5}), pick<int64_t>({1, 3, 4}),
          pick<int64_t>({1, 2, 4})};
      SCOPED_TRACE(
          S.text() +
          formatv("{0}", make_range(Given.begin(), Given.end())).str());
      if (guardsPass(T, Found, Given))
        check(S, Given, Found);
      else
        ++Failed;
    }
  }
  for (unsigned Seen :
       {Meetings, KnownDistances, Independent, Reorderings, Failed})
    EXPECT_GT(Seen, 1000U);
}

TEST_F(NestDependencesTest, FindsWhereARowCrossesAColumn) {
  // a[1][j] = a[j][1] meets only at j = 1, in the same iteration.
  Shape S{{0, 2}, {{4}, {{100}, {0}}}, {{100}, {{4}, {0}}}};
  TestFunction T(S.text(), "znver3");
  Nest N = cantFail(Nest::of(T.A, **T.LI.begin()));
  NestDependences Found = cantFail(NestDependences::of(T.A, N));
  EXPECT_EQ(Found.Conflicts.front().Distances[0], 0);
  EXPECT_TRUE(guardsPass(T, Found, {0, 0, 25}));
  EXPECT_FALSE(guardsPass(T, Found, {0, 0, 27}));
}

TEST_F(NestDependencesTest, RecoversSubscriptsAndGuardsTheRowLength) {
  // a[i][j] = a[i - 1][j + 1], with rows %ld bytes apart.
  Shape S{{0, 0}, {{4, -1}, {{0, 1}, {4}}}, {{}, {{0, 1}, {4}}}};
  TestFunction T(S.text(), "znver3");
  Nest N = cantFail(Nest::of(T.A, **T.LI.begin()));
  NestDependences Found = cantFail(NestDependences::of(T.A, N));
  const Conflict &Flow = Found.Conflicts.front();
  EXPECT_EQ(Flow.Distances[0], -1);
  EXPECT_EQ(Flow.Distances[1], 1);
  EXPECT_TRUE(keepsOrder(Flow, {{0}, {1, 8}}));
  EXPECT_FALSE(keepsOrder(Flow, {{1}, {0}}));
  EXPECT_FALSE(keepsOrder(Flow, {{0, 2}, {1}}));

  EXPECT_TRUE(guardsPass(T, Found, {44, 0, 7, 10}));
  EXPECT_TRUE(guardsPass(T, Found, {-44, 0, 7, 10}));
  EXPECT_FALSE(guardsPass(T, Found, {40, 0, 7, 10}));
  // Its product with the count would wrap to something harmless.
  EXPECT_FALSE(guardsPass(T, Found, {int64_t{1} << 62, 0, 5, 10}));
}

} // namespace
