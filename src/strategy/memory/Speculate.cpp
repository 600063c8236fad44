// To find out whether a vector's iterations all stay in the loop, the exits'
// conditions are computed for every lane, also for those past an exit. This
// checks that doing so is harmless. Everything else waits for the answer.
#include "analysis/Aliasing.h"
#include "legal/Granules.h"
#include "plan/FloatFaults.h"
#include "plan/MaskLogic.h"
#include "plan/Ranges.h"
#include "plan/Streams.h"
#include "strategy/Strategies.h"
#include "llvm/Analysis/Loads.h"
#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace lanewise {

static bool isReadableThroughout(const Analyses &A, const Plan &P,
                                 LoadInst &Load) {
  // LLVM's proof goes as far as its own bound, which a data exit may have set.
  Loop *L = P.Where->TheLoop;
  return !A.checksReads() &&
         A.SE.getUnsignedRangeMax(P.Count).ule(
             A.SE.getSmallConstantMaxTripCount(L)) &&
         isDereferenceableAndAlignedInLoop(&Load, L, A.SE, A.DT, &A.AC);
}

/// Whether each iteration starts with an access less than a step from \p Id.
/// Then what \p Id reads in one iteration lies between two that are made.
static bool sharesRecordWithFirstRead(const Analyses &A, const Plan &P,
                                      NodeId Id) {
  Affine Form = P[Id].Form;
  return any_of(affineAccesses(P, Op::Load), [&](NodeId Other) {
    const Node &N = P[Other];
    std::optional<int64_t> Apart =
        constantDistance(A, N.Form.Start, Form.Start);
    return N.precedesStops() && N.Mask == NoNode && N.Form.Step == Form.Step &&
           A.DT.dominates(cast<Instruction>(N.Source)->getParent(),
                          P.Where->TheLoop->getLoopLatch()) &&
           Apart &&
           std::abs(*Apart) + std::max(P.bytesOf(Id), P.bytesOf(Other)) <=
               std::abs(smallConstant(Form.Step).value());
  });
}

/// In "a[i] && b[i]", the first lane that wants b[i] is sure to read it, and so
/// to touch its page, unless a stop comes before. Those that need b[i] cannot.
/// The load waits for the others, and is left out if there is one.
static bool waitForOtherStops(Plan &P, NodeId Id) {
  NodeId Others = NoNode;
  for (NodeId Stop : P.Stops) {
    auto Cone = P.coneOf(Stop);
    // If it waits for this load in turn, neither could go first.
    if (any_of(Cone, [&](NodeId Other) {
          const Node &N = P[Other];
          return Other != Id && N.readsAhead() &&
                 P.coneOf(N.Operands).contains(Id) &&
                 (N.Mask == NoNode || !P.coneOf(N.Mask).contains(Id));
        }))
      return false;
    if (!Cone.contains(Id))
      Others = Others == NoNode
                   ? Stop
                   : P.select(Others, P.constant(P[Stop].Ty, 1), Stop);
    else if (!isSubmask(P, Stop, P[Id].Mask) ||
             any_of(Cone, [&](NodeId Some) { return P.carryOf(Some); }))
      return false;
  }
  if (Others != NoNode)
    P[Id].Operands.push_back(Others);
  return true;
}

/// Whether the page rule has an access of scalar code's to go by.
static bool findTouchedPage(const Analyses &A, Plan &P, NodeId Id) {
  Node &N = P[Id];
  // What the iteration before a strip has touched may be gone, or far away.
  bool MayLookBack = !P.Turns.DetoursWrite && !P.Turns.Piece;
  if (A.DT.dominates(cast<Instruction>(N.Source)->getParent(),
                     P.Where->TheLoop->getLoopLatch()))
    return N.precedesStops() || MayLookBack;
  if (MayLookBack && sharesRecordWithFirstRead(A, P, Id)) {
    N.Mask = NoNode;
    N.access().Alignment = Align(1);
    N.access().PrecedesStops = false;
    P.Turns.Peels = true;
    return true;
  }
  return N.Mask != NoNode && P.isContiguous(Id) && waitForOtherStops(P, Id);
}

/// Whether aligned vectors of \p Id each start with a read of scalar code's.
/// Two arrays would seldom be aligned at once.
static bool staysInGranules(const Analyses &A, const Plan &P, NodeId Id) {
  const Node &N = P[Id];
  return N.precedesStops() && N.Mask == NoNode && P.isContiguous(Id) &&
         isAligned(Align(P.bytesOf(Id)), N.access().Alignment.value()) &&
         granuleLoad(A, P) == NoNode;
}

/// The same place in a table, but in the table in every lane.
static NodeId confineAddress(Plan &P, NodeId Address) {
  if (P[Address].Uniform)
    return Address;
  Node Step = P[Address];
  Step.Operands[0] = confineAddress(P, Step.Operands[0]);
  for (NodeId &Index : drop_begin(Step.Operands))
    Index = confineToRange(P, Index);
  return Step.Operands == P[Address].Operands ? Address : P.add(Step);
}

