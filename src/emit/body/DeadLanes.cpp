#include "emit/body/DeadLanes.h"
#include "plan/FloatFaults.h"
#include "target/MathLibrary.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace lanewise {

static bool isProduct(unsigned Opcode, Intrinsic::ID Which) {
  return Opcode == Instruction::FMul || Which == Intrinsic::fma ||
         Which == Intrinsic::fmuladd;
}

static bool isFinite(const Value *V) {
  const auto *Known = dyn_cast_if_present<ConstantFP>(V);
  return Known && Known->getValueAPF().isFinite();
}

/// Whether \p Id is zero where its loads are.
static bool followsZeros(const Plan &P, NodeId Id, unsigned Depth = 0) {
  constexpr unsigned Deepest = 6;
  const Node &N = P[Id];
  if (N.Kind == Op::Load)
    return N.Ty->isFloatingPointTy() && !(N.Form.Step && N.Form.Step->isZero());
  if (N.Kind != Op::Compute || Depth > Deepest)
    return false;
  auto IsZero = [&](NodeId In) { return followsZeros(P, In, Depth + 1); };
  auto IsZeroOrFinite = [&](NodeId In) {
    return IsZero(In) || (P[In].Kind == Op::Input && isFinite(P[In].Source));
  };
  if (isProduct(N.What.Opcode, N.What.Intrinsic)) {
    ArrayRef<NodeId> Factors = ArrayRef(N.Operands).take_front(2);
    return any_of(Factors, IsZero) && all_of(Factors, IsZeroOrFinite) &&
           (N.Operands.size() == 2 || IsZero(N.Operands[2]));
  }
  return is_contained<unsigned>({Instruction::FAdd, Instruction::FSub,
                                 Instruction::FNeg, Instruction::FPExt,
                                 Instruction::FPTrunc},
                                N.What.Opcode) &&
         all_of(N.Operands, IsZero);
}

bool mayRaiseInDeadLanes(const Plan &P, const Node &N) {
  if (N.Kind != Op::Compute || N.Uniform)
    return false;
  if (N.is(Instruction::FPTrunc))
    return !followsZeros(P, N.Operands[0]);
  if (!isProduct(N.What.Opcode, N.What.Intrinsic))
    return isPartial(P, N);
  // Anything else may be huge, or infinite and meet a zero.
  ArrayRef<NodeId> Factors = ArrayRef(N.Operands).take_front(2);
  auto IsZero = [&](NodeId Id) { return followsZeros(P, Id); };
  return none_of(Factors, IsZero) ||
         (!N.What.Flags.noInfs() && !all_of(Factors, [&](NodeId Id) {
           return IsZero(Id) ||
                  (P[Id].Kind == Op::Input && isFinite(P[Id].Source));
         }));
}

void calmDeadLanes(Builder &B, const Node &N, MutableArrayRef<Value *> Operands,
                   Value *Active, Value *SomeActiveLane) {
  const auto *Call = N.is(Instruction::Call)
                         ? dyn_cast_if_present<CallInst>(N.Source)
                         : nullptr;
  const MathFunction *Function = Call ? MathFunction::of(*Call) : nullptr;
  bool IsFunction = N.is(Instruction::Call) && !Function &&
                    N.What.Intrinsic != Intrinsic::sqrt &&
                    !isProduct(N.What.Opcode, N.What.Intrinsic);
  for (Value *&V : Operands) {
    if (lanesOf(V) != lanesOf(Active) || !V->getType()->isFPOrFPVectorTy())
      continue;
    // No number is in the domain of every function. And of a one, the back end
    // would move the choice behind the operation.
    Value *Harmless =
        IsFunction && SomeActiveLane && lanesOf(V) > 1
            ? splat(B, B.CreateExtractElement(V, SomeActiveLane), lanesOf(V))
            : ConstantFP::get(V->getType(), Function ? Function->Harmless : 2);
    // Without the fence, it may also find that those lanes are not used.
    V = keepApart(B, B.CreateSelect(Active, V, Harmless));
  }
}

static unsigned lanesInRegisters(const Value *V) {
  return std::max(llvm::bit_ceil(lanesOf(V)),
                  BlockBits / V->getType()->getScalarSizeInBits());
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
    auto IsTame = [](const Value *V) { // A load pads with zeros.
      return isa<LoadInst>(V) || isFinite(getSplatValue(V));
    };
    if (isProduct(I.getOpcode(), Which) || isa<FPTruncInst>(I)
            ? !Tuples && !all_of(make_range(I.op_begin(),
                                            I.op_begin() +
                                                (isa<FPTruncInst>(I) ? 1 : 2)),
                                 IsTame)
            : !IsFunction && isPartial(I.getOpcode(), Which))
      padWithOwnLanes(I);
  }
}

} // namespace lanewise
