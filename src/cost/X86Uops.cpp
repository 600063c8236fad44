// The instructions that only x86 lowers as it does.
#include "compat/Intrinsics.h"
#include "cost/Idioms.h"
#include "cost/Lowering.h"
#include "cost/X86Idioms.h"
#include "cost/X86Sums.h"
#include "target/Narrowing.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/DivisionByConstantInfo.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise {

void Lowering::extend(const Value *From, unsigned FromBits, unsigned ToBits) {
  double In = registersFor(&I, FromBits), Out = registersFor(&I, ToBits);
  if (isSplatValue(From))
    In = Out = 1;
  if (isExtendedInPlace(From))
    return vector(Out * (ToBits == 16 && Machine.has(Feature::WideIntegers) &&
                                 !Machine.has(Feature::AnyPermute)
                             ? 2
                             : 1),
                  Cpu.VectorLatency, Limit::Shuffles);
  if (!Machine.has(Feature::Extend)) // Doubles at each step.
    return vector(std::max<double>(Log2_32(std::max(2U, ToBits / FromBits)),
                                   2 * (Out - In)) +
                      (isa<SExtInst, SIToFPInst>(I) ? Out : 0),
                  2 * Cpu.VectorLatency, Limit::Shuffles);
  // A load is repeated for each part, if all its users want the same.
  if (isa<LoadInst>(From) && all_of(From->users(), [&](const User *Other) {
        return Other->getType() == I.getType();
      })) {
    U[Limit::VectorLoads] += Out - In;
    return vector(Out, Cpu.TransferLatency, Limit::Shuffles);
  }
  vector((2 * Out) - std::min(In, Out), Cpu.TransferLatency, Limit::Shuffles);
  if (laneCount(I.getType()) * ToBits > BlockBits)
    U[Limit::Shuffles] += Out * (Cpu.CrossLaneSlots - 1);
}

/// Each pack halves the lanes of two registers. With AVX2 it does so inside
/// blocks, so it needs a permute after it or an extract before.
void Lowering::pack(unsigned FromBits, unsigned ToBits) {
  for (unsigned Bits = FromBits; Bits > ToBits; Bits /= 2) {
    double Packs = registersFor(&I, Bits / 2);
    unsigned Width = laneCount(I.getType()) * Bits;
    bool Crosses = Machine.VectorBits > BlockBits && Width > BlockBits;
    vector(Packs * (1 + Crosses),
           Cpu.VectorLatency + (Crosses ? Cpu.TransferLatency : 0),
           Limit::Shuffles);
    if (Crosses && Width > Machine.VectorBits)
      U[Limit::Shuffles] += Packs * (Cpu.CrossLaneSlots - 1);
  }
}

void Lowering::truncate() {
  const Value *From = I.getOperand(0);
  double In = registers(From), Out = registers(&I);
  unsigned FromBits = laneBits(From, Machine), ToBits = laneBits(&I, Machine);
  Narrowing Merged = Narrowing::of(I);
  if (Merged.StaysNarrow)
    return vector(Out * Merged.Instructions, Cpu.VectorLatency);
  if (const auto *Wide = dyn_cast<Instruction>(From))
    if (auto Narrow = NarrowOperation::around(*Wide);
        Narrow && Narrow->What == NarrowOperation::Kind::Distance &&
        Narrow->Bits == ToBits)
      return;
  if (Machine.has(Feature::Truncate)) {
    // The unsigned vpmov takes its lanes as unsigned, so the maximum stays.
    vector(Merged.IsUnsigned && (In == 1 || Machine.VectorBits == 512) ? In : 0,
           0);
    return vector((2 * In) - Out, Cpu.CrossLaneLatency, Limit::Shuffles);
  }
  if (I.getType()->isIntOrIntVectorTy(1)) // The bit is shifted to the top.
    return vector(In, Cpu.VectorLatency);
  bool Clamps = !Merged.Absorbed.empty();
  if (!Clamps && Machine.has(Feature::ByteShuffle) &&
      laneCount(I.getType()) * FromBits <= BlockBits) // pshufb
    return vector(1, Cpu.VectorLatency, Limit::Shuffles);
  // SSE2 packs to 16 bits only with a sign, so it biases or extends the lanes.
  bool LacksPack = !Machine.has(Feature::UnsignedPack) && ToBits == 16;
  if (Clamps && LacksPack && Merged.IsUnsigned)
    vector(8 * In, 6 * Cpu.VectorLatency);
  else if (!Clamps && ToBits < 32 && !fitsItsPacks(I, Machine))
    vector(In * (1 + LacksPack), Cpu.VectorLatency);
  pack(FromBits, ToBits);
}

