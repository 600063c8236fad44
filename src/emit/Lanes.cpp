#include "emit/Lanes.h"
#include "compat/Containers.h"
#include "emit/Calls.h"
#include "emit/Divisions.h"
#include "emit/Dots.h"
#include "emit/Scaled.h"
#include "emit/X86Conversions.h"
#include "plan/FixedPoint.h"
#include "plan/Folding.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;
using namespace PatternMatch;

namespace lanewise {

Type *withLanes(Type *Ty, unsigned Lanes) {
  return Lanes == 1 ? Ty : FixedVectorType::get(Ty, Lanes);
}

unsigned lanesOf(const Value *V) {
  auto *Ty = dyn_cast<FixedVectorType>(V->getType());
  return Ty ? Ty->getNumElements() : 1;
}

Value *splat(Builder &B, Value *Scalar, unsigned Lanes) {
  return Lanes == 1 ? Scalar : B.CreateVectorSplat(Lanes, Scalar);
}

Value *laneOf(Builder &B, Value *V, unsigned Lane) {
  return lanesOf(V) == 1 ? V : B.CreateExtractElement(V, Lane);
}

Value *slice(Builder &B, Value *V, unsigned First, unsigned Lanes) {
  if (Lanes == lanesOf(V))
    return V;
  if (Lanes == 1)
    return laneOf(B, V, First);
  return B.CreateShuffleVector(V, createSequentialMask(First, Lanes, 0));
}

Value *concatenate(Builder &B, ArrayRef<Value *> Parts) {
  if (Parts.size() == 1)
    return Parts[0];
  auto Lengths = map_to_vector(Parts, lanesOf);
  if (Lengths[0] > 1 && all_equal(Lengths))
    return concatenateVectors(B, Parts);
  unsigned Total = sum_of(Lengths), First = 0;
  Value *All =
      PoisonValue::get(withLanes(Parts[0]->getType()->getScalarType(), Total));
  for (auto [Part, Length] : zip(Parts, Lengths)) {
    SmallVector<int> Mask(Total, -1);
    std::iota(&Mask[First], &Mask[First] + Length, 0);
    All = blendIn(B, All, Part, Mask);
    First += Length;
  }
  return All;
}

Value *reverseLanes(Builder &B, Value *V) {
  return lanesOf(V) == 1 ? V : B.CreateVectorReverse(V);
}

Value *permute(Builder &B, Value *V, ArrayRef<int> Mask) {
  return lanesOf(V) == 1 ? splat(B, V, Mask.size())
                         : B.CreateShuffleVector(V, Mask);
}

Value *pick(Builder &B, Value *V, ArrayRef<int> Mask) {
  if (Mask.size() == 1)
    return laneOf(B, V, Mask[0]);
  return ShuffleVectorInst::isIdentityMask(Mask, static_cast<int>(lanesOf(V)))
             ? V
             : permute(B, V, Mask);
}

Value *blendIn(Builder &B, Value *Into, Value *From, ArrayRef<int> Mask) {
  auto Lanes = static_cast<int>(Mask.size());
  if (lanesOf(From) == 1 && count(Mask, 0) == 1)
    return B.CreateInsertElement(Into, From, find(Mask, 0) - Mask.begin());
  Value *Moved = permute(B, From, Mask);
  return isa<PoisonValue>(Into)
             ? Moved
             : B.CreateShuffleVector(
                   Into, Moved, map_to_vector(seq(Lanes), [&](int Lane) {
                     return Mask[Lane] < 0 ? Lane : Lanes + Lane;
                   }));
}

Value *keepApart(Builder &B, Value *V) {
  Type *Ty = V->getType();
  unsigned Bits = Ty->getPrimitiveSizeInBits().getKnownMinValue();
  if (Bits < BlockBits || !isPowerOf2_32(Bits))
    return V;
  // The fence takes only floats. Where it can, the cast keeps the lanes.
  Type *Float =
      Ty->getScalarSizeInBits() == 64 ? B.getDoubleTy() : B.getFloatTy();
  Type *Floats = withLanes(Float, Bits / Float->getScalarSizeInBits());
  return B.CreateBitCast(
      B.CreateArithmeticFence(B.CreateBitCast(V, Floats), Floats), Ty);
}

Constant *laneNumbers(Type *Ty, unsigned Lanes) {
  auto Numbers = map_to_vector(seq(Lanes), [&](unsigned Lane) {
    return ConstantInt::get(Ty,
                            APInt(64, Lane).trunc(Ty->getIntegerBitWidth()));
  });
  return Lanes == 1 ? Numbers[0] : ConstantVector::get(Numbers);
}

Value *bothMasks(Builder &B, Value *Outer, Value *Inner) {
  if (!Outer || !Inner)
    return Outer ? Outer : Inner;
  return B.CreateLogicalAnd(Outer, Inner);
}

Value *selectWithoutBranch(Builder &B, Value *Test, Value *IfTrue,
                           Value *IfFalse) {
  Value *Chosen = B.CreateSelect(Test, IfTrue, IfFalse);
  if (auto *Choice = dyn_cast<SelectInst>(Chosen))
    Choice->setMetadata(LLVMContext::MD_unpredictable,
                        MDNode::get(B.getContext(), {}));
  return Chosen;
}

bool prefersScalar(const Node &N, unsigned Index) {
  return N.is(Instruction::GetElementPtr) ||
         (N.What.Intrinsic &&
          isVectorIntrinsicWithScalarOpAtArg(N.What.Intrinsic, Index, nullptr));
}

bool extendsInteger(unsigned Opcode) {
  return is_contained<unsigned>({Instruction::ZExt, Instruction::SExt,
                                 Instruction::UIToFP, Instruction::SIToFP},
                                Opcode);
}

static Value *applyOperation(Builder &B, Operation What, Type *Ty,
                             ArrayRef<Value *> Operands) {
  if (What.Intrinsic)
    return B.CreateIntrinsic(Ty, What.Intrinsic, Operands);
  // A field that was cut out of a wider integer need not leave it.
  if (auto *Cut = dyn_cast<TruncInst>(Operands[0]);
      Cut && extendsInteger(What.Opcode) && Cut->getSrcTy()->isVectorTy() &&
      (Ty->isIntOrIntVectorTy() ||
       Cut->getSrcTy()->getScalarSizeInBits() <= 32) &&
      Cut->getSrcTy()->getScalarSizeInBits() <= Ty->getScalarSizeInBits()) {
    unsigned Kept = Cut->getDestTy()->getScalarSizeInBits(),
             Spare = Cut->getSrcTy()->getScalarSizeInBits() - Kept;
    Value *Wide = Cut->getOperand(0);
    bool IsSigned = is_contained<unsigned>(
        {Instruction::SExt, Instruction::SIToFP}, What.Opcode);
    Wide = IsSigned ? B.CreateAShr(B.CreateShl(Wide, Spare), Spare)
                    : B.CreateAnd(Wide, maskTrailingOnes<uint64_t>(Kept));
    return Ty->isFPOrFPVectorTy() ? B.CreateSIToFP(Wide, Ty)
                                  : B.CreateIntCast(Wide, Ty, IsSigned);
  }
  if (Instruction::isCast(What.Opcode))
    return B.CreateCast(static_cast<Instruction::CastOps>(What.Opcode),
                        Operands[0], Ty);
  switch (What.Opcode) {
  case Instruction::ICmp:
  case Instruction::FCmp:
    return B.CreateCmp(What.Predicate, Operands[0], Operands[1]);
  case Instruction::Select:
    return B.CreateSelect(Operands[0], Operands[1], Operands[2]);
  case Instruction::ExtractElement: // Only ever uniform.
    return B.CreateExtractElement(Operands[0], Operands[1]);
  case Instruction::Freeze:
    return B.CreateFreeze(Operands[0]);
  default:
    return B.CreateNAryOp(What.Opcode, Operands);
  }
}

/// Before AVX-512, x86 compares only signed lanes. A range check adds a
/// constant anyway, which can flip the sign bit too.
static Value *checkRangeAsSigned(Builder &B, CmpInst::Predicate Holds,
                                 ArrayRef<Value *> Operands) {
  Value *X = nullptr;
  const APInt *Offset = nullptr, *Bound = nullptr;
  if (!ICmpInst::isUnsigned(Holds) ||
      !match(Operands[0], m_Add(m_Value(X), m_APInt(Offset))) ||
      !match(Operands[1], m_APInt(Bound)))
    return nullptr;
  auto Flipped = [&](const APInt &Number) {
    return ConstantInt::get(X->getType(),
                            Number ^ APInt::getSignMask(Number.getBitWidth()));
  };
  return B.CreateICmp(ICmpInst::getSignedPredicate(Holds),
                      B.CreateAdd(X, Flipped(*Offset)), Flipped(*Bound));
}

Value *apply(Builder &B, const Node &N, ArrayRef<Value *> Operands,
             unsigned Lanes, const Target &Machine) {
  Builder::FastMathFlagGuard Restore(B);
  B.setFastMathFlags(N.What.Flags);
  if (N.What.isLibraryCall())
    return callLibrary(B, N, Operands, Machine);
  if (N.is(BinaryFraction))
    return emitFraction(B, Operands[0], Operands[1]);
  if (N.is(DotProduct))
    return emitDot(B, Operands, Machine);
  if (const Scaled *Which = Scaled::of(N))
    return emitScaled(B, *Which, Operands[0], Operands[1], Machine);
  if (Value *Whole = convertOnX86(B, N.What.Opcode, Operands[0], N.Ty, Machine))
    return Whole;
  if (N.is(Instruction::ICmp) && Lanes > 1 &&
      !Machine.has(Feature::UnsignedCompare))
    if (Value *Test = checkRangeAsSigned(B, N.What.Predicate, Operands))
      return Test;
  // The back end would move it up to a load, and then not fold that. In the
  // fence, a narrower lane would share its poison with its neighbours.
  if (N.is(Instruction::Freeze) && N.Ty->isIntegerTy() &&
      N.Ty->getIntegerBitWidth() >= 32)
    return B.CreateFreeze(keepApart(B, Operands[0]));
  if (N.is(Instruction::GetElementPtr))
    return B.CreateGEP(cast<GEPOperator>(N.Source)->getSourceElementType(),
                       Operands[0], Operands.drop_front());
  return applyOperation(B, N.What, withLanes(N.Ty, Lanes), Operands);
}

Value *combine(Builder &B, Folding Fold, Value *Left, Value *Right) {
  Builder::FastMathFlagGuard Restore(B);
  Operation What = operationOf(Fold);
  B.setFastMathFlags(What.Flags);
  return applyOperation(B, What, Left->getType(), {Left, Right});
}

Value *foldLanes(Builder &B, Folding Fold, Value *V) {
  if (lanesOf(V) == 1)
    return V;
  Builder::FastMathFlagGuard Restore(B);
  B.setFastMathFlags(operationOf(Fold).Flags);
  return createSimpleReduction(B, V, Fold.Kind);
}

} // namespace lanewise
