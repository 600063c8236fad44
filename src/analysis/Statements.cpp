#include "analysis/Statements.h"
#include "compat/Branches.h"
#include "compat/Containers.h"
#include "llvm/Analysis/DomTreeUpdater.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace lanewise {

static bool isPlain(const Instruction &I) {
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I))
    return isTriviallyVectorizable(Call->getIntrinsicID()) &&
           Call->getType()->isSingleValueType();
  if (isa<LoadInst, StoreInst>(I))
    return !I.isVolatile() && !I.isAtomic();
  return isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst,
             FreezeInst, GetElementPtrInst>(I);
}

bool mayEndStatements(const Instruction &I) {
  return isa<StoreInst>(I) || (isPlain(I) && !isPlain(*I.getNextNode()));
}

/// How many of the elements that \p Run computes and stores have such a
/// neighbour after them.
static size_t countNeighbours(ArrayRef<Instruction *> Run) {
  SmallPtrSet<const BasicBlock *, 4> Blocks;
  SmallDenseSet<std::pair<const Value *, int64_t>, 16> Begins, Ends;
  for (Instruction *I : Run) {
    Blocks.insert(I->getParent());
    auto *Store = dyn_cast<StoreInst>(I);
    auto *Data = Store ? dyn_cast<Instruction>(Store->getOperand(0)) : nullptr;
    if (!Data || !Blocks.contains(Data->getParent()) ||
        !(Data->getType()->isIntegerTy() ||
          Data->getType()->isFloatingPointTy()))
      continue;
    int64_t Offset = 0;
    const Value *Base = GetPointerBaseWithConstantOffset(
        Store->getPointerOperand(), Offset, I->getDataLayout());
    Begins.insert({Base, Offset});
    Ends.insert({Base, Offset + (Data->getType()->getScalarSizeInBits() / 8)});
  }
  return count_if(Ends, [&](auto End) { return Begins.contains(End); });
}

/// Whether little is seen of \p Run but its stores: LLVM's SLP could no longer
/// pack what comes out through phis.
static bool isSelfContained(ArrayRef<Instruction *> Run) {
  constexpr size_t MostInstructions = 1200, MostResults = 2;
  if (Run.size() > MostInstructions)
    return false;
  SmallPtrSet<const User *, 32> Inside(Run.begin(), Run.end());
  return static_cast<size_t>(count_if(Run, [&](const Instruction *I) {
           return !I->getType()->isPointerTy() &&
                  !all_of(I->users(),
                          [&](auto *U) { return Inside.contains(U); });
         })) <= MostResults;
}

/// Whether \p Run adds up a block of bytes or words, which SLP widens first.
static bool sumsNarrowData(ArrayRef<Instruction *> Run) {
  constexpr int64_t LeastTerms = 16;
  auto IsNarrowLoad = [](const Instruction *I) {
    return isa<LoadInst>(I) &&
           (I->getType()->isIntegerTy(8) || I->getType()->isIntegerTy(16));
  };
  auto GoesOnWithSum = [](const Instruction *I) {
    return I->getOpcode() == Instruction::Add && I->hasOneUse() &&
           I->user_back()->getOpcode() == Instruction::Add;
  };
  return count_if(Run, IsNarrowLoad) >= LeastTerms &&
         count_if(Run, GoesOnWithSum) >= LeastTerms - 2;
}

/// Whether \p Run adds up the outputs of butterflies. SLP does plainer sums
/// of wide data well.
static bool sumsTransform(ArrayRef<Instruction *> Run) {
  constexpr int64_t LeastLoads = 16, LeastShared = 16;
  auto Feeds = [](const Instruction *I, unsigned Opcode) {
    return any_of(I->users(), [&](const User *U) {
      return cast<Instruction>(U)->getOpcode() == Opcode;
    });
  };
  return count_if(Run, IsaPred<LoadInst>) >= LeastLoads &&
         count_if(Run, [&](const Instruction *I) {
           return (Feeds(I, Instruction::Add) && Feeds(I, Instruction::Sub)) ||
                  (Feeds(I, Instruction::FAdd) && Feeds(I, Instruction::FSub));
         }) >= LeastShared;
}

static SmallVector<Statements, 1> straightRuns(BasicBlock &Block) {
  SmallVector<Statements, 1> Found;
  SmallVector<Instruction *, 64> Run;
  for (Instruction &I : Block) {
    if (isPlain(I)) {
      Run.push_back(&I);
      continue;
    }
    ArrayRef<Instruction *> Own = Run;
    while (!Own.empty() && !isa<StoreInst>(Own.back()))
      Own = Own.drop_back();
    if (countNeighbours(Own) == 0)
      Own = sumsTransform(Run) || sumsNarrowData(Run)
                ? ArrayRef(Run)
                : ArrayRef<Instruction *>();
    if (!Own.empty() && isSelfContained(Own))
      Found.push_back({to_vector<0>(Own), Own.back()});
    Run.clear();
  }
  return Found;
}

