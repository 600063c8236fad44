// for (r) { for (k) sum += a[r][k] * x[k];  out[r] = sum; }    // in order
//
// With the lanes across rows, a[r][k] is a gather in every iteration. But a few
// iterations' worth is a short vector from each row, transposed.
#include "strategy/Strategies.h"

using namespace llvm;

namespace lanewise {

/// Whether \p N may be made a few iterations of \p L early, if it is a load, or
/// late, if it is a store.
static bool mayBeBatched(const Plan &P, const InnerLoop &L, const Node &N) {
  const Instruction *Own = N.origins()[0].Access;
  return all_of(
             P.liveNodes(),
             [&](NodeId Id) {
               const Node &Other = P[Id];
               if (!Other.isAccess() || !L.holds(Other) || &Other == &N ||
                   !P.Nested->Memory.conflict(Own, Other.origins()[0].Access))
                 return true;
               // An element that is updated in place is loaded first, and
               // stored last.
               const Node &Load = N.Kind == Op::Load ? N : Other,
                          &Store = N.Kind == Op::Load ? Other : N;
               return Load.Kind == Op::Load && Load.Ty == Store.Ty &&
                      Load.Form == Store.Form && Load.Steps == Store.Steps &&
                      Load.origins()[0].Position < Store.origins()[0].Position;
             }) &&
         all_of(P.Nested->Memory.Conflicts, [&](const Conflict &C) {
           return (C.First != Own && C.Second != Own) ||
                  C.Distances[P.LaneLevel] == 0;
         });
}

std::optional<Plan> transposeRows(Plan P) {
  constexpr int64_t LongestBatch = 8;
  bool Changed = false;
  for (InnerLoop &L : P.Inner) {
    if (L.FirstStage != L.LastStage || L.Entered != NoNode ||
        L.Continues != NoNode || L.hasLanes())
      continue;
    int64_t Batch = LongestBatch;
    for (NodeId Id : P.liveNodes()) {
      Node &N = P[Id];
      if (!N.isAccess() || !L.holds(N) || !N.Form.Start || N.Mask != NoNode ||
          N.Form.Step->isZero() || P.isContiguous(Id) ||
          std::abs(smallConstant(N.Steps[L.Level]).value_or(0)) !=
              P.bytesOf(Id) ||
          !mayBeBatched(P, L, N))
        continue;
      N.access().Route = MemoryUse::InBatch();
      Changed = true;
      Batch = std::min(Batch, BlockBits / 8 / P.bytesOf(Id));
      L.Pace = InnerLoop::InBatches{static_cast<unsigned>(Batch)};
    }
  }
  if (!Changed)
    return std::nullopt;
  P.addWord("transpose");
  return P;
}

} // namespace lanewise
