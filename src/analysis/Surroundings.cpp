#include "analysis/Surroundings.h"
#include "analysis/Hints.h"
#include "compat/Containers.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace lanewise {

// The counts differ in their low bits, so that no tail is favoured by luck.
/// With nothing known, short counts are common but long ones take the time.
constexpr LikelyCount AnyCount[] = {{3, 1},  {6, 1},   {13, 2},  {28, 2},
                                    {71, 3}, {242, 4}, {1021, 7}};
/// A length that is read anew for each row belongs to a string or a record.
constexpr LikelyCount RowCount[] = {{1, 2},  {2, 2},  {5, 3},  {12, 3},
                                    {19, 2}, {30, 2}, {71, 2}, {242, 1}};
/// The rows of an image, or the groups of a vector, are often a power of two.
constexpr LikelyCount WidthCount[] = {{4, 1},  {8, 1.5}, {13, 1},  {16, 2},
                                      {32, 2}, {71, 3},  {242, 4}, {1021, 6}};
/// A loop over rows of a few pixels goes down a block.
constexpr LikelyCount HeightCount[] = {{4, 2},  {8, 3},    {16, 3},
                                       {32, 1}, {71, 0.5}, {242, 0.5}};
/// The best plan is also priced at these, to find the counts that it may take.
constexpr uint64_t OtherCounts[] = {1,  2,  3,  4,   6,   8,   12,  16,   24,
                                    32, 48, 64, 100, 128, 256, 500, 1021, 1024};

/// For each loop of a nest. The largest outgrows the first-level cache.
constexpr LikelyCount NestCount[] = {
    {6, 0.05}, {21, 0.15}, {75, 0.3}, {301, 0.5}};
/// Bytes and words come in blocks as often as in images.
constexpr LikelyCount PixelNestCount[] = {{6, 0.03}, {8, 0.12},  {16, 0.25},
                                          {32, 0.2}, {75, 0.15}, {301, 0.25}};
/// At these, LLVM's rows need no scalar tail.
constexpr uint64_t OtherNestCounts[] = {8, 12, 16, 32};

/// More iterations change no price, and a trace cannot follow many more.
constexpr uint64_t LongestCount = 1 << 24;

/// About as many instructions as a store stays in the store buffer for.
constexpr int StoreBufferInstructions = 40;

static SmallVector<MemoryLocation> writtenBy(const Region &R) {
  SmallVector<MemoryLocation> Written;
  for (const BasicBlock *Block : R.Blocks)
    for (const Instruction &I : *Block)
      if (const auto *Store = dyn_cast<StoreInst>(&I))
        Written.push_back(MemoryLocation::get(Store));
  if (R.Call)
    Written.push_back(MemoryLocation::getForDest(R.Call));
  return Written;
}

/// Whether \p Count is a chunk's: the smaller of its size and of what is left.
static bool isChunk(const SCEV *Count, const Loop &Around) {
  return SCEVExprContains(Count, IsaPred<SCEVUMinExpr, SCEVSMinExpr>) &&
         !SCEVExprContains(Count, [&](const SCEV *Part) {
           const auto *Leaf = dyn_cast<SCEVUnknown>(Part);
           const auto *Phi =
               Leaf ? dyn_cast<PHINode>(Leaf->getValue()) : nullptr;
           return Leaf && !Around.isLoopInvariant(Leaf->getValue()) &&
                  !(Phi && Phi->getParent() == Around.getHeader());
         });
}

static bool dependsOnData(const SCEV *Count, const Loop &Around) {
  return SCEVExprContains(Count, [&](const SCEV *Part) {
    const auto *Leaf = dyn_cast<SCEVUnknown>(Part);
    if (!Leaf || Around.isLoopInvariant(Leaf->getValue()))
      return false;
    // A field that is reloaded only because a store may alias it stays put.
    const auto *Load = dyn_cast<LoadInst>(Leaf->getValue());
    return !Load ||
           !Around.isLoopInvariant(
               Load->getPointerOperand()->stripInBoundsConstantOffsets());
  });
}

