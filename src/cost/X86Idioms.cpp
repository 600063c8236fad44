#include "cost/X86Idioms.h"
#include "cost/X86Groups.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise {

static std::optional<NarrowOperation> asDistance(const Instruction &I) {
  Instruction *X = nullptr, *Y = nullptr;
  if (!match(&I, m_Intrinsic<Intrinsic::abs>(
                     m_OneUse(m_Sub(m_Instruction(X), m_Instruction(Y))))) ||
      !isa<SExtInst, ZExtInst>(X) || !X->isSameOperationAs(Y))
    return std::nullopt;
  unsigned Bits = X->getOperand(0)->getType()->getScalarSizeInBits();
  if (Bits < 8)
    return std::nullopt;
  return NarrowOperation{NarrowOperation::Kind::Distance, &I, Bits};
}

static std::optional<NarrowOperation> asPairedProducts(const Instruction &I) {
  std::array<const Value *, 4> Factors{};
  auto Factor = [&](unsigned N) { return m_SExt(m_Value(Factors[N])); };
  auto IsHalf = [](const Value *V) {
    const auto *Shuffle = dyn_cast<ShuffleVectorInst>(V);
    return Shuffle && V->getType()->isIntOrIntVectorTy(16) &&
           strideOf(*Shuffle) == 2;
  };
  if (!I.getType()->isIntOrIntVectorTy(32) ||
      !match(&I,
             m_Add(m_Mul(Factor(0), Factor(1)), m_Mul(Factor(2), Factor(3)))) ||
      !all_of(Factors, IsHalf))
    return std::nullopt;
  auto Lane = [&](unsigned N) {
    return cast<ShuffleVectorInst>(Factors[N])->getMaskValue(0);
  };
  if (Lane(0) != Lane(1) || Lane(2) != Lane(3) || Lane(0) == Lane(2))
    return std::nullopt;
  return NarrowOperation{NarrowOperation::Kind::PairedProducts, &I, 16};
}

std::optional<NarrowOperation> NarrowOperation::around(const Instruction &I) {
  const Instruction *Part = &I;
  // How far each reaches back from its result.
  constexpr unsigned DistanceSteps = 2, ProductSteps = 3;
  for (unsigned Steps = 0; Steps <= ProductSteps; ++Steps) {
    if (auto Found = Steps <= DistanceSteps ? asDistance(*Part) : std::nullopt)
      return Found;
    if (auto Found = asPairedProducts(*Part))
      return Found;
    if (!Part->hasOneUse())
      break;
    Part = cast<Instruction>(Part->user_back());
  }
  return std::nullopt;
}

bool multipliesHalves(const Instruction &I) {
  unsigned Bits = I.getType()->getScalarSizeInBits();
  return I.getOpcode() == Instruction::Mul && Bits >= 32 &&
         all_of(I.operands(), [&](const Value *Factor) {
           return ComputeMaxSignificantBits(Factor, I.getDataLayout()) <=
                  Bits / 2;
         });
}

bool hasNoHighHalf(const Value *Factor, const DataLayout &DL) {
  return isa<Constant>(Factor) ||
         match(Factor,
               m_OneUse(m_CombineOr(m_SExt(m_Value()),
                                    m_AShr(m_Value(), m_SpecificInt(16))))) ||
         isKnownNonNegative(Factor, DL);
}

bool fitsItsPacks(const Instruction &Trunc, const Target &Machine) {
  const auto &Cast = cast<TruncInst>(Trunc);
  const Value *From = Cast.getOperand(0);
  unsigned Bits = Cast.getType()->getScalarSizeInBits();
  const DataLayout &DL = Cast.getDataLayout();
  // The unsigned pack to 16 bits came with SSE4.1.
  if ((Bits == 8 || Machine.has(Feature::UnsignedPack)) &&
      (Cast.hasNoUnsignedWrap() ||
       computeKnownBits(From, DL).countMaxActiveBits() <= Bits))
    return true;
  return Cast.hasNoSignedWrap() || ComputeMaxSignificantBits(From, DL) <= Bits;
}

bool isExtendedInPlace(const Value *V) {
  const auto *Shuffle = dyn_cast<ShuffleVectorInst>(V);
  return Shuffle && V->hasOneUse() && isa<ZExtInst>(V->user_back()) &&
         V->user_back()->getType()->getScalarSizeInBits() ==
             strideOf(*Shuffle) * V->getType()->getScalarSizeInBits();
}

