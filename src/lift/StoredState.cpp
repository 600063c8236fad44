#include "lift/StoredState.h"
#include "plan/Streams.h"

using namespace llvm;

namespace lanewise {

static void carry(Plan &P, NodeId Store, ArrayRef<NodeId> Loads) {
  NodeId Phi = NoNode;
  for (NodeId Load : Loads) {
    if (P[Load].origins()[0].Position > P[Store].origins()[0].Position) {
      P.replace(Load, P[Store].Operands[0]);
      continue;
    }
    if (Phi == NoNode) {
      Value *Source = P[Load].Source;
      Phi = P.add({.Kind = Op::Carried, .Ty = P[Load].Ty, .Source = Source});
      P.EarlyLoads.push_back({Load, nullptr, /*IsCarried=*/true});
      P.Carries.push_back({.Phi = Phi,
                           .Initial = P.input(Source),
                           .Next = P[Store].Operands[0]});
    }
    P.replace(Load, Phi);
  }
}

void carryStoredState(const Analyses &A, Plan &P) {
  if (P.Resumes || P.FinalStores.empty())
    return;
  SmallVector<NodeId> Fixed(P.FinalStores.begin(), P.FinalStores.end());
  for (auto [Id, N] : enumerate(P.Nodes))
    if (N.isAccess() && N.Form.Step && N.Form.Step->isZero() &&
        !is_contained(Fixed, Id))
      Fixed.push_back(Id);

  for (const Stream &S : streamsOf(A, P, Fixed))
    for (const StreamAccess &Store : S.Accesses) {
      SmallVector<NodeId> Loads;
      bool IsAlone = is_contained(P.FinalStores, Store.Id);
      for (const StreamAccess &Other : S.Accesses) {
        const Node &N = P[Other.Id];
        if (Other.Id == Store.Id ||
            Other.Offset >= Store.Offset + Store.Bytes ||
            Store.Offset >= Other.Offset + Other.Bytes)
          continue;
        Loads.push_back(Other.Id);
        IsAlone &= N.Kind == Op::Load && Other.Offset == Store.Offset &&
                   N.Ty == P[Store.Id].Ty && N.Source->getType() == N.Ty &&
                   N.Mask == NoNode && N.Via == NoNode &&
                   none_of(P.EarlyLoads, [&](const EarlyLoad &Early) {
                     return Early.Load == Other.Id;
                   });
      }
      sort(Loads);
      if (IsAlone && !Loads.empty() &&
          P[Loads[0]].origins()[0].Position < P[Store.Id].origins()[0].Position)
        carry(P, Store.Id, Loads);
    }
}

} // namespace lanewise
