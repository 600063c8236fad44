#include "emit/DeadLanes.h"
#include "emit/Primitives.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace lanewise {

/// Whether some finite operands are outside the operation's domain.
static bool isPartial(unsigned Opcode, Intrinsic::ID Which) {
  if (Opcode != Instruction::Call)
    return is_contained<unsigned>({Instruction::FDiv, Instruction::FRem,
                                   Instruction::FPToSI, Instruction::FPToUI},
                                  Opcode);
  return !is_contained(
      {Intrinsic::fabs, Intrinsic::copysign, Intrinsic::fma, Intrinsic::fmuladd,
       Intrinsic::minnum, Intrinsic::maxnum, Intrinsic::minimum,
       Intrinsic::maximum, Intrinsic::minimumnum, Intrinsic::maximumnum,
       Intrinsic::floor, Intrinsic::ceil, Intrinsic::trunc, Intrinsic::rint,
       Intrinsic::nearbyint, Intrinsic::round, Intrinsic::roundeven,
       Intrinsic::is_fpclass, Intrinsic::arithmetic_fence},
      Which);
}

static bool isProduct(unsigned Opcode, Intrinsic::ID Which) {
  return Opcode == Instruction::FMul || Which == Intrinsic::fma ||
         Which == Intrinsic::fmuladd;
}

/// A factor that all the lanes share may be infinite, and meet a zero.
static bool mayBeInfinite(const Value *Shared) {
  const auto *Known = dyn_cast_if_present<ConstantFP>(Shared);
  return !Known || Known->isInfinity();
}

bool mayRaiseInDeadLanes(const Plan &P, const Node &N) {
  if (N.Kind != Op::Compute || N.Uniform ||
      !P[N.Operands[0]].Ty->isFloatingPointTy())
    return false;
  if (!isProduct(N.What.Opcode, N.What.Intrinsic))
    return isPartial(N.What.Opcode, N.What.Intrinsic);
  return !N.What.Flags.noInfs() &&
         any_of(ArrayRef(N.Operands).take_front(2), [&](NodeId Id) {
           return P[Id].Uniform && mayBeInfinite(P[Id].Source);
         });
}

void calmDeadLanes(Builder &B, const Node &N, MutableArrayRef<Value *> Operands,
                   Value *Active, Value *SomeActiveLane) {
  bool IsFunction = N.is(Instruction::Call) &&
                    N.What.Intrinsic != Intrinsic::sqrt &&
                    !isProduct(N.What.Opcode, N.What.Intrinsic);
  for (Value *&V : Operands) {
    if (lanesOf(V) != lanesOf(Active) || !V->getType()->isFPOrFPVectorTy())
      continue;
    // No number is in the domain of every function. And of a one, the back end
    // would move the choice behind the operation.
    Value *Harmless =
        IsFunction && lanesOf(V) > 1
            ? splat(B, B.CreateExtractElement(V, SomeActiveLane), lanesOf(V))
            : ConstantFP::get(V->getType(), 2);
    V = B.CreateSelect(Active, V, Harmless);
  }
}

static unsigned lanesInRegisters(const Value *V) {
  return std::max(llvm::bit_ceil(lanesOf(V)),
                  BlockBits / V->getType()->getScalarSizeInBits());
}

/// The other factor is padded with zeros, if it is a load.
static void padSharedFactors(Instruction &Product) {
  Builder B(&Product);
  for (Use &Factor : make_range(Product.op_begin(), Product.op_begin() + 2))
    if (const Value *Shared = getSplatValue(Factor);
        Shared && mayBeInfinite(Shared))
      Factor.set(
          slice(B, keepApart(B, resize(B, Factor, lanesInRegisters(Factor))), 0,
                lanesOf(Factor)));
}

static void padWithOwnLanes(Instruction &I) {
  unsigned Lanes = lanesOf(&I), Padded = lanesInRegisters(I.getOperand(0));
  auto Repeating = map_to_vector(seq(Padded), [&](unsigned Lane) {
    return static_cast<int>(Lane % Lanes);
  });
  Builder B(&I);
  if (isa<FPMathOperator>(I))
    B.setFastMathFlags(I.getFastMathFlags());
  auto *Call = dyn_cast<IntrinsicInst>(&I);
  // Without the fence, later passes would find the copies unused, and drop
  // them.
  auto Operands =
      map_to_vector(Call ? Call->args() : I.operands(), [&](Value *V) {
        Value *Shared = getSplatValue(V);
        return keepApart(B, Shared ? splat(B, Shared, Padded)
                                   : permute(B, V, Repeating));
      });
  Type *Ty = withLanes(I.getType()->getScalarType(), Padded);
  Value *Whole = nullptr;
  if (auto *Conversion = dyn_cast<CastInst>(&I))
    Whole = B.CreateCast(Conversion->getOpcode(), Operands[0], Ty);
  else if (Call)
    Whole = B.CreateIntrinsic(Ty, Call->getIntrinsicID(), Operands);
  else
    Whole = B.CreateNAryOp(I.getOpcode(), Operands);
  I.replaceAllUsesWith(slice(B, Whole, 0, Lanes));
  I.eraseFromParent();
}

void padPartialVectors(Function &F, bool Tuples) {
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (I.getNumOperands() == 0 || lanesOf(&I) == 1 ||
        !I.getOperand(0)->getType()->isFPOrFPVectorTy() ||
        lanesInRegisters(I.getOperand(0)) == lanesOf(&I))
      continue;
    const auto *Call = dyn_cast<IntrinsicInst>(&I);
    Intrinsic::ID Which =
        Call ? Call->getIntrinsicID() : Intrinsic::not_intrinsic;
    // The back end calls a function only for the lanes that are there.
    bool IsFunction = I.getOpcode() == Instruction::FRem ||
                      (isa<CallInst>(I) && Which != Intrinsic::sqrt);
    if (isProduct(I.getOpcode(), Which)) {
      if (!Tuples && !I.hasNoInfs())
        padSharedFactors(I);
    } else if (!IsFunction && isPartial(I.getOpcode(), Which)) {
      padWithOwnLanes(I);
    }
  }
}

} // namespace lanewise