/// A load was taken to fold into this extension, which has vanished. At best
/// one load of a pair now folds, and only if it fills its operand.
void Lowering::withoutExtension(bool MayFold) {
  const auto *From = dyn_cast<Instruction>(I.getOperand(0));
  if (!isa<SExtInst, ZExtInst>(I) || !From || !foldsIntoUser(*From, Machine))
    return;
  bool IsWhole = From->getType()->getPrimitiveSizeInBits() >= BlockBits;
  U[Limit::Issue] += registers(From) * (MayFold && IsWhole ? 0.5 : 1);
}

bool Lowering::partOfSum() {
  // A difference is narrowed only if that leaves it in one register.
  bool NarrowsAll = registersFor(&I, 16) == 1;
  if (unsigned Bits = summedTermBits(&I)) {
    if (Bits == 16 && !NarrowsAll)
      for (const Value *Factor :
           drop_begin(I.operands(), I.getOperand(0) == I.getOperand(1)))
        if (isa<BinaryOperator>(Factor))
          pack(32, Bits);
    vector(registersFor(&I, Bits), Cpu.MultiplyLatency, Limit::Multiplies);
    return true;
  }
  if (unsigned Bits = bitsInsideSum(I)) {
    if (Bits == 16 && !NarrowsAll &&
        !(I.isCast() && match(I.user_back(), m_Mul(m_Value(), m_Value()))))
      return false;
    unsigned FromBits = laneBits(I.getOperand(0), Machine);
    if (!I.isCast() && Bits == 16)
      vector(registersFor(&I, Bits), Cpu.VectorLatency);
    else if (FromBits < Bits)
      extend(I.getOperand(0), FromBits, Bits);
    else
      withoutExtension(/*MayFold=*/true);
    return true;
  }
  if (I.getOpcode() != Instruction::Add)
    return false;
  unsigned Lanes = laneCount(I.getType()),
           Left = std::min(summedLanes(I.getOperand(0)),
                           summedLanes(I.getOperand(1)));
  if (Left < Lanes)
    vector(registersFor(&I, Left * 2 < Lanes ? 8 : 16), Cpu.VectorLatency);
  return Left < Lanes;
}

bool Lowering::partOfNarrowOperation() {
  std::optional<NarrowOperation> Narrow = NarrowOperation::around(I);
  if (!Narrow)
    return false;
  bool IsDistance = Narrow->What == NarrowOperation::Kind::Distance;
  if (Narrow->Result != &I) {
    withoutExtension(/*MayFold=*/!IsDistance);
  } else if (IsDistance) {
    vector(3 * registersFor(&I, Narrow->Bits), 2 * Cpu.VectorLatency);
    if (!all_of(I.users(), [&](const User *Next) {
          return isa<TruncInst>(Next) &&
                 laneBits(Next, Machine) == Narrow->Bits;
        }))
      extend(&I, Narrow->Bits, laneBits(&I, Machine));
  } else {
    vector(registers(&I), Cpu.MultiplyLatency, Limit::Multiplies);
  }
  return true;
}

/// LLVM's tables add the inversion that some predicates need, but most users
/// take a mask either way round.
bool Lowering::x86Comparison(const ICmpInst &Compare) {
  const Value *Left = I.getOperand(0);
  if (Machine.has(Feature::UnsignedCompare) ||
      (!Machine.has(Feature::LongCompare) && laneBits(Left, Machine) == 64) ||
      any_of(I.users(), IsaPred<SExtInst, PHINode>))
    return false;
  double Steps = Compare.isUnsigned() ? 2 : 1;
  vector(Steps * registers(Left), Steps * Cpu.VectorLatency);
  return true;
}

