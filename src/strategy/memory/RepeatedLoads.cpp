// out[x] = luma[x] + chroma[x >> 1];
//
// Such an index is no gather. The lanes read a few neighbours, several times
// each, so those are loaded as one and spread out.
#include "strategy/Strategies.h"
#include "strategy/memory/SlowIndex.h"

using namespace llvm;

namespace lanewise {

std::optional<Plan> repeatLoads(const Analyses &A, const Plan &Before) {
  std::optional<Plan> P;
  for (NodeId Id : Before.liveNodes()) {
    const Node &N = Before[Id];
    if (N.Kind != Op::Load || N.Mask != NoNode || N.Eager ||
        !std::holds_alternative<std::monostate>(N.access().Route))
      continue;
    std::optional<SlowIndex> Index = SlowIndex::of(A, Before, Id);
    std::optional<MemoryUse::Repeating> Way =
        Index ? Index->asRepeating(A, Before.bytesOf(Id)) : std::nullopt;
    if (!Way)
      continue;
    if (!P)
      P = Before;
    (*P)[Id].access().Route = *Way;
    Index->addConditions(A, *P);
    P->addWord("repeat");
  }
  return P;
}

} // namespace lanewise
