#include "emit/Halves.h"
#include "emit/Primitives.h"
#include "target/Narrowing.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace PatternMatch;

namespace lanewise {

/// For each lane, where it is in two halves of narrow \p Bits.
static SmallVector<int> joiningMask(unsigned Lanes, unsigned Bits, Split How) {
  unsigned Run = How == Split::Even ? 1 : BlockBits / Bits / 2;
  return map_to_vector<12>(seq(Lanes), [&](unsigned Lane) {
    return static_cast<int>((Lane / Run % 2 * Lanes / 2) +
                            (Lane / Run / 2 * Run) + (Lane % Run));
  });
}

Value *joinHalves(Builder &B, std::array<Value *, 2> Halves, Split How) {
  unsigned Bits = Halves[0]->getType()->getScalarSizeInBits() / 2;
  return B.CreateShuffleVector(Halves[0], Halves[1],
                               joiningMask(2 * lanesOf(Halves[0]), Bits, How));
}

Value *zipHalf(Builder &B, Value *First, Value *Second, bool IsHigh) {
  unsigned Lanes = lanesOf(First),
           Block = BlockBits / First->getType()->getScalarSizeInBits();
  return B.CreateShuffleVector(
      First, Second, map_to_vector(seq(Lanes), [&](unsigned Lane) {
        return static_cast<int>((Lane % 2 * Lanes) + (Lane / Block * Block) +
                                (IsHigh ? Block / 2 : 0) + (Lane % Block / 2));
      }));
}

/// How \p V was split, if it joins two halves.
static std::optional<Split> splitOf(const Value *V) {
  const auto *Join = dyn_cast<ShuffleVectorInst>(V);
  unsigned Bits = V->getType()->getScalarSizeInBits() / 2, Lanes = lanesOf(V);
  for (Split How : {Split::Even, Split::Low})
    if (Join && (Bits == 8 || Bits == 16) && Lanes * Bits % BlockBits == 0 &&
        Lanes == 2 * lanesOf(Join->getOperand(0)) &&
        Join->getShuffleMask() == ArrayRef(joiningMask(Lanes, Bits, How)))
      return How;
  return std::nullopt;
}

static bool worksLaneByLane(const Value *V) {
  return isa<BinaryOperator, ICmpInst, SelectInst, MinMaxIntrinsic,
             SaturatingInst>(V);
}

namespace {

/// What a truncation is computed from.
struct Cone {
  /// Set if some of it comes in halves already.
  std::optional<Split> Given;
  /// From memory, extending is free.
  bool ExtendsRegister = false;
  /// Whether it extends only what is as wide as the result.
  bool KeepsWidth = true;

  static std::optional<Cone> of(const TruncInst &Trunc);
};

/// Makes one half of wide values.
class Half {
public:
  Half(Split How, bool IsSecond) : How(How), IsSecond(IsSecond) {}

  Value *of(Value *V) {
    if (Value *Done = Known.lookup(V))
      return Done;
    Value *Made = make(V);
    return Known[V] = Made;
  }

private:
  Value *make(Value *V);
  Value *extend(Builder &B, CastInst &Cast, Type *Ty) const;

