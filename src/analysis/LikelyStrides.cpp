#include "analysis/LikelyStrides.h"

using namespace llvm;

namespace lanewise {

using enum CaseName::Of;

constexpr LikelyCount RowLengths[] = {{4, 0.05},  {8, 0.15},  {11, 0.1},
                                      {16, 0.15}, {32, 0.15}, {63, 0.15},
                                      {509, 0.25}};
constexpr size_t MostChannels = 4;

static Case caseOf(CaseName::Of What, Value *Invariant, unsigned Amount,
                   double Chance) {
  return {{What, Amount}, {{Invariant, nullptr, Amount}}, Chance, RowLengths};
}

static Value *withoutCasts(Value *V) {
  while (isa<ZExtInst, SExtInst, TruncInst>(V))
    V = cast<Instruction>(V)->getOperand(0);
  return V;
}

/// The invariant by which \p Address shifts a counter of \p L, if any.
static Value *shiftIn(const Analyses &A, const Loop &L, const SCEV *Address) {
  Value *Amount = nullptr;
  SCEVExprContains(Address, [&](const SCEV *Part) {
    const auto *Leaf = dyn_cast<SCEVUnknown>(Part);
    const auto *Step = Leaf ? dyn_cast<Instruction>(Leaf->getValue()) : nullptr;
    if (!Step || !Step->isShift() || !L.isLoopInvariant(Step->getOperand(1)))
      return false;
    const auto *Counter = dyn_cast<SCEVAddRecExpr>(
        A.SE.getSCEV(withoutCasts(Step->getOperand(0))));
    if (Counter && Counter->getLoop() == &L && Counter->isAffine())
      Amount = withoutCasts(Step->getOperand(1));
    return Amount != nullptr;
  });
  return Amount;
}

/// The invariant that \p S is a constant multiple of, if any.
static Value *soleFactor(const SCEV *S) {
  while (isa<SCEVIntegralCastExpr>(S) ||
         (isa<SCEVMulExpr>(S) && S->operands().size() == 2 &&
          isa<SCEVConstant>(S->operands().front())))
    S = S->operands().back();
  const auto *Leaf = dyn_cast<SCEVUnknown>(S);
  return Leaf && S->getType()->isIntegerTy() ? withoutCasts(Leaf->getValue())
                                             : nullptr;
}

namespace {

/// Accesses to one array that move on by a multiple of one invariant.
struct Walk {
  const SCEVAddRecExpr *First;
  int64_t Bytes;
  Value *Stride;
  /// The constant distances from the first.
  SmallSetVector<int64_t, 4> Offsets;
  bool HasOtherDistances = false;

  /// Whether they could be the channels of a pixel.
  bool areChannels() const {
    auto [Low, High] = std::ranges::minmax(Offsets);
    return Offsets.size() > 1 && !HasOtherDistances &&
           std::cmp_less(High - Low, MostChannels * Bytes);
  }
};

} // namespace

static void noteAccess(const Analyses &A, const SCEVAddRecExpr &Address,
                       int64_t Bytes, SmallVectorImpl<Walk> &Walks) {
  Value *Stride = soleFactor(Address.getStepRecurrence(A.SE));
  if (!Stride)
    return;
  Walk *Own = find_if(Walks, [&](const Walk &Some) {
    return Some.Stride == Stride &&
           A.SE.getPointerBase(Some.First) == A.SE.getPointerBase(&Address);
  });
  if (Own == Walks.end())
    Own = &Walks.emplace_back(Walk{&Address, Bytes, Stride});
  const SCEV *Distance = A.SE.getMinusSCEV(&Address, Own->First);
  if (std::optional<int64_t> Fixed = smallConstant(Distance))
    Own->Offsets.insert(*Fixed);
  else
    Own->HasOtherDistances = true;
}

static SmallVector<Case, 0> casesFor(const Analyses &A, const Loop &L,
                                     const Walk &Some) {
  if (A.SE.getUnsignedRangeMax(A.SE.getSCEV(Some.Stride)).ult(MostChannels))
    return {caseOf(Stride, Some.Stride, 1, 0.7)};
  // A loop with a fixed count goes down the rows of a block.
  if (Some.Offsets.size() < 3 || !Some.areChannels() ||
      A.SE.getSmallConstantTripCount(&L))
    return {};
  if (Some.Offsets.size() == MostChannels)
    return {caseOf(Stride, Some.Stride, 4, 0.5)};
  return {caseOf(Stride, Some.Stride, 4, 0.4),
          caseOf(Stride, Some.Stride, 3, 0.4)};
}

/// Addresses, with their sizes.
using Accesses = SmallVector<std::pair<const SCEV *, int64_t>>;

/// Those of bytes and words.
static Accesses narrowAccesses(const Analyses &A, const Loop &L) {
  Accesses All;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block)
      if (Type *Ty =
              isa<LoadInst, StoreInst>(I) ? getLoadStoreType(&I) : nullptr;
          Ty && (Ty->isIntegerTy(8) || Ty->isIntegerTy(16)))
        All.emplace_back(A.SE.getSCEV(getLoadStorePointerOperand(&I)),
                         Ty->getIntegerBitWidth() / 8);
  return All;
}

static SmallVector<Walk, 2> walksIn(const Analyses &A, const Loop &L,
                                    const Accesses &All) {
  SmallVector<Walk, 2> Walks;
  for (auto [Address, Bytes] : All)
    if (const auto *Moving = dyn_cast<SCEVAddRecExpr>(Address);
        Moving && Moving->getLoop() == &L)
      noteAccess(A, *Moving, Bytes, Walks);
  return Walks;
}

static SmallVector<Case, 0> guessesFor(const Analyses &A, const Loop &L) {
  Accesses All = narrowAccesses(A, L);
  for (auto [Address, Bytes] : All)
    if (Value *Amount = shiftIn(A, L, Address))
      return {caseOf(Shift, Amount, 1, 0.5), caseOf(Shift, Amount, 0, 0.4)};
  for (const Walk &Some : walksIn(A, L, All))
    if (SmallVector<Case, 0> Likely = casesFor(A, L, Some); !Likely.empty())
      return Likely;
  return {};
}

SmallVector<Value *, 2> pixelSizesIn(const Analyses &A, const Loop &L) {
  SmallVector<Value *, 2> Sizes;
  for (const Walk &Some : walksIn(A, L, narrowAccesses(A, L)))
    if (Some.areChannels())
      Sizes.push_back(Some.Stride);
  return Sizes;
}

SmallVector<Case, 0> likelyStrides(const Analyses &A, const Loop &L) {
  size_t Instructions = 0;
  for (const BasicBlock *Block : L.blocks())
    Instructions += Block->sizeWithoutDebug();
  if (Instructions > MostInstructionsOfCase)
    return {};
  SmallVector<Case, 0> Likely = guessesFor(A, L);
  erase_if(Likely, [&](const Case &Some) {
    auto [Invariant, Base, Amount] = Some.Sizes[0];
    // A version replaces it, but a constant's uses are the whole module's.
    return isa<Constant>(Invariant) || !Invariant->getType()->isIntegerTy() ||
           !L.isLoopInvariant(Invariant) ||
           !isUIntN(Invariant->getType()->getIntegerBitWidth(), Amount);
  });
  return Likely;
}

} // namespace lanewise
