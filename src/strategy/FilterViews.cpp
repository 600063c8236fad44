// C++'s filter view searches for the next element after it has used one. With
// the first use moved in front, the search and the uses are one loop:
//
//   do {                                    use(p);
//     use(p);                               while (++p != end)
//     while (++p != end && !keep(p)) {}       if (keep(p))
//   } while (p != end);                         use(p);
#include "strategy/Filters.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace lanewise {
namespace {

class FilterView {
public:
  FilterView(const Analyses &A, Loop &Outer) : A(A), Outer(Outer) {}

  bool match() { return matchBlocks() && matchPositions() && matchUse(); }
  void rejoin();

private:
  bool matchBlocks();
  bool matchPositions();
  bool matchUse() const;
  bool isSame(Value *X, Value *Y) const {
    return A.SE.getSCEV(X) == A.SE.getSCEV(Y);
  }
  Value *nextOf(const PHINode &Phi) const {
    return Phi.getIncomingValueForBlock(Join);
  }
  void peelFirstUse(ValueToValueMapTy &Copies);
  void carryAround(PHINode &Phi, ValueToValueMapTy &Copies);

  const Analyses &A;
  Loop &Outer;
  Loop *Search = nullptr;
  /// The blocks that use an element. Guard is the last, and skips the search at
  /// the end.
  SmallVector<BasicBlock *> Use;
  /// Those that only lead from the search to Join, the outer loop's latch.
  SmallVector<BasicBlock *> Glue;
  BasicBlock *Guard = nullptr, *Join = nullptr, *Exit = nullptr;
  /// The position of the use, of the search, and at which the search ended.
  PHINode *Used = nullptr, *Tried = nullptr, *Found = nullptr;
  /// As Guard has it. That test always runs, so this one is not poison.
  Value *End = nullptr;
};

} // namespace

/// If \p Block goes to \p OnEqual just when \p Position equals a value, that.
static Value *endTestedBy(BasicBlock *Block, Value *Position,
                          function_ref<bool(BasicBlock *)> OnEqual) {
  using namespace PatternMatch;
  CmpPredicate Holds;
  Value *End = nullptr;
  BasicBlock *IfTrue = nullptr, *IfFalse = nullptr;
  return match(
             Block->getTerminator(),
             m_Br(m_OneUse(m_c_ICmp(Holds, m_Specific(Position), m_Value(End))),
                  IfTrue, IfFalse)) &&
                 ICmpInst::isEquality(Holds) &&
                 OnEqual(Holds == CmpInst::ICMP_EQ ? IfTrue : IfFalse)
             ? End
             : nullptr;
}

bool FilterView::matchBlocks() {
  Search = Outer.getSubLoops().size() == 1 ? Outer.getSubLoops()[0] : nullptr;
  if (!Search || !Search->isInnermost())
    return false;
  for (const Loop *L : {Search, &Outer})
    if (!L->isLoopSimplifyForm() ||
        hasVectorizeTransformation(L) != TM_Unspecified ||
        hasUnrollTransformation(L) != TM_Unspecified)
      return false;
  BasicBlock *Before = Search->getLoopPreheader();
  Guard = Before->getSinglePredecessor();
  Join = Outer.getLoopLatch();
  Exit = Outer.getExitBlock();
  Search->getUniqueExitBlocks(Glue);
  if (!Guard || !Exit || Outer.getExitingBlock() != Join ||
      Before->size() != 1 || !all_of(Glue, [&](BasicBlock *Block) {
        return Block->getSingleSuccessor() == Join &&
               Block->getFirstNonPHIIt()->isTerminator();
      }))
    return false;
  Use = filter_to_vector<6>(Outer.blocks(), [&](BasicBlock *Block) {
    return !Search->contains(Block) && !is_contained(Glue, Block) &&
           Block != Before && Block != Join;
  });
  return pred_size(Join) == Glue.size() + 1;
}

