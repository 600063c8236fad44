#include "plan/Streams.h"
#include "strategy/Strategies.h"

using namespace llvm;

namespace lanewise {

/// Takes from \p Left the first access, and those that share its record.
static Group takeRecord(const Plan &P, SmallVector<StreamAccess> &Left,
                        int64_t Stride) {
  StreamAccess First = Left.front();
  const Node &Leader = P[First.Id];
  Group G{SmallVector<NodeId, 8>(Stride / First.Bytes, NoNode)};
  erase_if(Left, [&](const StreamAccess &Access) {
    const Node &N = P[Access.Id];
    int64_t Offset = Access.Offset - First.Offset;
    bool Reinterprets = !N.Ty->isPointerTy() && !Leader.Ty->isPointerTy();
    if (Offset >= Stride || Offset % First.Bytes ||
        Access.Bytes != First.Bytes || N.Mask != Leader.Mask ||
        N.Via != Leader.Via || N.Eager != Leader.Eager ||
        N.readsAhead() != Leader.readsAhead() ||
        (N.Ty != Leader.Ty && !Reinterprets) ||
        G.Members[Offset / First.Bytes] != NoNode)
      return false;
    G.Members[Offset / First.Bytes] = Access.Id;
    return true;
  });
  return G;
}

std::optional<Plan> groupAccesses(const Analyses &A, Plan P) {
  constexpr int64_t LargestFactor = 64;
  for (Op Kind : {Op::Load, Op::Store})
    for (Stream &S : streamsOf(A, P, affineAccesses(P, Kind))) {
      int64_t Stride = std::abs(smallConstant(S.Form.Step).value_or(0));
      erase_if(S.Accesses, [&](const StreamAccess &Access) {
        return Stride <= Access.Bytes || Stride % Access.Bytes ||
               Stride / Access.Bytes > LargestFactor;
      });
      while (!S.Accesses.empty()) {
        Group G = takeRecord(P, S.Accesses, Stride);
        // A sanitizer would report the read of a gap, and a store must not
        // write one: that takes a mask.
        bool MayHaveGaps =
            Kind == Op::Load
                ? !A.checksReads()
                : A.Machine.hasMaskedAccess(8 * P.bytesOf(G.Members[0]));
        if (is_contained(G.Members, NoNode) && !MayHaveGaps)
          continue;
        for (NodeId Member : G.Members)
          if (Member != NoNode)
            P[Member].access().Route =
                MemoryUse::InGroup{static_cast<unsigned>(P.Groups.size())};
        P.Groups.push_back(G);
      }
    }
  if (P.Groups.empty())
    return std::nullopt;
  P.Words.push_back("interleave");
  return P;
}

} // namespace lanewise
