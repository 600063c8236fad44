#include "advice/Remedies.h"
#include "advice/CallRemedies.h"
#include "advice/MemoryRemedies.h"
#include "analysis/Hints.h"
#include "compat/Branches.h"
#include "dispatch/Rounding.h"
#include "target/Levels.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/ProfDataUtils.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace lanewise {

static Change changedIf(bool Changed) {
  return Changed ? Change("") : std::nullopt;
}

static Change removeAttributes(Function &F,
                               std::initializer_list<Attribute::AttrKind> All) {
  AttributeList Before = F.getAttributes();
  for (Attribute::AttrKind Kind : All)
    F.removeFnAttr(Kind);
  return changedIf(F.getAttributes() != Before);
}

static Change resetOptions(Options &Opts) {
  bool Changed = Opts.Force || Opts.DisableAll || Opts.NoReadAhead ||
                 !Opts.Disabled.empty();
  Opts.Force.reset();
  Opts.Disabled.clear();
  Opts.DisableAll = Opts.NoReadAhead = false;
  return changedIf(Changed);
}

static Change relaxFloatEnvironment(const Patient &P) {
  for (Instruction *I : instructionsOf(P.L)) {
    auto *Call = dyn_cast<ConstrainedFPIntrinsic>(I);
    if (!Call)
      continue;
    IRBuilder<> B(Call);
    Value *First = Call->getArgOperand(0), *Second = Call->getArgOperand(1);
    Value *Plain = nullptr;
    if (auto *Test = dyn_cast<ConstrainedFPCmpIntrinsic>(Call))
      Plain = B.CreateFCmp(Test->getPredicate(), First, Second);
    else if (Call->getIntrinsicID() ==
             Intrinsic::experimental_constrained_fmuladd)
      Plain = B.CreateFAdd(B.CreateFMul(First, Second), Call->getArgOperand(2));
    for (Instruction::BinaryOps Op : {Instruction::FAdd, Instruction::FSub,
                                      Instruction::FMul, Instruction::FDiv})
      if (Call->getCalledFunction()->getName().contains(
              ("." + Twine(Instruction::getOpcodeName(Op)) + ".").str()))
        Plain = B.CreateBinOp(Op, First, Second);
    if (Plain) {
      Call->replaceAllUsesWith(Plain);
      Call->eraseFromParent();
    }
  }
  return removeAttributes(P.F, {Attribute::StrictFP});
}

static Change removePragmas(Loop &L) {
  if (!errorToBool(Hints::of(L).takeError()))
    return std::nullopt;
  L.setLoopID(makePostTransformationMetadata(
      L.getHeader()->getContext(), L.getLoopID(), {"llvm.loop."}, {}));
  return "";
}

static Change addFlags(const Loop &L, FastMathFlags More,
                       function_ref<bool(const Instruction &)> Reaches) {
  bool Changed = false;
  for (Instruction *I : instructionsOf(L))
    if (isa<FPMathOperator>(I) && !isa<PHINode>(I) && Reaches(*I)) {
      FastMathFlags Before = I->getFastMathFlags();
      I->setFastMathFlags(More);
      Changed |= I->getFastMathFlags() != Before;
    }
  return changedIf(Changed);
}

static Change assumeFinite(const Loop &L) {
  FastMathFlags Finite;
  Finite.setNoNaNs();
  Finite.setNoInfs();
  Finite.setNoSignedZeros();
  return addFlags(L, Finite, [](const Instruction &) { return true; });
}

/// A pragma in the loop does not reach into the functions that it calls.
static Change regroup(const Loop &L, bool Everywhere) {
  FastMathFlags Flags;
  Flags.setAllowReassoc();
  Flags.setNoSignedZeros(Everywhere);
  DebugLoc Start = L.getStartLoc();
  return addFlags(L, Flags, [&](const Instruction &I) {
    return Everywhere ||
           (Start && I.getDebugLoc() &&
            I.getDebugLoc().getInlinedAt() == Start.getInlinedAt());
  });
}