/// Whether the reciprocal of \p Divisor has a bit too many for the lanes.
static bool needsRoundingStep(const Instruction &I, const APInt &Divisor) {
  unsigned Zeros = computeKnownBits(I.getOperand(0), I.getDataLayout())
                       .countMinLeadingZeros();
  return Divisor.ugt(1) && UnsignedDivisionByConstantInfo::get(
                               Divisor, std::min(Zeros, Divisor.countl_zero()))
                               .IsAdd;
}

bool Lowering::quickQuotient() {
  unsigned Bits = laneBits(&I, Machine);
  const APInt *Divisor = nullptr;
  // A negative number is biased before the shift.
  if (Bits < 64 && match(&I, m_SDiv(m_Value(), m_Power2()))) {
    vector(4 * registers(&I), 4 * Cpu.VectorLatency);
    return true;
  }
  if (Bits != 16 || !match(&I, m_UDiv(m_Value(), m_APInt(Divisor))))
    return false;
  vector(registers(&I), Cpu.MultiplyLatency, Limit::Multiplies);
  vector(registers(&I) * (needsRoundingStep(I, *Divisor) ? 4 : 1),
         Cpu.VectorLatency, Limit::Shuffles);
  return true;
}

/// Where there is no product of whole lanes, pmaddwd or pmuldq may do.
bool Lowering::productOfHalves() {
  unsigned Bits = laneBits(&I, Machine);
  if (Bits != (!Machine.has(Feature::WordProduct) ? 32 : 64))
    return false;
  // Its factors need no sign, which SSE2 would take a second step for.
  if (Bits == 32 && isa<SExtInst>(I) && I.hasOneUse() &&
      laneBits(I.getOperand(0), Machine) == 16 &&
      multipliesHalves(*cast<Instruction>(I.user_back()))) {
    vector(registers(&I), Cpu.VectorLatency, Limit::Shuffles);
    return true;
  }
  if (!multipliesHalves(I))
    return false;
  vector(registers(&I), Cpu.MultiplyLatency, Limit::Multiplies);
  if (Bits == 32 && none_of(I.operands(), [&](const Value *Factor) {
        return hasNoHighHalf(Factor, I.getDataLayout());
      })) // Or else it packs, and joins the halves of the products.
    vector(2 * registers(&I), 2 * Cpu.VectorLatency, Limit::Shuffles);
  return true;
}

/// Whether \p I multiplies by a neighbour of a power of two.
static bool isShiftAndAdd(const Instruction &I) {
  const APInt *Factor = nullptr;
  return match(&I, m_Mul(m_Value(), m_APInt(Factor))) &&
         ((Factor->abs() + 1).isPowerOf2() || (Factor->abs() - 1).isPowerOf2());
}

bool Lowering::x86Arithmetic() {
  unsigned Bits = laneBits(&I, Machine);
  if (Bits == 64 && isShiftAndAdd(I)) {
    vector(2 * registers(&I), 2 * Cpu.VectorLatency);
    return true;
  }
  // A select swaps its sides, and there is an and-not.
  if (I.getType()->isIntOrIntVectorTy(1) && match(&I, m_Not(m_Value())))
    return all_of(I.users(), [](const User *Next) {
      return isa<SelectInst>(Next) || match(Next, m_And(m_Value(), m_Value()));
    });
  // Shifts take a uniform count from the first lane.
  if (isa<ShuffleVectorInst>(I))
    return isSplatValue(&I) && all_of(I.uses(), [](const Use &Next) {
             return cast<Instruction>(Next.getUser())->isShift() &&
                    Next.getOperandNo() == 1;
           });
  if (const auto *Compare = dyn_cast<ICmpInst>(&I))
    return x86Comparison(*Compare);
  // LLVM's tables see that a count is uniform only if it is an argument.
  if (I.isShift() && Bits > 8 && isSplatValue(I.getOperand(1)) &&
      (Bits < 64 || I.getOpcode() != Instruction::AShr)) {
    vector(registers(&I), Cpu.VectorLatency, Limit::Shuffles);
    return true;
  }
  if (!Machine.has(Feature::Blend) && !I.getType()->isIntOrIntVectorTy(1) &&
      match(&I, m_c_Select(m_Value(), m_Zero()))) { // An and.
    vector(registers(&I), Cpu.VectorLatency);
    return true;
  }
  return productOfHalves() || quickQuotient();
}

