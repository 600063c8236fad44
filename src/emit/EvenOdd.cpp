#include "emit/EvenOdd.h"
#include "emit/Lanes.h"
#include "target/Narrowing.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace lanewise {

static bool worksLaneByLane(const Value *V) {
  return isa<BinaryOperator, ICmpInst, SelectInst, MinMaxIntrinsic,
             SaturatingInst>(V);
}

static bool isExtensionOf(const Value *V, Type *Narrow) {
  return isa<ZExtInst, SExtInst>(V) && cast<CastInst>(V)->getSrcTy() == Narrow;
}

/// Whether \p Trunc ends a computation that starts from lanes as narrow as its
/// own, not all of which come from memory, where extending is free.
static bool isWorthSplitting(const TruncInst &Trunc) {
  constexpr size_t MostValues = 64;
  Type *Narrow = Trunc.getDestTy(), *Wide = Trunc.getSrcTy();
  auto IsPart = [&](const User *U) {
    return isa<TruncInst>(U) ? U->getType() == Narrow : worksLaneByLane(U);
  };
  bool ExtendsRegister = false;
  SmallSetVector<const Value *, 16> Cone;
  Cone.insert(Trunc.getOperand(0));
  for (unsigned Next = 0; Next < Cone.size(); ++Next) {
    const Value *V = Cone[Next];
    if (getSplatValue(V))
      continue;
    if (isExtensionOf(V, Narrow) && V->getType() == Wide) {
      ExtendsRegister |= !isa<LoadInst>(cast<User>(V)->getOperand(0));
      continue;
    }
    if (!worksLaneByLane(V) || !all_of(V->users(), IsPart) ||
        !V->getType()->isVectorTy() || Cone.size() > MostValues)
      return false;
    for (const Value *Operand : cast<User>(V)->operand_values())
      if (!isa<Function>(Operand))
        Cone.insert(Operand);
  }
  return ExtendsRegister && Narrowing::of(Trunc).Absorbed.empty();
}

namespace {

/// Makes the even lanes of wide values, or the odd ones.
class Half {
public:
  explicit Half(bool IsOdd) : IsOdd(IsOdd) {}

  Value *of(Value *V) {
    if (Value *Done = Known.lookup(V))
      return Done;
    Value *Made = make(V);
    return Known[V] = Made;
  }

private:
  Value *make(Value *V);

  bool IsOdd;
  DenseMap<Value *, Value *> Known;
};

} // namespace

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
  if (I->isCast()) {
    // A poison lane would spread to its neighbour.
    Value *Pairs = B.CreateBitCast(B.CreateFreeze(I->getOperand(0)), Ty);
    unsigned Bits = Ty->getScalarSizeInBits() / 2;
    if (isa<SExtInst>(I))
      return B.CreateAShr(IsOdd ? Pairs : B.CreateShl(Pairs, Bits), Bits);
    return IsOdd ? B.CreateLShr(Pairs, Bits)
                 : B.CreateAnd(Pairs, maskTrailingOnes<uint64_t>(Bits));
  }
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

void widenEvenAndOddLanes(Function &F, const Target &Machine) {
  if (!Machine.has(Feature::WideIntegers))
    return;
  SmallVector<TruncInst *> Ends;
  for (Instruction &I : instructions(F))
    if (auto *Trunc = dyn_cast<TruncInst>(&I); Trunc && lanesOf(&I) > 1) {
      unsigned Bits = I.getType()->getScalarSizeInBits();
      if ((Bits == 8 || Bits == 16) && Bits * lanesOf(&I) > BlockBits &&
          lanesOf(&I) % 2 == 0 &&
          Trunc->getSrcTy()->getScalarSizeInBits() == 2 * Bits &&
          isWorthSplitting(*Trunc))
        Ends.push_back(Trunc);
    }
  Half Even(false), Odd(true);
  for (TruncInst *Trunc : Ends) {
    Builder B(Trunc);
    Type *Ty = Trunc->getType();
    unsigned Lanes = lanesOf(Trunc);
    Value *Low = B.CreateBitCast(Even.of(Trunc->getOperand(0)), Ty);
    Value *High = B.CreateBitCast(
        B.CreateShl(Odd.of(Trunc->getOperand(0)), Ty->getScalarSizeInBits()),
        Ty);
    auto Mask = map_to_vector(seq(Lanes), [&](unsigned Lane) {
      return static_cast<int>(Lane + (Lane % 2 * Lanes));
    });
    Trunc->replaceAllUsesWith(
        keepApart(B, B.CreateShuffleVector(Low, High, Mask)));
  }
}

} // namespace lanewise