/// LLVM takes a request for vectors as leave to regroup floats, so it is
/// advised only where that has been granted.
static bool askForVectors(Loop &L) {
  for (PHINode &Phi : L.getHeader()->phis())
    for (User *U : Phi.users())
      if (Phi.getType()->isFloatingPointTy() && isa<FPMathOperator>(U) &&
          !isa<FCmpInst, SelectInst, PHINode>(U) &&
          !cast<Instruction>(U)->hasAllowReassoc())
        return false;
  if (!L.isInnermost())
    return false;
  addStringMetadataToLoop(&L, "llvm.loop.vectorize.enable", 1);
  return true;
}

static Change expectLongCount(const Patient &P) {
  BasicBlock *Latch = P.L.getLoopLatch();
  auto *Branch = Latch ? dyn_cast<CondBrInst>(Latch->getTerminator()) : nullptr;
  if (!Branch || P.L.getExitingBlock() != Latch || hasBranchWeightMD(*Branch) ||
      P.A.SE.getSmallConstantTripCount(&P.L) ||
      !P.A.SE.hasLoopInvariantBackedgeTakenCount(&P.L))
    return std::nullopt;
  expectSide(*Branch, !P.L.contains(Branch->getSuccessor(0)));
  return "";
}

static Change raiseLevel(const Patient &P) {
  for (const Level &Higher : Level::all())
    if (Higher.Name != "x86-64-v4" && !P.Opts.Dispatch &&
        Higher.isOpenTo(P.F, P.A.Machine)) {
      Higher.raise(P.F);
      return Higher.Arch == Triple::x86_64 ? Higher.Name.str()
                                           : "armv8.2-a+dotprod";
    }
  return std::nullopt;
}

// NOLINTNEXTLINE(readability-function-size): a table, which must be complete.
Change apply(Remedy Which, const Patient &P) {
  switch (Which) {
  case Remedy::DefaultOptions:
    return resetOptions(P.Opts);
  case Remedy::LargerBudget:
    return std::to_string(
        P.Opts.Steps = std::max(10 * P.Opts.Steps, Budget::DefaultSteps));
  case Remedy::OptimizeForSpeed:
    return removeAttributes(
        P.F, {Attribute::OptimizeForSize, Attribute::MinSize, Attribute::Cold});
  case Remedy::AllowVectorRegisters:
    return removeAttributes(P.F, {Attribute::NoImplicitFloat});
  case Remedy::NoSanitizer:
    return removeAttributes(
        P.F, {Attribute::SanitizeMemory, Attribute::SanitizeThread,
              Attribute::SanitizeAddress, Attribute::SanitizeHWAddress});
  case Remedy::DefaultFloatEnvironment:
    return relaxFloatEnvironment(P);
  case Remedy::NoPragma:
    return removePragmas(P.L);
  case Remedy::NoVolatile:
    return dropVolatile(P);
  case Remedy::Inline:
    return inlineCalls(P);
  case Remedy::PureCall:
    return declareCallsPure(P);
  case Remedy::RareCall:
    return declareCallsRare(P);
  case Remedy::NoErrno:
    return ignoreErrno(P);
  case Remedy::ApproximateCalls:
    return approximateCalls(P);
  case Remedy::FiniteFloats:
    return assumeFinite(P.L);
  case Remedy::RegroupInLoop:
  case Remedy::RegroupEverywhere:
    return regroup(P.L, Which == Remedy::RegroupEverywhere);
  case Remedy::Restrict:
    return restrictOutputs(P);
  case Remedy::HoistLoads:
    return hoistLoads(P);
  case Remedy::Independent:
    return changedIf(mayBeIndependent(P) && askForVectors(P.L) &&
                     declareIndependent(P));
  case Remedy::Hot:
    return changedIf(askForVectors(P.L));
  case Remedy::LongCount:
    return expectLongCount(P);
  case Remedy::NewerCpu:
    return roundsFreely(P.L, P.A.TLI) ? std::nullopt : raiseLevel(P);
  case Remedy::NewerCpuForFastMath:
    return roundsFreely(P.L, P.A.TLI) ? raiseLevel(P) : std::nullopt;
  }
  llvm_unreachable("every remedy has an edit");
}

} // namespace lanewise