/// Narrow integers go through signed 32-bit lanes, as do those without a top
/// bit. Only other unsigned ones are emulated.
bool Lowering::x86Conversion() {
  bool ToFloat = isa<UIToFPInst, SIToFPInst>(I);
  const Value *Integers = ToFloat ? I.getOperand(0) : &I,
              *Floats = ToFloat ? &I : I.getOperand(0);
  unsigned Bits = Integers->getType()->getScalarSizeInBits();
  if (laneBits(Floats, Machine) != 32 || Bits < 8 || Bits > 32 ||
      (Bits == 32 && isa<FPToUIInst>(I)) ||
      (Bits == 32 && isa<UIToFPInst>(I) && !I.hasNonNeg() &&
       !isKnownNonNegative(Integers, I.getDataLayout())))
    return false;
  if (ToFloat && Bits < 32)
    extend(Integers, Bits, 32);
  else if (!ToFloat)
    pack(32, Bits);
  vector(registers(Floats), Cpu.FusedLatency, Limit::FloatAdds);
  return true;
}

bool Lowering::x86Scalar() {
  if (const Instruction *Joined = joinedBytesAround(I)) {
    if (Joined == &I) {
      access(&I, /*IsStore=*/false, 1);
      integer(1);
    }
    return true;
  }
  switch (const auto *Call = dyn_cast<IntrinsicInst>(&I);
          Call ? Call->getIntrinsicID() : Intrinsic::not_intrinsic) {
  case Intrinsic::abs:
  case Intrinsic::uadd_sat:
  case Intrinsic::usub_sat: // An operation, and a cmov on its flags.
    integer(2, 2);
    return true;
  case Intrinsic::sadd_sat:
  case Intrinsic::ssub_sat: // The bound comes from the sign of the sum.
    integer(6, 4);
    return true;
  case Intrinsic::ctpop:
  case Intrinsic::bitreverse: // There may be no instruction for these.
    integer(tabled(), tabled());
    return true;
  default: // pextrb and pextrw extend.
    return match(&I, m_ZExt(m_ExtractElt(m_Value(), m_Value()))) &&
           !I.getOperand(0)->getType()->isIntegerTy(1);
  }
}

bool Lowering::x86Float() {
  if (isa<FCmpInst>(I))
    return all_of(I.users(), isFloatExtremum);
  if (isFloatExtremum(&I)) {
    vector(registers(&I), Cpu.FloatAddLatency, Limit::FloatAdds);
    return true;
  }
  if (match(&I, m_FAbs(m_Value()))) {
    vector(registers(&I), Cpu.VectorLatency);
    return true;
  }
  return I.getOpcode() == Instruction::FNeg && Machine.HasFma &&
         all_of(I.users(), [](const User *Next) {
           return match(Next, m_Intrinsic<Intrinsic::fmuladd>()) ||
                  match(Next, m_Intrinsic<Intrinsic::fma>());
         });
}

