#include "plan/Streams.h"
#include "strategy/Strategies.h"

using namespace llvm;

namespace lanewise {

/// A stride of one would make rows overlap that are read several elements wide,
/// or that the loop around goes along.
static bool stridesOverRows(const Analyses &A, const Plan &P) {
  SmallVector<NodeId> Strided = affineAccesses(P, Op::Load);
  append_range(Strided, affineAccesses(P, Op::Store));
  erase_if(Strided,
           [&](NodeId Id) { return isa<SCEVConstant>(P[Id].Form.Step); });
  return any_of(streamsOf(A, P, Strided), [&](const Stream &S) {
    int64_t Bytes = S.Accesses.front().Bytes;
    const auto *Outer = dyn_cast<SCEVAddRecExpr>(S.Form.Start);
    return S.end() - S.begin() > Bytes ||
           (Outer && smallConstant(Outer->getStepRecurrence(A.SE)) == Bytes);
  });
}

/// The steps that are only known at run time and may well be one element, each
/// with that element's size.
static SmallMapVector<const SCEV *, int64_t, 2> mayBeUnit(const Analyses &A,
                                                          const Plan &P) {
  SmallMapVector<const SCEV *, int64_t, 2> Steps;
  if (stridesOverRows(A, P))
    return Steps;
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
    if (!SetsCount && A.SE.getConstantMultiple(Step).ule(Bytes) &&
        A.SE.getSignedRange(Step).contains(APInt(64, Bytes)))
      Steps.try_emplace(Step, Bytes);
  }
  return Steps;
}

std::optional<Plan> assumeUnitStrides(const Analyses &A, Plan P) {
  // A few steps of a stride go down a block of an image.
  constexpr int64_t TallestBlock = 128;
  if (smallConstant(P.Count).value_or(INT64_MAX) <= TallestBlock)
    return std::nullopt;
  auto Steps = mayBeUnit(A, P);
  if (Steps.empty())
    return std::nullopt;
  for (auto [Step, Bytes] : Steps) {
    P.Conditions.push_back(
        {CmpInst::ICMP_EQ, Step, A.constant(Bytes), /*IsBet=*/true});
    for (Node &N : P.Nodes)
      if (N.isAccess() && N.Form.Step == Step)
        N.Form.Step = A.constant(Bytes);
  }
  P.Words.push_back("unitstride");
  return P;
}

void declineUnitStrides(const Analyses &A, Plan &P) {
  auto Excesses = map_to_vector(mayBeUnit(A, P), [&](auto Some) {
    return A.SE.getMinusSCEV(Some.first, A.constant(Some.second));
  });
  if (!Excesses.empty())
    P.Conditions.push_back(
        {CmpInst::ICMP_NE, A.SE.getUMaxExpr(Excesses), A.constant(0)});
}

} // namespace lanewise
