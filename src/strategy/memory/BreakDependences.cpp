// Three ways round a dependence through memory.

#include "analysis/Aliasing.h"
#include "lift/Recurrences.h"
#include "plan/Streams.h"
#include "strategy/Strategies.h"
#include "strategy/carry/Cycles.h"

using namespace llvm;

namespace lanewise {

/// In how many iterations \p Later reaches the element that \p Now is at.
static std::optional<int64_t> iterationsApart(const Stream &S,
                                              const StreamAccess &Now,
                                              const StreamAccess &Later) {
  int64_t Step = smallConstant(S.Form.Step).value_or(0),
          Gap = Now.Offset - Later.Offset;
  if (Step == 0 || Gap % Step || Now.Bytes != Later.Bytes ||
      Now.Bytes > std::abs(Step))
    return std::nullopt;
  return Gap / Step;
}

std::optional<Plan> reorderStatements(const Analyses &A, Plan P) {
  // Further apart, two accesses are never in one vector.
  constexpr int64_t Farthest = 64;
  bool Reorders = false;
  for (const Stream &S : affineStreams(A, P))
    for (const StreamAccess &First : S.Accesses)
      for (const StreamAccess &Second : S.Accesses) {
        std::optional<int64_t> Apart = iterationsApart(S, First, Second);
        bool InOrder = P[First.Id].origins()[0].Position <
                       P[Second.Id].origins()[0].Position;
        if (!Apart || *Apart < (InOrder ? 0 : 1) || *Apart >= Farthest ||
            (P[First.Id].Kind == Op::Load && P[Second.Id].Kind == Op::Load))
          continue;
        P.WaitsFor.emplace_back(Second.Id, First.Id);
        Reorders |= !InOrder;
      }
  if (!Reorders || !P.Stops.empty())
    return std::nullopt;
  P.addWord("reorder");
  return P;
}

/// Whether all that \p Lower touches is known to lie below \p Upper.
static bool staysBelow(const Analyses &A, const Plan &P, NodeId Lower,
                       NodeId Upper) {
  ScalarEvolution &SE = A.SE;
  auto Extreme = [&](NodeId Id, bool Highest) {
    auto [Start, Step] = P[Id].Form;
    bool IsLast =
        Highest ? !SE.isKnownNonPositive(Step) : !SE.isKnownNonNegative(Step);
    return IsLast ? SE.getAddExpr(
                        Start, SE.getMulExpr(Step, SE.getMinusSCEV(
                                                       P.Count, A.constant(1))))
                  : Start;
  };
  return SE.isKnownPositive(
      SE.getMinusSCEV(Extreme(Upper, false), Extreme(Lower, true)));
}

std::optional<Plan> splitRange(const Analyses &A, Plan P) {
  // Short enough that most strips miss the place where two streams cross.
  constexpr unsigned Iterations = 256;
  SmallVector<NodeId> Loads = affineAccesses(P, Op::Load);
  for (const EarlyLoad &Early : P.EarlyLoads)
    Loads.push_back(Early.Load);
  for (NodeId Store : affineAccesses(P, Op::Store))
    for (NodeId Load : Loads)
      if (Affine From = P[Load].Form, To = P[Store].Form;
          From.Step != To.Step &&
          A.SE.getPointerBase(From.Start) == A.SE.getPointerBase(To.Start) &&
          mayOverlap(A, *P.Where->TheLoop, P[Load].origins()[0].Access,
                     P[Store].origins()[0].Access) &&
          !staysBelow(A, P, Load, Store) && !staysBelow(A, P, Store, Load)) {
        P.runInStrips(Iterations);
        P.Turns.GuardsEachStrip = true;
        P.Turns.Peels = true;
        P.addWord("split");
        return P;
      }
  return std::nullopt;
}

/// Replaces \p Load by what \p Store wrote \p Distance iterations before.
static void carryInRegisters(Plan &P, NodeId Load, NodeId Store,
                             int64_t Distance) {
  NodeId Phi =
      P.add({.Kind = Op::Carried, .Ty = P[Load].Ty, .Source = P[Load].Source});
  P.replace(Load, Phi);
  P.Carries.push_back({.Kind = Carry::Role::Periodic,
                       .Phi = Phi,
                       .Next = P[Store].Operands[0],
                       .Own = Carry::Lag{static_cast<int>(Distance), Load}});
  if (dependentsOf(P, Phi)[P.Carries.back().Next] &&
      !makeScan(P, P.Carries.size() - 1)) {
    if (Distance == 1)
      P.Carries.back().Kind = Carry::Role::Serial;
    else
      P.Carries.back().its<Carry::Lag>().FeedsItself = true;
  }
  P.addWord("lag");
}

std::optional<Plan> keepLagsInRegisters(const Analyses &A, Plan P) {
  size_t Before = P.Carries.size();
  // The registers start full, even if the loop is too short to read that much.
  int64_t Farthest = P.Strip ? 1 : 16;
  if (P.Turns.HasDataExits || P.Turns.Piece || A.checksReads() ||
      any_of(P.Carries, [](const Carry &C) { return C.looksBack(); }))
    return std::nullopt;
  for (const Stream &S : affineStreams(A, P))
    for (const StreamAccess &Store : S.Accesses)
      for (const StreamAccess &Load : S.Accesses) {
        const Node &Writes = P[Store.Id], &Reads = P[Load.Id];
        std::optional<int64_t> Apart = iterationsApart(S, Store, Load);
        if (!Apart || *Apart < 1 || *Apart > Farthest ||
            Writes.Kind != Op::Store || Reads.Kind != Op::Load ||
            Writes.Ty != Reads.Ty || Writes.Mask != NoNode ||
            Reads.Mask != NoNode || Reads.Via != NoNode)
          continue;
        // Stores to other streams are left to the guards.
        auto Interferes = [&](const StreamAccess &Other) {
          int64_t Step = std::abs(smallConstant(S.Form.Step).value());
          int64_t Into = mod(Other.Offset - Load.Offset, Step);
          return Other.Id != Store.Id && P[Other.Id].Kind == Op::Store &&
                 (Into < Load.Bytes || Into + Other.Bytes > Step);
        };
        if (none_of(S.Accesses, Interferes))
          carryInRegisters(P, Load.Id, Store.Id, *Apart);
      }
  if (P.Carries.size() == Before)
    return std::nullopt;
  return P;
}

} // namespace lanewise
