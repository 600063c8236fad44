// The instructions that AArch64 lowers otherwise than x86 does.
#include "compat/Intrinsics.h"
#include "compat/Utilities.h"
#include "cost/AArch64Idioms.h"
#include "cost/Lowering.h"
#include "target/Narrowing.h"
#include "target/PortableMath.h"
#include "target/ShuffleCost.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/IntrinsicsAArch64.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise {

bool Lowering::isInSve(const Value *V) const {
  return V->getType()->isScalableTy() ||
         (Machine.hasWideSve() &&
          laneCount(V->getType()) * laneBits(V, Machine) > BlockBits);
}

/// Instructions that not every pipe runs, one in \p Cycles.
void Lowering::scarce(double Count, double Cycles, double Latency, Limit Pipe) {
  double Before = U[Limit::Vector];
  vector(Count, Latency);
  U[Pipe] += (U[Limit::Vector] - Before) * Cycles *
             (Pipe == Limit::Multiplies ? Cpu.MultiplyPipes : Cpu.ShufflePipes);
}

/// Moves between integer and vector registers, which have one pipe.
void Lowering::crossOver(double Count) {
  vector(Count, Cpu.TransferLatency);
  U[Limit::Shuffles] += Count * Cpu.ShufflePipes;
}

void Lowering::structured(const Value *Data, unsigned Factor, bool IsStore) {
  double Registers = std::max<double>(registers(Data), Factor),
         Passes = Registers * passes(Data);
  access(Data, IsStore, Registers);
  U[Limit::Vector] += Passes;
  U[IsStore ? Limit::VectorStores : Limit::VectorLoads] =
      Passes / Factor * structuredCycles(Factor, IsStore, Cpu) *
      (IsStore ? Cpu.VectorStores : Cpu.VectorLoads);
  U.Latency += Cpu.VectorLatency;
}

/// Given wide SVE, LLVM narrows a NEON register one lane at a time.
bool Lowering::narrowsByLane(const Value *V) const {
  return Machine.hasWideSve() && !isInSve(V) && laneBits(V, Machine) > 8 &&
         laneCount(V->getType()) * laneBits(V, Machine) == BlockBits;
}

/// A mask of a fixed length is kept in a vector register, unless it comes
/// straight from an SVE comparison.
void Lowering::makePredicate(const Value *Mask, double Count) {
  if (isa<FixedVectorType>(Mask->getType()) && !isa<Constant>(Mask) &&
      !(isa<CmpInst>(Mask) && isInSve(Mask)))
    scarce(Count, Cpu.PredicateCycles, 2 * Cpu.VectorLatency);
}

bool Lowering::predicatedAccess(const IntrinsicInst &Call) {
  bool IsStore = Call.getType()->isVoidTy();
  const Value *Data = IsStore ? Call.getArgOperand(0) : &Call,
              *Mask = maskOfAccess(Call);
  Type *Ty = Data->getType();
  Align Alignment(laneBits(Data, Machine) / 8);
  bool IsIndexed = Call.getArgOperand(IsStore)->getType()->isVectorTy();
  if (laneCount(Ty) == 1 ||
      !(IsIndexed ? TTI.isLegalMaskedGather(Ty, Alignment)
                  : isLegalMaskedLoad(TTI, Ty, Alignment)))
    return false;
  makePredicate(Mask, registers(Data));
  if (!IsIndexed) {
    access(Data, IsStore, registers(Data));
    return true;
  }
  double Lanes = laneCount(Ty) * (Ty->isScalableTy() ? Machine.VScale : 1);
  U[Limit::Issue] += Lanes;
  U[IsStore ? Limit::VectorStores : Limit::VectorLoads] +=
      Lanes * (IsStore ? Cpu.ScatterCyclesPerLane * Cpu.VectorStores
                       : Cpu.GatherCyclesPerLane * Cpu.VectorLoads);
  U.Latency += IsStore ? 0 : 2 * Cpu.LoadLatency;
  return true;
}

/// Each of these passes its sum on to the next in the time of an addition.
void Lowering::partialSum(const IntrinsicInst &Call) {
  const Value *Terms = Call.getArgOperand(1),
              *Source = narrowSource(Call, Machine);
  if (!Source)
    return vector(registers(Terms), Cpu.VectorLatency);
  unsigned Growth = laneBits(&I, Machine) / laneBits(Source, Machine);
  double In = registers(Source);
  if (Growth == 2 && isa<CastInst>(Terms))
    return vector(2 * In, 2 * Cpu.VectorLatency);
  if (Growth == 2)
    return scarce(2 * In, Cpu.LongMultiplyCycles, Cpu.VectorLatency,
                  Limit::Multiplies);
  scarce(In, Cpu.DotProductCycles, Cpu.VectorLatency, Limit::Multiplies);
  vector(Growth > 4 ? 3 * In : 0, 0);
}

