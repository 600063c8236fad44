#include "target/ShuffleCost.h"
#include "llvm/ADT/SmallBitVector.h"

using namespace llvm;

namespace lanewise {
namespace {

/// A shuffle of one or two registers into one. Index size() and up means the
/// second source; a negative index means "anything".
struct RegisterShuffle {
  SmallVector<int, 64> Mask;
  unsigned Bits;
  /// Zips and the like work within spans of this size.
  unsigned SpanBits = BlockBits;

  int size() const { return static_cast<int>(Mask.size()); }
  int blockLanes() const {
    return std::clamp(static_cast<int>(SpanBits / Bits), 1, size());
  }

  template <typename Predicate> bool everyLane(Predicate Holds) const {
    for (int Lane = 0; Lane < size(); ++Lane)
      if (Mask[Lane] >= 0 && !Holds(Lane, Mask[Lane]))
        return false;
    return true;
  }

  /// Whether each block is Pattern(lane), for either order of the sources.
  /// A pattern numbers the second source's block from blockLanes().
  template <typename Function> bool matches(Function Pattern) const {
    int Block = blockLanes();
    return any_of(std::array{0, 1}, [&](int Swap) {
      return everyLane([&](int Lane, int Index) {
        int Wanted = Pattern(Lane % Block);
        return Index == (((Wanted / Block) ^ Swap) * size()) +
                            (Lane / Block * Block) + (Wanted % Block);
      });
    });
  }

  bool hasOneSource() const {
    return everyLane([&](int, int Index) { return Index < size(); });
  }
  bool staysInPlace() const {
    return everyLane(
        [&](int Lane, int Index) { return Index % size() == Lane; });
  }
  bool staysInBlocks() const {
    return everyLane([&](int Lane, int Index) {
      return Index % size() / blockLanes() == Lane / blockLanes();
    });
  }
  /// Whether one blend can bring every wanted element into one register.
  bool blendsFirst() const {
    SmallBitVector Used(2 * size());
    for (int Index : Mask)
      if (Index >= 0)
        Used.set(Index);
    return everyLane([&](int, int Index) {
      return Index >= size() || !Used[Index + size()];
    });
  }
  /// Whether each 64 bits come from one block, and no block gives more than it
  /// holds. Then a byte shuffle can collect them, and vpermq put them in order.
  bool movesWholeQuarters() const {
    int Block = blockLanes(), Quarter = Block / 2;
    std::array<int, 2> Given{};
    // For a result of one block, the back end splits the source instead.
    if (size() != 2 * Block || Quarter == 0 || Mask[Block] < 0)
      return false;
    for (ArrayRef<int> Left = Mask; !Left.empty();
         Left = Left.drop_front(Quarter)) {
      std::array<bool, 2> Uses{};
      for (int Index : Left.take_front(Quarter))
        if (Index >= 0)
          Uses[Index % size() / Block] = true;
      if ((Uses[0] && Uses[1]) || (Given[0] += Uses[0]) > 2 ||
          (Given[1] += Uses[1]) > 2)
        return false;
    }
    return true;
  }
  bool isZip() const {
    int Block = blockLanes();
    return any_of(std::array{0, Block / 2}, [&](int Half) {
      return matches([&](int L) { return Half + (L / 2) + (L % 2 * Block); });
    });
  }
  bool isUnzip() const {
    return matches([](int L) { return 2 * L; }) ||
           matches([](int L) { return (2 * L) + 1; });
  }
  bool isTranspose() const {
    return any_of(std::array{0, 1}, [&](int Odd) {
      return matches(
          [&](int L) { return (L & ~1) + Odd + (L % 2 * blockLanes()); });
    });
  }
  bool isSlide() const {
    return any_of(seq(1, blockLanes()), [&](int By) {
      return matches([&](int L) { return L + By; });
    });
  }
  /// shufps and shufpd: each half of a block comes from its own source.
  bool takesHalves() const {
    int Block = blockLanes();
    return Bits >= 32 && any_of(std::array{0, 1}, [&](int Swap) {
             return everyLane([&](int Lane, int Index) {
               return Index / size() == ((Lane % Block * 2 / Block) ^ Swap);
             });
           });
  }

