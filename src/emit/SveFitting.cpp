#include "emit/SveFitting.h"
#include "compat/Intrinsics.h"
#include "emit/Primitives.h"
#include "emit/shuffle/GroupCode.h"
#include "target/ShuffleCost.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace lanewise {

/// The width of what was compared to make \p Mask, or else 8.
static unsigned comparedBits(const Value *Mask) {
  while (isa<BinaryOperator, SelectInst, FreezeInst>(Mask))
    Mask = cast<User>(Mask)->getOperand(0);
  const auto *Compare = dyn_cast<CmpInst>(Mask);
  if (!Compare)
    return 8;
  unsigned Bits = Compare->getDataLayout().getTypeSizeInBits(
      Compare->getOperand(0)->getType()->getScalarType());
  return std::clamp(bit_ceil(Bits), 8U, 64U);
}

/// \p Mask in lanes of \p Bits bits. An operation on i1 lanes would first
/// narrow them, and then widen them again.
static Value *widened(Builder &B, Value *Mask, unsigned Bits,
                      unsigned Depth = 3) {
  auto Operand = [&](unsigned Index) {
    return widened(B, cast<User>(Mask)->getOperand(Index), Bits, Depth - 1);
  };
  auto *I = dyn_cast<Instruction>(Mask);
  if (!I || Depth == 0 ||
      !(isa<ShuffleVectorInst>(I) || I->isBitwiseLogicOp() ||
        (isa<SelectInst>(I) && I->getOperand(0)->getType()->isVectorTy())))
    return B.CreateSExt(Mask, Mask->getType()->getWithNewBitWidth(Bits));
  Value *First = Operand(0), *Second = Operand(1);
  if (auto *Shuffle = dyn_cast<ShuffleVectorInst>(I))
    return B.CreateShuffleVector(First, Second, Shuffle->getShuffleMask());
  if (auto *Logic = dyn_cast<BinaryOperator>(I))
    return B.CreateBinOp(Logic->getOpcode(), First, Second);
  Value *IfTrue = B.CreateAnd(First, B.CreateFreeze(Second));
  Value *Third = B.CreateFreeze(Operand(2));
  return B.CreateOr(IfTrue, B.CreateAnd(B.CreateNot(First), Third));
}

/// Without wide registers, only an access of exactly 128 bits can be masked.
/// With them, the back end crashes on one of a single lane.
static Value *inBlocks(Builder &B, IntrinsicInst &Access,
                       const Target &Machine) {
  bool IsStore = Access.getIntrinsicID() == Intrinsic::masked_store;
  Value *Data = IsStore ? Access.getArgOperand(0) : &Access;
  unsigned Lanes = lanesOf(Data),
           Bits = Access.getDataLayout().getTypeSizeInBits(
               Data->getType()->getScalarType());
  if (!is_contained({8U, 16U, 32U, 64U}, Bits) || Lanes * Bits == BlockBits ||
      (Lanes == 1) != Machine.hasWideSve())
    return nullptr;
  unsigned Block = BlockBits / Bits;
  Value *Mask = maskOfAccess(Access);
  Mask = B.CreateSExtOrTrunc(
      widened(B, Mask,
              isa<ShuffleVectorInst>(Mask) ? Bits : comparedBits(Mask)),
      Mask->getType()->getWithNewBitWidth(Bits));
  SmallVector<Value *> Parts;
  for (unsigned First = 0; First < Lanes; First += Block) {
    auto Part = [&](Value *V) {
      if (Lanes == 1)
        V = B.CreateExtractElement(V, uint64_t{0});
      return resize(B, slice(B, V, First, std::min(Block, Lanes - First)),
                    Block);
    };
    Value *Address = B.CreatePtrAdd(Access.getArgOperand(IsStore),
                                    B.getInt64(First * Bits / 8));
    Align Alignment = commonAlignment(alignmentOfAccess(Access), Bits / 8);
    Value *Wanted = B.CreateIsNotNull(Part(Mask));
    if (IsStore) {
      Parts.push_back(
          B.CreateMaskedStore(Part(Data), Address, Alignment, Wanted));
      continue;
    }
    Value *Unread = unreadLanesOf(Access);
    Parts.push_back(B.CreateMaskedLoad(
        withLanes(Data->getType()->getScalarType(), Block), Address, Alignment,
        Wanted, isa<PoisonValue>(Unread) ? nullptr : Part(Unread)));
  }
  return IsStore ? Parts.back()
                 : B.CreateShuffleVector(concatenate(B, Parts),
                                         createSequentialMask(0, Lanes, 0));
}

/// One register of the result of \p Shuffle, as a select among permutes of one
/// register each.
static Value *selectAmongPermutes(Builder &B, ShuffleVectorInst &Shuffle,
                                  ArrayRef<int> Mask, int Register) {
  int Each = static_cast<int>(lanesOf(Shuffle.getOperand(0))) / Register;
  Value *Result = PoisonValue::get(
      withLanes(Shuffle.getType()->getElementType(), Mask.size()));
  for (int Source : seq(2 * Each)) {
    SmallVector<int> Own;
    SmallVector<Constant *> Takes;
    for (int Index : Mask) {
      bool IsOwn = Index >= 0 && Index / Register == Source;
      Own.push_back(IsOwn ? Index % Register : PoisonMaskElem);
      Takes.push_back(B.getInt1(IsOwn));
    }
    if (!is_contained(Takes, B.getTrue()))
      continue;
    Value *Moved = permute(B,
                           slice(B, Shuffle.getOperand(Source / Each),
                                 Source % Each * Register, Register),
                           Own);
    Result = isa<PoisonValue>(Result)
                 ? Moved
                 : B.CreateSelect(ConstantVector::get(Takes), Moved, Result);
  }
  return Result;
}