/// Whether the count is read from the header of the very row that is written.
/// The rows of one matrix tend to be alike.
static bool isOwnLength(const SCEV *Count, const Region &R) {
  return SCEVExprContains(Count, [&](const SCEV *Part) {
    const auto *Leaf = dyn_cast<SCEVUnknown>(Part);
    const auto *Load = Leaf ? dyn_cast<LoadInst>(Leaf->getValue()) : nullptr;
    return Load && any_of(writtenBy(R), [&](const MemoryLocation &Store) {
             return getUnderlyingObject(Store.Ptr) ==
                    getUnderlyingObject(Load->getPointerOperand());
           });
  });
}

/// Whether the count is read through a pointer that each trip of \p Around
/// loads. An allocator tends to put such a header next to its data.
static bool isInHeader(const SCEV *Count, const Loop &Around) {
  return SCEVExprContains(Count, [&](const SCEV *Part) {
    const auto *Leaf = dyn_cast<SCEVUnknown>(Part);
    const auto *Load = Leaf ? dyn_cast<LoadInst>(Leaf->getValue()) : nullptr;
    const auto *Header =
        Load
            ? dyn_cast<LoadInst>(getUnderlyingObject(Load->getPointerOperand()))
            : nullptr;
    return Header && !Around.isLoopInvariant(Header->getPointerOperand());
  });
}

/// The region's mean count by the profile, or by what the author expects.
static std::optional<uint64_t> meanCount(const Analyses &A, const Region &R,
                                         ArrayRef<InnerCount> InnerCounts) {
  std::optional<uint64_t> Mean = A.Observed.tripsOf(R.TheLoop);
  if (!Mean && R.TheLoop && R.TheLoop->isInnermost())
    return getLoopEstimatedTripCount(R.TheLoop);
  // A trace gives a loop that only the data ends the count of the region.
  if (!Mean ||
      any_of(InnerCounts, [](InnerCount Inner) { return !Inner.Count; }))
    return std::nullopt;
  // Inner loops that are neither kept nor unrolled are flattened.
  for (const Loop *Inner : *R.TheLoop)
    if (InnerCounts.empty() && !A.SE.getSmallConstantTripCount(Inner))
      Mean = SaturatingMultiply(*Mean, A.Observed.tripsOf(Inner).value_or(1));
  return Mean;
}

/// Whether each trip of \p L moves a run of pixels, at a run-time pitch.
static bool walksDownBlock(const Analyses &A, const Loop &L) {
  constexpr unsigned ShortestRow = 8;
  SmallDenseMap<const SCEV *, unsigned, 4> InRow;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block) {
      Value *Address = getLoadStorePointerOperand(&I);
      const auto *Walk =
          Address ? dyn_cast<SCEVAddRecExpr>(A.SE.getSCEV(Address)) : nullptr;
      if (!Walk || Walk->getLoop() != &L ||
          isa<SCEVConstant>(Walk->getOperand(1)) ||
          I.getDataLayout().getTypeSizeInBits(getLoadStoreType(&I)) > 16)
        continue;
      // The members of a row differ by a constant, which SCEV puts first.
      const SCEV *Row = Walk->getStart();
      if (const auto *Sum = dyn_cast<SCEVAddExpr>(Row);
          Sum && isa<SCEVConstant>(Sum->getOperand(0)))
        Row = A.SE.getMinusSCEV(Row, Sum->getOperand(0));
      if (++InRow[Row] >= ShortestRow)
        return true;
    }
  return false;
}

/// A loop that moves along the bits of a word, as a bit reader's refill does,
/// ends with that word.
static uint64_t tripsWithinWord(const Analyses &A, const Loop &L) {
  uint64_t Most = UINT64_MAX;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block) {
      if (!I.isShift() || !I.getType()->isIntegerTy() ||
          !A.DT.dominates(Block, L.getLoopLatch()))
        continue;
      const SCEV *Amount = A.SE.getSCEV(I.getOperand(1));
      if (const auto *Cast = dyn_cast<SCEVIntegralCastExpr>(Amount))
        Amount = Cast->getOperand();
      const auto *Walk = dyn_cast<SCEVAddRecExpr>(Amount);
      // A mask, as in i & 31, shows as a narrow type.
      unsigned Bits = I.getType()->getIntegerBitWidth();
      if (!Walk || Walk->getLoop() != &L ||
          A.SE.getTypeSizeInBits(Walk->getType()) <= Log2_32(Bits))
        continue;
      if (int64_t Step = smallConstant(Walk->getOperand(1)).value_or(0))
        Most = std::min<uint64_t>(Most, divideCeil(Bits, std::abs(Step)));
    }
  return Most;
}

