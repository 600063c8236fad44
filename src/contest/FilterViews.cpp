// C++'s filter view searches for the next element after it has used one. With
// the first use moved in front, the search and the uses are one loop:
//
//   do {                                    use(p);
//     use(p);                               while (++p != end)
//     while (++p != end && !keep(p)) {}       if (keep(p))
//   } while (p != end);                         use(p);
#include "compat/Branches.h"
#include "compat/Containers.h"
#include "contest/Filters.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace lanewise {
namespace {

/// The blocks that control passes through, from an edge on.
using Path = SmallVector<BasicBlock *, 6>;

class FilterView {
public:
  FilterView(const Analyses &A, Loop &Outer)
      : A(A), Outer(Outer), Search(*Outer.getSubLoops()[0]) {}

  bool match();
  void rejoin();

private:
  bool matchSteps();
  bool matchEnds();
  bool matchFinds();
  bool matchUse();
  bool isEnd(Value *V) const {
    return V->getType() == End->getType() && Outer.isLoopInvariant(V) &&
           A.SE.getSCEV(V) == A.SE.getSCEV(End);
  }
  Path follow(BasicBlock *From, BasicBlock *To, Value *Position) const;
  void peelFirstUse(ValueToValueMapTy &Copies);
  PHINode *carryAround(PHINode &Phi, Value *Then, Value *AfterFirst);
  void mergeLoops();

  const Analyses &A;
  Loop &Outer, &Search;
  /// The blocks that use an element. Guard is the last, and skips the search at
  /// the end.
  SmallVector<BasicBlock *> Use;
  /// Those that only lead from one place to another.
  SmallSetVector<BasicBlock *, 8> Glue;
  BasicBlock *Guard = nullptr, *Latch = nullptr, *Exit = nullptr;
  /// The positions of the use and of the search, and the step after each.
  PHINode *Used = nullptr, *Tried = nullptr;
  Instruction *First = nullptr, *Next = nullptr;
  /// As Guard has it. That test always runs, so this one is not poison.
  Value *End = nullptr;
  /// What the other phis of the outer header take from a use, and what those of
  /// Exit take; null for the end position.
  MapVector<PHINode *, Value *> Carried, Results;
};

/// A branch on whether a position is at the end.
struct EndTest {
  Value *Position = nullptr, *End = nullptr;
  BasicBlock *AtEnd = nullptr, *Otherwise = nullptr;
};

} // namespace

static std::optional<EndTest> endTestOf(BasicBlock *Block, const Loop &L) {
  using namespace PatternMatch;
  CmpPredicate Holds;
  EndTest Test;
  if (!match(Block->getTerminator(),
             m_Br(m_OneUse(
                      m_ICmp(Holds, m_Value(Test.Position), m_Value(Test.End))),
                  Test.AtEnd, Test.Otherwise)) ||
      !ICmpInst::isEquality(Holds))
    return std::nullopt;
  if (Holds == CmpInst::ICMP_NE)
    std::swap(Test.AtEnd, Test.Otherwise);
  if (!L.isLoopInvariant(Test.End))
    std::swap(Test.Position, Test.End);
  return L.isLoopInvariant(Test.End) ? std::optional(Test) : std::nullopt;
}

/// What \p V is, at the end of \p Blocks, in terms of values from before them.
static Value *valueAlong(ArrayRef<BasicBlock *> Blocks, Value *V) {
  for (size_t Index = Blocks.size() - 1; Index > 0; --Index)
    V = V->DoPHITranslation(Blocks[Index], Blocks[Index - 1]);
  return V;
}