bool FilterView::matchPositions() {
  BasicBlock *Header = Search->getHeader(), *Latch = Search->getLoopLatch();
  // Join has the position, its test and the branch.
  if (!hasSingleElement(Header->phis()) || !hasSingleElement(Join->phis()) ||
      Join->size() != 3 || Header == Latch)
    return false;
  Tried = &*Header->phis().begin();
  Found = &*Join->phis().begin();
  for (PHINode &Phi : Outer.getHeader()->phis())
    if (nextOf(Phi) == Found && std::exchange(Used, &Phi))
      return false;
  Value *First = Tried->getIncomingValueForBlock(Search->getLoopPreheader());
  auto *Next = dyn_cast<Instruction>(Tried->getIncomingValueForBlock(Latch));
  // The latch will follow each use too, so it may only step and test.
  if (!Used || !Next || !A.SE.isSCEVable(Tried->getType()) ||
      !is_contained({Header, Latch}, Next->getParent()) ||
      isa<PHINode>(Latch->front()) ||
      Latch->size() != (Next->getParent() == Latch ? 3 : 2))
    return false;
  auto *Start = dyn_cast<Instruction>(First);
  if (!Start || !isa<GetElementPtrInst, BinaryOperator>(Next) ||
      !Start->isSameOperationAs(Next) || Next->getNumOperands() != 2 ||
      Start->getOperand(0) != Used || Next->getOperand(0) != Tried ||
      !isa<ConstantInt>(Next->getOperand(1)) ||
      Start->getOperand(1) != Next->getOperand(1) ||
      Start->getRawSubclassOptionalData() != Next->getRawSubclassOptionalData())
    return false;

  Value *Ends[] = {
      endTestedBy(Join, Found, [&](auto *To) { return To == Exit; }),
      endTestedBy(Guard, First, [&](auto *To) { return To == Join; }),
      endTestedBy(Latch, Next, [&](auto *To) { return To != Header; })};
  if (!all_of(Ends, [&](Value *Some) {
        return Some && Outer.isLoopInvariant(Some) && isSame(Some, Ends[0]);
      }))
    return false;
  End = Ends[1];
  auto IsAtEnd = [&](Value *V, Value *Position) {
    return V == Position || is_contained(Ends, V);
  };
  SmallVector<Loop::Edge> Edges;
  Search->getExitEdges(Edges);
  return IsAtEnd(Found->getIncomingValueForBlock(Guard), First) &&
         all_of(Edges, [&](Loop::Edge Edge) {
           auto [From, To] = Edge;
           Value *V =
               Found->getIncomingValueForBlock(To)->DoPHITranslation(To, From);
           return From == Latch ? IsAtEnd(V, Next) : V == Tried;
         });
}

/// Whether the use can be copied, and only what it carries is seen after it.
bool FilterView::matchUse() const {
  SmallPtrSet<Value *, 4> Carried;
  for (PHINode &Phi : Outer.getHeader()->phis()) {
    auto *Next = dyn_cast<Instruction>(nextOf(Phi));
    if (&Phi != Used &&
        (!Next || !is_contained(Use, Next->getParent()) ||
         (isa<PHINode>(Next) && Next->getParent() == Outer.getHeader())))
      return false;
    if (!Carried.insert(Next).second)
      return false;
  }
  for (BasicBlock *Block : Outer.blocks())
    for (Instruction &I : *Block) {
      // With a call for each element that is found, only the search can use
      // vectors.
      if ((isa<CallBase>(I) && !isa<IntrinsicInst>(I)) ||
          isa<AllocaInst, NoAliasScopeDeclInst, IndirectBrInst>(I) ||
          (Search->contains(Block) && I.mayHaveSideEffects()))
        return false;
      for (User *U : I.users()) {
        BasicBlock *At = cast<Instruction>(U)->getParent();
        if (Outer.contains(At)
                ? Search->contains(At) && U != Tried && !Search->contains(Block)
                : !Carried.contains(&I))
          return false;
      }
    }
  return true;
}

void FilterView::peelFirstUse(ValueToValueMapTy &Copies) {
  BasicBlock *Header = Outer.getHeader(), *Before = Outer.getLoopPreheader();
  SmallVector<BasicBlock *> Peeled;
  for (BasicBlock *Block : Use) {
    Copies[Block] =
        Peeled.emplace_back(CloneBasicBlock(Block, Copies, ".first", &A.F));
    Peeled.back()->moveBefore(Header);
    if (Loop *Around = Outer.getParentLoop())
      Around->addBasicBlockToLoop(Peeled.back(), A.LI);
  }
  for (PHINode &Phi : Header->phis()) {
    auto *Copy = cast<PHINode>(Copies[&Phi]);
    Copies[&Phi] = Phi.getIncomingValueForBlock(Before);
    Copy->eraseFromParent();
  }
  Copies[Join] = Exit;
  remapInstructionsInBlocks(Peeled, Copies);
  Before->getTerminator()->replaceSuccessorWith(Header, Peeled.front());
}