  /// Moves pairs of lanes as one, while that is the same shuffle.
  bool widen() {
    if (size() < 2 || Bits * 2 > BlockBits)
      return false;
    SmallVector<int, 64> Wide;
    for (int Lane = 0; Lane < size(); Lane += 2) {
      int Low = Mask[Lane], High = Mask[Lane + 1];
      if ((Low >= 0 && Low % 2) || (High >= 0 && High % 2 == 0) ||
          (Low >= 0 && High >= 0 && High != Low + 1))
        return false;
      Wide.push_back(std::max(Low, High) >> 1);
    }
    Mask = Wide;
    Bits *= 2;
    return true;
  }
};

} // namespace

static ShuffleCost blendCost(unsigned Bits, const Target &T) {
  if (T.has(Feature::Blend))
    return {.Blends = 1};
  return Bits >= 64 ? ShuffleCost{.Shuffles = 1} : ShuffleCost{.Blends = 3};
}

static ShuffleCost permuteCost(unsigned Bits, bool InBlocks, const Target &T) {
  if (!T.has(Feature::ByteShuffle) && Bits < 32) // There is no pshufb.
    return Bits == 16 ? ShuffleCost{.Shuffles = 3}
                      : ShuffleCost{.Shuffles = 7, .Blends = 3};
  if (InBlocks || Bits == BlockBits)
    return {.Shuffles = 1};
  if (Bits >= 32 ||
      (T.has(Feature::AnyPermute) && (Bits > 8 || T.HasBytePermute)))
    return {.Crossings = 1};
  return {.Shuffles = 3, .Blends = 1};
}

/// SVE permutes whole registers, and takes two only in a few patterns. All else
/// is a tbl for each source, and a select.
static ShuffleCost sveCost(RegisterShuffle S, const Target &T) {
  S.SpanBits = S.size() * S.Bits;
  if (S.hasOneSource())
    return {.Shuffles = S.staysInPlace() ? 0U : 1U};
  if (S.staysInPlace())
    return {.Blends = 1};
  if (S.SpanBits == T.VectorBits &&
      (S.isZip() || S.isUnzip() || S.isTranspose()))
    return {.Shuffles = 1};
  auto Moves = [&](int Source) {
    return S.everyLane([&](int Lane, int Index) {
      return Index / S.size() != Source || Index % S.size() == Lane;
    })
               ? 0U
               : 1U;
  };
  return {.Shuffles = Moves(0) + Moves(1), .Blends = 1};
}

static ShuffleCost registerCost(RegisterShuffle S, const Target &T) {
  if (T.hasWideSve() && S.size() * S.Bits > BlockBits)
    return sveCost(S, T);
  while (S.widen()) {
  }
  if (S.staysInPlace())
    return S.hasOneSource() ? ShuffleCost{} : blendCost(S.Bits, T);
  bool InBlocks = S.staysInBlocks();
  if (S.everyLane([](int, int Index) { return Index == 0; }))
    return {.Shuffles = !T.has(Feature::ByteShuffle) && S.Bits < 32 ? 2U : 1U};
  if (S.Bits == BlockBits || S.isZip())
    return {.Shuffles = 1};
  if (S.isSlide())
    return !T.has(Feature::Slide) && !S.hasOneSource() && S.Bits < 64
               ? ShuffleCost{.Shuffles = 2, .Blends = 1}
               : ShuffleCost{.Shuffles = 1};
  if (T.isAArch64())
    return {.Shuffles =
                S.hasOneSource() || S.isUnzip() || S.isTranspose() ? 1U : 2U};
  if (InBlocks && S.takesHalves())
    return {.Shuffles = 1};
  ShuffleCost Permute = permuteCost(S.Bits, InBlocks, T);
  if (!InBlocks && Permute.instructions() > 2 && S.movesWholeQuarters())
    Permute = {.Shuffles = 1, .Crossings = 1};
  if (S.hasOneSource())
    return Permute;
  if (T.has(Feature::AnyPermute) && (S.Bits > 8 || T.HasBytePermute))
    return InBlocks ? ShuffleCost{.Shuffles = 1} : ShuffleCost{.Crossings = 1};
  if (S.isUnzip()) { // Two masks or shifts, and a pack.
    // SSE2's pack of 32-bit lanes is signed, so a low half takes two shifts.
    bool Extends = !T.has(Feature::UnsignedPack) && S.Bits == 16 &&
                   S.everyLane([](int, int Index) { return Index % 2 == 0; });
    return {.Shuffles = 1, .Blends = Extends ? 4U : 2U};
  }
  if (!T.has(Feature::Blend) && S.Bits == 32)
    return {.Shuffles = 2};
  if (S.blendsFirst())
    return blendCost(S.Bits, T) + Permute;
  if (!InBlocks && S.Bits >= 32) { // Usually shufps or an unpack, then vpermq.
    RegisterShuffle Sorted = S;
    sort(Sorted.Mask);
    if (Sorted.everyLane([&](int Lane, int Index) {
          return Index == Sorted.Mask[0] + (2 * Lane);
        }))
      return {.Shuffles = 1, .Crossings = 1};
  }
  return Permute + Permute + blendCost(S.Bits, T);
}

ShuffleCost shuffleCost(ArrayRef<int> Mask, unsigned SourceLanes,
                        unsigned ElementBits, const Target &T) {
  unsigned Widest = PowerOf2Ceil(std::max<size_t>(SourceLanes, Mask.size()));
  unsigned Bits = std::clamp<unsigned>(PowerOf2Ceil(ElementBits), 8, 64);
  unsigned Lanes = std::clamp(Widest, BlockBits / Bits, T.VectorBits / Bits);
  unsigned SecondOperand = alignTo(SourceLanes, Lanes);

  ShuffleCost Total;
  for (; !Mask.empty();
       Mask = Mask.drop_front(std::min<size_t>(Lanes, Mask.size()))) {
    // Number the source registers in order of use, and take them in pairs.
    SmallVector<unsigned> Sources;
    SmallVector<RegisterShuffle, 2> Pairs;
    for (auto [Lane, Index] : enumerate(Mask.take_front(Lanes))) {
      if (Index < 0)
        continue;
      unsigned At = Index;
      if (At >= SourceLanes)
        At += SecondOperand - SourceLanes;
      if (!is_contained(Sources, At / Lanes))
        Sources.push_back(At / Lanes);
      unsigned Source = find(Sources, At / Lanes) - Sources.begin();
      if (Source / 2 == Pairs.size())
        Pairs.push_back({SmallVector<int, 64>(Lanes, -1), Bits});
      Pairs[Source / 2].Mask[Lane] =
          static_cast<int>((Source % 2 * Lanes) + (At % Lanes));
    }
    for (auto [Number, Pair] : enumerate(Pairs))
      Total = Total + registerCost(Pair, T) +
              (Number ? blendCost(Bits, T) : ShuffleCost{});
  }
  return Total;
}

double structuredCycles(unsigned Factor, bool IsStore, const Profile &Cpu) {
  const double Loads[] = {Cpu.Ld2Cycles, Cpu.Ld3Cycles, Cpu.Ld4Cycles},
               Stores[] = {Cpu.St2Cycles, Cpu.St3Cycles, Cpu.St4Cycles};
  return std::max((IsStore ? Stores : Loads)[Factor - 2],
                  Factor / (IsStore ? Cpu.VectorStores : Cpu.VectorLoads));
}

} // namespace lanewise
