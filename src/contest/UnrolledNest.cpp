#include "contest/UnrolledNest.h"
#include "compat/Branches.h"
#include "contest/ParkedArm.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/UnrollLoop.h"

using namespace llvm;

namespace lanewise {
namespace {

/// Fills an arm with the test of the sizes, and a copy of the nest that has
/// them.
class Copier {
public:
  Copier(const Region &Nest, Arm &Code)
      : Nest(Nest), Code(Code), B(&Code.function().getEntryBlock()) {
    B.SetCurrentDebugLocation(Nest.location());
  }

  void run(ArrayRef<KnownSize> Sizes);

private:
  Value *valueOf(const KnownSize &Known);
  Value *computeAgain(Value *V, unsigned Depth);

  const Region &Nest;
  Arm &Code;
  IRBuilder<> B;
  ValueToValueMapTy Copies;
};

} // namespace

Value *Copier::valueOf(const KnownSize &Known) {
  Type *Ty = Known.Size->getType();
  if (Ty->isPointerTy())
    return B.CreatePtrAdd(Code.input(Known.Base), B.getInt64(Known.Amount));
  Value *Amount = ConstantInt::get(Ty, Known.Amount);
  return Known.Base ? B.CreateAdd(Code.input(Known.Base), Amount) : Amount;
}

/// What LLVM has hoisted out of the nest may follow from a size, or show the
/// range of a value, or how far apart two pointers are.
Value *Copier::computeAgain(Value *V, unsigned Depth) {
  if (Value *Copy = Copies.lookup(V))
    return Copy;
  auto *I = dyn_cast<Instruction>(V);
  if (!I || !Depth ||
      !isa<BinaryOperator, CastInst, ICmpInst, GetElementPtrInst,
           MinMaxIntrinsic>(I) ||
      isa<AddrSpaceCastInst, IntToPtrInst>(I) ||
      I->getOperand(0)->getType()->isFloatingPointTy())
    return Code.input(V);
  auto Operands = map_to_vector(I->operands(), [&](Value *Operand) {
    return computeAgain(Operand, Depth - 1);
  });
  if (I->isIntDivRem() && !isa<Constant>(Operands[1]))
    return Code.input(V);
  Instruction *Copy = I->clone();
  for (auto [Own, Operand] : zip(Copy->operands(), Operands))
    Own.set(Operand);
  B.Insert(Copy);
  if (Constant *Known = ConstantFoldInstruction(Copy, I->getDataLayout()))
    return Copies[V] = Known;
  Code.Originals[Copy] = V;
  return Copies[V] = Copy;
}

void Copier::run(ArrayRef<KnownSize> Sizes) {
  constexpr unsigned Deepest = 4;
  SmallVector<Value *> Misses;
  SmallVector<std::pair<Value *, Value *>> Ends;
  for (const KnownSize &Known : Sizes) {
    Value *Given = Code.input(Known.Size), *Wanted = valueOf(Known);
    Misses.push_back(B.CreateICmpNE(Given, Wanted));
    if (Given->getType()->isPointerTy())
      Ends.emplace_back(Given, Wanted);
    else
      Copies[Known.Size] = Wanted;
  }
  BasicBlock *Before = Code.addBlock("lw.version");
  // The nest may never get to look at a size that is poison.
  B.CreateCondBr(B.CreateFreeze(B.CreateOr(Misses)), Code.declined(), Before,
                 MDBuilder(B.getContext()).createBranchWeights(7, 1));
  B.SetInsertPoint(Before);
  for (BasicBlock *Block : Nest.Blocks)
    for (Instruction &I : *Block)
      for (Value *V : I.operands())
        if (auto *Outside = dyn_cast<Instruction>(V);
            Outside && !Nest.contains(Outside->getParent()))
          computeAgain(V, Deepest);
  Copies[Nest.Preheader] = Before;
  Code.copyBlocks(Copies);
  B.CreateBr(cast<BasicBlock>(Copies[Nest.Blocks.front()]));
  // Pointers that are equal may still give access to different objects.
  for (auto [Given, Wanted] : Ends)
    Given->replaceUsesWithIf(Wanted, [](Use &U) {
      auto *User = cast<Instruction>(U.getUser());
      return isa<ICmpInst, PtrToIntInst>(User) &&
             !User->getParent()->isEntryBlock();
    });
  Code.seal();
}

Value *UnrolledNest::originalOf(const Value &Own) const {
  if (const auto *Parameter = dyn_cast<Argument>(&Own))
    return cast<Value *>(Code->inputs()[Parameter->getArgNo()]);
  return Code->Originals.lookup(&Own);
}

/// Passes on what the nest's function knows about its arrays.
void UnrolledNest::markDistinctArrays(const Analyses &A) const {
  SmallVector<const Value *> Arrays;
  for (Instruction &I : instructions(Code->function()))
    if (Value *Address = getLoadStorePointerOperand(&I))
      getUnderlyingObjects(Address, Arrays, nullptr, /*MaxLookup=*/0);
  auto Outside = [&](const Value *Array) -> const Value * {
    return isa<Constant>(Array) ? Array : originalOf(*Array);
  };
  for (Argument &Own : Code->function().args())
    if (is_contained(Arrays, &Own) && all_of(Arrays, [&](const Value *Other) {
          return Other == &Own ||
                 (Outside(Other) &&
                  A.AA.isNoAlias(originalOf(Own), Outside(Other)));
        }))
      Own.addAttr(Attribute::NoAlias);
}

/// Passes on what the tests in front of the nest show, such as that it has
/// rows.
void UnrolledNest::markRanges(const Analyses &A, const Loop &Nest) const {
  auto Tests = ScalarEvolution::LoopGuards::collect(&Nest, A.SE);
  for (Argument &Own : Code->function().args()) {
    if (!Own.getType()->isIntegerTy())
      continue;
    ConstantRange Range = A.SE.getSignedRange(
        A.SE.applyLoopGuards(A.SE.getSCEV(originalOf(Own)), Tests));
    if (!Range.isFullSet() && !Range.isEmptySet())
      Own.addAttr(Attribute::get(Own.getContext(), Attribute::Range, Range));
  }
}

void UnrolledNest::forgetAnalyses() {
  Own.reset();
  if (Code)
    FAM.clear(Code->function(), Code->function().getName());
}

bool UnrolledNest::unrollInnerLoops(const Options &Opts,
                                    const Target &Machine) {
  Function &F = Code->function();
  const Analyses &A = Own.emplace(F, FAM, Opts, Machine).analyses();
  Loop &Outer = **A.LI.begin();
  formLCSSARecursively(Outer, A.DT, &A.LI, &A.SE);
  for (Loop *Inner : to_vector(Outer)) {
    // The unroller takes any count for the whole of a loop that has fewer
    // trips.
    constexpr unsigned MostTrips = 64;
    UnrollLoopOptions Fully{.Count = A.SE.getSmallConstantMaxTripCount(Inner)};
    if (!Fully.Count || Fully.Count > MostTrips ||
        UnrollLoop(Inner, Fully, &A.LI, &A.SE, &A.DT, &A.AC,
                   &FAM.getResult<TargetIRAnalysis>(F), /*ORE=*/nullptr,
                   /*PreserveLCSSA=*/true) != LoopUnrollResult::FullyUnrolled)
      return false;
  }
  forgetAnalyses();
  InstCombinePass().run(F, FAM);
  forgetAnalyses();
  removeUnreachableBlocks(F);
  // SimplifyCFG would also do away with the block that declines.
  for (BasicBlock &Block : make_early_inc_range(F))
    MergeBlockIntoPredecessor(&Block);
  return Code->declining() && Code->declining()->hasNPredecessors(1);
}

UnrolledNest::UnrolledNest(const Analyses &A, const Region &Nest,
                           const Case &Given, const Options &Opts,
                           FunctionAnalysisManager &FAM)
    : FAM(FAM), Code(std::make_unique<Arm>(Nest)) {
  Copier(Nest, *Code).run(Given.Sizes);
  markDistinctArrays(A);
  markRanges(A, *Nest.TheLoop);
  if (!unrollInnerLoops(Opts, A.Machine))
    return;
  const LoopInfo &Loops =
      Own.emplace(Code->function(), FAM, Opts, A.Machine).analyses().LI;
  if (SmallVector<Loop *, 4> Left = Loops.getLoopsInPreorder();
      Left.size() == 1)
    Single = Own->isolate(Left[0]);
}

UnrolledNest::~UnrolledNest() { forgetAnalyses(); }

std::unique_ptr<Arm> UnrolledNest::finish(std::unique_ptr<Arm> OfLoop,
                                          bool KeepsLoop) {
  Code->Originals.clear();
  markAsDone(Single.TheLoop->getLoopLatch()->getTerminator(),
             Single.TheLoop->getLoopID(), /*MayUnroll=*/false);
  Spliced Plan = ParkedArm(analyses(), Single, std::move(OfLoop))
                     .resolve(/*KeepOurs=*/true);
  forgetAnalyses();
  Function &F = Code->function();
  if (Plan.Declined && !KeepsLoop)
    for (BasicBlock *From :
         to_vector(predecessors(cast<BasicBlock>(Plan.Declined))))
      From->getTerminator()->replaceSuccessorWith(
          cast<BasicBlock>(Plan.Declined), Code->declining());
  removeLosers(F);
  // As in any arm, the tests follow each other, and their first ways decline.
  auto *Test = cast<CondBrInst>(F.getEntryBlock().getTerminator());
  if (IRBuilder<> B(Test); Test->getSuccessor(0) != Code->declining())
    InvertBranch(Test, B);
  while (BasicBlock *Next = Test->getSuccessor(1)->getSingleSuccessor())
    if (!MergeBlockIntoPredecessor(Next))
      break;
  return std::move(Code);
}

} // namespace lanewise
