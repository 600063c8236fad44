#include "analysis/Subscripts.h"

using namespace llvm;

namespace lanewise {

/// The multiple of \p Step, which is not a constant, that \p Gap holds.
static int64_t multipleIn(const Analyses &A, const SCEV *Gap,
                          const SCEV *Step) {
  constexpr int64_t Farthest = 8;
  auto Without = [&](int64_t Times) {
    return A.SE.getMinusSCEV(Gap, A.SE.getMulExpr(Step, A.constant(Times)))
        ->getExpressionSize();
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

/// Step times some number in Range.
struct Term {
  const SCEV *Step;
  Interval Range;
  /// If set, that number is Sign times the distance in this loop.
  std::optional<unsigned> Level;
  int64_t Sign = 1;
};

/// Gap + the terms = Y's address - X's.
class Equation {
public:
  Equation(const Analyses &A, const Nest &N, const NestAccess &X,
           const NestAccess &Y);
  std::optional<Conflict> solve(SmallVectorImpl<Condition> &Assumed);

private:
  void add(Term New);
  Term takeLargest();
  Interval rest() const;
  void divideAmongOthers(const Term &Large);

  const Analyses &A;
  ScalarEvolution &SE;
  const NestAccess &X, &Y;
  const SCEV *Gap;
  SmallVector<Term> Terms;
  Conflict Result;
};

} // namespace

void Equation::add(Term New) {
  if (New.Step->isZero())
    return;
  const SCEV *Opposite = SE.getNegativeSCEV(New.Step);
  if (smallConstant(New.Step).value_or(0) < 0 ||
      any_of(Terms, [&](const Term &T) { return T.Step == Opposite; }))
    New = {
        Opposite,
        {SE.getNegativeSCEV(New.Range.High), SE.getNegativeSCEV(New.Range.Low)},
        New.Level,
        -New.Sign};
  auto *Same = find_if(Terms, [&](auto &T) { return T.Step == New.Step; });
  if (Same == Terms.end())
    Terms.push_back(New);
  else
    *Same = {New.Step,
             {SE.getAddExpr(Same->Range.Low, New.Range.Low),
              SE.getAddExpr(Same->Range.High, New.Range.High)}};
}

Equation::Equation(const Analyses &A, const Nest &N, const NestAccess &X,
                   const NestAccess &Y)
    : A(A), SE(A.SE), X(X), Y(Y),
      Gap(SE.getMinusSCEV(Y.Form->Base, X.Form->Base)),
      Result{X.Source, Y.Source} {
  for (auto [Level, L, OfX, OfY] :
       enumerate(N.Loops, X.Form->Steps, Y.Form->Steps)) {
    bool HoldsBoth =
        L.Source->contains(X.Source) && L.Source->contains(Y.Source);
    Result.Distances.push_back(HoldsBoth ? std::nullopt
                                         : std::optional<int64_t>(0));
    if (OfX->isZero() && OfY->isZero())
      continue;
    Interval Own{A.constant(0), L.Last};
    if (OfX->isZero() || OfY->isZero()) {
      add({SE.getMinusSCEV(OfY, OfX), Own});
      continue;
    }
    // OfY * y - OfX * x = OfY * (y - x) + (OfY - OfX) * x
    add({OfY, {SE.getNegativeSCEV(L.Last), L.Last}, Level});
    add({SE.getMinusSCEV(OfY, OfX), Own});
  }
  if (!X.Extra->isZero() || !Y.Extra->isZero())
    add({A.constant(1), {SE.getNegativeSCEV(X.Extra), Y.Extra}});
}

/// A step that is not a constant is taken to be larger than one that is, and a
/// product to be larger than its factors. A wrong guess only fails a guard.
Term Equation::takeLargest() {
  auto *Largest = max_element(Terms, [](const Term &S, const Term &T) {
    auto Size = [](const SCEV *Step) {
      std::optional<int64_t> Known = smallConstant(Step);
      return std::pair(!Known, Known.value_or(Step->getExpressionSize()));
    };
    return Size(S.Step) < Size(T.Step);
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
  add({A.constant(Step % Divisor), Large.Range, Large.Level, Large.Sign});
}

std::optional<Conflict> Equation::solve(SmallVectorImpl<Condition> &Assumed) {
  // Each division loosens the ranges, which must stay far from overflowing.
  unsigned Divisions = 2;
  while (!Terms.empty()) {
    Term Large = takeLargest();
    Interval Rest = rest();
    std::optional<int64_t> Step = smallConstant(Large.Step),
                           Known = smallConstant(Gap);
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
    bool FindsDistance = Large.Level || any_of(Terms, [](auto &T) {
                           return T.Level.has_value();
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
    if (Large.Level)
      Result.Distances[*Large.Level] = -Times * Large.Sign;
    Gap = Left;
  }
  int64_t Apart = smallConstant(Gap).value_or(0);
  if (Apart >= X.Bytes || Apart <= -Y.Bytes)
    return std::nullopt;
  return Result;
}

std::optional<Conflict> solveSubscripts(const Analyses &A, const Nest &N,
                                        const NestAccess &X,
                                        const NestAccess &Y,
                                        SmallVectorImpl<Condition> &Assumed) {
  return Equation(A, N, X, Y).solve(Assumed);
}

} // namespace lanewise