/// There is no movemask: the lanes are folded into one, which is moved out.
void Lowering::testMask(const Value *Mask) {
  if (Mask->getType()->isScalableTy())
    return integer(1);
  vector(registers(Mask) - 1 + (isInSve(Mask) ? 2 : 0), Cpu.VectorLatency);
  scarce(1, Cpu.PairSumCycles, 2 * Cpu.VectorLatency);
  crossOver(1);
}

/// Integers take one instruction across the lanes, and floats pairwise ones.
bool Lowering::aarch64Reduction(const IntrinsicInst &Call) {
  const Value *All = Call.getArgOperand(Call.arg_size() - 1);
  double Rounds = portable::log2(laneCount(All->getType()) / registers(All));
  if (!I.getType()->isFloatingPointTy()) {
    vector(registers(All) - 1, 0);
    scarce(1, Cpu.PairSumCycles, Rounds * Cpu.VectorLatency);
    crossOver(1);
    return true;
  }
  if (Call.hasAllowReassoc())
    vector(registers(All) - 1 + Rounds, Rounds * Cpu.FloatAddLatency,
           Limit::FloatAdds);
  return Call.hasAllowReassoc();
}

bool Lowering::aarch64Call(const IntrinsicInst &Call) {
  switch (Call.getIntrinsicID()) {
  case Intrinsic::masked_load:
  case Intrinsic::masked_store:
  case Intrinsic::masked_gather:
  case Intrinsic::masked_scatter:
    return predicatedAccess(Call);
  case PartialSum:
    partialSum(Call);
    return true;
  case Intrinsic::aarch64_neon_tbl1:
  case Intrinsic::aarch64_neon_tbl2:
  case Intrinsic::aarch64_neon_tbl3:
  case Intrinsic::aarch64_neon_tbl4: {
    const double Cycles[] = {Cpu.Tbl1Cycles, Cpu.Tbl2Cycles, Cpu.Tbl3Cycles,
                             Cpu.Tbl4Cycles};
    unsigned Tables = Call.arg_size() - 1;
    scarce(1, Cycles[Tables - 1], Cpu.VectorLatency * (Tables > 2 ? 2 : 1));
    U[Limit::Vector] += Tables > 2 ? Tables - 2 : 0;
    return true;
  }
  case Intrinsic::aarch64_neon_saddlp:
  case Intrinsic::aarch64_neon_uaddlp:
    scarce(1, Cpu.PairSumCycles, Cpu.VectorLatency);
    return true;
  case Intrinsic::smin:
  case Intrinsic::smax:
  case Intrinsic::umin:
  case Intrinsic::umax: // The greater less the lesser is one uabd.
    return I.getType()->isVectorTy() && I.hasOneUse() &&
           match(I.user_back(), m_Sub(m_MaxOrMin(m_Value(), m_Value()),
                                      m_MaxOrMin(m_Value(), m_Value())));
  case Intrinsic::vector_reduce_and:
  case Intrinsic::vector_reduce_or:
    if (!I.getType()->isIntegerTy(1))
      return false;
    testMask(I.getOperand(0));
    return true;
  case Intrinsic::vector_reduce_add:
  case Intrinsic::vector_reduce_smin:
  case Intrinsic::vector_reduce_smax:
  case Intrinsic::vector_reduce_umin:
  case Intrinsic::vector_reduce_umax:
  case Intrinsic::vector_reduce_fadd:
    return aarch64Reduction(Call);
  case Intrinsic::get_active_lane_mask:
    integer(2);
    return true;
  case Intrinsic::vscale:
  case Intrinsic::vector_extract:
  case Intrinsic::vector_insert:
    return true;
  default:
    return false;
  }
}