/// Moves \p Phi to the search's header. An element that is skipped leaves it as
/// it is.
void FilterView::carryAround(PHINode &Phi, ValueToValueMapTy &Copies) {
  BasicBlock *Latch = Search->getLoopLatch();
  Value *Next = nextOf(Phi), *First = nullptr, *Later = nullptr;
  if (&Phi == Used) {
    First = Tried->getIncomingValueForBlock(Search->getLoopPreheader());
    Later = Tried->getIncomingValueForBlock(Latch);
    Phi.replaceAllUsesWith(Tried);
  } else {
    Type *Ty = Phi.getType();
    PHINode *Kept = PHINode::Create(Ty, 2, "", Search->getHeader()->begin());
    PHINode *Either = PHINode::Create(Ty, 2, "", Latch->begin());
    for (BasicBlock *From : predecessors(Latch))
      Either->addIncoming(From == Guard ? Next : Kept, From);
    Kept->addIncoming(First = Copies[Next], Search->getLoopPreheader());
    Kept->addIncoming(Later = Either, Latch);
    Phi.replaceAllUsesWith(Kept);
  }
  PHINode *Last = PHINode::Create(Phi.getType(), 2, "", Exit->begin());
  Next->replaceUsesWithIf(Last, [&](llvm::Use &U) {
    BasicBlock *At = cast<Instruction>(U.getUser())->getParent();
    return !Outer.contains(At);
  });
  Last->addIncoming(First, cast<BasicBlock>(Copies[Guard]));
  Last->addIncoming(Later, Latch);
  Phi.eraseFromParent();
}

void FilterView::rejoin() {
  A.SE.forgetTopmostLoop(&Outer);
  BasicBlock *Header = Outer.getHeader(), *Before = Search->getLoopPreheader(),
             *Latch = Search->getLoopLatch();
  MDNode *Id = Outer.getLoopID();
  FoldSingleEntryPHINodes(Exit);
  ValueToValueMapTy Copies;
  peelFirstUse(Copies);
  Tried->setIncomingValueForBlock(
      Before, Copies[Tried->getIncomingValueForBlock(Before)]);

  ReplaceInstWithInst(Guard->getTerminator(), BranchInst::Create(Latch));
  for (PHINode &Phi : make_early_inc_range(Header->phis()))
    carryAround(Phi, Copies);
  for (BasicBlock *Block : Search->blocks())
    for (BasicBlock *Left : Glue)
      Block->getTerminator()->replaceSuccessorWith(
          Left, Block == Latch ? Exit : Header);
  Latch->getTerminator()->setMetadata(LLVMContext::MD_loop, Id);
  auto *Test = cast<ICmpInst>(Latch->getTerminator()->getOperand(0));
  Test->setOperand(Outer.isLoopInvariant(Test->getOperand(1)), End);
  Test->dropPoisonGeneratingFlags();

  Glue.push_back(Join);
  for (BasicBlock *Block : Glue) {
    A.LI.removeBlock(Block);
    Block->dropAllReferences();
  }
  for (BasicBlock *Block : Glue)
    Block->eraseFromParent();
  Outer.removeBlockFromLoop(Before);
  A.LI.changeLoopFor(Before, Outer.getParentLoop());
  for (BasicBlock *Block : Search->blocks())
    A.LI.changeLoopFor(Block, &Outer);
  Outer.moveToHeader(Search->getHeader());
  A.LI.destroy(Outer.removeChildLoop(Search));
  A.DT.recalculate(A.F);
  A.SE.forgetAllLoops();
  A.SE.forgetBlockAndLoopDispositions();
  simplifyLoop(&Outer, &A.DT, &A.LI, &A.SE, &A.AC, nullptr,
               /*PreserveLCSSA=*/false);
}

bool rejoinFilterViews(const Analyses &A) {
  bool Changed = false;
  for (Loop *Outer : filter_to_vector(A.LI.getLoopsInPreorder(), [](Loop *L) {
         return L->getSubLoops().size() == 1 &&
                L->getSubLoops()[0]->isInnermost();
       }))
    if (FilterView View(A, *Outer); View.match()) {
      View.rejoin();
      Changed = true;
    }
  return Changed;
}

} // namespace lanewise
