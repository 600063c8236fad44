#include "cost/X86Groups.h"
#include "cost/Lowering.h"

using namespace llvm;

namespace lanewise {

constexpr unsigned MostMembers = 8;

unsigned strideOf(const ShuffleVectorInst &Shuffle) {
  ArrayRef<int> Mask = Shuffle.getShuffleMask();
  int Stride = Mask.size() > 1 && Mask[0] >= 0 ? Mask[1] - Mask[0] : 0;
  return Stride > 1 &&
                 ShuffleVectorInst::isDeInterleaveMaskOfFactor(Mask, Stride)
             ? Stride
             : 0;
}

static std::optional<double> toTakeApart(const ShuffleVectorInst &Shuffle,
                                         unsigned Stride, unsigned Bits,
                                         const Target &Machine) {
  double Blocks =
      divideCeil(laneCount(Shuffle.getType()) * Stride * Bits, BlockBits);
  if (!Machine.has(Feature::ByteShuffle)) {
    if (!isPowerOf2_32(Stride))
      return Bits == 32 ? std::optional(Blocks) : std::nullopt;
    // Masks and packs serve bytes; wider lanes are transposed by unpacks.
    if (Bits == 8)
      return Stride == 2 ? Blocks + 1 : 5.5 * Blocks;
    return Bits == 16 ? std::min(2.2 * Blocks, 9.0)
                      : std::max(2.0, Blocks / Stride * 2);
  }
  // Three members of bytes are rotated into place together.
  if (Stride == 3 && Bits == 8 && Blocks >= 3 &&
      Shuffle.getOperand(0)->hasNUses(3))
    return 4 * vectorRegistersOf(&Shuffle, Machine);
  if (Bits > 16 || !isPowerOf2_32(Stride))
    return std::nullopt;
  if (Machine.has(Feature::Truncate) && Stride <= 4) // vpmov
    return 0.8 * Blocks;
  return Stride == 2 ? std::max(Blocks, 3.0) : 1.5 * Blocks;
}

/// For each register of the result.
static double toPutTogether(unsigned Members, unsigned Bits, bool AreWhole,
                            const Target &Machine) {
  bool OnlyUnpacks =
      AreWhole && isPowerOf2_32(Members) && (Members <= 4 || Bits >= 32);
  if (Machine.VectorBits == BlockBits)
    return OnlyUnpacks  ? std::min(Log2_32(Members), 2U)
           : Bits == 8  ? 19
           : Bits == 16 ? 9
                        : 3;
  if (Members == 2)
    return AreWhole ? 2 : 3;
  if (Bits == 8 && Members <= 4)
    return AreWhole ? 7.0 - Members : 6;
  if (Members == 4)
    return Bits == 64 ? 2 : Bits == 32 ? 5 : 8;
  return AreWhole ? 16 : 10;
}

std::optional<double> groupInstructions(const ShuffleVectorInst &Shuffle,
                                        const Target &Machine) {
  unsigned Bits = laneBits(&Shuffle, Machine),
           Lanes = laneCount(Shuffle.getType());
  if (unsigned Stride = strideOf(Shuffle))
    return toTakeApart(Shuffle, Stride, Bits, Machine);
  ArrayRef<int> Mask = Shuffle.getShuffleMask();
  unsigned SourceLanes = laneCount(Shuffle.getOperand(0)->getType());
  // Each block gets a copy of a short source, and then picks its bytes.
  if (Machine.has(Feature::WideIntegers) && SourceLanes * Bits <= BlockBits &&
      isa<Constant>(Shuffle.getOperand(1)))
    return 1 + vectorRegistersOf(&Shuffle, Machine);
  // A slide across two short vectors is two shifts, a mask and an or.
  if (int By = 0; Lanes * Bits < BlockBits && Shuffle.isSplice(By))
    return 4;
  // The first member's second lane follows one lane of each member.
  unsigned Members = find(Mask, Mask[0] + 1) - Mask.begin();
  if (Members < 2 || Members > MostMembers || Members == Lanes ||
      !ShuffleVectorInst::isInterleaveMask(Mask, Members, 2 * SourceLanes))
    return std::nullopt;
  double Each = toPutTogether(
      Members, Bits, Lanes / Members * Bits >= Machine.VectorBits, Machine);
  return Each * Lanes * Bits / std::min(Lanes * Bits, Machine.VectorBits);
}

} // namespace lanewise