std::optional<unsigned> comparedBits(const Value *Mask) {
  constexpr unsigned LongestLogic = 16;
  for (unsigned Steps = 0; Steps < LongestLogic; ++Steps) {
    if (const auto *Test = dyn_cast<CmpInst>(Mask)) {
      Type *Ty = Test->getOperand(0)->getType();
      return Ty->isPtrOrPtrVectorTy() ? 64
                                      : std::max(8U, Ty->getScalarSizeInBits());
    }
    if (!isa<BinaryOperator, SelectInst, FreezeInst>(Mask))
      break;
    Mask = cast<User>(Mask)->getOperand(0);
  }
  return std::nullopt;
}

static bool joinsBytes(const Instruction &Last) {
  SmallVector<const Value *, 16> Parts{&Last};
  SmallVector<int64_t, 8> Offsets;
  const Value *First = nullptr;
  while (!Parts.empty()) {
    const Value *Part = Parts.pop_back_val(), *X = nullptr, *Y = nullptr;
    if (Part != &Last && !Part->hasOneUse())
      return false;
    if (match(Part, m_Or(m_Value(X), m_Value(Y)))) {
      Parts.append({X, Y});
    } else if (uint64_t By = 0;
               match(Part, m_ZExt(m_Value(X))) ||
               (match(Part, m_Shl(m_Value(X), m_ConstantInt(By))) &&
                By % 8 == 0)) {
      Parts.push_back(X);
    } else if (Part->getType()->isIntegerTy(8) &&
               match(Part, m_Load(m_Value(X)))) {
      First = First ? First : X;
      std::optional<int64_t> Offset =
          X->getPointerOffsetFrom(First, Last.getDataLayout());
      if (!Offset)
        return false;
      Offsets.push_back(*Offset);
    } else {
      return false;
    }
  }
  auto [Low, High] = std::ranges::minmax(Offsets);
  return isPowerOf2_64(Offsets.size()) && High - Low + 1 == std::ssize(Offsets);
}

const Instruction *joinedBytesAround(const Instruction &I) {
  // From a byte of eight: an extension, a shift and seven ors.
  constexpr unsigned MostSteps = 9;
  auto IsStep = [](const Instruction *Some) {
    return isa<ZExtInst>(Some) ||
           is_contained({Instruction::Shl, Instruction::Or}, Some->getOpcode());
  };
  if (!isa<LoadInst>(I) && !IsStep(&I))
    return nullptr;
  const Instruction *Last = nullptr, *Part = &I;
  for (unsigned Steps = 0; Steps <= MostSteps; ++Steps) {
    if (Part->getOpcode() == Instruction::Or)
      Last = Part;
    if (!Part->hasOneUse())
      break;
    Part = cast<Instruction>(Part->user_back());
    if (!IsStep(Part))
      break;
  }
  return Last && joinsBytes(*Last) ? Last : nullptr;
}

bool continuesConstant(const StoreInst &Store) {
  const auto *Number = dyn_cast<ConstantInt>(Store.getValueOperand());
  const Instruction *Before = Store.getPrevNode();
  if (isa_and_present<GetElementPtrInst>(Before))
    Before = Before->getPrevNode();
  const auto *Other = dyn_cast_if_present<StoreInst>(Before);
  return Number && Number->getType()->isIntegerTy() &&
         Number->getBitWidth() < 32 && Other &&
         isa<ConstantInt>(Other->getValueOperand()) &&
         Other->getValueOperand()->getType() == Number->getType() &&
         Store.getPointerOperand()->getPointerOffsetFrom(
             Other->getPointerOperand(), Store.getDataLayout()) ==
             Number->getBitWidth() / 8;
}

bool isFloatExtremum(const Value *V) {
  const auto *Select = dyn_cast<SelectInst>(V);
  const auto *Test =
      Select ? dyn_cast<FCmpInst>(Select->getCondition()) : nullptr;
  if (!Test || !is_contained(Test->operands(), Select->getTrueValue()) ||
      !is_contained(Test->operands(), Select->getFalseValue()))
    return false;
  // Only these treat equal zeros and NaNs as the instructions do.
  return is_contained({CmpInst::FCMP_OLT, CmpInst::FCMP_OGT, CmpInst::FCMP_ULE,
                       CmpInst::FCMP_UGE},
                      Test->getPredicate());
}

} // namespace lanewise
