#include "emit/Calls.h"
#include "analysis/MathCalls.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace lanewise {

/// On an intrinsic that still needs its test, with the function that it is for.
constexpr StringLiteral UncheckedTag = "lanewise.unchecked";

/// The widest variant of \p Call that fits both \p Lanes and a register.
static std::optional<VFInfo> widestVariant(const CallInst &Call, unsigned Lanes,
                                           const Target &Machine) {
  unsigned Bits =
      Machine.has(Feature::WideIntegers) ? Machine.VectorBits : BlockBits;
  uint64_t LaneBits = Call.getDataLayout().getTypeSizeInBits(Call.getType());
  std::optional<VFInfo> Best;
  for (const VFInfo &Variant : VFDatabase::getMappings(Call)) {
    unsigned Width = Variant.Shape.VF.getKnownMinValue();
    if (Variant.Shape.VF.isFixed() && Lanes % Width == 0 &&
        Width * LaneBits <= Bits &&
        all_of(Variant.Shape.Parameters,
               [](const VFParameter &P) {
                 return P.ParamKind == VFParamKind::Vector ||
                        P.ParamKind == VFParamKind::GlobalPredicate;
               }) &&
        (!Best || Width > Best->Shape.VF.getFixedValue()))
      Best = Variant;
  }
  return Best;
}

static Value *callVariants(Builder &B, CallInst &Call,
                           ArrayRef<Value *> Operands, const Target &Machine) {
  unsigned Lanes = lanesOf(Operands[0]);
  std::optional<VFInfo> Variant = widestVariant(Call, Lanes, Machine);
  unsigned Width = Variant ? Variant->Shape.VF.getFixedValue() : 1;
  Function *Callee = Variant
                         ? Call.getModule()->getFunction(Variant->VectorName)
                         : Call.getCalledFunction();
  SmallVector<Value *> Parts;
  for (unsigned First = 0; First < Lanes; First += Width) {
    auto Arguments = map_to_vector(
        Operands, [&](Value *V) { return slice(B, V, First, Width); });
    if (auto Mask =
            Variant ? Variant->getParamIndexForOptionalMask() : std::nullopt)
      Arguments.insert(
          Arguments.begin() + *Mask,
          Constant::getAllOnesValue(Callee->getArg(*Mask)->getType()));
    CallInst *Part = B.CreateCall(Callee, Arguments);
    Part->setCallingConv(Callee->getCallingConv());
    if (!Variant)
      Part->setAttributes(Call.getAttributes());
    Parts.push_back(Part);
  }
  return concatenate(B, Parts);
}

static Value *callRoutine(Builder &B, const MathFunction &Routine,
                          const CallInst &Scalar, ArrayRef<Value *> Operands,
                          const Target &Machine) {
  unsigned Lanes = lanesOf(Operands[0]),
           LaneBits = Scalar.getType()->getScalarSizeInBits(),
           Bits = std::clamp(bit_ceil(Lanes * LaneBits), BlockBits,
                             Machine.widestIntegerBits()),
           Width = Bits / LaneBits;
  SmallVector<Value *> Parts;
  for (unsigned First = 0; First < Lanes; First += Width) {
    // Spare lanes repeat the others, which are known to be harmless.
    auto Own = map_to_vector(seq(Width), [&](unsigned Lane) {
      return static_cast<int>((First + Lane) % Lanes);
    });
    Parts.push_back(B.CreateCall(
        Routine.variant(Scalar, Bits),
        map_to_vector(Operands, [&](Value *V) { return pick(B, V, Own); })));
  }
  return slice(B, concatenate(B, Parts), 0, Lanes);
}

Value *callLibrary(Builder &B, const Node &N, ArrayRef<Value *> Operands,
                   const Target &Machine) {
  auto &Call = *cast<CallInst>(N.Source);
  unsigned Lanes = lanesOf(Operands[0]);
  if (N.What.Routine && Lanes > 1)
    return callRoutine(B, *N.What.Routine, Call, Operands, Machine);
  MathKind Kind = mathKindOf(Call);
  if (Kind == MathKind::Other || Lanes == 1 ||
      !VFDatabase::getMappings(Call).empty())
    return callVariants(B, Call, Operands, Machine);
  Intrinsic::ID Which = Kind == MathKind::Root            ? Intrinsic::sqrt
                        : Kind == MathKind::ToNearestEven ? Intrinsic::lrint
                                                          : Intrinsic::lround;
  CallInst *Unchecked =
      B.CreateIntrinsic(withLanes(N.Ty, Lanes), Which, Operands);
  Unchecked->setMetadata(
      UncheckedTag, MDNode::get(B.getContext(), ConstantAsMetadata::get(
                                                    Call.getCalledFunction())));
  return Unchecked;
}

static Value *anyOf(Builder &B, Value *Mask) {
  return foldLanes(B, {RecurKind::Or}, B.CreateFreeze(Mask));
}