/// A wider stride leaves too few elements in a page.
constexpr int64_t WidestStep = 256;

/// Adds the conditions under which all rows of \p Load lie in a known object.
static bool staysInObject(const Analyses &A, Plan &P, LoadInst &Load) {
  const NestAccess &X = P.Nested->Memory.accessOf(&Load);
  const NestForm &Form = X.Form.value();
  const auto *Object = dyn_cast<SCEVUnknown>(A.SE.getPointerBase(Form.Base));
  bool MayBeNull = true, MayBeFreed = true;
  uint64_t Size = Object ? Object->getValue()->getPointerDereferenceableBytes(
                               Load.getDataLayout(), MayBeNull, MayBeFreed)
                         : 0;
  if (MayBeNull || MayBeFreed || A.checksReads() ||
      std::cmp_less(Size, X.Bytes))
    return false;
  SmallVector<Condition> Needed(P.Conditions.begin(), P.Conditions.end());
  std::optional<Interval> Reach = P.Nested->Loops.reachOf(Form, Needed);
  const SCEV *Offset = A.SE.removePointerBase(Form.Base),
             *Last = A.constant(static_cast<int64_t>(Size) - X.Bytes);
  if (!Reach || !all_of(std::array{Reach->Low, Reach->High}, [&](auto *End) {
        return require(A, Needed,
                       {CmpInst::ICMP_ULE, A.SE.getAddExpr(Offset, End), Last});
      }))
    return false;
  P.Conditions.assign(Needed.begin(), Needed.end());
  return true;
}

/// The first row of a tile runs. The others may read what it reads, and on to
/// the end of the page that it ends in.
static Error checkLoadInNest(const Analyses &A, Plan &P, NodeId Id) {
  Node &N = P[Id];
  auto *Load = cast<LoadInst>(N.Source);
  if (!N.Form.Start)
    return refuse(Reason::UnsafeBeforeExit, Load);
  bool FirstRowReadsAll =
      N.precedesStops() && N.Mask == NoNode && !P.diverges();
  if (P.Nested->Loops.isInvariant(Load) ||
      (FirstRowReadsAll && N.Form.Step->isZero()))
    return Error::success();
  if (staysInObject(A, P, *Load)) {
    N.access().Alignment = Align(1);
    return Error::success();
  }
  NestForm Row{N.Form.Start, {N.Steps.begin(), N.Steps.end()}};
  std::optional<Interval> Reach = P.Nested->Loops.reachOf(Row, P.Conditions);
  const SCEV *Stride = smallConstant(N.Form.Step).value_or(0) < 0
                           ? A.SE.getNegativeSCEV(N.Form.Step)
                           : N.Form.Step;
  auto IsAtMost = [&](const SCEV *S, int64_t Most) {
    return require(A, P.Conditions, {CmpInst::ICMP_ULE, S, A.constant(Most)});
  };
  if (!FirstRowReadsAll || !Reach || Load->getPointerAddressSpace() != 0 ||
      !IsAtMost(A.SE.getMinusSCEV(Stride, A.constant(1)), WidestStep - 1) ||
      !IsAtMost(A.SE.getMinusSCEV(Reach->High, Reach->Low), PageBytes / 2))
    return refuse(Reason::UnsafeBeforeExit, Load);
  if (A.checksReads() || A.Machine.suffers(Fault::MemoryTags))
    return refuse(Reason::CannotReadAhead, Load);
  N.access().ReadsAhead = true;
  return Error::success();
}

static Error checkLoad(const Analyses &A, Plan &P, NodeId Id) {
  Node &N = P[Id];
  auto *Load = cast<LoadInst>(N.Source);
  if (N.isIndexed() && isInReadableTable(A, P, Id)) {
    NodeId Confined = confineAddress(P, N.Operands.back());
    P[Id].Operands.back() = Confined;
    return Error::success();
  }
  if (P.Nested)
    return checkLoadInNest(A, P, Id);
  if (N.Form.Start && N.cursor() == NoNode && isReadableThroughout(A, P, *Load))
    return Error::success();
  std::optional<int64_t> Step = smallConstant(N.Form.Step);
  if (!Step || *Step == 0 || std::abs(*Step) > WidestStep || N.Via != NoNode ||
      Load->getPointerAddressSpace() != 0 || !findTouchedPage(A, P, Id))
    return refuse(Reason::UnsafeBeforeExit, Load);
  if (A.checksReads() ||
      (A.Machine.suffers(Fault::MemoryTags) && !staysInGranules(A, P, Id)))
    return refuse(Reason::CannotReadAhead, Load);
  P[Id].access().ReadsAhead = true;
  return Error::success();
}

