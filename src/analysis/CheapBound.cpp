#include "analysis/CheapBound.h"
#include "analysis/Evolution.h"

using namespace llvm;

namespace lanewise {

static const Instruction *instructionOf(const SCEV *S) {
  const auto *Leaf = dyn_cast<SCEVUnknown>(S);
  return Leaf ? dyn_cast<Instruction>(Leaf->getValue()) : nullptr;
}

static bool needsRegion(const SCEV *S, const Region &R) {
  return SCEVExprContains(S, [&](const SCEV *Part) {
    const Instruction *I = instructionOf(Part);
    return I && R.contains(I->getParent());
  });
}

/// "x + max(y, z)" as "x + y", if "x + z" is the one trip that a loop makes in
/// any case.
static const SCEV *withoutFloor(ScalarEvolution &SE, const SCEV *Sum) {
  constexpr int64_t MostBytes = 64;
  for (const SCEV *Term : isa<SCEVAddExpr>(Sum) ? Sum->operands() : Sum)
    if (isa<SCEVUMaxExpr, SCEVSMaxExpr>(Term) && Term->operands().size() == 2)
      for (unsigned Floor : {0, 1}) {
        auto With = [&](unsigned Side) {
          return SE.getAddExpr(SE.getMinusSCEV(Sum, Term),
                               Term->operands()[Side]);
        };
        if (std::optional<int64_t> Fixed = smallConstant(With(Floor));
            Fixed && std::abs(*Fixed) <= MostBytes)
          return With(!Floor);
      }
  return Sum;
}

/// The x and d of "min(x, 1) + (x - min(x, 1)) / d", or else null.
static std::pair<const SCEV *, int64_t> roundedUpQuotient(ScalarEvolution &SE,
                                                          const SCEV *S) {
  const auto *Quotient = isa<SCEVAddExpr>(S) && S->operands().size() == 2
                             ? dyn_cast<SCEVUDivExpr>(S->operands()[0])
                             : nullptr;
  if (!Quotient)
    return {};
  const SCEV *Total = SE.getAddExpr(Quotient->getLHS(), S->operands()[1]);
  std::optional<int64_t> Step = smallConstant(Quotient->getRHS());
  if (Step > 0 && SE.getUDivCeilSCEV(Total, Quotient->getRHS()) == S)
    return {Total, *Step};
  return {};
}

/// Takes the outermost operation off the part, if that keeps its order.
static std::optional<CheapBound> peel(ScalarEvolution &SE, const Region &R,
                                      CheapBound Test) {
  constexpr int64_t Small = 1 << 10;
  auto [Part, Below] = Test;
  if (isa<SCEVZeroExtendExpr, SCEVSignExtendExpr>(Part))
    return CheapBound{Part->operands()[0], Below};
  if (const SCEV *Simpler = withoutFloor(SE, Part); Simpler != Part)
    return CheapBound{Simpler, Below};
  if (isa<SCEVUMinExpr, SCEVSMinExpr, SCEVSequentialUMinExpr>(Part)) {
    auto Price = [&](const SCEV *S) {
      return std::tuple(isa<SCEVConstant>(S), needsRegion(S, R),
                        SCEVExprContains(S, instructionOf),
                        S->getExpressionSize());
    };
    ArrayRef<const SCEV *> Bounds = Part->operands();
    return CheapBound{*std::ranges::min_element(Bounds, {}, Price), Below};
  }
  if (auto [Total, Step] = roundedUpQuotient(SE, Part); Total && Step <= Small)
    return CheapBound{Total, ((Below - 1) * Step) + 1};
  if (!isa<SCEVUDivExpr, SCEVAddExpr, SCEVMulExpr>(Part))
    return std::nullopt;
  const SCEV *Fixed = Part->operands()[isa<SCEVUDivExpr>(Part)];
  std::optional<int64_t> Number = smallConstant(Fixed);
  if (!Number || std::abs(*Number) > Small || Below > Small * Small)
    return std::nullopt;
  if (isa<SCEVAddExpr>(Part) && *Number < static_cast<int64_t>(Below))
    return CheapBound{SE.getMinusSCEV(Part, Fixed), Below - *Number};
  if (isa<SCEVUDivExpr>(Part) && *Number > 0)
    return CheapBound{Part->operands()[0], Below * *Number};
  if (isa<SCEVMulExpr>(Part) && *Number > 0 && Part->operands().size() == 2)
    return CheapBound{Part->operands()[1], divideCeil(Below, *Number)};
  return std::nullopt;
}

std::optional<CheapBound> cheapBound(const Analyses &A, const Region &R,
                                     const SCEV *Count, uint64_t Least) {
  constexpr unsigned WorthSaving = 5;
  CheapBound Test{Count, Least};
  while (std::optional<CheapBound> Next = peel(A.SE, R, Test))
    Test = *Next;
  bool Helps =
      Test.Part->getExpressionSize() + WorthSaving <=
          Count->getExpressionSize() &&
      isUIntN(Test.Part->getType()->getIntegerBitWidth(), Test.Below) &&
      !needsRegion(Test.Part, R);
  return Helps ? std::optional(Test) : std::nullopt;
}

} // namespace lanewise