static void estimateCounts(Surroundings &Result, const Analyses &A,
                           const Region &R, const SCEV *Count,
                           const Loop *Around, std::optional<uint64_t> Mean) {
  if (std::optional<int64_t> Known = smallConstant(Count); Known > 0) {
    Result.Counts = {{static_cast<uint64_t>(*Known), 1}};
    return;
  }
  Result.IsUncounted = !Count;
  bool PerRow = Count && Around && dependsOnData(Count, *Around) &&
                !isChunk(Count, *Around);
  Result.Unpredictability = PerRow && !isOwnLength(Count, R) ? 0.5 : 0.05;
  ArrayRef<LikelyCount> Typical = AnyCount;
  Result.IsWidth = Count && Around && R.TheLoop && R.TheLoop->isInnermost() &&
                   A.SE.isLoopInvariant(Count, Around);
  if (PerRow || R.Call)
    Typical = RowCount;
  else if (R.TheLoop && R.TheLoop->isInnermost() &&
           walksDownBlock(A, *R.TheLoop))
    Typical = HeightCount;
  else if (Result.IsWidth)
    Typical = WidthCount;

  uint64_t Most =
      Count ? A.SE.getUnsignedRangeMax(Count).getLimitedValue() : UINT32_MAX;
  if (R.TheLoop && R.TheLoop->isInnermost())
    if (unsigned Bound = A.SE.getSmallConstantMaxTripCount(R.TheLoop))
      Most = std::min<uint64_t>(Most, Bound);
  Result.MostCount = Most;
  if (R.TheLoop && R.TheLoop->isInnermost() && R.TheLoop->getLoopLatch())
    Most = std::min(Most, tripsWithinWord(A, *R.TheLoop));
  if (Mean > 0U) {
    Most = std::clamp<uint64_t>(Most, 1, LongestCount);
    uint64_t Usual = std::min(Most, *Mean);
    Result.Counts = {{Usual, 0.5},
                     {std::min(Most, Usual + (Usual / 2) + 1), 0.5}};
    return;
  }
  double Total = 0;
  for (auto [Likely, Weight] : Typical) {
    Result.Counts.push_back({std::clamp<uint64_t>(Most, 1, Likely), Weight});
    Total += Weight;
    if (Likely >= Most)
      break;
  }
  for (LikelyCount &Likely : Result.Counts)
    Likely.Weight /= Total;
}

/// Whether \p Source flows, through a few operations, into the region.
static bool feeds(const Instruction *Source, const Region &R, unsigned Depth) {
  return any_of(Source->users(), [&](const User *U) {
    const auto *I = cast<Instruction>(U);
    if (const auto *Store = dyn_cast<StoreInst>(I))
      return R.contains(I->getParent()) && Store->getValueOperand() == Source;
    if (const auto *Fill = dyn_cast<MemSetInst>(I))
      return Fill == R.Call && Fill->getValue() == Source;
    return Depth > 0 && !isa<LoadInst>(I) && feeds(I, R, Depth - 1);
  });
}

/// The loads among the first instructions that run after the region.
static SmallVector<const LoadInst *> loadsSoonAfter(const Region &R) {
  int Budget = StoreBufferInstructions;
  SmallVector<const LoadInst *> Loads;
  SmallSetVector<const BasicBlock *, 8> Reached(R.Exits.begin(), R.Exits.end());
  for (unsigned Next = 0; Next < Reached.size() && Budget > 0; ++Next) {
    for (const Instruction &I : *Reached[Next])
      if (const auto *Load = dyn_cast<LoadInst>(&I); --Budget >= 0 && Load)
        Loads.push_back(Load);
    insertAll(Reached, successors(Reached[Next]));
  }
  return Loads;
}

