#include "strategy/Strategies.h"

using namespace llvm;

namespace lanewise {

std::optional<Plan> assumeUnitStrides(const Analyses &A, Plan P) {
  size_t Before = P.Conditions.size();
  for (NodeId Id : P.liveNodes()) {
    const SCEV *Step = P[Id].Form.Step;
    if (!P[Id].isAccess() || !Step || isa<SCEVConstant>(Step))
      continue;
    // A stride that also sets the count is a row's length, and rarely 1.
    bool SetsCount = SCEVExprContains(Step, [&](const SCEV *Leaf) {
      return isa<SCEVUnknown>(Leaf) &&
             SCEVExprContains(P.Count,
                              [&](const SCEV *S) { return S == Leaf; });
    });
    int64_t Bytes = P.bytesOf(Id);
    if (SetsCount || A.SE.getConstantMultiple(Step).ugt(Bytes) ||
        !A.SE.getSignedRange(Step).contains(APInt(64, Bytes)))
      continue;
    P.Conditions.push_back({CmpInst::ICMP_EQ, Step, A.constant(Bytes)});
    for (Node &N : P.Nodes)
      if (N.isAccess() && N.Form.Step == Step)
        N.Form.Step = A.constant(Bytes);
  }
  if (P.Conditions.size() == Before)
    return std::nullopt;
  P.Words.push_back("unitstride");
  return P;
}

} // namespace lanewise