/// A mask must be as wide as the lanes that it rules, or be in as many mask
/// registers. Its users share the work of making it so.
void Lowering::fitMask(const Value *Mask, unsigned Bits) {
  if (!Mask->getType()->isVectorTy() || !isa<Instruction>(Mask) ||
      isSplatValue(Mask))
    return;
  std::optional<unsigned> Own = comparedBits(Mask);
  if (!Own || *Own == Bits)
    return;
  Lowering Fitting(*cast<Instruction>(Mask), Machine, TTI);
  if (Machine.has(Feature::MaskRegisters)) // kunpck or kshift
    Fitting.vector(
        std::abs(registersFor(Mask, *Own) - registersFor(Mask, Bits)), 0,
        Limit::Shuffles);
  else if (*Own > Bits)
    Fitting.pack(*Own, Bits);
  else
    Fitting.extend(Mask, *Own, Bits);
  // Logic on it is done in the narrowest lanes, and then the sign is spread.
  if (!Machine.has(Feature::MaskRegisters) && !isa<CmpInst>(Mask) && Bits > 8 &&
      Bits < 64)
    Fitting.vector(2 * registersFor(Mask, Bits), 2 * Cpu.VectorLatency,
                   Limit::Shuffles);
  U.add(Fitting.U, 1.0 / Mask->getNumUses());
  U.Latency = 0; // It is seldom on the way from one trip's data to the next's.
}

/// Whether that is all that \p I takes.
bool Lowering::fitMasks() {
  const Value *Mask = nullptr, *Data = &I, *Other = nullptr;
  if (I.getType()->isIntOrIntVectorTy(1)) {
    if (match(&I, m_CombineOr(m_LogicalOp(m_Value(Mask), m_Value(Other)),
                              m_Xor(m_Value(Mask), m_Value(Other)))))
      if (std::optional<unsigned> Bits = comparedBits(Mask))
        fitMask(Other, *Bits);
  } else if (isa<BitCastInst>(I) &&
             I.getOperand(0)->getType()->isIntOrIntVectorTy(1)) {
    // There is a movemask for one register of any lanes but 16-bit ones.
    Mask = I.getOperand(0);
    if (Machine.has(Feature::MaskRegisters) || registers(Mask) == 1)
      return false;
    unsigned Bits =
        std::max(8U, Machine.VectorBits / laneCount(Mask->getType()));
    fitMask(Mask, Bits == 16 ? 8 : Bits);
    transfers(registersFor(Mask, 8));
    integer(2 * (registersFor(Mask, 8) - 1));
    return true;
  } else if (Machine.has(Feature::MaskRegisters) &&
             match(&I, m_ZExtOrSExt(m_Value(Mask))) &&
             Mask->getType()->isIntOrIntVectorTy(1)) {
    fitMask(Mask, laneBits(&I, Machine));
  } else if (match(&I, m_Select(m_Value(Mask), m_Value(), m_Value()))) {
    fitMask(Mask, laneBits(Data, Machine));
  } else if (match(&I, m_Intrinsic<Intrinsic::masked_load>()) ||
             match(&I, m_Intrinsic<Intrinsic::masked_store>(m_Value(Data)))) {
    if (Machine.hasMaskedAccess(laneBits(Data, Machine)))
      fitMask(maskOfAccess(cast<CallBase>(I)), laneBits(Data, Machine));
  }
  return false;
}

bool Lowering::onX86() {
  Type *Ty = I.getType();
  if (isInsideIdiom(I, Machine)) {
    withoutExtension(/*MayFold=*/true);
    return true;
  }
  if (fitMasks())
    return true;
  if (Ty->isVectorTy() &&
      isa<UIToFPInst, SIToFPInst, FPToUIInst, FPToSIInst>(I))
    return x86Conversion();
  if (Ty->isFPOrFPVectorTy() || isa<FCmpInst>(I))
    return x86Float();
  // A long run of them is stored from a vector register.
  if (const auto *Store = dyn_cast<StoreInst>(&I);
      Store && continuesConstant(*Store)) {
    const Value *Data = Store->getValueOperand();
    access(Data, /*IsStore=*/true, laneBits(Data, Machine) / double{BlockBits});
    return true;
  }
  if (!Ty->isVectorTy())
    return Ty->isIntegerTy() && x86Scalar();
  return Ty->isIntOrIntVectorTy() && !isa<LoadInst>(I) &&
         (partOfSum() || partOfNarrowOperation() || isExtendedInPlace(&I) ||
          x86Arithmetic());
}

} // namespace lanewise