/// Adds to \p Run the branch that ends \p Fork, and all up to the phis of the
/// block where its paths meet. Returns that block, or null if there is more on
/// the way than plain code.
static BasicBlock *addPaths(BasicBlock &Fork,
                            SmallVectorImpl<Instruction *> &Run) {
  constexpr size_t MostBlocks = 32;
  SmallPtrSet<BasicBlock *, 8> Done;
  SmallSetVector<BasicBlock *, 4> Open;
  for (BasicBlock *Block = &Fork; Done.size() < MostBlocks;) {
    if (!isBranch(Block->getTerminator()))
      return nullptr;
    Run.push_back(Block->getTerminator());
    Done.insert(Block);
    insertAll(Open, successors(Block));
    const auto *Ready = find_if(Open, [&](BasicBlock *Next) {
      return all_of(predecessors(Next),
                    [&](BasicBlock *From) { return Done.contains(From); });
    });
    if (Ready == Open.end() || Done.contains(*Ready) ||
        (*Ready)->hasAddressTaken())
      return nullptr;
    Block = *Ready;
    Open.remove(Block);
    append_range(Run, make_pointer_range(Block->phis()));
    if (Open.empty())
      return Block;
    for (Instruction &I : make_range(Block->getFirstNonPHIIt(),
                                     Block->getTerminator()->getIterator())) {
      if (!isPlain(I))
        return nullptr;
      Run.push_back(&I);
    }
  }
  return nullptr;
}

/// Like statements, each with a branch of its own, from the end of \p Block on.
static std::optional<Statements> branchingRun(BasicBlock &Block) {
  constexpr size_t LeastCopies = 4, LongestGap = 200;
  Instruction *Start = Block.getTerminator();
  if (Start->getNumSuccessors() != 2)
    return std::nullopt;
  while (Start->getPrevNode() && isPlain(*Start->getPrevNode()))
    Start = Start->getPrevNode();
  SmallVector<Instruction *, 64> Run;
  // It may end at a store or at a join, but only where all paths have met.
  size_t Length = 0;
  while (Run.size() < Length + LongestGap) {
    for (; isPlain(*Start); Start = Start->getNextNode()) {
      Run.push_back(Start);
      Length = isa<StoreInst>(Start) ? Run.size() : Length;
    }
    BasicBlock *Join =
        Start->isTerminator() ? addPaths(*Start->getParent(), Run) : nullptr;
    if (!Join)
      break;
    if (any_of(drop_begin(Run, Length), IsaPred<StoreInst>))
      Length = Run.size();
    Start = &*Join->getFirstNonPHIIt();
  }
  Run.truncate(Length);
  SmallDenseMap<unsigned, size_t> Tests;
  for (Instruction *I : Run)
    if (auto *Test =
            isBranch(I) ? dyn_cast<CmpInst>(I->getOperand(0)) : nullptr)
      ++Tests[Test->getPredicate()];
  if (none_of(make_second_range(Tests),
              [](size_t Copies) { return Copies >= LeastCopies; }) ||
      countNeighbours(Run) + 1 < LeastCopies || !isSelfContained(Run) ||
      any_of(Run, [](Instruction *I) {
        return isa<StoreInst>(I) && !straightRuns(*I->getParent()).empty();
      }))
    return std::nullopt;
  return Statements{to_vector<0>(Run),
                    *find_if(reverse(Run), IsaPred<StoreInst>)};
}

SmallVector<Statements, 1>
findStatements(BasicBlock &Block, SmallPtrSetImpl<const BasicBlock *> &Taken) {
  if (Taken.contains(&Block))
    return {};
  SmallVector<Statements, 1> Found = straightRuns(Block);
  if (std::optional<Statements> Run =
          Found.empty() ? branchingRun(Block) : std::nullopt) {
    for (Instruction *I : Run->Code)
      Taken.insert(I->getParent());
    Found.push_back(std::move(*Run));
  }
  return Found;
}

Region Statements::isolate(const Analyses &A) const {
  Instruction *End = Code.back();
  Region R = Region::isolate(*first(),
                             End->isTerminator()
                                 ? End->getSuccessor(0)->getFirstNonPHIIt()
                                 : std::next(End->getIterator()),
                             A);
  SmallSetVector<BasicBlock *, 8> Blocks;
  for (Instruction *I : Code)
    Blocks.insert(I->getParent());
  BasicBlock *Final = R.Exits[0]->getSinglePredecessor();
  Blocks.insert(Final);
  R.Blocks.assign(Blocks.begin(), Blocks.end());
  for (Instruction *I : Code) {
    auto IsOutside = [&](const Use &U) {
      return !Blocks.contains(cast<Instruction>(U.getUser())->getParent());
    };
    if (none_of(I->uses(), IsOutside))
      continue;
    A.SE.forgetValue(I);
    PHINode *Phi = PHINode::Create(I->getType(), 2, "", R.Exits[0]->begin());
    I->replaceUsesWithIf(Phi, IsOutside);
    Phi->addIncoming(I, Final);
  }
  return R;
}

void Statements::rejoin(const Region &R, const Analyses &A) {
  DomTreeUpdater Updater(A.DT, DomTreeUpdater::UpdateStrategy::Eager);
  for (BasicBlock *Block : {R.Exits[0], R.Blocks[0]})
    MergeBlockIntoPredecessor(Block, &Updater, &A.LI);
  A.SE.forgetBlockAndLoopDispositions();
}

} // namespace lanewise
