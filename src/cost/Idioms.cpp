#include "cost/Idioms.h"
#include "compat/Branches.h"
#include "target/Narrowing.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise {

static bool isAddressArithmetic(const Instruction &I, unsigned Depth) {
  bool Scales = match(&I, m_Add(m_Value(), m_Value())) ||
                match(&I, m_DisjointOr(m_Value(), m_ConstantInt())) ||
                match(&I, m_Shl(m_Value(), m_ConstantInt())) ||
                match(&I, m_Mul(m_Value(), m_ConstantInt())) ||
                (match(&I, m_Sub(m_Value(), m_Value())) &&
                 any_of(I.operands(), IsaPred<PHINode>)) ||
                isa<SExtInst, ZExtInst>(I);
  if (Depth == 0 || !(Scales || isa<GetElementPtrInst>(I)))
    return false;
  return all_of(I.users(), [&](const User *U) {
    if (isa<LoadInst, StoreInst, CallInst>(U))
      return I.getType()->isPointerTy();
    return isAddressArithmetic(*cast<Instruction>(U), Depth - 1);
  });
}

bool isAddressArithmetic(const Instruction &I) {
  return isAddressArithmetic(I, 6);
}

/// Whether the instruction for \p Next can read \p Load from memory.
static bool takesFromMemory(const Instruction &Next, const Instruction &Load,
                            const Target &Machine) {
  if (Load.getType()->isVectorTy() && !Next.isCast() &&
      Load.getType()->getPrimitiveSizeInBits() < BlockBits &&
      !Load.getType()->isPtrOrPtrVectorTy())
    return false;
  if (Next.isShift() && Load.getType()->isVectorTy() &&
      Machine.has(Feature::ShiftedMemoryOperand))
    return true;
  if (Next.isBinaryOp() && !Next.isCommutative())
    return Next.getOperand(1) == &Load;
  // A multiply-add overwrites an operand, which must not be an invariant.
  return !match(&Next, m_Intrinsic<Intrinsic::fmuladd>()) ||
         any_of(Next.operands(), [&](const Value *V) {
           const auto *Other = dyn_cast<Instruction>(V);
           return Other && Other != &Load &&
                  Other->getParent() == Load.getParent();
         });
}

bool foldsIntoUser(const Instruction &I, const Target &Machine) {
  if (!Machine.has(Feature::MemoryOperand) || !isa<LoadInst>(I) ||
      !I.hasOneUse() ||
      (!Machine.has(Feature::VectorMemoryOperand) && I.getType()->isVectorTy()))
    return false;
  const auto *User = cast<Instruction>(I.user_back());
  if (User->getParent() != I.getParent() ||
      isa<StoreInst, PHINode, GetElementPtrInst>(User) ||
      (isa<CastInst>(User) && !I.getType()->isVectorTy()) ||
      (isa<InsertElementInst>(User) && isa<UndefValue>(User->getOperand(0))) ||
      !takesFromMemory(*User, I, Machine))
    return false;
  // An instruction has one memory operand at most.
  return &I == *find_if(reverse(User->operands()),
                        [](Value *V) { return isa<LoadInst>(V); });
}

bool fusesIntoBranch(const Instruction &I) {
  return isa<ICmpInst>(I) && I.hasOneUse() && isBranch(I.user_back());
}

unsigned constantsForPhis(const BasicBlock &Block) {
  // The moves for a switch's cases, and a loop's exits, get blocks of their
  // own.
  if (!isBranch(Block.getTerminator()) ||
      is_contained(successors(&Block), &Block))
    return 0;
  unsigned Most = 0;
  for (const BasicBlock *Next : successors(&Block))
    Most = std::max<unsigned>(
        Most, count_if(Next->phis(), [&](const PHINode &Phi) {
          const Value *Start = Phi.getIncomingValueForBlock(&Block);
          return isa<Constant>(Start) && !isa<UndefValue>(Start);
        }));
  return Most;
}

bool fusesIntoAdd(const Value *V, const Target &Machine) {
  const auto *Product = dyn_cast<Instruction>(V);
  if (!Machine.HasFma || !Product ||
      Product->getOpcode() != Instruction::FMul ||
      !Product->hasAllowContract() || !Product->hasOneUse())
    return false;
  const auto *Sum = cast<Instruction>(Product->user_back());
  return is_contained({Instruction::FAdd, Instruction::FSub},
                      Sum->getOpcode()) &&
         Sum->hasAllowContract() &&
         (Sum->getOperand(0) == V ||
          !fusesIntoAdd(Sum->getOperand(0), Machine));
}

