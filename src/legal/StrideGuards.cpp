#include "legal/StrideGuards.h"
#include <numeric>

using namespace llvm;

namespace lanewise {
namespace {

/// Times * Stride + Rest.
struct Multiple {
  const SCEV *Stride;
  int64_t Times, Rest;
};

} // namespace

/// Strides under this, times a factor under the next, do not wrap.
constexpr int64_t LargestStride = int64_t{1} << 48, LargestFactor = 1 << 10;

static std::optional<Multiple> asMultiple(const Analyses &A,
                                          const DistanceGuard &G) {
  const SCEV *Apart = G.From ? A.SE.getMinusSCEV(G.To, G.From) : nullptr;
  if (!Apart || isa<SCEVCouldNotCompute>(Apart) ||
      !Apart->getType()->isIntegerTy(64))
    return std::nullopt;
  const auto *Sum = dyn_cast<SCEVAddExpr>(Apart);
  SmallVector<std::pair<int64_t, const SCEV *>, 2> Terms;
  Multiple Found{nullptr, 0, 0};
  for (const SCEV *Term : Sum ? Sum->operands() : ArrayRef(Apart)) {
    if (std::optional<int64_t> Fixed = smallConstant(Term)) {
      Found.Rest = *Fixed;
      continue;
    }
    const auto *Product = dyn_cast<SCEVMulExpr>(Term);
    std::optional<int64_t> Factor =
        Product ? smallConstant(Product->getOperand(0)) : std::nullopt;
    if (Factor) {
      auto Others = to_vector<2>(drop_begin(Product->operands()));
      Term = A.SE.getMulExpr(Others);
    }
    Terms.emplace_back(Factor.value_or(1), Term);
    Found.Times = std::gcd(Found.Times, Terms.back().first);
  }
  if (Found.Times == 0 || Found.Times > LargestFactor)
    return std::nullopt;
  Found.Times *= Terms[0].first < 0 ? -1 : 1;
  auto Parts = map_to_vector<2>(Terms, [&](auto Term) {
    return A.SE.getMulExpr(A.constant(Term.first / Found.Times), Term.second);
  });
  Found.Stride = A.SE.getAddExpr(Parts);
  return Found;
}

/// The same test, on the stride.
static DistanceGuard onStride(const DistanceGuard &G, Multiple Apart) {
  int64_t Low = G.Low - Apart.Rest, High = G.High - Apart.Rest;
  if (Apart.Times < 0)
    std::swap(Low, High);
  return {nullptr, Apart.Stride, divideFloorSigned(Low, Apart.Times),
          divideCeilSigned(High, Apart.Times)};
}

void mergeStrideGuards(const Analyses &A,
                       SmallVectorImpl<DistanceGuard> &Guards) {
  constexpr size_t TestsOfStride = 2;
  if (Guards.size() <= TestsOfStride)
    return;
  SmallMapVector<const SCEV *, SmallVector<std::pair<DistanceGuard, Multiple>>,
                 2>
      ByStride;
  erase_if(Guards, [&](const DistanceGuard &G) {
    std::optional<Multiple> Apart = asMultiple(A, G);
    if (Apart)
      ByStride[Apart->Stride].emplace_back(G, *Apart);
    return Apart.has_value();
  });
  for (auto &[Stride, Own] : ByStride) {
    if (Own.size() <= TestsOfStride) {
      append_range(Guards, make_first_range(Own));
      continue;
    }
    DistanceGuard All = onStride(Own[0].first, Own[0].second);
    for (auto [G, Apart] : Own) {
      All.Low = std::min(All.Low, onStride(G, Apart).Low);
      All.High = std::max(All.High, onStride(G, Apart).High);
    }
    Guards.push_back(All);
    if (A.SE.getSignedRange(Stride).getMinSignedBits() > Log2_64(LargestStride))
      Guards.push_back({nullptr, Stride, LargestStride, -LargestStride});
  }
}

} // namespace lanewise
