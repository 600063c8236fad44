#include "lift/StoredState.h"
#include "plan/Streams.h"

using namespace llvm;

namespace lanewise {

/// \p Accesses are all those of one variable, in order, and start with a load.
static void carry(Plan &P, ArrayRef<NodeId> Accesses, const FixedLoad &First) {
  Value *Source = P[Accesses[0]].Source;
  NodeId Phi =
      P.add({.Kind = Op::Carried, .Ty = Source->getType(), .Source = Source});
  NodeId Now = Phi, Last = NoNode;
  bool IsAlwaysStored = false;
  for (NodeId Id : Accesses) {
    if (P[Id].Kind == Op::Load) {
      P.replace(Id, Now);
      continue;
    }
    NodeId Mask = P[Id].Mask, Stored = P[Id].Operands[0];
    Now = Mask == NoNode ? Stored : P.select(Mask, Stored, Now);
    IsAlwaysStored |= Mask == NoNode;
    erase(P.Effects, Id);
    erase(P.FinalStores, Id);
    Last = Id;
  }
  P[Last].Operands[0] = Now;
  if (IsAlwaysStored)
    P[Last].Mask = NoNode;
  for (NodeId Id : Accesses) // The one that is left stands for them all.
    if (Id != Last && P[Id].Kind == Op::Store)
      append_range(P[Last].access().Origins, P[Id].origins());
  P.FinalStores.push_back(Last);
  P.EarlyLoads.push_back(
      {Accesses[0], First.Reached, /*IsCarried=*/true, First.AwaitsScalarCode});
  P.Carries.push_back({.Phi = Phi, .Initial = P.input(Source), .Next = Now});
}

void carryStoredState(const Analyses &A, const LoopFacts &Facts, Plan &P) {
  if (Facts.StateLoads.empty())
    return;
  SmallVector<NodeId> Fixed;
  for (auto [Id, N] : enumerate(P.Nodes))
    if (N.isAccess() && N.Form.Step && N.Form.Step->isZero())
      Fixed.push_back(Id);

  for (const Stream &S : streamsOf(A, P, Fixed))
    for (const StreamAccess &Load : S.Accesses) {
      const FixedLoad *Early = find_if(Facts.StateLoads, [&](auto &Some) {
        return Some.Load == P[Load.Id].Source;
      });
      if (Early == Facts.StateLoads.end() ||
          Facts.Values.isCounter(Early->Load))
        continue;
      SmallVector<NodeId> Accesses;
      bool IsAlone = true;
      for (const StreamAccess &Other : S.Accesses) {
        const Node &N = P[Other.Id];
        if (Other.Offset >= Load.Offset + Load.Bytes ||
            Load.Offset >= Other.Offset + Other.Bytes)
          continue;
        Accesses.push_back(Other.Id);
        IsAlone &= Other.Offset == Load.Offset && N.Via == NoNode &&
                   getLoadStoreType(N.Source) == Early->Load->getType() &&
                   N.Ty == Early->Load->getType() &&
                   !Facts.Values.isInvariant(N.Source);
      }
      sort(Accesses);
      if (IsAlone && Accesses[0] == Load.Id)
        carry(P, Accesses, *Early);
    }
}

} // namespace lanewise