bool isPartOfAccess(const ShuffleVectorInst &Shuffle, const Target &Machine) {
  if (Shuffle.isZeroEltSplat())
    return Machine.has(Feature::SplatLoad) &&
           Shuffle.getType()->getScalarSizeInBits() >= 32 &&
           match(Shuffle.getOperand(0),
                 m_InsertElt(m_Value(), m_Load(m_Value()), m_Zero()));
  // A block that is loaded into each block of a register.
  if (const Value *From = Shuffle.getOperand(0);
      isa<LoadInst>(From) && From->hasOneUse() && Machine.HasAvx &&
      From->getType()->getPrimitiveSizeInBits() == BlockBits &&
      all_of(enumerate(Shuffle.getShuffleMask()), [&](auto Lane) {
        return std::cmp_equal(
            Lane.value(),
            Lane.index() %
                (BlockBits / From->getType()->getScalarSizeInBits()));
      }))
    return true;
  return Machine.has(Feature::MemoryOperand) && Shuffle.isConcat() &&
         isa<LoadInst>(Shuffle.getOperand(1)) &&
         Shuffle.getType()->getPrimitiveSizeInBits() > BlockBits;
}

bool multipliesLowHalves(const Value *V, const Target &Machine) {
  auto Unsigned = m_CombineOr(m_And(m_Value(), m_SpecificInt(UINT32_MAX)),
                              m_LShr(m_Value(), m_SpecificInt(32)));
  auto Signed = m_AShr(m_Shl(m_Value(), m_SpecificInt(32)), m_SpecificInt(32));
  return Machine.isX86() && V->getType()->isVectorTy() &&
         V->getType()->isIntOrIntVectorTy(64) &&
         (match(V, m_Mul(Unsigned, Unsigned)) ||
          (Machine.has(Feature::WordProduct) &&
           match(V, m_Mul(Signed, Signed))));
}

/// Whether \p I only extends the low half of a lane for such a multiplication.
static bool extendsLowHalf(const Instruction &I, const Target &Machine) {
  return is_contained({Instruction::And, Instruction::AShr, Instruction::Shl},
                      I.getOpcode()) &&
         all_of(I.users(), [&](const User *U) {
           return I.getOpcode() == Instruction::Shl
                      ? match(U, m_AShr(m_Value(), m_Value())) &&
                            extendsLowHalf(*cast<Instruction>(U), Machine)
                      : multipliesLowHalves(U, Machine);
         });
}

bool isInsideIdiom(const Instruction &I, const Target &Machine) {
  constexpr unsigned LongestIdiom = 4;
  if (I.getType()->isVectorTy() && extendsLowHalf(I, Machine))
    return true;
  if (!I.getType()->isVectorTy() || !I.hasOneUse())
    return false;
  const Instruction *Root = &I;
  for (unsigned Steps = 0; Steps < LongestIdiom && Root->hasOneUse(); ++Steps) {
    Root = cast<Instruction>(Root->user_back());
    if (isa<TruncInst>(Root) && is_contained(Narrowing::of(*Root).Absorbed, &I))
      return true;
  }
  // AVX-512 applies a mask as part of the operation.
  return Machine.has(Feature::MaskRegisters) && isa<SelectInst>(I) &&
         isa<BinaryOperator>(I.getOperand(1)) && I.getOperand(1)->hasOneUse();
}

bool isLoadAhead(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  return Call && Call->isInlineAsm() && Call->arg_size() == 1 &&
         Call->onlyReadsMemory();
}

bool isInlined(const CallBase &Call) {
  constexpr uint64_t MostBytes = 128;
  const auto *Memory = dyn_cast<MemIntrinsic>(&Call);
  const auto *Bytes =
      Memory ? dyn_cast<ConstantInt>(Memory->getLength()) : nullptr;
  return Bytes && Bytes->getValue().ule(MostBytes);
}

bool isErasedLater(const CallBase &Call) {
  return Call.getType()->isPointerTy() && Call.doesNotAccessMemory();
}

} // namespace lanewise
