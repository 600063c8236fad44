#include "dispatch/Outlining.h"
#include "analysis/SourceNames.h"
#include "compat/Branches.h"
#include "compat/Intrinsics.h"
#include "compat/Utilities.h"
#include "contest/LoopCopy.h"
#include "dispatch/Detection.h"
#include "dispatch/Inputs.h"
#include "dispatch/Rounding.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/CodeExtractor.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;

namespace lanewise {
namespace {

/// A copy of a loop that is still in its function.
struct Branching {
  const Copies *Wanted = nullptr;
  /// Its condition does not test the rank yet.
  CondBrInst *Fork = nullptr;
  /// The end of a block outside all loops, which comes before that.
  Instruction *OutsideLoops = nullptr;
  SmallVector<BasicBlock *> Blocks;
  InputFacts Known;
};

} // namespace

static bool dependsOnFrame(const CallBase &Call) {
  return Call.isInlineAsm() || Call.isConvergent() || Call.isMustTailCall() ||
         Call.hasOperandBundles() ||
         is_contained({Intrinsic::returnaddress, Intrinsic::frameaddress,
                       Intrinsic::addressofreturnaddress, Intrinsic::sponentry,
                       Intrinsic::stacksave, Intrinsic::stackrestore,
                       Intrinsic::vastart, Intrinsic::eh_typeid_for},
                      Call.getIntrinsicID());
}

/// A lane takes at least a byte there.
static uint64_t bitsInRegisters(const FixedVectorType &Ty,
                                const DataLayout &DL) {
  return Ty.getNumElements() * DL.getTypeAllocSizeInBits(Ty.getElementType());
}

/// Levels pass wide vectors in different ways.
static bool isPassedAlike(const Value *V, const DataLayout &DL) {
  Type *Ty = V->getType();
  return !Ty->isTokenTy() && !Ty->isScalableTy() && !V->isSwiftError() &&
         !(Ty->isVectorTy() &&
           bitsInRegisters(*cast<FixedVectorType>(Ty), DL) > BlockBits) &&
         !(Ty->isAggregateType() && any_of(Ty->subtypes(), [](Type *Part) {
             return !Part->isIntOrPtrTy() && !Part->isFloatingPointTy();
           }));
}

/// Whether \p I marks the life of a variable that is also used outside \p L.
static bool marksSharedSlot(const Instruction &I, const Loop &L) {
  return I.isLifetimeStartOrEnd() && !isLocalTo(lifetimeSlot(I), L);
}

bool mayOutline(const Loop &L) {
  return L.isLoopSimplifyForm() && L.isSafeToClone() &&
         all_of(L.blocks(), [&](const BasicBlock *Block) {
           const DataLayout &DL = Block->getDataLayout();
           auto IsAlike = [&](const Value *V) { return isPassedAlike(V, DL); };
           return !Block->hasAddressTaken() &&
                  isBranchOrSwitch(Block->getTerminator()) &&
                  all_of(*Block, [&](const Instruction &I) {
                    const auto *Call = dyn_cast<CallBase>(&I);
                    return !isa<AllocaInst, VAArgInst>(I) &&
                           (!Call || isa<AssumeInst>(I) ||
                            !dependsOnFrame(*Call)) &&
                           !marksSharedSlot(I, L) && IsAlike(&I) &&
                           all_of(I.operand_values(), IsAlike);
                  });
         });
}

/// Whether \p L may have at least \p Least iterations.
static Value *emitIsLong(const Analyses &A, Loop &L, uint64_t Least) {
  Instruction *Front = L.getLoopPreheader()->getTerminator();
  IRBuilder<> B(Front);
  const SCEV *Last = A.SE.getSymbolicMaxBackedgeTakenCount(&L);
  SCEVExpander Expander = makeExpander(A.SE, "lw.last");
  if (Least < 2 || isa<SCEVCouldNotCompute>(Last) ||
      !isUIntN(A.SE.getTypeSizeInBits(Last->getType()), Least) ||
      !Expander.isSafeToExpandAt(Last, Front))
    return B.getTrue();
  return B.CreateFreeze(
      B.CreateICmpUGE(Expander.expandCodeFor(Last, Last->getType(), Front),
                      ConstantInt::get(Last->getType(), Least - 1)));
}

static Branching branchToCopy(const Sites &All, const Copies &Wanted) {
  const Analyses &A = All.analyses();
  Loop &L = *All.loopNumbered(Wanted.Loop);
  All.isolate(&L);
  Value *IsLong = emitIsLong(A, L, Wanted.LeastCount);
  BasicBlock *Before = L.getLoopPreheader();
  Branching Own;
  Own.Wanted = &Wanted;
  ValueToValueMapTy Mapped;
  Own.Blocks = copyLoop(L, IsLong, Mapped, A.DT, A.LI);
  Own.Fork = cast<CondBrInst>(Before->getTerminator());
  Own.Fork->setDebugLoc(L.getStartLoc());
  Own.Known = gatherInputs(A, L, Own.Blocks);
  Own.OutsideLoops =
      L.isOutermost()
          ? Own.Fork
          : L.getOutermostLoop()->getLoopPreheader()->getTerminator();
  A.DT.recalculate(A.F);
  A.SE.forgetAllLoops();
  A.SE.forgetBlockAndLoopDispositions();
  return Own;
}

static void dressCopy(Function &Copy, const Function &From,
                      const Target &Baseline) {
  Copy.addFnAttr(Attribute::NoInline);
  Copy.removeFnAttr(Attribute::AlwaysInline);
  Copy.setSection(From.getSection());
  Copy.setAlignment(From.getAlign());
  setSourceName(Copy, sourceName(From));
  // Under LTO, a callee would come to be compiled for the level too.
  for (Instruction &I : instructions(Copy))
    if (auto *Call = dyn_cast<CallInst>(&I); Call && !isa<IntrinsicInst>(I))
      Call->setIsNoInline();
  if (!Baseline.HasFma)
    unfuse(Copy);
}

/// Makes \p Call go to \p Higher where \p Test holds. Returns that new call.
static CallInst *callInstead(CallInst &Call, Function &Higher, Value *Test) {
  auto *Other = cast<CallInst>(Call.clone());
  Other->setCalledFunction(&Higher);
  Instruction *Then = nullptr, *Else = nullptr;
  SplitBlockAndInsertIfThenElse(Test, &Call, &Then, &Else);
  BasicBlock *After = Call.getParent();
  Other->insertBefore(Then->getIterator());
  Call.moveBefore(Else->getIterator());
  if (!Call.use_empty()) {
    PHINode *Either = PHINode::Create(Call.getType(), 2, "", After->begin());
    Call.replaceAllUsesWith(Either);
    Either->addIncoming(Other, Other->getParent());
    Either->addIncoming(&Call, Call.getParent());
  }
  return Other;
}

static void moveOut(const Analyses &A, const Branching &Own, Value *Rank) {
  auto Reaches = [&](const Level *L, Instruction *Before) {
    IRBuilder<> B(Before);
    return B.CreateICmpUGE(Rank, B.getInt32(L->Rank));
  };
  ArrayRef<const Level *> Levels = Own.Wanted->Levels;
  Own.Fork->setCondition(IRBuilder<>(Own.Fork).CreateAnd(
      Reaches(Levels[0], Own.Fork), Own.Fork->getCondition()));

  SetVector<Value *> Inputs, Outputs;
  Function *Lowest =
      CodeExtractor(Own.Blocks, nullptr, /*AggregateArgs=*/false, nullptr,
                    nullptr, nullptr, /*AllowVarArgs=*/false,
                    /*AllowAlloca=*/true)
          .extractCodeRegion(CodeExtractorAnalysisCache(A.F), Inputs, Outputs);
  if (!Lowest)
    return;
  describeParameters(*Lowest, Inputs.getArrayRef(), Own.Known);
  dressCopy(*Lowest, A.F, A.Machine);
  // It has just been added at the end, unless the module's order was kept.
  A.F.getParent()->getFunctionList().splice(
      A.F.getParent()->end(), A.F.getParent()->getFunctionList(), Lowest);
  auto *Call = cast<CallInst>(Lowest->user_back());
  SmallVector<Function *, 2> Made{Lowest};
  for (const Level *L : Levels.drop_front()) {
    ValueToValueMapTy Mapped;
    Call = callInstead(*Call, *Made.emplace_back(CloneFunction(Lowest, Mapped)),
                       Reaches(L, Call));
  }
  for (auto [L, Copy] : zip(Levels, Made)) {
    std::string Suffix = L->Name.str();
    std::ranges::replace(Suffix, '-', '_');
    Copy->setName(A.F.getName() + "." + Suffix);
    L->raise(*Copy);
  }
}

void outline(const Sites &All, ArrayRef<Copies> Wanted) {
  const Analyses &A = All.analyses();
  auto Forks = map_to_vector<0>(
      Wanted, [&](const Copies &Own) { return branchToCopy(All, Own); });
  DenseMap<Instruction *, Value *> Ranks;
  for (const Branching &Own : Forks)
    if (Value *&Rank = Ranks[Own.OutsideLoops]; !Rank)
      Rank = emitRankOfCpu(*Own.OutsideLoops);
  for (const Branching &Own : Forks)
    moveOut(A, Own, Ranks.at(Own.OutsideLoops));
  // The first call reads the environment, and stores the rank.
  A.F.setMemoryEffects(MemoryEffects::unknown());
  A.F.removeFnAttr(Attribute::Speculatable);
}

} // namespace lanewise
