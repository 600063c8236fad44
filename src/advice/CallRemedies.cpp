#include "advice/CallRemedies.h"
#include "analysis/MathCalls.h"
#include "analysis/SourceNames.h"
#include "compat/Branches.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace lanewise {

/// Applies \p Edit to the calls of the loop, and names those that it changed.
static Change editCalls(const Patient &P, function_ref<bool(CallBase &)> Edit) {
  Changes Made;
  for (Instruction *I : instructionsOf(P.L))
    if (auto *Call = dyn_cast<CallBase>(I); Call && Call->getCalledFunction())
      if (std::string Name = shortName(*Call->getCalledFunction()); Edit(*Call))
        Made.add("'" + Name + "'");
  return Made.all();
}

static bool isConditional(const Patient &P, const CallBase &Call) {
  return P.L.getLoopLatch() &&
         !P.A.DT.dominates(Call.getParent(), P.L.getLoopLatch());
}

Change inlineCalls(const Patient &P) {
  constexpr unsigned MostInstructions = 1000;
  SmallVector<CallBase *> Calls;
  Change Made = editCalls(P, [&](CallBase &Call) {
    Function *Callee = Call.getCalledFunction();
    if (Callee->isDeclaration() || Callee->isInterposable() ||
        Callee->getInstructionCount() > MostInstructions ||
        isInLibrary(*Callee) ||
        Callee->getSubprogram() == P.F.getSubprogram() ||
        (isConditional(P, Call) && Call.mayHaveSideEffects()))
      return false;
    Calls.push_back(&Call);
    return true;
  });
  for (CallBase *Call : Calls) {
    InlineFunctionInfo Info;
    std::ignore = InlineFunction(*Call, Info);
  }
  return Made;
}

Change declareCallsPure(const Patient &P) {
  return editCalls(P, [&](CallBase &Call) {
    LibFunc Known = NotLibFunc;
    // One that takes nothing, as a generator does, is called for its effects.
    if (!isa<CallInst>(Call) || isa<IntrinsicInst>(Call) || Call.use_empty() ||
        Call.arg_empty() || !Call.getCalledFunction()->isDeclaration() ||
        P.A.TLI.getLibFunc(Call, Known) || !Call.mayHaveSideEffects())
      return false;
    Call.setOnlyReadsMemory();
    Call.setDoesNotThrow();
    Call.addFnAttr(Attribute::WillReturn);
    return true;
  });
}

Change declareCallsRare(const Patient &P) {
  return editCalls(P, [&](CallBase &Call) {
    BasicBlock *From = Call.getParent()->getSinglePredecessor();
    auto *Branch = From ? dyn_cast<CondBrInst>(From->getTerminator()) : nullptr;
    if (!Branch || !isConditional(P, Call) || !Call.mayHaveSideEffects() ||
        (isa<IntrinsicInst>(Call) && !isa<MemIntrinsic>(Call)) ||
        Branch->hasMetadata(LLVMContext::MD_prof))
      return false;
    expectSide(*Branch, Branch->getSuccessor(0) == Call.getParent());
    return true;
  });
}

Change ignoreErrno(const Patient &P) {
  return editCalls(P, [&](CallBase &Call) {
    auto *Plain = dyn_cast<CallInst>(&Call);
    if (!Plain || !setsErrno(Plain) || !mathKindOf(P.A, *Plain))
      return false;
    Call.setDoesNotAccessMemory();
    // Clang makes an intrinsic of such a call.
    if (Intrinsic::ID Id = getIntrinsicForCallSite(Call, &P.A.TLI);
        Id && Call.getType()->isFloatingPointTy())
      Call.setCalledFunction(Intrinsic::getOrInsertDeclaration(
          Call.getModule(), Id, Call.getType()));
    return true;
  });
}

Change approximateCalls(const Patient &P) {
  return editCalls(P, [&](CallBase &Call) {
    auto *Plain = dyn_cast<CallInst>(&Call);
    if (!Plain || mathKindOf(P.A, *Plain) != MathKind::Other ||
        Call.hasApproxFunc())
      return false;
    Call.setHasApproxFunc(true);
    return true;
  });
}

} // namespace lanewise