/// Each strip makes the early loads again, when a store may have changed the
/// pointer that one of them goes through.
static Error checkEarlyLoads(const Analyses &A, const Plan &P) {
  const Loop &L = *P.Where->TheLoop;
  bool HasChain = any_of(P.EarlyLoads, [&](const EarlyLoad &Early) {
    return !A.SE.isLoopInvariant(P[Early.Load].Form.Start, &L);
  });
  for (const EarlyLoad &Early :
       HasChain ? ArrayRef(P.EarlyLoads) : ArrayRef<EarlyLoad>())
    for (NodeId Id : P.Effects)
      if (auto *Store = dyn_cast<StoreInst>(P[Id].Source);
          Store &&
          mayOverlap(A, L, Store, cast<Instruction>(P[Early.Load].Source)))
        return refuse(Reason::UnknownDependence, Store,
                      cast<Instruction>(P[Early.Load].Source));
  return Error::success();
}

/// All of a nest's inner loops run before its stops are known, also in rows
/// that scalar code never gets to, so each must soon end by itself. And the
/// guards would read where those rows start.
static bool mayRunAhead(const Analyses &A, Plan &P) {
  constexpr int64_t MostIterations = 4096;
  auto EndsSoon = [&](const InnerLoop &L) {
    const SCEV *Last = P.loopAt(L.Level).Last;
    return Last &&
           require(A, P.Conditions,
                   {CmpInst::ICMP_ULT, Last, A.constant(MostIterations)});
  };
  return all_of(P.Inner, EndsSoon) &&
         none_of(P.Nested->Memory.Accesses,
                 std::mem_fn(&NestAccess::isInRow)) &&
         all_of(P.Effects, [&](NodeId Id) {
           return P[Id].Stage == 2 * P.Inner.size() && P[Id].cursor() == NoNode;
         });
}

static SmallSetVector<NodeId, 16> nodesBeforeStops(const Plan &P) {
  SmallSetVector<NodeId, 16> Eager = P.coneOf(P.Stops);
  if (P.Nested)
    for (NodeId Id : P.liveNodes())
      if (P[Id].Stage < 2 * P.Inner.size())
        Eager.insert(Id);
  return Eager;
}

Error prepareStrips(const Analyses &A, Plan &P) {
  if (!P.Strip)
    return Error::success();
  if (any_of(P.Carries, [](const Carry &C) { return C.distance() > 1; }))
    return refuse(Reason::CarriedValue);
  if (P.Phis.empty() ||
      !(P.Nested ? mayRunAhead(A, P) : P.Where->TheLoop->isInnermost()))
    return refuse(Reason::ControlFlow);
  // Scalar code must be able to take over, and hand back, all that is carried.
  if (any_of(P.Phis, [&](Result Own) {
        return P[Own.Value].Kind == Op::Carried && !P.carryOf(Own.Value);
      }))
    return refuse(Reason::CarriedValue);
  if (any_of(P.EarlyLoads, [&](const EarlyLoad &Early) {
        return !Early.IsCarried && any_of(P.Carries, [&](const Carry &C) {
          return C.Initial != NoNode &&
                 P[C.Initial].Source == P[Early.Load].Source;
        });
      }))
    return refuse(Reason::StrictFloatExtremum);
  // Strips cannot be run again to settle a tie.
  if (any_of(P.Selections, [](const Selection &Some) { return !Some.When; }))
    return refuse(Reason::StrictFloatExtremum);
  for (NodeId Store : P.FinalStores)
    if (NodeId Id = P[Store].Operands[0];
        P.Nested || P.Turns.Piece ||
        !(P[Id].Uniform || P[Id].Kind == Op::Induction || P.carryInto(Id)))
      return refuse(Reason::UnsupportedOperation,
                    cast<Instruction>(P[Store].Source));
  // Scalar code runs the last iteration, and so makes every result.
  if (!std::exchange(P.Resumes, true))
    P.Count = A.SE.getMinusSCEV(P.Count, A.constant(1));
  P.Results.clear();

  for (NodeId Id : nodesBeforeStops(P)) {
    const Node &N = P[Id];
    auto *Source = dyn_cast_if_present<Instruction>(N.Source);
    if (!P.Turns.HasDataExits || N.Uniform)
      continue;
    if (N.Kind == Op::Load) {
      if (Error Failure = checkLoad(A, P, Id))
        return Failure;
    } else if (isPartial(P, N) || // A program may trap on its exceptions.
               ((N.What.isDivision() || N.What.isLibraryCall() ||
                 N.Kind == Op::Identity) &&
                !isSafeToSpeculativelyExecute(Source))) {
      return refuse(Reason::UnsafeBeforeExit, Source);
    }
  }
  for (NodeId Id : nodesBeforeStops(P))
    P[Id].Eager = !P[Id].Uniform;
  return checkEarlyLoads(A, P);
}

} // namespace lanewise