static Value *inPermutes(Builder &B, ShuffleVectorInst &Shuffle,
                         const Target &Machine) {
  unsigned Bits = Shuffle.getType()->getScalarSizeInBits(),
           From = lanesOf(Shuffle.getOperand(0)), To = lanesOf(&Shuffle);
  auto IsAccess = [](const User *U) { return isa<StoreInst>(U); };
  // Those of ld2 to ld4 and st2 to st4 must stay as they are.
  bool IsStructured = any_of(seq(2U, 5U), [&](unsigned Factor) {
    return all_of(Shuffle.users(), IsAccess) && Shuffle.isInterleave(Factor);
  });
  if (Bits < 8 || !isPowerOf2_32(Bits) || !isPowerOf2_32(From) ||
      !isPowerOf2_32(To) || std::min(From, To) * Bits <= BlockBits ||
      IsStructured || Shuffle.isConcat() ||
      (To < From && isa<LoadInst>(Shuffle.getOperand(0))))
    return nullptr;
  unsigned Register = std::min({From, To, Machine.VectorBits / Bits});
  if (shuffleCost(Shuffle.getShuffleMask(), From, Bits, Machine).Blends == 0)
    return nullptr;
  return concatenate(
      B, map_to_vector(seq(To / Register), [&](unsigned Part) {
        return selectAmongPermutes(
            B, Shuffle,
            Shuffle.getShuffleMask().slice(Part * Register, Register),
            static_cast<int>(Register));
      }));
}

/// Gives each lane its bit, and adds those up.
static Value *asSumOfBits(Builder &B, BitCastInst &Cast) {
  Value *Mask = Cast.getOperand(0);
  unsigned Lanes = lanesOf(Mask);
  if (!Mask->getType()->isIntOrIntVectorTy(1) ||
      !Cast.getType()->isIntegerTy() || Lanes < 4 || !isPowerOf2_32(Lanes) ||
      all_of(Cast.users(), IsaPred<ICmpInst>))
    return nullptr;
  if (isa<CmpInst>(Mask) && Lanes * comparedBits(Mask) <= BlockBits)
    return nullptr;
  unsigned Bits = Lanes > 8 ? 8 : comparedBits(Mask);
  auto Weights = map_to_vector(seq(Lanes), [&](unsigned Lane) -> Constant * {
    return B.getIntN(Bits, 1U << (Lane % 8));
  });
  Value *Own =
      B.CreateAnd(B.CreateTrunc(widened(B, Mask, comparedBits(Mask)),
                                Mask->getType()->getWithNewBitWidth(Bits)),
                  ConstantVector::get(Weights));
  if (Lanes <= 8)
    return B.CreateTrunc(B.CreateAddReduce(Own), Cast.getType());
  // The product has the sum of eight bytes in its last.
  Type *Eights = withLanes(B.getInt64Ty(), Lanes / 8);
  Value *Sums = B.CreateMul(B.CreateBitCast(Own, Eights),
                            ConstantInt::get(Eights, 0x0101010101010101));
  return B.CreateBitCast(
      B.CreateTrunc(B.CreateLShr(Sums, 56), Eights->getWithNewBitWidth(8)),
      Cast.getType());
}

/// LLVM 22 crashes on the zero extension of what it has narrowed in an SVE
/// register, so a fence hides where the operand of \p Cast comes from.
static Value *behindFence(Builder &B, CastInst &Cast) {
  Value *V = Cast.getOperand(0);
  unsigned Bits = V->getType()->getScalarSizeInBits(),
           Lanes = PowerOf2Ceil(lanesOf(V)),
           Fenced = std::max(Bits, 64 / Lanes);
  if (Bits < 8 || !isPowerOf2_32(Bits) || Lanes == 1 || isa<LoadInst>(V) ||
      Fenced >= Cast.getType()->getScalarSizeInBits())
    return nullptr;
  Type *Whole = withLanes(B.getIntNTy(Fenced), Lanes),
       *Floats = withLanes(B.getFloatTy(), Lanes * Fenced / 32);
  // A poison lane would spread to its neighbours.
  V = B.CreateSExt(B.CreateFreeze(resize(B, V, Lanes)), Whole);
  V = B.CreateBitCast(
      B.CreateArithmeticFence(B.CreateBitCast(V, Floats), Floats), Whole);
  if (Fenced > Bits)
    V = B.CreateAnd(V, maskTrailingOnes<uint64_t>(Bits));
  return B.CreateCast(Cast.getOpcode(), resize(B, V, lanesOf(&Cast)),
                      Cast.getType());
}

void fitToSve(Function &F, const Target &Machine) {
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    Builder B(&I);
    Value *Fitted = nullptr;
    if (auto *Call = dyn_cast<IntrinsicInst>(&I);
        Call && is_contained({Intrinsic::masked_load, Intrinsic::masked_store},
                             Call->getIntrinsicID()))
      Fitted = inBlocks(B, *Call, Machine);
    else if (isa<ShuffleVectorInst>(I) && Machine.hasWideSve())
      Fitted = inPermutes(B, cast<ShuffleVectorInst>(I), Machine);
    else if (isa<BitCastInst>(I) && Machine.hasWideSve())
      Fitted = asSumOfBits(B, cast<BitCastInst>(I));
    else if (isa<ZExtInst, UIToFPInst>(I) && Machine.hasWideSve())
      Fitted = behindFence(B, cast<CastInst>(I));
    if (!Fitted)
      continue;
    I.replaceAllUsesWith(Fitted);
    I.eraseFromParent();
  }
}

} // namespace lanewise