/// The root of a negative number is a NaN either way. One call sets errno.
static void checkRoot(IntrinsicInst &Root, Function &Scalar) {
  Builder B(&Root);
  Value *X = Root.getArgOperand(0);
  Value *IsNegative =
      anyOf(B, B.CreateFCmpOLT(X, Constant::getNullValue(X->getType())));
  B.SetInsertPoint(SplitBlockAndInsertIfThen(
      IsNegative, &Root, /*Unreachable=*/false,
      MDBuilder(B.getContext()).createUnlikelyBranchWeights()));
  B.CreateCall(&Scalar, ConstantFP::get(Scalar.getReturnType(), -1))
      ->addFnAttr(Attribute::NoBuiltin);
}

/// \p X, which is small enough, as integers of \p Ty.
static Value *roundInLine(Builder &B, Value *X, Type *Ty, bool TiesAway) {
  Type *Floats = X->getType(), *Words = Ty->getWithNewBitWidth(32);
  X = keepApart(B, X); // It must not fuse with the addition.
  if (TiesAway) {
    APFloat UnderHalf(Floats->getScalarType()->getFltSemantics(), "0.5");
    UnderHalf.next(/*nextDown=*/true);
    X = B.CreateFAdd(X,
                     B.CreateCopySign(ConstantFP::get(Floats, UnderHalf), X));
  }
  if (Floats->getScalarSizeInBits() == 32 || Ty == Words)
    return B.CreateSExt(TiesAway
                            ? B.CreateFPToSI(X, Words)
                            : B.CreateIntrinsic(Words, Intrinsic::lrint, X),
                        Ty);
  // Adding this leaves the integer in the low bits.
  Constant *Large = ConstantFP::get(Floats, 0x1.8p52);
  X = B.CreateUnaryIntrinsic(TiesAway ? Intrinsic::trunc : Intrinsic::rint, X);
  return B.CreateSub(B.CreateBitCast(B.CreateFAdd(X, Large), Ty),
                     B.CreateBitCast(Large, Ty));
}

static void checkRounding(IntrinsicInst &Rounded, Function &Scalar) {
  Builder B(&Rounded);
  Value *X = Rounded.getArgOperand(0);
  Type *Ty = Rounded.getType();
  if (all_of(Rounded.users(), [](User *U) {
        return isa<TruncInst>(U) && U->getType()->getScalarSizeInBits() <= 32;
      }))
    Ty = Ty->getWithNewBitWidth(32);
  bool IsWide = Ty->getScalarSizeInBits() > 32 &&
                X->getType()->getScalarSizeInBits() > 32;
  Value *IsLarge = anyOf(
      B, B.CreateFCmpUGE(
             B.CreateUnaryIntrinsic(Intrinsic::fabs, X),
             ConstantFP::get(X->getType(), IsWide ? 0x1p50 : 0x1p31 - 128)));
  Instruction *ByLane = nullptr, *InLine = nullptr;
  SplitBlockAndInsertIfThenElse(
      IsLarge, Rounded.getIterator(), &ByLane, &InLine,
      MDBuilder(B.getContext()).createUnlikelyBranchWeights());
  B.SetInsertPoint(&Rounded);
  PHINode *Result = B.CreatePHI(Ty, 2);
  B.SetInsertPoint(ByLane);
  Result->addIncoming(
      concatenate(B, map_to_vector(seq(lanesOf(X)),
                                   [&](unsigned Lane) {
                                     return B.CreateTrunc(
                                         B.CreateCall(&Scalar,
                                                      laneOf(B, X, Lane)),
                                         Ty->getScalarType());
                                   })),
      ByLane->getParent());
  B.SetInsertPoint(InLine);
  Result->addIncoming(
      roundInLine(B, X, Ty, Rounded.getIntrinsicID() == Intrinsic::lround),
      InLine->getParent());
  B.SetInsertPoint(&Rounded);
  if (Ty == Rounded.getType())
    Rounded.replaceAllUsesWith(Result);
  for (User *Cut : make_early_inc_range(Rounded.users())) {
    Cut->replaceAllUsesWith(B.CreateTrunc(Result, Cut->getType()));
    cast<Instruction>(Cut)->eraseFromParent();
  }
  Rounded.eraseFromParent();
}

static bool isUnchecked(const Instruction &I) {
  return isa<IntrinsicInst>(I) && I.hasMetadata(UncheckedTag);
}

void checkDomains(Function &F) {
  if (none_of(instructions(F), isUnchecked))
    return;
  // Code that a rewrite has left behind would be kept alive by its tests.
  for (BasicBlock &Block : reverse(F))
    for (Instruction &I : make_early_inc_range(reverse(Block)))
      if (isInstructionTriviallyDead(&I))
        I.eraseFromParent();
  for (Instruction *I :
       filter_to_vector(make_pointer_range(instructions(F)),
                        [](Instruction *I) { return isUnchecked(*I); })) {
    auto *Scalar =
        mdconst::extract<Function>(I->getMetadata(UncheckedTag)->getOperand(0));
    I->setMetadata(UncheckedTag, nullptr);
    (I->getType()->isFPOrFPVectorTy() ? checkRoot : checkRounding)(
        *cast<IntrinsicInst>(I), *Scalar);
  }
}

} // namespace lanewise
