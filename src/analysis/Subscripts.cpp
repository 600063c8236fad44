#include "analysis/Subscripts.h"
#include "llvm/Analysis/ScalarEvolutionDivision.h"

using namespace llvm;

namespace lanewise {

/// The multiple of \p Step, which is not a constant, that \p Gap holds.
static int64_t multipleIn(const Analyses &A, const SCEV *Gap,
                          const SCEV *Step) {
  constexpr int64_t Farthest = 8;
  auto Without = [&](int64_t Times) {
    const SCEV *Left =
        A.SE.getMinusSCEV(Gap, A.SE.getMulExpr(Step, A.constant(Times)));
    return isa<SCEVConstant>(Left) ? 0 : Left->getExpressionSize();
  };
  int64_t Best = 0;
  for (int64_t Times = -Farthest; Times <= Farthest && !isa<SCEVConstant>(Gap);
       ++Times)
    Best = Without(Times) < Without(Best) ? Times : Best;
  return Best;
}

bool areWholeStepsApart(const Analyses &A, const NestForm &X,
                        const NestForm &Y) {
  if (X.Base->getType() != Y.Base->getType())
    return false;
  const SCEV *Gap = A.SE.getMinusSCEV(Y.Base, X.Base);
  if (isa<SCEVCouldNotCompute>(Gap))
    return false;
  for (const SCEV *Step : concat<const SCEV *const>(X.Steps, Y.Steps))
    if (!isa<SCEVConstant>(Step))
      Gap = A.SE.getMinusSCEV(
          Gap, A.SE.getMulExpr(Step, A.constant(multipleIn(A, Gap, Step))));
  return smallConstant(Gap).has_value();
}

namespace {

/// What a term's number says of a loop.
struct Meaning {
  enum class Of : uint8_t { Distance, IterationOfX, IterationOfY };
  unsigned Level;
  Of What = Of::Distance;
  /// The number is this times that.
  int64_t Sign = 1;
};

/// Step times some number in Range.
struct Term {
  const SCEV *Step;
  Interval Range;
  std::optional<Meaning> Tells;
};

/// Gap + the terms = Y's address - X's.
class Equation {
public:
  Equation(const Analyses &A, ArrayRef<LoopExtent> Loops, const Footprint &X,
           const Footprint &Y);
  std::optional<SmallVector<Lead, 4>>
  solve(SmallVectorImpl<Condition> &Assumed);

private:
  void add(Term New);
  void takeStepsFromGap();
  Term takeLargest();
  Interval rest() const;
  void divideAmongOthers(const Term &Large);
  void learn(Meaning About, int64_t Number);
  bool solveLast(const Term &Last, int64_t Step, int64_t Apart);