SmallVector<StoreInst *> storesJustBefore(const Region &R) {
  int Budget = StoreBufferInstructions;
  SmallVector<StoreInst *> Stores;
  SmallSetVector<BasicBlock *, 8> Reached;
  Reached.insert(R.Preheader);
  for (unsigned Next = 0; Next < Reached.size() && Budget > 0; ++Next) {
    for (Instruction &I : reverse(*Reached[Next]))
      if (auto *Store = dyn_cast<StoreInst>(&I);
          --Budget >= 0 && Store && !R.contains(Reached[Next]))
        Stores.insert(Stores.begin(), Store);
    insertAll(Reached, predecessors(Reached[Next]));
  }
  return filter_to_vector<6>(Stores, [&](StoreInst *Store) {
    return none_of(Stores, [&](StoreInst *Other) {
      std::optional<int64_t> Gap =
          Other->getPointerOperand()->getPointerOffsetFrom(
              Store->getPointerOperand(), Store->getDataLayout());
      return Gap && Other->getParent() == Store->getParent() &&
             8 * std::abs(*Gap) ==
                 Store->getValueOperand()->getType()->getScalarSizeInBits();
    });
  });
}

static void estimateReloads(Surroundings &Result, const Analyses &A,
                            const Region &R) {
  SmallVector<MemoryLocation> Written = writtenBy(R);

  for (const LoadInst *Load : loadsSoonAfter(R))
    for (const MemoryLocation &Store : Written) {
      const Value *From = Load->getPointerOperand();
      bool SameObject =
          getUnderlyingObject(From) == getUnderlyingObject(Store.Ptr);
      bool MayAlias = !A.AA.isNoAlias(
          MemoryLocation::getBeforeOrAfter(From, Load->getAAMetadata()),
          MemoryLocation::getBeforeOrAfter(Store.Ptr, Store.AATags));
      // The region's own inputs are reloaded only if it works in place.
      bool Inside = R.contains(Load->getParent());
      if (!SameObject && (Inside || !MayAlias))
        continue;
      bool Chained = !Inside && MayAlias && feeds(Load, R, 4);
      Result.NearbyLoad =
          std::max(Result.NearbyLoad, SameObject || Chained ? 0.7 : 0.15);
      if (Chained)
        Result.ReadBack = 0.7;
    }
}

/// Whether each trip of \p Around gives every stream of the region new data.
static bool movesWith(const Analyses &A, const Region &R, const Loop &Around) {
  for (BasicBlock *Block : R.Blocks)
    for (Instruction &I : *Block)
      if (Value *Address = getLoadStorePointerOperand(&I);
          Address &&
          !SCEVExprContains(A.SE.getSCEV(Address), [&](const SCEV *Part) {
            const auto *Recurrence = dyn_cast<SCEVAddRecExpr>(Part);
            return Recurrence && Recurrence->getLoop() == &Around;
          }))
        return false;
  return true;
}

/// The loops that unrolling has made of the same one as \p L, each of which is
/// likely to have data of its own.
static uint64_t copiesIn(const Loop &Around, const Loop &L) {
  auto SizeOf = [](const Loop *Some) {
    return Some->getHeader()->sizeWithoutDebug();
  };
  return std::max<uint64_t>(1, count_if(Around, [&](const Loop *Other) {
                              return SizeOf(Other) == SizeOf(&L);
                            }));
}

static bool updatesOneRow(const Analyses &A, const Region &R,
                          const Loop &Around) {
  // Where each row starts: the loads' in the next trip, the stores' in this.
  SmallPtrSet<const SCEV *, 8> Read;
  for (BasicBlock *Block : R.Blocks)
    for (Instruction &I : *Block) {
      Value *Address = getLoadStorePointerOperand(&I);
      const auto *Walk =
          Address ? dyn_cast<SCEVAddRecExpr>(A.SE.getSCEV(Address)) : nullptr;
      if (!Walk || Walk->getLoop() == &Around)
        continue;
      const auto *Rows = dyn_cast<SCEVAddRecExpr>(Walk->getStart());
      bool Moves = Rows && Rows->getLoop() == &Around;
      if (!Moves && !A.SE.isLoopInvariant(Walk->getStart(), &Around))
        continue;
      if (isa<LoadInst>(I))
        Read.insert(Moves ? Rows->getPostIncExpr(A.SE) : Walk->getStart());
      else if (Read.contains(Walk->getStart()))
        return true;
    }
  return false;
}

/// Nothing shows whether the caller comes back with the same array.
static bool updatesInPlace(const Analyses &A, const Loop &L) {
  SmallPtrSet<const SCEV *, 8> Read;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block) {
      Value *Address = getLoadStorePointerOperand(&I);
      const SCEV *Walk = Address ? A.SE.getSCEV(Address) : nullptr;
      if (!Walk || A.SE.isLoopInvariant(Walk, &L))
        continue;
      if (isa<LoadInst>(I))
        Read.insert(Walk);
      else if (Read.contains(Walk))
        return true;
    }
  return false;
}

