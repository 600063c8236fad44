// if (c[i]) x = a[i] + 1; else x = a[i] * 3;
//
// An element that is touched on every path needs no mask on any of them.
#include "plan/MaskLogic.h"
#include "plan/Streams.h"
#include "strategy/Strategies.h"

using namespace llvm;

namespace lanewise {

void unmaskCommonLoads(Plan &P) {
  if (P.Turns.HasDataExits)
    return;
  SmallVector<NodeId> Loads = affineAccesses(P, Op::Load),
                      All = affineAccesses(P, Op::Store);
  append_range(All, Loads);
  for (NodeId Id : Loads) {
    Node &N = P[Id];
    if (N.Mask == NoNode || N.Via != NoNode)
      continue;
    SmallVector<NodeId> Masks;
    Align Least = N.access().Alignment;
    for (NodeId Other : All)
      if (P[Other].Form == N.Form && P[Other].Ty == N.Ty) {
        Masks.push_back(P[Other].Mask);
        Least = std::min(Least, P[Other].access().Alignment);
      }
    if (Masks.size() > 1 && coverAllLanes(P, Masks)) {
      N.Mask = NoNode;
      N.access().Alignment = Least;
    }
  }
}

} // namespace lanewise
