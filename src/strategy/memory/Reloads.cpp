// LLVM loads each element of a sliding window once, and hands it on to the next
// iteration. In vectors that is a shuffle, where another load would do. And it
// loads a filter's taps again after each store that might have changed them,
// which a nest's guards rule out.
#include "analysis/Aliasing.h"
#include "lift/Recurrences.h"
#include "plan/Streams.h"
#include "strategy/Strategies.h"

using namespace llvm;

namespace lanewise {

/// Whether \p V is what was at \p Address when \p L began.
static bool isLoadOnEntry(const Analyses &A, const Loop &L, Value *V,
                          const SCEV *Address) {
  auto *Load = dyn_cast<LoadInst>(V);
  return Load && Load->isSimple() &&
         Load->getParent() == L.getLoopPreheader() &&
         A.SE.getSCEV(Load->getPointerOperand()) == Address &&
         none_of(make_range(Load->getIterator(), Load->getParent()->end()),
                 [](const Instruction &I) { return I.mayWriteToMemory(); });
}

static bool reload(const Analyses &A, Plan &P, const Carry &C) {
  if (C.Kind != Carry::Role::Previous || C.Phi == NoNode ||
      P[C.Initial].Kind != Op::Input || P[C.Next].Kind != Op::Load ||
      escapes(P, C.Next) || escapes(P, C.Phi))
    return false;
  const Loop &L = *P.Where->TheLoop;
  Node Earlier = P[C.Next];
  if (!Earlier.Form.Start || Earlier.Mask != NoNode || Earlier.Via != NoNode ||
      Earlier.Members > 1 || Earlier.isGrouped() || !P.isContiguous(C.Next))
    return false;
  Earlier.Form.Start = A.SE.getMinusSCEV(Earlier.Form.Start, Earlier.Form.Step);
  Earlier.access().Alignment = Align(1);
  Instruction *Load = Earlier.origins()[0].Access;
  auto MayChangeIt = [&](NodeId Id) {
    return P[Id].origins().empty() ||
           any_of(P[Id].origins(), [&](Origin Store) {
             return mayOverwrite(A, L, Load, Store.Access);
           });
  };
  if (!isLoadOnEntry(A, L, P[C.Initial].Source, Earlier.Form.Start) ||
      any_of(concat<const NodeId>(P.Effects, P.FinalStores), MayChangeIt))
    return false;
  NodeId Phi = C.Phi;
  P.Carries.erase(&C);
  P.replace(Phi, P.add(std::move(Earlier)));
  return true;
}

void reloadWindows(const Analyses &A, Plan &P) {
  if (P.Nested || P.Resumes || P.Rolled > 1 || !P.Selections.empty() ||
      !P.Where->TheLoop || !P.Where->TheLoop->isInnermost())
    return;
  for (size_t Index = 0; Index < P.Carries.size();)
    Index = reload(A, P, P.Carries[Index]) ? 0 : Index + 1;
}

/// Whether a store comes before the first load of a pointer or a size. Until
/// the guards have passed, scalar code might then use another one.
static bool mayBeStale(const Nest &N) {
  bool HasStored = false;
  for (BasicBlock *Block : N.Blocks)
    for (Instruction &I : *Block) {
      if (HasStored && N.Exposed.contains(&I))
        return true;
      HasStored |= isa<StoreInst, MemSetInst>(I);
    }
  return false;
}

void loadFixedValuesOnce(Plan &P) {
  if (!P.Nested || !P.Inner.empty() || P.Nested->Slice || P.isRagged() ||
      mayBeStale(P.Nested->Loops))
    return;
  for (NodeId Id : P.liveNodes()) {
    Node &N = P[Id];
    auto IsUniform = [&](NodeId In) { return P[In].Uniform; };
    if (N.Kind == Op::Compute && !N.What.isDivision() &&
        !N.What.isLibraryCall() && N.Mask == NoNode)
      N.Uniform = all_of(N.Operands, IsUniform);
    auto *Load = dyn_cast_if_present<LoadInst>(N.Source);
    if (N.Kind == Op::Load && Load && Load->getType() == N.Ty &&
        N.Mask == NoNode && N.Members == 1 &&
        P.Nested->Loops.isInvariant(Load->getPointerOperand()) &&
        !P.Nested->Memory.hasConflicts(Load))
      P.replace(Id, P.input(Load));
  }
}

} // namespace lanewise
