#include "analysis/MathCalls.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace lanewise {

MathKind mathKindOf(const CallInst &Call) {
  return StringSwitch<MathKind>(mathNameOf(Call))
      .Case("sqrt", MathKind::Root)
      .Cases({"lrint", "llrint"}, MathKind::ToNearestEven)
      .Cases({"lround", "llround"}, MathKind::ToNearestAway)
      .Default(MathKind::Other);
}

std::optional<MathKind> mathKindOf(const Analyses &A, const CallInst &Call) {
  LibFunc Known = NotLibFunc;
  if (mathNameOf(Call).empty() || Call.hasOperandBundles() ||
      Call.isStrictFP() ||
      !(Call.getIntrinsicID() ||
        (A.TLI.getLibFunc(Call, Known) && A.TLI.has(Known) &&
         Call.getCalledFunction()->isDeclaration())))
    return std::nullopt;
  MathKind Kind = mathKindOf(Call);
  if (Kind == MathKind::Root
          ? !setsErrno(&Call)
          : Kind == MathKind::Other && !MathFunction::of(Call))
    return std::nullopt;
  return Kind;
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
