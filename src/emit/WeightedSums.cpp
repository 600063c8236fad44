#include "emit/WeightedSums.h"
#include "emit/AArch64Primitives.h"
#include "emit/Primitives.h"

using namespace llvm;

namespace lanewise {

using Numbers = SmallVector<APInt, 64>;

static Constant *constantOf(LLVMContext &Context, ArrayRef<APInt> All,
                            unsigned Bits) {
  return ConstantVector::get(
      map_to_vector(All, [&](const APInt &Number) -> Constant * {
        return ConstantInt::get(Context, Number.sextOrTrunc(Bits));
      }));
}

/// Whether x86 can multiply neighbours of \p Bits by these and add them,
/// exactly.
static bool fitPairs(ArrayRef<APInt> Weights, unsigned Bits) {
  // Two bytes times 64 just stay within a signed word.
  return all_of(Weights, [&](const APInt &Weight) {
    return Weight.ule(Bits == 8 ? 64 : INT16_MAX);
  });
}

/// Finds small \p Weights that leave a common factor in each pair, as those of
/// a polynomial do. \p Weights keeps the factors.
static std::optional<Numbers> factorPairs(Numbers &Weights, unsigned Bits) {
  unsigned Width = Weights[0].getBitWidth();
  Numbers Small, Factors;
  if (fitPairs(Weights, Bits))
    return std::exchange(Weights, Numbers(Weights.size() / 2, APInt(Width, 1)));
  // The iteration that comes last has the least weight.
  for (bool Falls : {true, false}) {
    const APInt &Ratio = Weights[Falls ? Weights.size() - 2 : 1];
    Small = Factors = {};
    for (size_t Pair = 0; Pair < Weights.size(); Pair += 2)
      if (const APInt &Least = Weights[Pair + Falls];
          Weights[Pair + !Falls] == Least * Ratio) {
        Factors.push_back(Least);
        Small.append(
            {Falls ? Ratio : APInt(Width, 1), Falls ? APInt(Width, 1) : Ratio});
      }
    if (Small.size() == Weights.size() && fitPairs(Small, Bits)) {
      Weights = Factors;
      return Small;
    }
  }
  return std::nullopt;
}

static Value *multiply(Builder &B, Value *Values, bool IsSigned,
                       Value *Weights) {
  Value *Wide = B.CreateIntCast(Values, Weights->getType(), IsSigned);
  return PatternMatch::match(Weights, PatternMatch::m_One())
             ? Wide
             : B.CreateMul(Wide, Weights);
}

/// Halves the lanes, and doubles their width, for as long as the weights allow.
static Value *sumOnX86(Builder &B, Value *Values, bool IsSigned,
                       Numbers Weights, const Target &Machine) {
  LLVMContext &Context = B.getContext();
  unsigned SumBits = Weights[0].getBitWidth();
  if (Values->getType()->isIntOrIntVectorTy(8) && !IsSigned &&
      all_equal(Weights)) {
    Value *Sums =
        applyInBlocks(B, Feature::ByteDistanceSum, Values,
                      Constant::getNullValue(Values->getType()), Machine);
    Sums = B.CreateBitCast(
        Sums, withLanes(B.getIntNTy(SumBits), lanesOf(Sums) * 64 / SumBits));
    return multiply(B, Sums, false,
                    ConstantInt::get(Sums->getType(), Weights[0]));
  }
  Numbers Biases;
  for (unsigned Bits = Values->getType()->getScalarSizeInBits();
       Bits < std::min(32U, SumBits); Bits *= 2) {
    Numbers Before = Weights;
    std::optional<Numbers> Small =
        Bits == 16 || Machine.has(Feature::BytePairProductSum)
            ? factorPairs(Weights, Bits)
            : std::nullopt;
    if (!Small && Bits == 8) {
      Values = B.CreateIntCast(Values, Values->getType()->getExtendedType(),
                               IsSigned);
      IsSigned = true;
      continue;
    }
    if (!Small)
      break;
    if (Bits == 16 && !IsSigned) { // x = (x - 32768) + 32768
      Values = B.CreateXor(Values, 1U << 15);
      // Each lane gets its own, since each may have its remainder taken.
      for (size_t Pair = 0; Pair < Before.size(); Pair += 2)
        Biases.push_back((Before[Pair] + Before[Pair + 1]) << 15);
    }
    Value *Left = Values, *Right = constantOf(Context, *Small, Bits);
    if (Bits == 8 && IsSigned)
      std::swap(Left, Right);
    Values = applyInBlocks(
        B, Bits == 8 ? Feature::BytePairProductSum : Feature::PairProductSum,
        Left, Right, Machine);
    IsSigned = true;
  }
  Value *Sums =
      multiply(B, Values, IsSigned, constantOf(Context, Weights, SumBits));
  return Biases.empty()
             ? Sums
             : B.CreateAdd(Sums, constantOf(Context, Biases, SumBits));
}

Value *sumWithWeights(Builder &B, Value *Values, bool IsSigned, Value *Weights,
                      const Target &Machine) {
  unsigned Lanes = lanesOf(Values),
           Bits = Values->getType()->getScalarSizeInBits(),
           SumBits = Weights->getType()->getScalarSizeInBits();
  auto *Fixed = dyn_cast<Constant>(Weights);
  if (!Fixed || (Bits != 8 && Bits != 16) || SumBits <= Bits ||
      Lanes * Bits < BlockBits)
    return multiply(B, Values, IsSigned, Weights);
  Numbers All;
  for (unsigned Lane : seq(Lanes))
    All.push_back(Fixed->getAggregateElement(Lane)->getUniqueInteger());
  if (Machine.isX86())
    return sumOnX86(B, Values, IsSigned, All, Machine);
  if (SumBits != 32 || Machine.hasWideSve() ||
      !all_of(All,
              [&](const APInt &Weight) { return Weight.isIntN(Bits - 1); }))
    return multiply(B, Values, IsSigned, Weights);
  return aarch64::addProducts(
      B, Constant::getNullValue(withLanes(B.getInt32Ty(), Lanes * Bits / 32)),
      IsSigned ? NarrowTerm::Form::SignedProduct
               : NarrowTerm::Form::UnsignedProduct,
      Values, constantOf(B.getContext(), All, Bits), Machine);
}

} // namespace lanewise
