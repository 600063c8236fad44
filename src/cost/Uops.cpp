#include "cost/Uops.h"
#include "compat/Intrinsics.h"
#include "compat/Utilities.h"
#include "cost/Idioms.h"
#include "cost/Lowering.h"
#include "cost/X86Groups.h"
#include "cost/X86Sums.h"
#include "target/MathLibrary.h"
#include "target/PortableMath.h"
#include "target/SetLanes.h"
#include "target/ShuffleCost.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsX86.h"

using namespace llvm;

namespace lanewise {

unsigned laneCount(const Type *Ty) {
  const auto *Vector = dyn_cast<VectorType>(Ty);
  return Vector ? Vector->getElementCount().getKnownMinValue() : 1;
}

unsigned laneBits(const Value *V, const Target &Machine, unsigned Depth) {
  Type *Ty = V->getType()->getScalarType();
  if (!Ty->isIntegerTy(1))
    return Ty->isPointerTy() ? 64 : std::max(8U, Ty->getScalarSizeInBits());
  const auto *I = dyn_cast<Instruction>(V);
  if (Machine.has(Feature::MaskRegisters) || !I || Depth == 0 ||
      I->getNumOperands() == 0)
    return 8;
  return laneBits(I->getOperand(0), Machine, Depth - 1);
}

unsigned vectorRegistersOf(const Value *V, const Target &Machine) {
  Type *Ty = V->getType();
  if (!Ty->isVectorTy())
    return Ty->isFloatingPointTy();
  return divideCeil(laneCount(Ty) * laneBits(V, Machine),
                    Ty->isScalableTy() ? BlockBits : Machine.VectorBits);
}

double Lowering::passes(const Value *V) const {
  unsigned Bits = V->getType()->isScalableTy()
                      ? BlockBits * Machine.VScale
                      : std::min(laneCount(V->getType()) * laneBits(V, Machine),
                                 Machine.VectorBits);
  return std::max(1.0, Bits / Cpu.DatapathBits);
}

/// An instruction count from LLVM's tables. For integer arithmetic on x86 they
/// have one, but in a long sequence it includes constants that a loop hoists.
double Lowering::tabled() const {
  auto CostIn = [&](TargetTransformInfo::TargetCostKind Kind) {
    return valueOfCost(TTI.getInstructionCost(&I, Kind)).value_or(100);
  };
  double Cycles = CostIn(TargetTransformInfo::TCK_RecipThroughput);
  if (Machine.isAArch64() || I.isCast() || I.isIntDivRem() ||
      I.getType()->isFPOrFPVectorTy())
    return Cycles;
  double Size = CostIn(TargetTransformInfo::TCK_CodeSize);
  return Size <= 4 * registers(&I) ? Size : (Size + Cycles) / 2;
}

void Lowering::vector(double Count, double Latency, Limit Pipe) {
  const Value *Typed = I.getType()->isVectorTy() || I.getNumOperands() == 0
                           ? &I
                           : I.getOperand(0);
  U[Limit::Issue] += Count;
  U[Limit::Vector] += Count * passes(Typed);
  if (Pipe != Limit::Vector)
    U[Pipe] += Count * passes(Typed);
  U.Latency += Latency;
}

void Lowering::access(const Value *Data, bool IsStore, double Count) {
  if (IsStore || !foldsIntoUser(I, Machine))
    U[Limit::Issue] += Count;
  U[IsStore ? Limit::Stores : Limit::Loads] += Count * passes(Data);
  if (vectorRegistersOf(Data, Machine))
    U[IsStore ? Limit::VectorStores : Limit::VectorLoads] +=
        Count * passes(Data);
  U.Latency += IsStore ? 0 : Cpu.LoadLatency;
}

void Lowering::maskedAccess(const IntrinsicInst &Call) {
  bool IsStore = Call.getType()->isVoidTy();
  const Value *Data = IsStore ? Call.getArgOperand(0) : &Call;
  const Value *Mask = maskOfAccess(Call);
  bool IsIndexed = Call.getArgOperand(IsStore ? 1 : 0)->getType()->isVectorTy();
  double Lanes = laneCount(Data->getType());
  unsigned Bits = laneBits(Data, Machine);
  bool InHardware =
      Lanes > 1 && Machine.isX86() && Machine.hasMaskedAccess(Bits);
  if (IsIndexed)
    InHardware =
        Lanes >= 4 && Bits >= 32 &&
        (IsStore ? TTI.isLegalMaskedScatter(Data->getType(), Align(Bits / 8))
                 : TTI.isLegalMaskedGather(Data->getType(), Align(Bits / 8)));
  if (storesSetLanes(Call)) {
    // Most of the lanes, and now and then a mispredicted exit.
    constexpr double CyclesPerLane = 1, CyclesToLeave = 6, LoopUops = 12;
    access(Data, IsStore, registers(Data));
    integer(LoopUops);
    U[Limit::Microcode] += (CyclesPerLane * Lanes) + CyclesToLeave;
  } else if (!InHardware) { // A test, a branch, an access and an insert for
                            // each lane.
    access(Data, IsStore, Lanes);
    transfers(Lanes == 1 ? 0 : Lanes * (IsIndexed ? 2 : 1));
    if (!isa<Constant>(Mask)) {
      if (Machine.isAArch64() && Lanes > 1)
        testMask(Mask);
      integer(Lanes);
      U[Limit::Branches] += Lanes;
      // Each load is blended into the one vector, behind its branch.
      U[Limit::Microcode] += Lanes * (IsStore || Lanes == 1 ? 1.5 : 3);
    }
  } else if (IsIndexed) {
    access(Data, IsStore, Lanes);
    U[Limit::Issue] += Lanes * Cpu.GatherCyclesPerLane * 2;
    U[Limit::Microcode] +=
        Lanes * (IsStore ? Cpu.ScatterCyclesPerLane : Cpu.GatherCyclesPerLane);
  } else {
    access(Data, IsStore, registers(Data));
    vector(Machine.has(Feature::MaskRegisters) ? 0 : registers(Data),
           Cpu.VectorLatency);
    if (IsStore)
      U[Limit::Microcode] += Lanes * Cpu.MaskedStoreCyclesPerLane;
  }
}

void Lowering::shuffle(const ShuffleVectorInst &Shuffle) {
  if (isPartOfAccess(Shuffle, Machine)) {
    // An insert from memory is a blend.
    vector(isa<LoadInst>(Shuffle.getOperand(1)) ? registers(&I) : 0,
           Cpu.VectorLatency);
    return;
  }
  SmallVector<int> Mask(Shuffle.getShuffleMask());
  // All the parts of a splat are one register.
  if (all_equal(Mask))
    Mask.truncate(divideCeil(Mask.size(), vectorRegistersOf(&I, Machine)));
  // Lanes of a constant need no moving, only a blend.
  bool Blends = false;
  for (int &Index : Mask)
    if (isa<Constant>(I.getOperand(1)) &&
        Index >= static_cast<int>(laneCount(I.getOperand(0)->getType()))) {
      Index = -1;
      Blends = true;
    }
  vector(Blends ? registers(&I) : 0, 0);
  ShuffleCost Cost = shuffleCost(Mask, laneCount(I.getOperand(0)->getType()),
                                 laneBits(&I, Machine), Machine);
  double Share = 1;
  if (Machine.isX86() && Cost.instructions() > registers(&I))
    if (std::optional<double> Most = groupInstructions(Shuffle, Machine))
      Share = std::min(1.0, *Most / Cost.instructions());
  vector(Share * Cost.Blends, 0);
  vector(Share * (Cost.Shuffles + Cost.Crossings), 0, Limit::Shuffles);
  U[Limit::Shuffles] += Share * Cost.Crossings * (Cpu.CrossLaneSlots - 1);
  // A permute of two registers overwrites one, and every other needs a copy.
  if (Machine.has(Feature::AnyPermute) &&
      (registers(I.getOperand(0)) > 1 || !isa<Constant>(I.getOperand(1))))
    U[Limit::Issue] += Share * Cost.Crossings / 2.0;
  U.Latency = Share *
              (((Cost.Shuffles + Cost.Blends) * Cpu.VectorLatency) +
               (Cost.Crossings * Cpu.CrossLaneLatency)) /
              registers(&I);
}

void Lowering::element() {
  bool IsInsert = isa<InsertElementInst>(I);
  const Value *Scalar = IsInsert ? I.getOperand(1) : &I;
  const auto *Lane = dyn_cast<ConstantInt>(I.getOperand(IsInsert ? 2 : 1));
  if (!Lane) { // Through the stack.
    access(I.getOperand(0), /*IsStore=*/true, registers(I.getOperand(0)));
    access(Scalar, /*IsStore=*/false, 1);
    return;
  }
  bool IsFloat = Scalar->getType()->isFloatingPointTy();
  if (Lane->isZero() && (IsInsert ? isa<UndefValue>(I.getOperand(0)) &&
                                        (IsFloat || isa<LoadInst>(Scalar))
                                  : IsFloat))
    return;
  if (IsInsert && Machine.has(Feature::AnyPermute) && I.hasOneUse() &&
      isSplatValue(I.user_back()))
    return;
  uint64_t Bit = Lane->getZExtValue() * laneBits(Scalar, Machine);
  bool StartsBlock = Bit > 0 && Bit % BlockBits == 0;
  vector(1 + StartsBlock, IsFloat ? Cpu.VectorLatency : Cpu.TransferLatency,
         Limit::Shuffles);
  // A lane goes to or from memory without passing through an integer register.
  bool IsInMemory = IsInsert
                        ? isa<LoadInst>(Scalar)
                        : Machine.has(Feature::LaneAccess) && I.hasOneUse() &&
                              isa<StoreInst>(I.user_back());
  if (!IsFloat && !IsInMemory && !Lane->isZero())
    vector(1, 0);
  // SSE2 inserts only 16 bits, so bytes are loaded and paired first.
  if (IsInsert && IsInMemory && !Machine.has(Feature::LaneAccess) &&
      !Lane->isZero() && !Scalar->getType()->isIntegerTy(16))
    integer(Scalar->getType()->isIntegerTy(8) ? 2 : 1, 0);
}

/// An extension or truncation of a vector of integers.
void Lowering::resize() {
  const Value *From = I.getOperand(0);
  unsigned FromBits = laneBits(From, Machine), ToBits = laneBits(&I, Machine);
  if (From->getType()->isIntOrIntVectorTy(1) && FromBits == ToBits)
    return vector(isa<ZExtInst>(I) ? registers(&I) : 0, Cpu.VectorLatency);
  if (isa<TruncInst>(I))
    return truncate();
  if (FromBits > ToBits) { // A mask of wide lanes.
    pack(FromBits, ToBits);
    return vector(isa<ZExtInst>(I) ? registers(&I) : 0, Cpu.VectorLatency);
  }
  extend(From, FromBits, ToBits);
}

void Lowering::conversion() {
  const Value *From = I.getOperand(0);
  bool FromVector = vectorRegistersOf(From, Machine),
       ToVector = vectorRegistersOf(&I, Machine);
  if (isa<BitCastInst, PtrToIntInst, IntToPtrInst, AddrSpaceCastInst>(I)) {
    if (FromVector != ToVector && !isa<LoadInst>(From))
      transfers(registers(FromVector ? From : &I));
  } else if (!isa<TruncInst, ZExtInst, SExtInst>(I)) {
    // Before AVX-512, x86 converts only signed integers.
    bool IsEmulated = isa<UIToFPInst, FPToUIInst>(I) &&
                      !Machine.has(Feature::UnsignedConversion);
    double Count = I.getType()->isVectorTy()
                       ? std::max(tabled(), IsEmulated ? 5 * registers(&I) : 0)
                       : 1;
    vector(std::min(Count, 2 * registers(&I)), Cpu.FusedLatency,
           Limit::FloatAdds);
    vector(Count - std::min(Count, 2 * registers(&I)), 0);
    transfers(FromVector != ToVector);
    if (I.getType()->isVectorTy() &&
        laneBits(From, Machine) != laneBits(&I, Machine)) // It crosses blocks.
      U[Limit::Shuffles] += std::max(registers(From), registers(&I)) *
                            Cpu.CrossLaneSlots * (1 + IsEmulated);
  } else if (ToVector) {
    resize();
  } else if (!isa<TruncInst>(I) && !isa<LoadInst>(From) &&
             !From->getType()->isIntegerTy(32)) {
    integer(1);
  }
}

void Lowering::division() {
  double Lanes = laneCount(I.getType());
  bool ByConstant = isa<Constant>(I.getOperand(1));
  if (ByConstant && Lanes > 1 && laneBits(&I, Machine) < 64)
    return vector(std::max(tabled(), registers(&I) *
                                         (laneBits(&I, Machine) == 16 ? 4 : 8)),
                  3 * Cpu.MultiplyLatency);
  transfers(Lanes > 1 ? 3 * Lanes : 0);
  integer(Lanes * (ByConstant ? 4 : 2), ByConstant ? 5 : Cpu.DivideLatency);
  U[Limit::Divider] += ByConstant ? 0 : Lanes * Cpu.IntegerDivideCycles;
}

void Lowering::floatOperation() {
  double Count = registers(&I);
  switch (I.getOpcode()) {
  case Instruction::FAdd:
  case Instruction::FSub:
    if (any_of(I.operands(),
               [&](const Value *V) { return fusesIntoAdd(V, Machine); }))
      return vector(Count, Cpu.FusedLatency, Limit::Multiplies);
    return vector(Count, Cpu.FloatAddLatency, Limit::FloatAdds);
  case Instruction::FMul:
    if (!fusesIntoAdd(&I, Machine))
      vector(Count, Cpu.MultiplyLatency, Limit::Multiplies);
    return;
  case Instruction::FRem:
    U[Limit::Microcode] += laneCount(I.getType()) * 4 * Cpu.CallCycles;
    return;
  case Instruction::FNeg:
    return vector(Count, Cpu.VectorLatency);
  default: // Division and square root.
    U[Limit::Divider] += Count * passes(&I) * Cpu.FloatDivideCycles *
                         (laneBits(&I, Machine) / 32.0);
    return vector(Count, Cpu.DivideLatency);
  }
}

void Lowering::integerOperation() {
  const Value *Typed = isa<CmpInst>(I) ? I.getOperand(0) : &I;
  bool Multiplies = I.getOpcode() == Instruction::Mul;
  if (!vectorRegistersOf(Typed, Machine)) {
    // These are a shifted addition.
    const auto *Factor =
        Multiplies ? dyn_cast<ConstantInt>(I.getOperand(1)) : nullptr;
    Multiplies &=
        !Factor || !is_contained({3U, 5U, 9U}, Factor->getLimitedValue());
    if (!isAddressArithmetic(I) && !fusesIntoBranch(I))
      integer(isa<MinMaxIntrinsic>(I) ? 2 : 1,
              Multiplies ? 3 : 1 + isa<MinMaxIntrinsic>(I));
    return;
  }
  double Count = registers(Typed);
  bool IsSimple =
      I.isBitwiseLogicOp() || isa<GetElementPtrInst>(I) ||
      multipliesLowHalves(&I, Machine) ||
      is_contained({Instruction::Add, Instruction::Sub}, I.getOpcode()) ||
      (isa<SelectInst>(I) && I.getType()->isIntOrIntVectorTy(1));
  if (!IsSimple && Typed->getType()->isVectorTy())
    Count = std::max(Count, tabled());
  if (Multiplies && Machine.HasBytePermute && laneBits(&I, Machine) == 8)
    Count = std::min(Count, 4 * registers(&I));
  double Depth = std::min(3.0, Count / registers(Typed));
  if (Multiplies) {
    double Products = std::min(Count, 2 * registers(Typed));
    vector(Count - Products, 0);
    return vector(Products, Cpu.MultiplyLatency * Depth, Limit::Multiplies);
  }
  vector(Count, Cpu.VectorLatency * Depth,
         I.isShift() && Depth < 3 ? Limit::Shuffles : Limit::Vector);
}

void Lowering::reduction(const IntrinsicInst &Call) {
  const Value *All = Call.getArgOperand(Call.arg_size() - 1);
  double Lanes = laneCount(All->getType()) *
                 (All->getType()->isScalableTy() ? Machine.VScale : 1);
  bool IsFloat = Call.getType()->isFloatingPointTy();
  double Latency = IsFloat ? Cpu.FloatAddLatency : Cpu.VectorLatency;
  if (Call.getType()->isIntegerTy(1)) { // A movemask and a test.
    vector(registers(All) - 1, Cpu.VectorLatency);
    return transfers(1);
  }
  if (Call.arg_size() == 2 && !Call.hasAllowReassoc()) {
    vector(Lanes, 0, Limit::Shuffles);
    return vector(Lanes, Lanes * Latency, Limit::FloatAdds);
  }
  double Registers = registers(All);
  if (double Left = Machine.isAArch64() ? Lanes : summedLanes(All);
      Left < Lanes) {
    // psadbw leaves a sum in each 64 bits, and pmaddwd in each 32.
    Registers = registersFor(All, Left * 2 < Lanes ? 8 : 16);
    Lanes = Left;
  }
  double Rounds = portable::log2(Lanes / Registers);
  if (Call.getIntrinsicID() == Intrinsic::vector_reduce_add &&
      Call.getType()->isIntegerTy(8))
    Rounds = std::max(1.0, Rounds - 2.5); // One instruction adds eight bytes.
  vector(Rounds, Rounds * Cpu.VectorLatency, Limit::Shuffles);
  vector(Rounds + Registers - 1, Rounds * Latency,
         IsFloat ? Limit::FloatAdds : Limit::Vector);
  transfers(!IsFloat);
}

void Lowering::inlinedCall(const MemIntrinsic &Call) {
  double Moves =
      divideCeil(cast<ConstantInt>(Call.getLength())->getZExtValue() * 8,
                 Machine.VectorBits);
  U[Limit::Issue] = U[Limit::Stores] = U[Limit::VectorStores] = Moves;
  if (isa<MemTransferInst>(Call))
    U[Limit::Issue] += U[Limit::Loads] = U[Limit::VectorLoads] = Moves;
}

void Lowering::call(const CallBase &Call) {
  const auto *Known = dyn_cast<IntrinsicInst>(&Call);
  if (Known && Known->isAssumeLikeIntrinsic())
    return;
  if (isLoadAhead(Call))
    return access(&Call, /*IsStore=*/false, 1);
  if (isInlined(Call))
    return inlinedCall(cast<MemIntrinsic>(Call));
  if (std::optional<double> Cycles = cyclesInMathLibrary(Call, Machine)) {
    U[Limit::Microcode] += *Cycles;
    return;
  }
  switch (Call.getIntrinsicID()) {
  case Intrinsic::x86_avx2_permd:
  case Intrinsic::experimental_vector_compress:
    return vector(registers(&I) * Cpu.CrossLaneSlots, Cpu.CrossLaneLatency,
                  Limit::Shuffles);
  case Intrinsic::masked_expandload:
    access(&I, /*IsStore=*/false, registers(&I));
    return vector(2 * registers(&I), Cpu.CrossLaneLatency, Limit::Shuffles);
  case Intrinsic::arithmetic_fence:
    return;
  case Intrinsic::masked_load:
  case Intrinsic::masked_store:
  case Intrinsic::masked_gather:
  case Intrinsic::masked_scatter:
    return maskedAccess(*Known);
  case Intrinsic::prefetch:
    return access(Call.getArgOperand(0), /*IsStore=*/false, 1);
  case Intrinsic::minnum:
  case Intrinsic::maxnum:
  case Intrinsic::minimum:
  case Intrinsic::maximum:
    if (Call.hasNoNaNs() && Call.hasNoSignedZeros())
      return vector(registers(&I), Cpu.VectorLatency, Limit::FloatAdds);
    // A test for NaN and a blend come with it. SSE2's blend is three
    // operations, on copies of their operands.
    if (Machine.isX86() && !Call.hasNoNaNs() &&
        is_contained({Intrinsic::minnum, Intrinsic::maxnum},
                     Call.getIntrinsicID())) {
      bool HasBlend = Machine.has(Feature::Blend);
      U[Limit::Issue] += Machine.HasAvx ? 0 : 2 * registers(&I);
      vector(2 * registers(&I), Cpu.VectorLatency, Limit::FloatAdds);
      return vector((HasBlend ? 1 : 3) * registers(&I),
                    (HasBlend ? 1 : 2) * Cpu.VectorLatency);
    }
    break;
  case Intrinsic::sqrt:
    return floatOperation();
  case Intrinsic::fmuladd:
  case Intrinsic::fma:
    if (Machine.HasFma)
      return vector(registers(&I), Cpu.FusedLatency, Limit::Multiplies);
    if (Call.getIntrinsicID() == Intrinsic::fma)
      break;
    vector(registers(&I), 0, Limit::Multiplies);
    return vector(registers(&I), Cpu.FloatAddLatency, Limit::FloatAdds);
  case Intrinsic::not_intrinsic:
  case Intrinsic::memset:
  case Intrinsic::memcpy:
  case Intrinsic::memmove:
    if (isErasedLater(Call))
      return;
    U[Limit::Microcode] +=
        Cpu.CallCycles * (Known ? 1 : 3 + (I.getType()->isVectorTy() ? 1 : 0));
    return;
  default:
    break;
  }
  if (Call.getCalledFunction()->isTargetIntrinsic()) {
    StringRef Name = Call.getCalledFunction()->getName();
    if (Name.contains("pavg") || Name.contains("hadd"))
      return vector(1, Cpu.VectorLatency);
    // A byte shuffle, a pack, a high product, or a sum of neighbours.
    bool Multiplies = Name.contains("mul") || Name.contains("vpdp") ||
                      (Call.getType() != Call.getArgOperand(0)->getType() &&
                       !Name.contains(".pack"));
    return vector(1, Cpu.MultiplyLatency,
                  Multiplies ? Limit::Multiplies : Limit::Shuffles);
  }
  if (Call.getType()->isStructTy() &&
      Call.getArgOperand(0)->getType()->isVectorTy())
    return vector(tabled(), Cpu.VectorLatency);
  if (Call.getCalledFunction()->getName().starts_with("llvm.vector.reduce"))
    return reduction(*Known);
  // LLVM's figure for a call of the maths library, even on one lane, is 10.
  if (double Cost = tabled();
      Cost >= 10 * laneCount(I.getType()) && I.getType()->isFPOrFPVectorTy())
    U[Limit::Microcode] += laneCount(I.getType()) * 3 * Cpu.CallCycles;
  else
    integerOperation();
}

void Lowering::run() {
  if (isa<PHINode, FreezeInst, ExtractValueInst, InsertValueInst, AllocaInst,
          FenceInst, ReturnInst>(I) ||
      (Machine.isAArch64() ? isInsideIdiom(I, Machine) || onAArch64()
                           : onX86()))
    return;
  if (I.isTerminator()) {
    double Tests =
        std::min(I.getNumSuccessors(), 3U) - (I.getNumSuccessors() > 0);
    U[Limit::Branches] = Tests;
    U[Limit::Issue] = Tests + constantsForPhis(*I.getParent());
  } else if (isa<LoadInst, StoreInst>(I)) {
    const Value *Data = isa<StoreInst>(I) ? I.getOperand(0) : &I;
    access(Data, isa<StoreInst>(I), registers(Data));
  } else if (const auto *Call = dyn_cast<CallBase>(&I)) {
    call(*Call);
  } else if (const auto *Shuffle = dyn_cast<ShuffleVectorInst>(&I)) {
    shuffle(*Shuffle);
  } else if (isa<InsertElementInst, ExtractElementInst>(I)) {
    element();
  } else if (I.isCast()) {
    conversion();
  } else if (I.isIntDivRem()) {
    division();
  } else if ((I.isBinaryOp() || I.isUnaryOp()) &&
             I.getType()->isFPOrFPVectorTy()) {
    floatOperation();
  } else {
    integerOperation();
  }
}

Uops lower(const Instruction &I, const Target &Machine,
           const TargetTransformInfo &TTI) {
  Lowering One(I, Machine, TTI);
  One.run();
  return One.U;
}

} // namespace lanewise