/// Goes on through the blocks that do nothing but test \p Position, which is at
/// the end unless it is Tried.
Path FilterView::follow(BasicBlock *From, BasicBlock *To,
                        Value *Position) const {
  Path Blocks{From, To};
  while (!A.LI.isLoopHeader(Blocks.back())) {
    BasicBlock *Block = Blocks.back(), *Onward = nullptr;
    auto Size = std::distance(Block->getFirstNonPHIIt(), Block->end());
    if (Size == 1) {
      Onward = Block->getSingleSuccessor();
    } else if (std::optional<EndTest> Test = endTestOf(Block, Outer);
               Test && Size == 2 && Outer.contains(Block) &&
               &*Block->getFirstNonPHIIt() ==
                   Block->getTerminator()->getOperand(0) &&
               isEnd(Test->End)) {
      Value *Tested = valueAlong(Blocks, Test->Position);
      if (Tested == Position || isEnd(Tested))
        Onward = Tested == Tried ? Test->Otherwise : Test->AtEnd;
    }
    if (!Onward || is_contained(Blocks, Onward))
      break;
    Blocks.push_back(Onward);
  }
  return Blocks;
}

/// The use and the search must end with the same step, and the same test.
bool FilterView::matchSteps() {
  for (const Loop *L : {&Search, &Outer})
    if (!L->isLoopSimplifyForm() ||
        hasVectorizeTransformation(L) != TM_Unspecified ||
        hasUnrollTransformation(L) != TM_Unspecified)
      return false;
  BasicBlock *Before = Search.getLoopPreheader(), *Header = Search.getHeader();
  Guard = Before->getSinglePredecessor();
  Latch = Search.getLoopLatch();
  if (!Guard || !Outer.contains(Guard) || Before->size() != 1 ||
      Header == Latch || !hasSingleElement(Header->phis()))
    return false;
  Tried = &*Header->phis().begin();
  First = dyn_cast<Instruction>(Tried->getIncomingValueForBlock(Before));
  Next = dyn_cast<Instruction>(Tried->getIncomingValueForBlock(Latch));
  if (!First || !Next || !A.SE.isSCEVable(Tried->getType()) ||
      !isa<GetElementPtrInst, BinaryOperator>(Next) ||
      Next->getNumOperands() != 2 || !First->isSameOperationAs(Next) ||
      !First->hasSameSubclassOptionalData(Next))
    return false;
  Used = dyn_cast<PHINode>(First->getOperand(0));
  // The latch will follow each use too, so it may only step and test.
  return Used && Used->getParent() == Outer.getHeader() &&
         Next->getOperand(0) == Tried &&
         isa<ConstantInt>(Next->getOperand(1)) &&
         First->getOperand(1) == Next->getOperand(1) &&
         is_contained({Header, Latch}, Next->getParent()) &&
         Latch->phis().empty() &&
         Latch->size() == (Next->getParent() == Latch ? 3 : 2);
}

/// At the end, both must leave for one block, with the same values.
bool FilterView::matchEnds() {
  std::optional<EndTest> OfUse = endTestOf(Guard, Outer),
                         OfSearch = endTestOf(Latch, Outer);
  if (!OfUse || !OfSearch)
    return false;
  End = OfUse->End;
  if (OfUse->Position != First || OfSearch->Position != Next ||
      OfUse->Otherwise != Search.getLoopPreheader() ||
      OfSearch->Otherwise != Search.getHeader() || !isEnd(OfSearch->End))
    return false;
  Path FromUse = follow(Guard, OfUse->AtEnd, First),
       FromSearch = follow(Latch, OfSearch->AtEnd, Next);
  auto *Common = find_if(FromUse, [&](BasicBlock *Block) {
    return !Outer.contains(Block) && is_contained(FromSearch, Block);
  });
  if (Common == FromUse.end() || A.LI.isLoopHeader(*Common) ||
      A.LI.getLoopFor(*Common) != Outer.getParentLoop())
    return false;
  Exit = *Common;
  for (Path *Blocks : {&FromUse, &FromSearch}) {
    Blocks->erase(std::next(find(*Blocks, Exit)), Blocks->end());
    insertAll(Glue, ArrayRef(*Blocks).drop_front().drop_back());
  }
  auto ResultOf = [&](PHINode &Phi, const Path &Blocks, Value *Position) {
    Value *V = valueAlong(Blocks, &Phi);
    return V == Position || isEnd(V) ? nullptr : V;
  };
  return all_of(Exit->phis(), [&](PHINode &Phi) {
    Results[&Phi] = ResultOf(Phi, FromUse, First);
    return Results[&Phi] == ResultOf(Phi, FromSearch, Next);
  });
}

