#include "cost/Trace.h"
#include "llvm/IR/ProfDataUtils.h"
#include <cmath>

using namespace llvm;

namespace lanewise {

const Value *accessedAddress(const Instruction &I) {
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I)) {
    if (Call->getIntrinsicID() == Intrinsic::masked_load)
      return Call->getArgOperand(0);
    return Call->getIntrinsicID() == Intrinsic::masked_store
               ? Call->getArgOperand(1)
               : nullptr;
  }
  return getLoadStorePointerOperand(&I);
}

const Value *accessedData(const Instruction &I) {
  return I.getType()->isVoidTy() ? I.getOperand(0) : &I;
}

namespace {

class Walker {
public:
  Walker(const Code &C, const Seeds &Given)
      : C(C), Inside(C.Blocks.begin(), C.Blocks.end()),
        Known(Given, [this](const Instruction *I) {
          return isInOwnLoop(I->getParent());
        }) {
    if (!C.Blocks.empty())
      flow(C.From, C.Blocks.front(), 1);
    walk(C.Around);
  }

  Trace T;

private:
  bool isInOwnLoop(const BasicBlock *Block) const {
    return Inside.contains(Block) && C.Loops.getLoopFor(Block) != C.Around;
  }
  void walk(const Loop *L);
  void enterLoop(const Loop &L);
  void visit(const BasicBlock &Block);
  void branch(const BasicBlock &Block);
  std::optional<Fact> incoming(const PHINode &Phi);
  void flow(const BasicBlock *From, const BasicBlock *To, double Amount) {
    if (Amount > 0 && Inside.contains(To)) {
      T.Runs[To] += Amount;
      Edges.insert({From, To});
    }
  }

  const Code &C;
  SmallPtrSet<const BasicBlock *, 16> Inside;
  Facts Known;
  DenseSet<std::pair<const BasicBlock *, const BasicBlock *>> Edges;
};

} // namespace

std::optional<Fact> Walker::incoming(const PHINode &Phi) {
  std::optional<Fact> Common;
  for (const Use &U : Phi.incoming_values())
    if (Edges.contains({Phi.getIncomingBlock(U), Phi.getParent()})) {
      std::optional<Fact> One = Known.of(U);
      if (!One || (Common &&
                   (Common->Value != One->Value || Common->Step != One->Step)))
        return std::nullopt;
      Common = One;
    }
  return Common;
}

void Walker::branch(const BasicBlock &Block) {
  const Instruction *End = Block.getTerminator();
  const Loop *L = isInOwnLoop(&Block) ? C.Loops.getLoopFor(&Block) : nullptr;
  // Exits and back edges are enterLoop's business.
  auto Onward =
      filter_to_vector<2>(successors(&Block), [&](const BasicBlock *To) {
        return !L || (L->contains(To) && To != L->getHeader());
      });
  double Runs = T.Runs[&Block];
  if (Onward.size() != 2 || !isa<BranchInst>(End)) {
    for (const BasicBlock *To : Onward)
      flow(&Block, To, Runs / static_cast<double>(Onward.size()));
    return;
  }
  std::optional<Fact> Test = Known.of(End->getOperand(0));
  uint64_t Yes = 1, No = 1;
  bool HasOdds = extractBranchWeights(*End, Yes, No) && Yes + No > 0;
  double First =
      HasOdds ? static_cast<double>(Yes) / static_cast<double>(Yes + No) : 0.5;
  auto IsOwn = [&](unsigned Side) {
    return Onward[Side]->getSinglePredecessor() != nullptr;
  };
  if (Test && !Test->Guessed) {
    First = Test->Value != 0;
    T.Taken[&Block] = Test->Value == 0;
  } else if (L) {
    T.Toss[&Block] = std::min(First, 1 - First);
  } else if (HasOdds && Yes != No) {
    First = std::round(First);
  } else { // A guard passes: it does not skip to where paths join.
    First = IsOwn(0) != IsOwn(1) ? IsOwn(0) : Test && Test->Value;
  }
  flow(&Block, Onward[0], Runs * First);
  flow(&Block, Onward[1], Runs * (1 - First));
}

void Walker::visit(const BasicBlock &Block) {
  bool IsHeader = C.Loops.isLoopHeader(&Block);
  for (const Instruction &I : Block) {
    if (const auto *Phi = dyn_cast<PHINode>(&I);
        Phi && !IsHeader && Phi->getType()->isIntOrPtrTy())
      Known.set(Phi, incoming(*Phi));
    if (const Value *Address = accessedAddress(I))
      if (std::optional<Fact> Where = Known.of(Address))
        T.Addresses[&I] = *Where;
    if (const auto *Call = dyn_cast<MemIntrinsic>(&I))
      T.CallBytes += static_cast<double>(
          Known.of(Call->getLength()).value_or(Fact{}).Value);
  }
  branch(Block);
}

void Walker::enterLoop(const Loop &L) {
  const BasicBlock *Header = L.getHeader();
  double Entries = T.Runs[Header];
  for (const PHINode &Phi : Header->phis()) {
    std::optional<Fact> Start = incoming(Phi);
    std::optional<int64_t> Step;
    if (const BasicBlock *Latch = L.getLoopLatch(); Start && Latch)
      Step = Known.stepOf(&Phi, Phi.getIncomingValueForBlock(Latch));
    Known.set(&Phi, Step ? std::optional(
                               Fact{Start->Value, Start->Guessed, *Step, &L})
                         : std::nullopt);
  }
  walk(&L);

  SmallVector<Loop::Edge> Exits;
  L.getExitEdges(Exits);
  std::optional<uint64_t> Last;
  Loop::Edge Way = Exits.empty() ? Loop::Edge() : Exits.back();
  for (auto [From, To] : Exits)
    if (const auto *Branch = dyn_cast<BranchInst>(From->getTerminator()))
      if (auto When = Known.firstTime(Branch->getCondition(),
                                      Branch->getSuccessor(0) == To);
          When && (!Last || *When < *Last)) {
        Last = When;
        Way = {From, To};
      }
  T.IsReliable &= Last.has_value();
  uint64_t Trips = Last.value_or(0) + 1;
  T.Trips[Header] = Trips;
  for (const BasicBlock *Block : L.blocks())
    T.Runs[Block] *= static_cast<double>(Trips);
  Known.leave(&L, Trips - 1);
  flow(Way.first, Way.second, Entries);
}

void Walker::walk(const Loop *L) {
  for (const BasicBlock *Block : C.Blocks) {
    const Loop *Owner = C.Loops.getLoopFor(Block);
    if (T.Runs.lookup(Block) == 0)
      continue;
    if (Owner == L)
      visit(*Block);
    else if (Owner && Owner->getHeader() == Block &&
             Owner->getParentLoop() == L)
      enterLoop(*Owner);
  }
}

Trace Trace::of(const Code &C, const Seeds &Given) {
  return std::move(Walker(C, Given).T);
}

} // namespace lanewise