static bool readsFreshStore(const Region &R, const Loop &Around) {
  SmallPtrSet<const Value *, 4> Read, Written;
  for (BasicBlock *Block : Around.blocks())
    for (Instruction &I : *Block)
      if (R.contains(Block) ? isa<LoadInst>(I) : isa<StoreInst>(I))
        (R.contains(Block) ? Read : Written)
            .insert(getUnderlyingObject(getLoadStorePointerOperand(&I)));
  return any_of(Read,
                [&](const Value *Array) { return Written.contains(Array); });
}

static bool isNestOfPixels(const Analyses &A, const Loop &Nest) {
  return all_of(Nest, [&](const Loop *Row) {
    auto MovesWideData = [&](Instruction &I) {
      Value *Address = getLoadStorePointerOperand(&I);
      return Address &&
             I.getDataLayout().getTypeSizeInBits(getLoadStoreType(&I)) > 16 &&
             !A.SE.isLoopInvariant(A.SE.getSCEV(Address), Row);
    };
    return Row->isInnermost() && none_of(Row->blocks(), [&](BasicBlock *Block) {
             return any_of(*Block, MovesWideData);
           });
  });
}

void Surroundings::limitCounts(uint64_t Most) {
  if (Counts.size() == 1)
    return;
  MostCount = std::min(MostCount, Most);
  for (; Counts.size() > 1 && Counts.end()[-2].Count >= Most; Counts.pop_back())
    Counts.end()[-2].Weight += Counts.back().Weight;
  Counts.back().Count = std::min(Counts.back().Count, Most);
}

Surroundings Surroundings::betweenCounts(bool OfNest) const {
  Surroundings Others = *this;
  Others.Counts.clear();
  for (uint64_t Count : OfNest ? ArrayRef(OtherNestCounts) : OtherCounts)
    if (Count <= MostCount && none_of(Counts, [&](LikelyCount Likely) {
          return Likely.Count == Count;
        }))
      Others.Counts.push_back({Count, 0});
  return Others;
}

Surroundings Surroundings::of(const Analyses &A, const Region &R,
                              const SCEV *Count,
                              ArrayRef<InnerCount> InnerCounts) {
  Surroundings Result;
  const Loop *Around = A.LI.getLoopFor(R.Preheader);
  if (Around && isAroundGrowth(*Around))
    Around = Around->getParentLoop();
  std::optional<uint64_t> Mean = meanCount(A, R, InnerCounts);
  estimateCounts(Result, A, R, Count, Around, Mean);
  if (!Mean && !all_of(InnerCounts, [](InnerCount Inner) {
        return smallConstant(Inner.Count).has_value();
      }))
    Result.Counts =
        to_vector<8>(isNestOfPixels(A, *R.TheLoop) ? ArrayRef(PixelNestCount)
                                                   : ArrayRef(NestCount));
  estimateReloads(Result, A, R);
  if (Count && Around && isInHeader(Count, *Around))
    Result.NearbyLoad = std::max(Result.NearbyLoad, 0.7);
  Result.UpdatesOneRow = Result.IsWidth && updatesOneRow(A, R, *Around);
  if (!Around && R.TheLoop && R.TheLoop->isInnermost() && !Mean &&
      Result.Counts.size() > 1 && A.Machine.suffers(Fault::StraddledLoads) &&
      updatesInPlace(A, *R.TheLoop)) {
    Result.UpdatesOneRow = true;
    Result.NearbyLoad = std::max(Result.NearbyLoad, 0.4);
  }
  Result.ReadsFreshStore = Around && R.TheLoop && R.TheLoop->isInnermost() &&
                           readsFreshStore(R, *Around);
  Result.IsStraightLine = R.isBlock();
  if (Around && R.TheLoop && movesWith(A, R, *Around))
    Result.Repeats = copiesIn(*Around, *R.TheLoop);
  for (; Around && movesWith(A, R, *Around); Around = Around->getParentLoop())
    Result.Repeats = SaturatingMultiply<uint64_t>(
        Result.Repeats, std::max(1U, A.SE.getSmallConstantTripCount(Around)));
  return Result;
}

} // namespace lanewise