/// Every other way out of the search must lead to the use of what it tried.
bool FilterView::matchFinds() {
  SmallVector<Loop::Edge> Edges;
  Search.getExitEdges(Edges);
  for (auto [From, To] : Edges) {
    if (From == Latch)
      continue;
    Path Blocks = follow(From, To, Tried);
    if (Blocks.back() != Outer.getHeader() || valueAlong(Blocks, Used) != Tried)
      return false;
    insertAll(Glue, ArrayRef(Blocks).drop_front().drop_back());
    for (PHINode &Phi : Outer.getHeader()->phis())
      if (Value *Then = valueAlong(Blocks, &Phi);
          &Phi != Used && Carried.try_emplace(&Phi, Then).first->second != Then)
        return false;
  }
  // The glue will be deleted, so nothing else may need it.
  auto IsOwnSource = [&](BasicBlock *From) {
    return Glue.contains(From) || Search.contains(From) || From == Guard;
  };
  auto IsOwnTarget = [&](BasicBlock *To) {
    return Glue.contains(To) || To == Exit || To == Outer.getHeader();
  };
  return Glue.contains(Outer.getLoopLatch()) && Edges.size() > 1 &&
         all_of(Glue, [&](BasicBlock *Block) {
           return all_of(predecessors(Block), IsOwnSource) &&
                  all_of(successors(Block), IsOwnTarget);
         });
}

/// Whether the use can be copied, and only what it carries is seen after it.
bool FilterView::matchUse() {
  Use = filter_to_vector<6>(Outer.blocks(), [&](BasicBlock *Block) {
    return !Search.contains(Block) && !Glue.contains(Block) &&
           Block != Search.getLoopPreheader();
  });
  auto IsMadeByUse = [&](Value *V) {
    auto *I = dyn_cast<Instruction>(V);
    return I && is_contained(Use, I->getParent()) &&
           !(isa<PHINode>(I) && I->getParent() == Outer.getHeader());
  };
  auto IsKnownAtEnd = [&](Value *V) {
    return !V || Outer.isLoopInvariant(V) ||
           is_contained(make_second_range(Carried), V);
  };
  if (!all_of(make_second_range(Carried), IsMadeByUse) ||
      !all_of(make_second_range(Results), IsKnownAtEnd) ||
      any_of(Use, [&](BasicBlock *Block) {
        return Block != Guard && Outer.isLoopExiting(Block);
      }))
    return false;
  for (BasicBlock *Block : concat<BasicBlock *const>(Outer.blocks(), Glue))
    for (Instruction &I : *Block) {
      // With a call for each element that is found, only the search can use
      // vectors.
      if ((isa<CallBase>(I) && !isa<IntrinsicInst>(I)) ||
          isa<AllocaInst, NoAliasScopeDeclInst, IndirectBrInst>(I) ||
          (Search.contains(Block) && I.mayHaveSideEffects()))
        return false;
      for (User *U : I.users()) {
        BasicBlock *At = cast<Instruction>(U)->getParent();
        if (Search.contains(At) ? U != Tried && !Search.contains(Block)
                                : !Outer.contains(At) && !Glue.contains(At) &&
                                      !(At == Exit && isa<PHINode>(U)))
          return false;
      }
    }
  return true;
}

bool FilterView::match() {
  if (!matchSteps())
    return false;
  // Then only phis see the results, as they will have to for the contest.
  formLCSSARecursively(Outer, A.DT, &A.LI, &A.SE);
  return matchEnds() && matchFinds() && matchUse();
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
  for (BasicBlock *Block : Glue)
    Copies[Block] = Exit;
  remapInstructionsInBlocks(Peeled, Copies);
  Before->getTerminator()->replaceSuccessorWith(Header, Peeled.front());
}

