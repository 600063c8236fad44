// for (i) for (j)                              row 0:  . . . . . . x
//   a[i][j] = f(a[i][j - 1], a[i - 1][j]);     row 1:  . . . . x
//                                              row 2:  . . x
//
// Each element needs the one before it and the one above, so neither loop can
// supply the lanes as it is. But the rows can, if each stays a few iterations
// behind the row before. Every operation keeps its operands and its order.
#include "lift/Lift.h"
#include "strategy/Strategies.h"

using namespace llvm;

namespace lanewise {
namespace {

class LagFinder {
public:
  LagFinder(const Analyses &A, const NestFacts &Facts)
      : A(A), N(Facts.Loops), Memory(Facts.Memory), Inner(*N.Loops[1].Source) {}

  /// Whether some lag keeps \p C in order.
  bool admit(const Conflict &C);

  /// The most iterations by which a row reads ahead in an earlier one. Nothing,
  /// if no row meets another in the loop.
  std::optional<int64_t> Ahead;
  SmallVector<Condition> Assumed;

private:
  /// What comes before the loop runs row by row ahead of the lanes, and what
  /// comes after it runs row by row behind them.
  enum class Place : uint8_t { Before, Inside, After };

  Place placeOf(const Instruction *I) const {
    if (Inner.contains(I))
      return Place::Inside;
    return find(N.Blocks, I->getParent()) < find(N.Blocks, Inner.getHeader())
               ? Place::Before
               : Place::After;
  }
  bool admit(Place Earlier, Place Later, std::optional<int64_t> Distance);

  const Analyses &A;
  const Nest &N;
  const NestDependences &Memory;
  const Loop &Inner;
};

} // namespace

/// For an access in an earlier row, and one in a later row that is \p Distance
/// iterations of the inner loop further on.
bool LagFinder::admit(Place Earlier, Place Later,
                      std::optional<int64_t> Distance) {
  if (Earlier == Place::Before || Later == Place::After)
    return true;
  if (Earlier == Place::After || !Distance)
    return false;
  Ahead = std::max(Ahead.value_or(0), -*Distance);
  return true;
}

bool LagFinder::admit(const Conflict &C) {
  Place First = placeOf(C.First), Second = placeOf(C.Second);
  std::optional<Conflict> Meeting = C;
  if (C.Distances[0] == 0)
    return true;
  if (First == Place::Before && Second == Place::Inside) {
    // It is taken for the first iteration of a walk that keeps pace.
    NestAccess Start = Memory.accessOf(C.First),
               Walk = Memory.accessOf(C.Second);
    Start.Source = Walk.Source;
    Start.Form.value().Steps[1] = Walk.Form.value().Steps[1];
    Meeting = findConflict(A, N, Start, Walk, Assumed);
  }
  if (!Meeting)
    return true;
  std::optional<int64_t> Rows = Meeting->Distances[0],
                         Forth = Meeting->Distances[1],
                         Back = Forth ? std::optional(-*Forth) : std::nullopt;
  return (Rows.value_or(1) <= 0 || admit(First, Second, Forth)) &&
         (Rows.value_or(-1) >= 0 || admit(Second, First, Back));
}

/// If not, the inner loop can supply the lanes itself.
static bool hasRecurrence(const Plan &P) {
  const Loop &Inner = *P.loopAt(1).Source;
  return any_of(P.Inner[0].Carries,
                [&](const Carry &C) {
                  return P.coneOf(C.Next).contains(C.Phi);
                }) ||
         any_of(P.Nested->Memory.Conflicts, [&](const Conflict &C) {
           return C.Distances[0] == 0 && C.Distances[1] != 0 &&
                  Inner.contains(C.First) && Inner.contains(C.Second);
         });
}

/// A chain of additions and comparisons of integers takes scalar code no longer
/// than it would take to move the elements lane by lane.
static bool hasSlowOperation(const Plan &P) {
  return any_of(P.liveNodes(), [&](NodeId Id) {
    const Node &N = P[Id];
    return N.Kind == Op::Compute && P.Inner[0].holds(N) &&
           (N.Ty->isFloatingPointTy() || N.is(Instruction::Mul) ||
            N.What.isDivision());
  });
}

std::optional<Plan> skewRows(const Analyses &A, const Region &R,
                             const std::shared_ptr<const NestFacts> &Facts) {
  // With a trip to spare, no lane waits for its neighbour's store.
  constexpr int64_t Slack = 2, FarthestAhead = 6;
  const Nest &N = Facts->Loops;
  if (N.Loops.size() != 2 || N.Loops[1].Diverges ||
      any_of(Facts->Memory.Accesses, std::mem_fn(&NestAccess::isInRow)))
    return std::nullopt;
  LagFinder Lags(A, *Facts);
  if (!all_of(Facts->Memory.Conflicts,
              [&](auto &C) { return Lags.admit(C); }) ||
      !Lags.Ahead || *Lags.Ahead > FarthestAhead)
    return std::nullopt;
  std::optional<Plan> P =
      expectedToOptional(liftNest(A, R, Facts, {.Lanes = 0}));
  if (!P || P->diverges() || !P->Carries.empty() || !hasRecurrence(*P) ||
      !hasSlowOperation(*P))
    return std::nullopt;

  int64_t Lag = *Lags.Ahead + Slack;
  for (const Condition &Needed : Lags.Assumed)
    require(A, P->Conditions, Needed);
  for (Node &Some : P->Nodes)
    if (!Some.Steps.empty())
      Some.Form.Step = A.SE.getMinusSCEV(
          Some.Form.Step,
          A.SE.getMulExpr(Some.Steps[1],
                          A.SE.getTruncateOrNoop(A.constant(Lag),
                                                 Some.Steps[1]->getType())));
  P->Course = Wavefront{Lag};
  P->addWord("wavefront");
  return P;
}

} // namespace lanewise
