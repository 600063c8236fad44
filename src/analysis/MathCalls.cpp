#include "analysis/MathCalls.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace lanewise {

MathKind mathKindOf(const CallInst &Call) {
  return StringSwitch<MathKind>(mathNameOf(Call))
      .Case("sqrt", MathKind::Root)
      .Case("lrint", MathKind::ToNearestEven)
      .Case("llrint", MathKind::ToNearestEven)
      .Case("lround", MathKind::ToNearestAway)
      .Case("llround", MathKind::ToNearestAway)
      .Default(MathKind::Other);
}

std::optional<MathKind> mathKindOf(const Analyses &A, const CallInst &Call) {
  if (mathNameOf(Call).empty() || Call.hasOperandBundles() ||
      Call.isStrictFP() || Call.isNoBuiltin() ||
      !Call.getCalledFunction()->isDeclaration() ||
      Call.getType()->isVectorTy())
    return std::nullopt;
  MathKind Kind = mathKindOf(Call);
  LibFunc Known = NotLibFunc;
  bool IsOfLibrary = Call.getIntrinsicID() ||
                     (A.TLI.getLibFunc(Call, Known) && A.TLI.has(Known));
  switch (Kind) {
  case MathKind::Root:
    return IsOfLibrary && setsErrno(&Call) ? std::optional(Kind) : std::nullopt;
  case MathKind::Other:
    return IsOfLibrary && MathFunction::of(Call) ? std::optional(Kind)
                                                 : std::nullopt;
  default: // LLVM has no list with these.
    if ((IsOfLibrary || A.TLI.has(LibFunc_rint)) && Call.arg_size() == 1 &&
        (Call.getType()->isIntegerTy(32) || Call.getType()->isIntegerTy(64)))
      return Kind;
    return std::nullopt;
  }
}

bool setsErrno(const Value *Call) {
  return isa_and_present<CallInst>(Call) &&
         cast<CallInst>(Call)->mayWriteToMemory();
}

bool maySeeErrno(const Analyses &A, const Region &R, const CallInst &Call) {
  auto MayBeErrno = [&](Instruction &I) {
    Value *Address = getLoadStorePointerOperand(&I);
    if (!Address || !getLoadStoreType(&I)->isIntegerTy() ||
        isa<AllocaInst, GlobalVariable>(getUnderlyingObject(Address)))
      return false;
    // errno is no array.
    return (!R.TheLoop ||
            A.SE.isLoopInvariant(A.SE.getSCEV(Address), R.TheLoop) ||
            isa<CallInst, SelectInst, LoadInst>(Address)) &&
           isModOrRefSet(A.AA.getModRefInfo(&Call, MemoryLocation::get(&I)));
  };
  return any_of(R.Blocks,
                [&](BasicBlock *Block) { return any_of(*Block, MayBeErrno); });
}

} // namespace lanewise
