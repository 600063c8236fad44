#include "emit/skeleton/Skeleton.h"
#include "analysis/MathCalls.h"
#include "compat/Branches.h"
#include "compat/Utilities.h"
#include "emit/Calls.h"
#include "emit/Divisions.h"
#include "emit/Halves.h"
#include "emit/Mirror.h"
#include "emit/Workarounds.h"
#include "emit/body/DeadLanes.h"
#include "emit/skeleton/Scaffold.h"
#include "legal/Granules.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;

namespace lanewise {

static bool fitsCarries(const Plan &P, const Shape &S) {
  constexpr unsigned MostCheckedLanes = 128;
  return all_of(P.Carries, [&](const Carry &C) {
    if (C.has<Carry::OverflowCheck>())
      return S.Lanes * S.Unroll <= MostCheckedLanes;
    if (C.Kind == Carry::Role::Linear)
      return !S.repeatsIterations() && S.Rest != Tail::Masked;
    if (!C.looksBack())
      return true;
    // An unrolled copy's stops come before the earlier copies have finished.
    bool IsEager = P[C.Phi].Eager ||
                   (P[C.Next].Eager && C.Kind != Carry::Role::Previous) ||
                   any_of(P.Nodes, [&](const Node &N) {
                     return N.Eager && N.cursor() == C.Phi;
                   });
    bool SeesOwnVector =
        C.feedsItself() && std::cmp_less(C.distance(), S.Lanes);
    return !S.repeatsIterations() && !SeesOwnVector &&
           (!IsEager || S.Unroll == 1) &&
           (S.Rest != Tail::Masked || C.Kind == Carry::Role::Previous);
  });
}

static bool fitsTuples(const Plan &P, const Shape &S) {
  return (S.Rest == Tail::Scalar || (S.Rest == Tail::Ladder && S.Lanes > 2)) &&
         !S.repeatsIterations() &&
         (S.Lanes == 1 ||
          (P.Where->TheLoop &&
           none_of(P.Carries, [](const Carry &C) { return C.looksBack(); })));
}

bool fitsShape(const Analyses &A, const Plan &P, const Shape &S,
               const Guards &G) {
  if (S.Lanes > LongestVector ||
      (P.hasTuples() ? !fitsTuples(P, S) : S.Lanes == 1))
    return false;

  if ((P.isTriangle() && S.Rest != Tail::Scalar) ||
      (P.wavefront() && S.Rest == Tail::Masked))
    return false;
  if (P.Nested && (S.RepeatLast || S.Prefetch || S.Rest == Tail::Branchless ||
                   (S.Rest == Tail::Overlap && !G.isRepeatable()) ||
                   (S.Rest == Tail::Masked && P.hasInnerLanes())))
    return false;
  if (P.Nested && S.ShortPath &&
      (!G.isRepeatable() || !P.Carries.empty() || P.isRagged() ||
       P.isTriangle() || S.Lanes <= NarrowestTile))
    return false;
  // A short row has no room to overlap, and a row past the last has no address.
  if ((S.Rest == Tail::Overlap && P.isRagged()) ||
      (S.Rest == Tail::Masked && any_of(P.liveNodes(), [&](NodeId Id) {
         return P[Id].Picker == P.LaneLevel;
       })))
    return false;
  // An update may run neither twice nor for a lane that does not exist.
  if ((S.repeatsIterations() || S.Rest == Tail::Masked ||
       S.Rest == Tail::Branchless) &&
      any_of(P.Effects, [&](NodeId Id) { return P[Id].isUpdate(); }))
    return false;
  if (any_of(P.Nodes, [&](const Node &N) { // A block fills its window.
        return N.route<MemoryUse::InWindow>() && S.Lanes < 4;
      }))
    return false;
  // A load that waits for other stops sees only those of its own copy.
  if (S.Unroll > 1 && any_of(P.Nodes, [](const Node &N) {
        return N.readsAhead() && !N.Operands.empty();
      }))
    return false;
  // Only a vector that does not stop shows that the next granule is touched.
  if (NodeId Id = granuleLoad(A, P);
      Id != NoNode &&
      (S.Unroll > 1 || P.Rolled > 1 || S.Lanes * P.bytesOf(Id) > GranuleBytes))
    return false;
  if (P.Strip) // Scalar code is the tail.
    return fitsCarries(P, S) && S.Rest == Tail::Scalar &&
           !S.repeatsIterations() && S.Lanes >= P.Rolled;
  if (!fitsCarries(P, S) ||
      (S.RepeatLast && (!G.isRepeatable() || !P.Carries.empty())) ||
      (S.Rest == Tail::Branchless && (!P.Carries.empty() || A.checksReads())))
    return false;
  return all_of(P.liveNodes(), [&](NodeId Id) {
    const Node &N = P[Id];
    // Lanes that hold garbage must not be able to trap.
    bool CallsUnsafely =
        N.What.isLibraryCall() && !N.What.Routine &&
        (N.Serial ||
         mathKindOf(*cast<CallInst>(N.Source)) == MathKind::Other) &&
        !isSafeToSpeculativelyExecute(cast<Instruction>(N.Source));
    bool IsPlain = !N.isAccess() ||
                   (P.isContiguous(Id) && N.Via == NoNode &&
                    N.Form.Start->getType()->getPointerAddressSpace() == 0);
    if (S.Rest == Tail::Masked)
      return N.Members == 1 && !CallsUnsafely &&
             (!N.isAccess() || N.isGrouped() || P.isContiguous(Id) ||
              (N.Via == NoNode && getLoadStoreAddressSpace(N.Source) == 0));
    if (S.Rest == Tail::Branchless)
      return IsPlain && N.Mask == NoNode && !N.What.isDivision() &&
             !CallsUnsafely && N.Kind != Op::Identity &&
             !mayRaiseInDeadLanes(P, N);
    return true;
  });
}

bool mayShareCounts(const Analyses &A, const Plan &P) {
  const Loop *L = P.Where->TheLoop;
  if (P.Nested)
    return true;
  return L && L->isInnermost() && P.SourceCount &&
         (!P.Strip || makeExpander(A.SE, "").isSafeToExpandAt(
                          P.SourceCount, P.Where->Preheader->getTerminator()));
}

std::unique_ptr<Arm> emitPlan(const Analyses &A, const Blueprint &What) {
  const Plan &P = What.P;
  auto Code = std::make_unique<Arm>(*P.Where);
  if (P.isTriangle())
    emitTriangles(A, What, *Code);
  else
    (P.Strip ? emitStrips : emitWhole)(A, What, *Code);
  Code->seal();
  if (runsBackward(P))
    sinkReversals(Code->function());
  checkDomains(Code->function());
  divideAsFloats(Code->function(), A.Machine);
  padPartialVectors(Code->function(), P.hasTuples());
  computeInHalves(Code->function(), A.Machine);
  workAroundFaults(Code->function(), A.Machine, ArmStage::Emitted);
  return Code;
}

std::unique_ptr<Arm> emitScalar(const Region &R) {
  auto Code = std::make_unique<Arm>(R);
  createJump(Code->scalarCode(), &Code->function().getEntryBlock());
  Code->seal();
  return Code;
}

} // namespace lanewise