bool Lowering::aarch64Element() {
  bool IsInsert = isa<InsertElementInst>(I);
  const Value *Scalar = IsInsert ? I.getOperand(1) : &I;
  const auto *Lane = dyn_cast<ConstantInt>(I.getOperand(IsInsert + 1));
  if (!Lane)
    return false;
  if (Scalar->getType()->isIntegerTy(1) &&
      I.getOperand(0)->getType()->isScalableTy())
    return true;                                    // The flags have it.
  if (IsInsert && isInSve(&I) && !Lane->isZero()) { // Through the stack.
    access(Scalar, /*IsStore=*/true, 1);
    if (Lane->getZExtValue() + 1 == laneCount(I.getType()))
      U[Limit::Microcode] += registers(&I) * Cpu.FailedForwardCycles;
    return true;
  }
  bool IsInMemory = IsInsert ? isa<LoadInst>(Scalar) && Scalar->hasOneUse()
                             : I.hasOneUse() && isa<StoreInst>(I.user_back());
  if (IsInMemory && !Lane->isZero()) // The access of a lane takes no offset.
    integer(1, 0);
  if (Scalar->getType()->isFloatingPointTy() || IsInMemory)
    vector(!Lane->isZero(), Cpu.VectorLatency, Limit::Shuffles);
  else
    crossOver(1);
  return true;
}

void Lowering::aarch64Extension() {
  const Value *From = I.getOperand(0);
  double In = registers(From), Out = registers(&I);
  if (isInSve(&I) && From->hasOneUse() &&
      (isa<LoadInst>(From) ||
       match(From, m_Intrinsic<Intrinsic::masked_load>()))) // It extends.
    return access(&I, /*IsStore=*/false, Out - In);
  bool OfMask = From->getType()->isIntOrIntVectorTy(1);
  if (OfMask)
    vector(std::max(In - Out, 0.0) + (isa<ZExtInst>(I) ? std::min(In, Out) : 0),
           Cpu.VectorLatency);
  // The lanes double at each step, and a long operation does the last.
  bool SavesStep = !OfMask && !isInSve(&I) && all_of(I.users(), [](auto *U) {
    return isLongOperation(*U);
  });
  unsigned ToBits = laneBits(&I, Machine);
  for (unsigned Bits = 2 * laneBits(From, Machine);
       Bits <= (SavesStep ? ToBits / 2 : ToBits); Bits *= 2)
    scarce(std::max(1.0, Out * Bits / ToBits), Cpu.ShiftCycles,
           Cpu.VectorLatency);
}

void Lowering::aarch64Truncation() {
  const Value *From = I.getOperand(0);
  double In = registers(From), Out = registers(&I),
         Steps = portable::log2(
             laneBits(From, Machine) /
             static_cast<double>(I.getType()->getScalarSizeInBits()));
  Narrowing Merged = Narrowing::of(I);
  if (Merged.StaysNarrow) {
    if (match(From, m_Shr(m_Mul(m_Value(), m_Value()), m_Value())))
      scarce(In, Cpu.LongMultiplyCycles, Cpu.MultiplyLatency,
             Limit::Multiplies);
    return vector(Out, Cpu.VectorLatency);
  }
  if (!Merged.Absorbed.empty()) // sqxtn
    return scarce(In * Steps, Cpu.ShiftCycles, 2 * Cpu.VectorLatency);
  if (I.getType()->isIntOrIntVectorTy(1)) // A shift and a comparison.
    return vector(2 * In, 2 * Cpu.VectorLatency);
  if ((isInSve(From) || narrowsByLane(From)) && In == 1 && I.hasOneUse() &&
      isa<StoreInst>(I.user_back()))
    return;
  if (narrowsByLane(From))
    return crossOver(2 * laneCount(I.getType()));
  // At a fixed length, SVE narrows each register alone, and then joins them.
  double Alone = isInSve(From) && !I.getType()->isScalableTy() ? In * Steps : 0;
  vector(std::max(Alone + In - Out, 1.0), Steps * Cpu.VectorLatency,
         Limit::Shuffles);
}

bool Lowering::aarch64Cast() {
  const Value *From = I.getOperand(0);
  if (isa<BitCastInst>(I) && From->getType()->isIntOrIntVectorTy(1) &&
      I.getType()->isIntegerTy()) {
    // Each lane gets its bit, and then they are added. SVE goes lane by lane.
    bool IsTested = all_of(I.users(), IsaPred<ICmpInst>);
    if (!IsTested && isInSve(From))
      crossOver(laneCount(From->getType()));
    else if (!IsTested)
      vector(laneCount(From->getType()) < 16 ? 1 : 3, Cpu.VectorLatency);
    testMask(From);
    return true;
  }
  if (!I.getType()->isVectorTy() ||
      isa<BitCastInst, PtrToIntInst, IntToPtrInst, AddrSpaceCastInst>(I))
    return false;
  if (isa<SExtInst, ZExtInst>(I)) {
    aarch64Extension();
  } else if (isa<TruncInst>(I)) {
    aarch64Truncation();
  } else {
    double In = registers(From), Out = registers(&I);
    bool IsDouble =
        std::max(laneBits(From, Machine), laneBits(&I, Machine)) == 64;
    scarce(std::max(In, Out), Cpu.ConvertCycles / (IsDouble ? 2 : 1),
           Cpu.FusedLatency);
    if (!isa<FPExtInst, FPTruncInst>(I))
      vector(std::abs(In - Out) * (Out > In ? 2 : 1), 0, Limit::Shuffles);
  }
  return true;
}

