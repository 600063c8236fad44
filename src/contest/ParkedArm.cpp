#include "contest/ParkedArm.h"
#include "compat/Branches.h"
#include "compat/Utilities.h"
#include "emit/arm/Attributes.h"
#include "emit/arm/Scratch.h"
#include "llvm/Analysis/DomTreeUpdater.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;

namespace lanewise {

constexpr StringLiteral ChoiceName = "lanewise.choose";

static CallInst *callChoice(IRBuilder<> &B) {
  CallInst *Call =
      B.CreateCall(B.GetInsertBlock()->getModule()->getOrInsertFunction(
          ChoiceName, B.getInt1Ty()));
  Call->setOnlyAccessesInaccessibleMemory();
  return Call;
}

/// Tells LLVM that the call does no more than the region, so that it treats the
/// code around as it would have.
static void describeArm(CallInst &Call, const Region &R) {
  bool StoresPointers = any_of(R.Blocks, [](BasicBlock *Block) {
    return any_of(*Block, [](Instruction &I) {
      return isa<PtrToIntInst>(I) ||
             (isa<CallInst>(I) && I.getType()->isPointerTy()) ||
             (isa<StoreInst>(I) && I.getOperand(0)->getType()->isPointerTy());
    });
  });
  bool ReturnsPointers = any_of(cast<StructType>(Call.getType())->elements(),
                                [](Type *Ty) { return Ty->isPointerTy(); });
  if (StoresPointers || ReturnsPointers)
    return;
  for (const Use &U : Call.args())
    if (U->getType()->isPointerTy())
      markAsOnlyCompared(Call, U.getOperandNo());
}

/// The load that \p V is, or extends, if nothing after it in \p Fork writes.
static LoadInst *lateLoadIn(const BasicBlock &Fork, Value *V) {
  auto *Load = dyn_cast<LoadInst>(
      isa<CastInst>(V) ? cast<CastInst>(V)->getOperand(0) : V);
  return Load && Load->isSimple() && Load->getParent() == &Fork &&
                 !Load->getType()->isPointerTy() &&
                 none_of(
                     make_range(BasicBlock::const_iterator(Load), Fork.end()),
                     std::mem_fn(&Instruction::mayWriteToMemory))
             ? Load
             : nullptr;
}

/// SLP pairs up a loop's coefficients only if nothing else uses their loads. So
/// the arm gets its own, in \p Ours, and LLVM's code is what it would have
/// been.
static void loadAgain(MutableArrayRef<Value *> Arguments,
                      const BasicBlock &Fork, BasicBlock &Ours) {
  if (count_if(Arguments, [&](Value *V) { return lateLoadIn(Fork, V); }) < 2)
    return;
  IRBuilder<> B(&Ours);
  for (Value *&V : Arguments)
    if (LoadInst *Load = lateLoadIn(Fork, V)) {
      Value *Own = B.Insert(Load->clone());
      V = V == Load
              ? Own
              : B.CreateCast(cast<CastInst>(V)->getOpcode(), Own, V->getType());
    }
}

ParkedArm::ParkedArm(const Analyses &A, const Region &R,
                     std::unique_ptr<Arm> Candidate)
    : Code(std::move(Candidate)) {
  BasicBlock *Fork = R.Preheader;
  SCEVExpander Expander = makeExpander(A.SE, "lw.outer");
  auto Arguments = map_to_vector(Code->inputs(), [&](Arm::Input In) {
    const auto *S = dyn_cast<const SCEV *>(In);
    return S ? Expander.expandCodeFor(S, S->getType(), Fork->getTerminator())
             : cast<Value *>(In);
  });

  BasicBlock *Stock = SplitBlock(Fork, Fork->getTerminator(), &A.DT, &A.LI,
                                 nullptr, "lw.stock");
  BasicBlock *Ours =
      BasicBlock::Create(A.F.getContext(), "lw.ours", &A.F, Stock);
  if (Loop *Around = A.LI.getLoopFor(Fork))
    Around->addBasicBlockToLoop(Ours, A.LI);
  loadAgain(Arguments, *Fork, *Ours);
  Fork->getTerminator()->eraseFromParent();
  IRBuilder<> B(Fork);
  B.SetCurrentDebugLocation(R.location());
  CallInst *Choose = callChoice(B);
  Choice = Choose;
  B.CreateCondBr(Choose, Ours, Stock);

  B.SetInsertPoint(Ours);
  CallInst *Call = B.CreateCall(&Code->function(), Arguments);
  describeArm(*Call, R);
  for (CallInst *Marker : {Choose, Call}) {
    Marker->setDoesNotThrow();
    Marker->setCannotDuplicate();
    Marker->addFnAttr(Attribute::NoMerge);
  }
  SmallVector<DominatorTree::UpdateType> Edges{
      {DominatorTree::Insert, Fork, Ours}};
  unsigned Field = 0;
  for (BasicBlock *Exit : R.Exits) {
    for (PHINode &Phi : Exit->phis())
      Phi.addIncoming(B.CreateExtractValue(Call, ++Field), Ours);
    Edges.emplace_back(DominatorTree::Insert, Ours, Exit);
  }
  if (Code->handsOver()) {
    for (PHINode &Phi : R.Blocks.front()->phis()) {
      PHINode *Start = PHINode::Create(Phi.getType(), 2, "", Stock->begin());
      Start->addIncoming(Phi.getIncomingValueForBlock(Stock), Fork);
      Start->addIncoming(B.CreateExtractValue(Call, ++Field), Ours);
      Phi.setIncomingValueForBlock(Stock, Start);
    }
    Edges.emplace_back(DominatorTree::Insert, Ours, Stock);
  }
  if (R.Exits.size() == 1 && !Code->handsOver()) {
    B.CreateBr(R.Exits[0]);
  } else {
    SwitchInst *Switch =
        B.CreateSwitch(B.CreateExtractValue(Call, 0), R.Exits[0]);
    for (unsigned Number : seq<unsigned>(1, R.Exits.size()))
      Switch->addCase(B.getInt32(Number), R.Exits[Number]);
    if (Code->handsOver())
      Switch->addCase(B.getInt32(R.Exits.size() + 1), Stock);
  }
  A.DT.applyUpdates(Edges);
  // SCEV looked through the exits' phis, which now have a second input.
  if (Field > 0 || R.Exits.size() > 1)
    A.SE.forgetAllLoops();
  A.SE.forgetBlockAndLoopDispositions();
}

static CallInst *callOf(const Arm &Code) {
  Function &F = Code.function();
  return F.use_empty() ? nullptr : cast<CallInst>(F.user_back());
}

std::optional<BasicBlockEdge> ParkedArm::stockEdge() const {
  auto *Branch = Choice && Choice->hasOneUse()
                     ? dyn_cast<CondBrInst>(Choice->user_back())
                     : nullptr;
  CallInst *Call = callOf(*Code);
  if (!Branch || !Call)
    return std::nullopt;
  // An arm that declines goes where the branch would have, so nothing may have
  // happened in between.
  if (Code->declining() &&
      (Call->getParent() != Branch->getSuccessor(0) ||
       !Call->getParent()->getSinglePredecessor() ||
       any_of(make_range(Call->getParent()->begin(), Call->getIterator()),
              [](const Instruction &I) { return I.mayHaveSideEffects(); })))
    return std::nullopt;
  return BasicBlockEdge(Branch->getParent(), Branch->getSuccessor(1));
}

bool ParkedArm::isInStockArm(const BasicBlock *Block) const {
  std::optional<BasicBlockEdge> Edge = stockEdge();
  if (!Edge || Block == Edge->getStart())
    return false;
  const BasicBlock *Ours = Edge->getStart()->getTerminator()->getSuccessor(0);
  SmallSetVector<const BasicBlock *, 16> Before;
  Before.insert(Block);
  for (unsigned Next = 0; Next < Before.size(); ++Next) {
    if (Before[Next] == Ours || Before[Next]->isEntryBlock())
      return false;
    for (const BasicBlock *From : predecessors(Before[Next]))
      if (From != Edge->getStart())
        Before.insert(From);
  }
  return true;
}

SmallVector<BasicBlock *> ParkedArm::splice(CallInst &Call) {
  Function &From = Code->function(), &Into = *Call.getFunction();
  BasicBlock *Before = Call.getParent(),
             *After = Before->splitBasicBlock(&Call, "lw.after");
  for (auto [Parameter, Argument] : zip(From.args(), Call.args()))
    Parameter.replaceAllUsesWith(Argument);
  Before->getTerminator()->setSuccessor(0, &From.getEntryBlock());
  admitCode(Into, From);
  for (Instruction *I : filter_to_vector(
           make_pointer_range(From.getEntryBlock()), IsaPred<AllocaInst>))
    moveScratch(*cast<AllocaInst>(I), Into);

  SmallVector<BasicBlock *> Blocks(make_pointer_range(From));
  Value *Results = PoisonValue::get(Call.getType());
  for (BasicBlock *Block : Blocks)
    if (auto *Return = dyn_cast<ReturnInst>(Block->getTerminator())) {
      Results = Return->getReturnValue();
      ReplaceInstWithInst(Return, createJump(After));
    }
  Into.splice(After->getIterator(), &From);
  for (User *U : make_early_inc_range(Call.users()))
    if (auto *Field = dyn_cast<ExtractValueInst>(U))
      if (Value *V = FindInsertedValue(Results, Field->getIndices())) {
        Field->replaceAllUsesWith(V);
        Field->eraseFromParent();
      }
  Call.replaceAllUsesWith(Results);
  Call.eraseFromParent();
  RecursivelyDeleteTriviallyDeadInstructions(Results);
  return Blocks;
}

/// Makes \p Block go where \p Like does.
static void redirect(BasicBlock &Block, const BasicBlockEdge &Like) {
  auto *To = const_cast<BasicBlock *>(Like.getEnd());
  Block.getSingleSuccessor()->removePredecessor(&Block);
  Block.getTerminator()->setSuccessor(0, To);
  for (PHINode &Phi : To->phis())
    Phi.addIncoming(Phi.getIncomingValueForBlock(Like.getStart()), &Block);
}

Spliced ParkedArm::resolve(bool KeepOurs) {
  Spliced Moved;
  CallInst *Call = callOf(*Code);
  if (Call && KeepOurs) {
    BasicBlockEdge Stock = stockEdge().value();
    append_range(Moved.Blocks, splice(*Call));
    if (BasicBlock *Declined = Code->declining())
      redirect(*Declined, Stock);
    Moved.Declined = Code->declining();
  } else if (Call) {
    auto Arguments = to_vector_of<WeakTrackingVH>(
        map_range(Call->args(), [](Use &U) { return U.get(); }));
    Call->replaceAllUsesWith(PoisonValue::get(Call->getType()));
    Call->eraseFromParent();
    RecursivelyDeleteTriviallyDeadInstructionsPermissive(Arguments);
  }
  if (auto *Choose = cast_or_null<Instruction>(Choice)) {
    BasicBlock *Fork = Choose->getParent();
    Choose->replaceAllUsesWith(
        ConstantInt::getBool(Fork->getContext(), KeepOurs));
    Choose->eraseFromParent();
    ConstantFoldTerminator(Fork);
  }
  Code.reset();
  return Moved;
}

SmallVector<CondBrInst *> Spliced::tests() const {
  SmallVector<CondBrInst *> Tests;
  auto *Branch =
      entry() ? dyn_cast<CondBrInst>(entry()->getTerminator()) : nullptr;
  while (Branch && Branch->getSuccessor(0) == Declined) {
    if (!isa<Constant>(Branch->getCondition()))
      Tests.push_back(Branch);
    Branch = dyn_cast<CondBrInst>(Branch->getSuccessor(1)->getTerminator());
  }
  return Tests;
}

void removeLosers(Function &F) { removeUnreachableBlocks(F); }

void forgetChoiceMarker(Module &M) {
  if (Function *Choose = M.getFunction(ChoiceName);
      Choose && Choose->use_empty())
    Choose->eraseFromParent();
}

} // namespace lanewise