  const Analyses &A;
  ScalarEvolution &SE;
  const Footprint &X, &Y;
  const SCEV *Gap;
  SmallVector<Term> Terms;
  /// For a loop in which the iteration of only one access is known so far.
  SmallDenseMap<unsigned, int64_t, 2> PartsOfDistance;
  /// The numbers of steps that were taken from the gap.
  SmallVector<const SCEV *, 2> Multiples;
  SmallVector<Lead, 4> Result;
};

} // namespace

/// A step that is not a constant is taken to be larger than one that is, and a
/// product to be larger than its factors. A wrong guess only fails a guard.
static bool isLarger(const SCEV *First, const SCEV *Second) {
  auto Size = [](const SCEV *Step) {
    std::optional<int64_t> Known = smallConstant(Step);
    return std::pair(!Known,
                     std::abs(Known.value_or(Step->getExpressionSize())));
  };
  return Size(First) > Size(Second);
}

void Equation::add(Term New) {
  if (New.Step->isZero())
    return;
  const SCEV *Opposite = SE.getNegativeSCEV(New.Step);
  if (smallConstant(New.Step).value_or(0) < 0 ||
      any_of(Terms, [&](const Term &T) { return T.Step == Opposite; })) {
    New.Step = Opposite;
    New.Range = {SE.getNegativeSCEV(New.Range.High),
                 SE.getNegativeSCEV(New.Range.Low)};
    if (New.Tells)
      New.Tells->Sign *= -1;
  }
  auto *Same = find_if(Terms, [&](auto &T) { return T.Step == New.Step; });
  if (Same == Terms.end())
    Terms.push_back(New);
  else
    *Same = {New.Step,
             {SE.getAddExpr(Same->Range.Low, New.Range.Low),
              SE.getAddExpr(Same->Range.High, New.Range.High)}};
}

/// A walk that starts from a row's far end, or in the last row, has a gap of so
/// many steps. Their number is a term whose range is one value.
void Equation::takeStepsFromGap() {
  if (areWholeStepsApart(A, X.Form, Y.Form))
    return;
  SmallVector<const SCEV *> Parts(isa<SCEVAddExpr>(Gap) ? Gap->operands()
                                                        : Gap);
  for (const SCEV *Part :
       make_filter_range(Parts, std::not_fn(IsaPred<SCEVConstant>))) {
    // The largest step that divides it.
    const SCEV *Step = nullptr, *Times = nullptr;
    for (const SCEV *Some :
         concat<const SCEV *const>(X.Form.Steps, Y.Form.Steps)) {
      const SCEV *Quotient = nullptr, *Remainder = nullptr;
      if (Some->isZero() || (Step && !isLarger(Some, Step)))
        continue;
      SCEVDivision::divide(SE, Part, Some, &Quotient, &Remainder);
      if (Remainder->isZero() && SE.getMulExpr(Quotient, Some) == Part)
        Step = Some, Times = Quotient;
    }
    if (!Step)
      continue;
    Multiples.push_back(Times);
    add({Step, {Times, Times}});
    Gap = SE.getMinusSCEV(Gap, Part);
  }
}

/// Whether two steps differ by less than either is.
static bool areAlike(ScalarEvolution &SE, const SCEV *First,
                     const SCEV *Second) {
  auto Size = [](const SCEV *S) {
    return std::abs(smallConstant(S).value_or(INT64_MAX));
  };
  return Size(SE.getMinusSCEV(First, Second)) <
         std::min(Size(First), Size(Second));
}

Equation::Equation(const Analyses &A, ArrayRef<LoopExtent> Loops,
                   const Footprint &X, const Footprint &Y)
    : A(A), SE(A.SE), X(X), Y(Y),
      Gap(SE.getMinusSCEV(Y.Form.Base, X.Form.Base)) {
  for (auto [Level, L, OfX, OfY] :
       enumerate(Loops, X.Form.Steps, Y.Form.Steps)) {
    Result.push_back(L.HoldsBoth ? Lead() : Lead{0, 0});
    if (OfX->isZero() && OfY->isZero())
      continue;
    Interval Own{A.constant(0), L.Last};
    if (OfX->isZero() || OfY->isZero()) {
      add({SE.getMinusSCEV(OfY, OfX), Own});
      continue;
    }
    auto Number = static_cast<unsigned>(Level);
    if (!areAlike(SE, OfX, OfY)) { // A row and a column cross in one place.
      add({OfY, Own, {{Number, Meaning::Of::IterationOfY}}});
      add({OfX,
           {SE.getNegativeSCEV(L.Last), A.constant(0)},
           {{Number, Meaning::Of::IterationOfX, -1}}});
      continue;
    }
    // OfY * y - OfX * x = OfY * (y - x) + (OfY - OfX) * x
    add({OfY, {SE.getNegativeSCEV(L.Last), L.Last}, {{Number}}});
    add({SE.getMinusSCEV(OfY, OfX), Own});
  }
  takeStepsFromGap();
  if (!X.Extra->isZero() || !Y.Extra->isZero())
    add({A.constant(1), {SE.getNegativeSCEV(X.Extra), Y.Extra}});
}

Term Equation::takeLargest() {
  auto *Largest = max_element(Terms, [](const Term &S, const Term &T) {
    return isLarger(T.Step, S.Step);
  });
  Term Taken = *Largest;
  Terms.erase(Largest);
  return Taken;
}

/// What the remaining terms can add up to.
Interval Equation::rest() const {
  Interval Sum{A.constant(0), A.constant(0)};
  for (const Term &T : Terms) {
    const SCEV *First = SE.getMulExpr(T.Step, T.Range.Low),
               *Last = SE.getMulExpr(T.Step, T.Range.High);
    bool Rises = isa<SCEVConstant>(T.Step);
    Sum = {SE.getAddExpr(Sum.Low, Rises ? First : SE.getSMinExpr(First, Last)),
           SE.getAddExpr(Sum.High, Rises ? Last : SE.getSMaxExpr(First, Last))};
  }
  return Sum;
}

/// A step of Euclid's algorithm: the stride of a diagonal is a row and an
/// element.
void Equation::divideAmongOthers(const Term &Large) {
  Term Next = takeLargest();
  int64_t Step = smallConstant(Large.Step).value(),
          Divisor = smallConstant(Next.Step).value();
  const SCEV *Times = A.constant(Step / Divisor);
  add(Next);
  add({Next.Step,
       {SE.getMulExpr(Times, Large.Range.Low),
        SE.getMulExpr(Times, Large.Range.High)}});
  add({A.constant(Step % Divisor), Large.Range, Large.Tells});
}

void Equation::learn(Meaning About, int64_t Number) {
  if (About.What == Meaning::Of::Distance) {
    Result[About.Level] = {Number, Number};
    return;
  }
  int64_t Part = About.What == Meaning::Of::IterationOfY ? Number : -Number;
  if (auto [Other, IsFirst] = PartsOfDistance.try_emplace(About.Level, Part);
      !IsFirst)
    Result[About.Level] = {Part + Other->second, Part + Other->second};
}

/// Accesses that are wider than their step, or askew, meet at several leads.
/// Returns whether there is one.
bool Equation::solveLast(const Term &Last, int64_t Step, int64_t Apart) {
  int64_t Least = std::max(divideFloorSigned(-Y.Bytes - Apart, Step) + 1,
                           smallConstant(Last.Range.Low).value_or(INT64_MIN)),
          Most = std::min(divideCeilSigned(X.Bytes - Apart, Step) - 1,
                          smallConstant(Last.Range.High).value_or(INT64_MAX));
  if (Last.Tells && Least == Most)
    learn(*Last.Tells, Least * Last.Tells->Sign);
  else if (Last.Tells && Last.Tells->What == Meaning::Of::Distance)
    Result[Last.Tells->Level] =
        Last.Tells->Sign > 0 ? Lead{Least, Most} : Lead{-Most, -Least};
  return Least <= Most;
}

std::optional<SmallVector<Lead, 4>>
Equation::solve(SmallVectorImpl<Condition> &Assumed) {
  // Each division loosens the ranges, which must stay far from overflowing.
  unsigned Divisions = 2;
  if (!Multiples.empty() && !isa<SCEVConstant>(Gap))
    return Result;
  for (const SCEV *Times : Multiples)
    if (!require(A, Assumed,
                 {CmpInst::ICMP_ULE,
                  SE.getAddExpr(Times, A.constant(LongestLoop)),
                  A.constant(2 * LongestLoop)}))
      return Result;
  while (!Terms.empty()) {
    Term Large = takeLargest();
    std::optional<int64_t> Step = smallConstant(Large.Step),
                           Known = smallConstant(Gap);
    if (Step && Known && Terms.empty())
      return solveLast(Large, *Step, *Known) ? std::optional(Result)
                                             : std::nullopt;
    Interval Rest = rest();
    int64_t Times = Step ? 0 : multipleIn(A, Gap, Large.Step);
    if (Step && Known) {
      int64_t Middle =
          smallConstant(SE.getAddExpr(Rest.Low, Rest.High)).value_or(0);
      Times = divideFloorSigned(
          (2 * *Known) + Middle + Y.Bytes - X.Bytes + *Step, 2 * *Step);
    }
    const SCEV *Left =
        SE.getMinusSCEV(Gap, SE.getMulExpr(Large.Step, A.constant(Times)));

    // With any other multiple of the step, Y is wholly above X or below it.
    const SCEV *Size = SE.getAbsExpr(Large.Step, /*IsNSW=*/false);
    const SCEV *Above =
        SE.getMinusSCEV(A.constant(X.Bytes), SE.getAddExpr(Left, Rest.Low));
    const SCEV *Below = SE.getAddExpr(Left, Rest.High, A.constant(Y.Bytes));
    // With no distance left to find, only a proof that needs no guard is of
    // use.
    SmallVector<Condition, 1> Unwanted;
    bool FindsDistance = Large.Tells || any_of(Terms, [](auto &T) {
                           return T.Tells.has_value();
                         });
    if (!require(A, FindsDistance ? Assumed : Unwanted,
                 {CmpInst::ICMP_SGE, Size, SE.getSMaxExpr(Above, Below)}) ||
        !Unwanted.empty()) {
      if (!Step || Terms.empty() || !Unwanted.empty() || Divisions-- == 0)
        return Result;
      divideAmongOthers(Large);
      continue;
    }
    if (smallConstant(Large.Range.Low).value_or(-Times) > -Times ||
        smallConstant(Large.Range.High).value_or(-Times) < -Times)
      return std::nullopt;
    if (Large.Tells)
      learn(*Large.Tells, -Times * Large.Tells->Sign);
    Gap = Left;
  }
  int64_t Apart = smallConstant(Gap).value_or(0);
  if (Apart >= X.Bytes || Apart <= -Y.Bytes)
    return std::nullopt;
  return Result;
}

bool areSizesApart(const Analyses &A, const Nest &N, const NestForm &X,
                   const NestForm &Y) {
  if (X.Base->getType() != Y.Base->getType())
    return false;
  const SCEV *Gap = A.SE.getMinusSCEV(Y.Base, X.Base);
  auto IsForeign = [&](const SCEV *Part) {
    auto Holds = [&](const SCEV *S) {
      return S && SCEVExprContains(
                      S, [&](const SCEV *Some) { return Some == Part; });
    };
    return isa<SCEVUnknown, SCEVAddRecExpr>(Part) && none_of(X.Steps, Holds) &&
           none_of(N.Loops, [&](const NestLoop &L) { return Holds(L.Last); });
  };
  return !isa<SCEVCouldNotCompute>(Gap) && !SCEVExprContains(Gap, IsForeign);
}

std::optional<SmallVector<Lead, 4>>
solveSubscripts(const Analyses &A, ArrayRef<LoopExtent> Loops,
                const Footprint &X, const Footprint &Y,
                SmallVectorImpl<Condition> &Assumed) {
  return Equation(A, Loops, X, Y).solve(Assumed);
}

} // namespace lanewise