/// Moves \p Phi to the search's header, and returns its value in the latch. An
/// element that is skipped leaves it as it is.
PHINode *FilterView::carryAround(PHINode &Phi, Value *Then, Value *AfterFirst) {
  Type *Ty = Phi.getType();
  PHINode *Kept = PHINode::Create(Ty, 2, "", Search.getHeader()->begin());
  PHINode *Either = PHINode::Create(Ty, 2, "", Latch->begin());
  for (BasicBlock *From : predecessors(Latch))
    Either->addIncoming(From == Guard ? Then : Kept, From);
  Kept->addIncoming(AfterFirst, Search.getLoopPreheader());
  Kept->addIncoming(Either, Latch);
  Phi.replaceAllUsesWith(Kept);
  Phi.eraseFromParent();
  return Either;
}

void FilterView::mergeLoops() {
  BasicBlock *Before = Search.getLoopPreheader();
  for (BasicBlock *Block : Glue)
    A.LI.removeBlock(Block);
  DeleteDeadBlocks(Glue.getArrayRef(), nullptr, /*KeepOneInputPHIs=*/true);
  Outer.removeBlockFromLoop(Before);
  A.LI.changeLoopFor(Before, Outer.getParentLoop());
  for (BasicBlock *Block : Search.blocks())
    A.LI.changeLoopFor(Block, &Outer);
  Outer.moveToHeader(Search.getHeader());
  A.LI.destroy(Outer.removeChildLoop(&Search));
  A.DT.recalculate(A.F);
  A.SE.forgetAllLoops();
  A.SE.forgetBlockAndLoopDispositions();
  simplifyLoop(&Outer, &A.DT, &A.LI, &A.SE, &A.AC, nullptr,
               /*PreserveLCSSA=*/false);
}

void FilterView::rejoin() {
  A.SE.forgetTopmostLoop(&Outer);
  BasicBlock *Header = Outer.getHeader();
  Latch->getTerminator()->setMetadata(LLVMContext::MD_loop, Outer.getLoopID());
  auto *Test = cast<ICmpInst>(Latch->getTerminator()->getOperand(0));
  Test->setOperand(Test->getOperand(0) == Next, End);
  Test->dropPoisonGeneratingFlags();

  ValueToValueMapTy Copies;
  peelFirstUse(Copies);
  Tried->replaceUsesOfWith(First, Copies[First]);
  for (BasicBlock *From : {Guard, Latch})
    if (is_contained(predecessors(Exit), From))
      Exit->removePredecessor(From, /*KeepOneInputPHIs=*/true);
  ReplaceInstWithInst(Guard->getTerminator(), createJump(Latch));
  Used->replaceAllUsesWith(Tried);
  Used->eraseFromParent();
  DenseMap<Value *, Value *> InLatch{{nullptr, Next}};
  for (auto [Phi, Then] : Carried)
    InLatch[Then] = carryAround(*Phi, Then, Copies[Then]);
  for (auto [Phi, V] : Results) {
    Value *Later = InLatch.lookup(V);
    Phi->addIncoming(Later ? &*Copies[V ? V : First] : V,
                     cast<BasicBlock>(Copies[Guard]));
    Phi->addIncoming(Later ? Later : V, Latch);
  }
  for (BasicBlock *Block : Search.blocks())
    for (BasicBlock *Left : Glue)
      Block->getTerminator()->replaceSuccessorWith(
          Left, Block == Latch ? Exit : Header);
  mergeLoops();
}

void rejoinFilterViews(const Analyses &A, LoopPredicate IsWanted) {
  for (Loop *Outer : filter_to_vector(A.LI.getLoopsInPreorder(), [&](Loop *L) {
         return L->getSubLoops().size() == 1 &&
                L->getSubLoops()[0]->isInnermost() && IsWanted(*L);
       }))
    if (FilterView View(A, *Outer); View.match())
      View.rejoin();
}

} // namespace lanewise