void Lowering::aarch64Comparison() {
  const Value *Left = I.getOperand(0);
  if (!isInSve(Left)) {
    if (narrowsByLane(Left) && !keepsItsWidth(I, laneBits(Left, Machine)))
      crossOver(2 * laneCount(I.getType()));
    bool TakesTwo = is_contained({CmpInst::FCMP_ONE, CmpInst::FCMP_UEQ,
                                  CmpInst::FCMP_ORD, CmpInst::FCMP_UNO},
                                 cast<CmpInst>(I).getPredicate());
    return vector(registers(Left) * (TakesTwo ? 3 : 1), Cpu.VectorLatency);
  }
  scarce(registers(Left), Cpu.PredicateCycles, 2 * Cpu.VectorLatency);
  // At a fixed length, only these take the predicate as it is.
  if (!I.getType()->isScalableTy() &&
      !all_of(I.users(), IsaPred<SelectInst, IntrinsicInst>))
    vector(registers(Left), Cpu.VectorLatency);
}

bool Lowering::aarch64Arithmetic() {
  double Count = registers(&I);
  bool IsLong = !isInSve(&I) && isLongOperation(I);
  if (isa<CmpInst>(I)) {
    aarch64Comparison();
  } else if (isa<SelectInst>(I) && !I.getType()->isIntOrIntVectorTy(1)) {
    const Value *Mask = I.getOperand(0);
    double Resizing = isa<Constant>(Mask) || !Mask->getType()->isVectorTy()
                          ? 0
                          : Count - registers(Mask);
    vector(Resizing > 0 ? 2 * Resizing : -Resizing, 0, Limit::Shuffles);
    if (isInSve(&I))
      makePredicate(Mask, Count);
    vector(Count, Cpu.VectorLatency);
  } else if (I.isShift()) {
    scarce(Count, Cpu.ShiftCycles, Cpu.VectorLatency);
  } else if (I.getOpcode() == Instruction::Mul) {
    // NEON has no 64-bit product.
    bool IsWide = laneBits(&I, Machine) == 64 && !IsLong;
    if (IsWide && !Machine.HasSve) {
      crossOver(3 * laneCount(I.getType()));
      integer(laneCount(I.getType()), Cpu.TransferLatency + 3);
      return true;
    }
    scarce(Count,
           IsLong ? Cpu.LongMultiplyCycles
                  : Cpu.IntegerMultiplyCycles * (1 + IsWide),
           Cpu.FusedLatency, Limit::Multiplies);
  } else if (I.isIntDivRem() && Machine.HasSve &&
             !isa<Constant>(I.getOperand(1))) {
    Count *= std::max(1.0, 32.0 / laneBits(&I, Machine));
    U[Limit::Divider] += Count * passes(&I) * Cpu.DivideLatency;
    vector(Count, Cpu.DivideLatency);
  } else {
    return false;
  }
  return true;
}

bool Lowering::onAArch64() {
  if (unsigned Factor = structuredFactor(I)) {
    bool IsStore = isa<StoreInst>(I);
    structured(IsStore ? I.getOperand(0) : &I, Factor, IsStore);
    return true;
  }
  bool IsVector = I.getType()->isVectorTy();
  if (isInsideStructured(I) || (IsVector && isInsidePartialSum(I, Machine)) ||
      (IsVector && isInSve(&I) && isInsideGather(I)))
    return true;
  if (isInsideProduct(I))
    return true;
  if (isInsideOperand(I)) {
    U.Latency = IsVector ? Cpu.VectorLatency : 1;
    return true;
  }
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I))
    return aarch64Call(*Call);
  if (isa<InsertElementInst, ExtractElementInst>(I))
    return aarch64Element();
  if (I.isCast())
    return aarch64Cast();
  // A mask is narrowed before a shuffle, and widened after it.
  if (isa<ShuffleVectorInst>(I) && I.getType()->isIntOrIntVectorTy(1) &&
      !I.getType()->isScalableTy())
    vector(4 * registers(&I), 2 * Cpu.VectorLatency, Limit::Shuffles);
  return IsVector && aarch64Arithmetic();
}

} // namespace lanewise