  Split How;
  bool IsSecond;
  DenseMap<Value *, Value *> Known;
};

} // namespace

std::optional<Cone> Cone::of(const TruncInst &Trunc) {
  constexpr size_t MostValues = 64;
  Type *Narrow = Trunc.getDestTy(), *Wide = Trunc.getSrcTy();
  auto IsPart = [&](const User *U) {
    return isa<TruncInst>(U) ? U->getType() == Narrow : worksLaneByLane(U);
  };
  Cone Found;
  SmallSetVector<const Value *, 16> All;
  All.insert(Trunc.getOperand(0));
  for (unsigned Next = 0; Next < All.size(); ++Next) {
    const Value *V = All[Next];
    if (getSplatValue(V))
      continue;
    if (isa<ZExtInst, SExtInst>(V) && V->getType() == Wide) {
      const Value *From = cast<User>(V)->getOperand(0);
      unsigned Bits = From->getType()->getScalarSizeInBits();
      if (Bits < 8 || 2 * Bits > Wide->getScalarSizeInBits())
        return std::nullopt;
      Found.ExtendsRegister |= !isa<LoadInst>(From);
      Found.KeepsWidth &= From->getType() == Narrow;
      continue;
    }
    if (std::optional<Split> How = splitOf(V);
        How && V->getType() == Wide && Found.Given.value_or(*How) == How) {
      Found.Given = How;
      continue;
    }
    if (!worksLaneByLane(V) || !all_of(V->users(), IsPart) ||
        !V->getType()->isVectorTy() || All.size() > MostValues)
      return std::nullopt;
    for (const Value *Operand : cast<User>(V)->operand_values())
      if (!isa<Function>(Operand))
        All.insert(Operand);
  }
  return Found;
}

Value *Half::extend(Builder &B, CastInst &Cast, Type *Ty) const {
  unsigned Bits = Ty->getScalarSizeInBits() / 2;
  bool Signed = isa<SExtInst>(Cast);
  Value *Narrow = B.CreateIntCast(
      Cast.getOperand(0), Cast.getType()->getWithNewBitWidth(Bits), Signed);
  if (How == Split::Low) {
    Value *Upper = Signed ? Narrow : Constant::getNullValue(Narrow->getType());
    Value *Pairs = B.CreateBitCast(zipHalf(B, Narrow, Upper, IsSecond), Ty);
    return Signed ? B.CreateAShr(Pairs, Bits) : Pairs;
  }
  // A poison lane would spread to its neighbour.
  Value *Pairs = B.CreateBitCast(B.CreateFreeze(Narrow), Ty);
  if (Signed)
    return B.CreateAShr(IsSecond ? Pairs : B.CreateShl(Pairs, Bits), Bits);
  return IsSecond ? B.CreateLShr(Pairs, Bits)
                  : B.CreateAnd(Pairs, maskTrailingOnes<uint64_t>(Bits));
}

Value *Half::make(Value *V) {
  unsigned Lanes = lanesOf(V) / 2;
  if (auto *Fixed = dyn_cast<Constant>(V))
    return ConstantVector::getSplat(ElementCount::getFixed(Lanes),
                                    Fixed->getSplatValue());
  auto *I = cast<Instruction>(V);
  Builder B(I);
  Type *Ty = withLanes(V->getType()->getScalarType(), Lanes);
  if (Value *Scalar = getSplatValue(V))
    return splat(B, Scalar, Lanes);
  if (isa<ShuffleVectorInst>(I))
    return I->getOperand(IsSecond);
  if (auto *Cast = dyn_cast<CastInst>(I))
    return extend(B, *Cast, Ty);
  if (auto *Call = dyn_cast<IntrinsicInst>(I)) {
    Value *Left = of(Call->getArgOperand(0));
    return B.CreateBinaryIntrinsic(Call->getIntrinsicID(), Left,
                                   of(Call->getArgOperand(1)));
  }
  Instruction *Copy = I->clone();
  Copy->mutateType(Ty);
  for (Use &U : Copy->operands())
    U.set(of(U));
  return B.Insert(Copy);
}

/// The low parts of the lanes of \p Even and \p Odd, in turn.
static Value *blendHalves(Builder &B, Value *Even, Value *Odd, Type *Ty) {
  unsigned Lanes = 2 * lanesOf(Even);
  Value *Low = B.CreateBitCast(Even, Ty);
  Value *High =
      B.CreateBitCast(B.CreateShl(Odd, Ty->getScalarSizeInBits()), Ty);
  auto Mask = map_to_vector(seq(Lanes), [&](unsigned Lane) {
    return static_cast<int>(Lane + (Lane % 2 * Lanes));
  });
  return keepApart(B, B.CreateShuffleVector(Low, High, Mask));
}

/// The value that \p Wide clamps, and the bounds.
static std::optional<std::tuple<Value *, int64_t, int64_t>>
asClamp(Value *Wide) {
  Value *V = nullptr;
  const APInt *Low = nullptr, *High = nullptr;
  auto Raised = m_SMax(m_Value(V), m_APInt(Low));
  if (match(Wide, m_SMin(Raised, m_APInt(High))) ||
      match(Wide, m_SMax(m_SMin(m_Value(V), m_APInt(High)), m_APInt(Low))) ||
      (match(Wide, m_UMin(Raised, m_APInt(High))) && !Low->isNegative() &&
       !High->isNegative()))
    if (Low->sle(*High))
      return {{V, Low->getSExtValue(), High->getSExtValue()}};
  return std::nullopt;
}

/// \p Wide in lanes half as wide. A pack clamps, so that is left to it, if
/// the lanes fill whole blocks.
static Value *narrowHalves(Builder &B, Value *Wide,
                           MutableArrayRef<Half> Halves, Split How,
                           const Target &Machine) {
  unsigned Bits = Wide->getType()->getScalarSizeInBits() / 2;
  Type *Ty = Wide->getType()->getWithNewBitWidth(Bits);
  bool HasUnsignedPack = Bits == 8 || Machine.has(Feature::UnsignedPack);
  constexpr Feature Packs[2][2] = {
      {Feature::UnsignedBytePack, Feature::SignedBytePack},
      {Feature::UnsignedPack, Feature::SignedPack}};
  auto Pack = [&](Value *First, Value *Second, bool Signed) {
    Value *Packed =
        applyInBlocks(B, Packs[Bits == 16][Signed], First, Second, Machine);
    unsigned Block = BlockBits / Bits;
    return How == Split::Low
               ? Packed
               : permute(B, Packed,
                         map_to_vector(seq(lanesOf(Wide)), [&](unsigned Lane) {
                           return static_cast<int>((Lane / Block * Block) +
                                                   (Lane % 2 * Block / 2) +
                                                   (Lane % Block / 2));
                         }));
  };
  if (auto Clamp = asClamp(Wide);
      Clamp && lanesOf(Wide) * Bits % BlockBits == 0) {
    auto [V, Low, High] = *Clamp;
    bool Signed = Low < 0 || !HasUnsignedPack;
    int64_t Least = Signed ? minIntN(Bits) : 0,
            Most = Signed ? maxIntN(Bits) : (int64_t{1} << Bits) - 1;
    // What is then packed to bytes must stay signed.
    if (!Signed && High == UINT8_MAX && Bits == 16)
      std::tie(Signed, Least, Most) = std::tuple(true, INT16_MIN, INT16_MAX);
    if (Low >= Least && High <= Most) {
      Value *First = Halves[0].of(V);
      Value *Packed = Pack(First, Halves[1].of(V), Signed);
      if (Low > Least)
        Packed =
            B.CreateBinaryIntrinsic(Signed ? Intrinsic::smax : Intrinsic::umax,
                                    Packed, ConstantInt::get(Ty, Low, Signed));
      return High == Most ? Packed
                          : B.CreateBinaryIntrinsic(
                                Signed ? Intrinsic::smin : Intrinsic::umin,
                                Packed, ConstantInt::get(Ty, High, Signed));
    }
  }
  Value *First = Halves[0].of(Wide), *Second = Halves[1].of(Wide);
  if (How == Split::Even)
    return blendHalves(B, First, Second, Ty);
  bool Fits = ComputeMaxSignificantBits(
                  Wide, B.GetInsertBlock()->getDataLayout()) <= Bits;
  for (Value **V : {&First, &Second})
    if (!Fits)
      *V = HasUnsignedPack ? B.CreateAnd(*V, maskTrailingOnes<uint64_t>(Bits))
                           : B.CreateAShr(B.CreateShl(*V, Bits), Bits);
  return Pack(First, Second, Fits || !HasUnsignedPack);
}

static bool isWorthSplitting(const TruncInst &Trunc, const Cone &From,
                             const Target &Machine) {
  unsigned Bits = Trunc.getType()->getScalarSizeInBits();
  return Machine.has(Feature::WideIntegers) &&
         Bits * lanesOf(&Trunc) > BlockBits && lanesOf(&Trunc) % 2 == 0 &&
         Trunc.getSrcTy()->getScalarSizeInBits() == 2 * Bits &&
         From.KeepsWidth && From.ExtendsRegister &&
         Narrowing::of(Trunc).Absorbed.empty();
}

void computeInHalves(Function &F, const Target &Machine) {
  if (!Machine.has(Feature::SignedPack))
    return;
  SmallVector<std::pair<TruncInst *, std::optional<Split>>> Ends;
  for (Instruction &I : instructions(F))
    if (auto *Trunc = dyn_cast<TruncInst>(&I);
        Trunc && lanesOf(&I) > 1 &&
        is_contained({8U, 16U}, I.getType()->getScalarSizeInBits()))
      if (std::optional<Cone> From = Cone::of(*Trunc);
          From && (From->Given || isWorthSplitting(*Trunc, *From, Machine)))
        Ends.emplace_back(Trunc, From->Given);
  Half Even[] = {{Split::Even, false}, {Split::Even, true}},
       Low[] = {{Split::Low, false}, {Split::Low, true}};
  for (auto [Trunc, Given] : Ends) {
    Builder B(Trunc);
    Split How = Given.value_or(Split::Even);
    Value *Narrow = narrowHalves(B, Trunc->getOperand(0),
                                 How == Split::Even ? Even : Low, How, Machine);
    Trunc->replaceAllUsesWith(B.CreateTrunc(Narrow, Trunc->getType()));
  }
}

} // namespace lanewise
