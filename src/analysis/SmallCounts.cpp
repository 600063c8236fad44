#include "analysis/SmallCounts.h"

using namespace llvm;

namespace lanewise {
namespace {

struct Guess {
  unsigned Trips;
  double Chance;
};

/// How the accesses of a nest move.
struct Evidence {
  /// Each trip of the outer loop goes on where the last one ended.
  bool Dense = false;
  /// Rows lie at a distance that has nothing to do with their length.
  bool Strided = false;
  /// Some such distance is known only at run time, as that of an image is.
  bool InImage = false;
  /// The inner loop skips elements, or the outer one slides over several.
  bool Skips = false;
  /// Each trip reads most of what the last one did, or all of it.
  bool Window = false, Table = false;
  /// The inner loop picks an array, and the outer one goes along it.
  bool Planar = false;
  /// Whether the outer loop itself stores, or computes data for the inner one.
  bool StoresOutside = false, FeedsInside = false;
  bool StoresInside = false;
  /// Of the elements that the inner loops move.
  unsigned NarrowestBits = 64;
};

} // namespace

constexpr Guess SoundChannels[] = {{2, 0.5}, {1, 0.25}, {4, 0.1}, {3, 0.1}};
constexpr Guess PixelChannels[] = {{4, 0.35}, {3, 0.35}, {1, 0.2}, {2, 0.1}};
constexpr Guess BlockWidths[] = {{8, 0.25}, {4, 0.25}, {16, 0.25}, {2, 0.1}};
constexpr Guess Taps[] = {{3, 0.25}, {5, 0.2}, {4, 0.1}};

constexpr LikelyCount BlockHeights[] = {
    {2, 0.05}, {4, 0.25}, {8, 0.35}, {16, 0.35}};
constexpr LikelyCount Frames[] = {{3, 0.05}, {21, 0.15}, {509, 0.8}};

static bool mayHaveVersions(const Analyses &A, const Loop &Nest) {
  // With a profile, there is no need to guess that rows are short.
  constexpr uint64_t LongestMeanRow = 24;
  return all_of(Nest, [&](const Loop *Inner) {
    return Inner->isInnermost() && Inner->isLoopSimplifyForm() &&
           A.Observed.tripsOf(Inner) <= LongestMeanRow;
  });
}

static const SCEV *backedgesOf(const Analyses &A, const Loop &L) {
  return A.SE.getExitCount(&L, L.getLoopLatch());
}

/// The values that \p Count is made of, if it is the same for all of \p Nest
/// and for the loops around.
static SmallSetVector<Value *, 2> sizesIn(const SCEV *Count, const Loop &Nest) {
  SmallSetVector<Value *, 2> Sizes;
  if (isa<SCEVCouldNotCompute>(Count) ||
      SCEVExprContains(Count, [&](const SCEV *Part) {
        const auto *Leaf = dyn_cast<SCEVUnknown>(Part);
        if (Leaf)
          Sizes.insert(Leaf->getValue());
        return isa<SCEVAddRecExpr>(Part) ||
               (Leaf && !Nest.isLoopInvariant(Leaf->getValue()));
      }))
    return {};
  return Sizes;
}

/// What a trip of \p L adds to \p Address. Null if that cannot be told.
static const SCEV *stepIn(const Analyses &A, const Loop &L,
                          const SCEV *Address) {
  const SCEV *Step = nullptr;
  SCEVExprContains(Address, [&](const SCEV *Part) {
    const auto *Walk = dyn_cast<SCEVAddRecExpr>(Part);
    if (Walk && Walk->getLoop() == &L)
      Step = Walk->getStepRecurrence(A.SE);
    return Step != nullptr;
  });
  return Step;
}

static void noteAccess(Evidence &Seen, const Analyses &A, const Loop &Nest,
                       Instruction &Access, ArrayRef<Value *> Sizes) {
  constexpr int64_t ShortestRow = 16;
  auto Has = [](const SCEV *S, function_ref<bool(Value *)> Wanted) {
    return SCEVExprContains(S, [&](const SCEV *Part) {
      return isa<SCEVUnknown>(Part) &&
             Wanted(cast<SCEVUnknown>(Part)->getValue());
    });
  };
  Type *Ty = getLoadStoreType(&Access);
  if (Ty->isPointerTy())
    return;
  unsigned Bits = Ty->getScalarSizeInBits();
  Seen.NarrowestBits = std::min(Seen.NarrowestBits, Bits);
  Seen.StoresInside |= isa<StoreInst>(Access);
  const SCEV *Address = A.SE.getSCEV(getLoadStorePointerOperand(&Access));
  const SCEV *Down = stepIn(A, Nest, Address);
  int64_t Along = std::abs(
              smallConstant(
                  stepIn(A, *A.LI.getLoopFor(Access.getParent()), Address))
                  .value_or(0)),
          Row = std::abs(smallConstant(Down).value_or(0));
  if (!Along)
    Seen.Planar |= 8 * Row == Bits;
  else if (Has(Address, [&](Value *V) {
             return isa<PHINode>(V) &&
                    cast<PHINode>(V)->getParent() == Nest.getHeader();
           }))
    Seen.Dense = true; // SCEV does not follow "*p++" through a nest.
  else if (!Down)
    Seen.Table |=
        !Has(Address, [&](Value *V) { return !Nest.isLoopInvariant(V); });
  else if (Row)
    (Row < ShortestRow * Along ? Seen.Window : Seen.Strided) = true;
  else {
    bool HasPitch =
        Has(Down, [&](Value *V) { return !is_contained(Sizes, V); });
    Seen.InImage |= HasPitch;
    (HasPitch ? Seen.Strided : Seen.Dense) = true;
  }
  // Blocks of chroma often have their two planes side by side.
  int64_t Planes = Seen.InImage ? 2 : 1;
  Seen.Skips |= 8 * Along > Planes * Bits ||
                (Row > 2 * Along && Row < ShortestRow * Along);
}

static Evidence evidenceIn(const Analyses &A, const Loop &Nest,
                           ArrayRef<Value *> Sizes) {
  Evidence Seen;
  for (BasicBlock *Block : Nest.blocks())
    for (Instruction &I : *Block)
      if (A.LI.getLoopFor(Block) == &Nest) {
        Seen.StoresOutside |= isa<StoreInst>(I);
        Seen.FeedsInside |=
            isa<LoadInst>(I) || isa<SIToFPInst, UIToFPInst>(I) ||
            (I.getType()->isFloatingPointTy() && Block == Nest.getHeader());
      } else if (isa<LoadInst, StoreInst>(I)) {
        noteAccess(Seen, A, Nest, I, Sizes);
      }
  return Seen;
}

static ArrayRef<Guess> guessesFrom(const Evidence &Seen) {
  // Sound and pixels are no wider, and the rows of a matrix are seldom short.
  if (Seen.NarrowestBits > 32)
    return {};
  if (Seen.Strided)
    return Seen.NarrowestBits <= 16 && Seen.InImage && !Seen.Planar &&
                   !Seen.Skips
               ? ArrayRef(BlockWidths)
               : ArrayRef<Guess>();
  bool IsDotProduct = Seen.Table && !Seen.StoresInside;
  if (Seen.Window)
    return IsDotProduct && Seen.StoresOutside && !Seen.Skips
               ? ArrayRef(Taps)
               : ArrayRef<Guess>();
  // If all rows are treated alike, the nest is one long loop at any count.
  if (!Seen.Dense || IsDotProduct ||
      !(Seen.Planar || Seen.Table || Seen.StoresOutside || Seen.FeedsInside))
    return {};
  return Seen.NarrowestBits == 8 ? PixelChannels : SoundChannels;
}

/// The trips of \p Inner, or 0 if \p Sizes do not settle them.
static uint64_t tripsWith(const Analyses &A, const Loop &Inner,
                          ArrayRef<KnownSize> Sizes) {
  ValueToSCEVMapTy Known;
  for (auto [Size, Base, Amount] : Sizes) {
    Type *Ty = A.SE.getEffectiveSCEVType(Size->getType());
    if (!isIntN(Ty->getIntegerBitWidth(), Amount))
      return 0;
    const SCEV *More = A.SE.getConstant(Ty, Amount);
    Known[Size] = Base ? A.SE.getAddExpr(A.SE.getSCEV(Base), More) : More;
  }
  const SCEV *Backedges = backedgesOf(A, Inner);
  if (isa<SCEVCouldNotCompute>(Backedges))
    return 0;
  return std::max<int64_t>(0, 1 + smallConstant(SCEVParameterRewriter::rewrite(
                                                    Backedges, A.SE, Known))
                                      .value_or(-1));
}

/// The ways in which \p Sizes may all be \p Amount, or be so far apart.
static SmallVector<SmallVector<KnownSize, 2>, 3>
waysToBe(ArrayRef<Value *> Sizes, int64_t Amount, bool IsLeastOfThem) {
  if (Sizes.size() == 1 || IsLeastOfThem) {
    if (!all_of(Sizes, [](Value *V) { return V->getType()->isIntegerTy(); }))
      return {};
    return {map_to_vector<2>(
        Sizes, [&](Value *V) { return KnownSize{V, nullptr, Amount}; })};
  }
  if (Sizes[0]->getType() != Sizes[1]->getType())
    return {};
  return {{{Sizes[0], Sizes[1], Amount}}, {{Sizes[1], Sizes[0], Amount}}};
}

/// What \p Sizes must be for \p Inner to run \p Trips times, if anything.
static SmallVector<KnownSize, 2> solve(const Analyses &A, const Loop &Inner,
                                       ArrayRef<Value *> Sizes, int64_t Trips) {
  bool IsLeastOfThem = SCEVExprContains(backedgesOf(A, Inner),
                                        IsaPred<SCEVUMinExpr, SCEVSMinExpr>);
  // A version replaces its sizes, but a global's uses are the whole module's.
  auto IsGlobal = [](const KnownSize &Some) {
    return isa<Constant>(Some.Size);
  };
  // A count, a length in bytes or in smaller steps, a last index, or a radius.
  for (int64_t Amount :
       {Trips, 2 * Trips, 4 * Trips, 8 * Trips, Trips - 1, Trips / 2})
    for (SmallVector<KnownSize, 2> &Way :
         waysToBe(Sizes, Amount, IsLeastOfThem))
      if (Amount > 0 && none_of(Way, IsGlobal) &&
          std::cmp_equal(tripsWith(A, Inner, Way), Trips))
        return Way;
  return {};
}

static bool isSmallWith(const Analyses &A, const Loop &Nest,
                        ArrayRef<KnownSize> Sizes) {
  uint64_t Instructions = 0;
  for (const BasicBlock *Block : Nest.blocks()) {
    const Loop *Owner = A.LI.getLoopFor(Block);
    uint64_t Copies = Owner == &Nest ? 1 : tripsWith(A, *Owner, Sizes);
    if (!Copies)
      return false;
    Instructions += Copies * Block->sizeWithoutDebug();
  }
  return Instructions <= MostInstructionsOfCase;
}

SmallVector<Case, 0> likelySmallCounts(const Analyses &A, const Loop &Nest) {
  if (!mayHaveVersions(A, Nest))
    return {};
  auto Open = find_if(Nest, [&](const Loop *Inner) {
    return !isa<SCEVConstant>(backedgesOf(A, *Inner));
  });
  if (Open == Nest.end())
    return {};
  auto Sizes = sizesIn(backedgesOf(A, **Open), Nest).takeVector();
  if (Sizes.empty() || Sizes.size() > 2)
    return {};
  Evidence Seen = evidenceIn(A, Nest, Sizes);
  SmallVector<Case, 0> Likely;
  for (auto [Trips, Chance] : guessesFrom(Seen))
    if (SmallVector<KnownSize, 2> Known = solve(A, **Open, Sizes, Trips);
        !Known.empty() && isSmallWith(A, Nest, Known))
      Likely.push_back({{CaseName::Of::InnerCount, Trips},
                        Known,
                        Chance,
                        Seen.Strided ? ArrayRef(BlockHeights) : Frames});
  return Likely;
}

} // namespace lanewise
